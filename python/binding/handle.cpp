#include "handle.hpp"

#include <cerrno>
#include <cstring>

#include "values.hpp"

namespace perfmill::python {
namespace {

/// It copies rather than lend the library's memory to Python, which could keep it.
class PythonSource final : public ByteSource {
 public:
  PythonSource(nb::handle read, std::optional<std::uint64_t> size) : read_(share(read)), size_(size) {}

  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override {
    std::size_t count = 0;
    with_gil([&] {
      const nb::bytes data(nb::handle(read_.get())(offset, into.size()));
      count = data.size();
      if (count > into.size()) throw Error(ErrorCode::io, "the file object gave more bytes than were asked for");
      if (count != 0) std::memcpy(into.data(), data.c_str(), count);
    });
    return count;
  }
  std::optional<std::uint64_t> size() const override { return size_; }

 private:
  Shared read_;
  std::optional<std::uint64_t> size_;
};

/// The Arrow PyCapsule interface: the capsule releases the structure unless a consumer has moved it out.
template <class Structure>
nb::object capsule_of(const char* name, const std::function<void(Structure*)>& fill) {
  auto* const structure = new Structure{};
  nb::capsule capsule(structure, name, [](void* pointer) noexcept {
    const std::unique_ptr<Structure> owned(static_cast<Structure*>(pointer));
    if (owned->release != nullptr) owned->release(owned.get());
  });
  without_gil([&] { fill(structure); });
  return capsule;
}

bool has_findings(const TableSummary& summary) { return !summary.damage.empty() || !warnings_of(summary).empty(); }

/// Stands between a consumer and the library's stream, to let go of the GIL, heed signals and warn.
class Relay {
 public:
  Relay(const Handle& handle, const TableOptions& options, Shared on_findings, Stream::Failure failure)
      : handle_(handle),
        on_findings_(std::move(on_findings)),
        failure_(std::move(failure)),
        pass_(handle.tables().export_stream(options, &inner_)) {}
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() { inner_.release(&inner_); }

  const TablePass& pass() const { return pass_; }

  static int get_schema(ArrowArrayStream* stream, ArrowSchema* out) {
    Relay& self = of(stream);
    return self.inner_.get_schema(&self.inner_, out);
  }
  static int get_next(ArrowArrayStream* stream, ArrowArray* out) {
    Relay& self = of(stream);
    *out = {};
    if (self.status_ == 0) self.attempt_next(*out);
    if (self.status_ != 0 && out->release != nullptr) out->release(out);
    return self.status_;
  }
  static const char* get_last_error(ArrowArrayStream* stream) {
    Relay& self = of(stream);
    return self.message_.empty() ? self.inner_.get_last_error(&self.inner_) : self.message_.c_str();
  }
  static void release(ArrowArrayStream* stream) {
    delete &of(stream);
    stream->release = nullptr;
  }

 private:
  static Relay& of(ArrowArrayStream* stream) { return *static_cast<Relay*>(stream->private_data); }

  void attempt_next(ArrowArray& out) {
    try {
      handle_.run([&] { status_ = inner_.get_next(&inner_, &out); });
      if (status_ != 0) std::rethrow_exception(pass_.failure());
      if (out.release == nullptr) tell_findings();
    } catch (const Raised& raised) {
      if (failure_) {
        *failure_ = std::current_exception();
      } else {
        raised.repeat_if_interruption();
        raised.forget();
      }
      status_ = EIO;
      message_ = raised.what();
    } catch (const std::exception& error) {
      if (status_ != 0) return;  // The inner stream has the message.
      status_ = EIO;
      message_ = error.what();
    }
  }

  void tell_findings() {
    const Shared callback = std::exchange(on_findings_, nullptr);
    const std::optional<TableSummary> summary = pass_.summary();
    if (!callback || !summary || !has_findings(*summary)) return;
    with_gil([&] { nb::handle(callback.get())(to_python(*summary)); });
  }

  Handle handle_;
  Shared on_findings_;
  Stream::Failure failure_;  ///< Null if the consumer is another library, which cannot ask for it.
  ArrowArrayStream inner_{};
  TablePass pass_;
  int status_ = 0;
  std::string message_;
};

}  // namespace

Handle Handle::open_path(const std::string& path, OpenOptions options) {
  const Flag cancel = std::make_shared<std::atomic<bool>>(false);
  options.cancel = cancel.get();
  std::optional<Recording> recording;
  watching_signals(*cancel, [&] { recording = Recording::open(path, options); });
  return {*recording, cancel, false};
}

Handle Handle::open_reader(nb::handle read, std::optional<std::uint64_t> size, OpenOptions options) {
  auto source = std::make_unique<PythonSource>(read, size);
  std::optional<Recording> recording;
  without_gil([&] { recording = Recording::open_source(std::move(source), options); });
  return {*recording, nullptr, true};
}

Handle Handle::open_paths(const std::vector<std::string>& paths, OpenOptions options) {
  const Flag cancel = std::make_shared<std::atomic<bool>>(false);
  options.cancel = cancel.get();
  std::optional<Handle> handle;
  watching_signals(*cancel, [&] {
    const Recordings several = Recordings::open(paths, options);
    handle.emplace(Handle(several.open_run(0), cancel, false)).several_ = several;
  });
  return *handle;
}

void Handle::run(const std::function<void()>& work) const {
  // Python's own reads heed signals, even while they are blocked, as long as they stay on the main thread.
  if (reads_python_) return without_gil(work);
  watching_signals(*cancel_, work);
}

void Handle::use(const std::function<void(const Recording&)>& work) const {
  run([&] {
    const std::unique_lock turn = tables_.lock();
    work(recording_);
  });
}

void Handle::use_all(const std::function<void(const Recordings&)>& work) const {
  use([&](const Recording& recording) { work(several_ ? *several_ : Recordings(recording)); });
}

Stream::Stream(const Handle& handle, const TableOptions& options, nb::handle on_findings) {
  const Shared callback = on_findings.is_none() ? nullptr : share(on_findings);
  if (!callback) failure_ = std::make_shared<std::exception_ptr>();
  capsule_ = capsule_of<ArrowArrayStream>("arrow_array_stream", [&](ArrowArrayStream* out) {
    auto relay = std::make_unique<Relay>(handle, options, callback, failure_);
    pass_ = relay->pass();
    *out = {Relay::get_schema, Relay::get_next, Relay::get_last_error, Relay::release, relay.release()};
  });
}

void Stream::raise_failure() const {
  if (failure_ && *failure_) std::rethrow_exception(*failure_);
  if (const std::exception_ptr failure = pass().failure()) std::rethrow_exception(failure);
}

nb::object schema_capsule(const std::function<void(ArrowSchema*)>& fill) {
  return capsule_of<ArrowSchema>("arrow_schema", fill);
}

}  // namespace perfmill::python
