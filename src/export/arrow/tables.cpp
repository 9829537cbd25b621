#include "perfmill/tables.hpp"

#include <cerrno>

#include "base/escape.hpp"
#include "export/arrow/exported.hpp"
#include "export/arrow/table_reader.hpp"

namespace perfmill {

struct detail::SharedRecording {
  SharedRecording(Recording source, std::shared_ptr<const void> its_owner)
      : owner(std::move(its_owner)), recording(std::move(source)) {}

  std::shared_ptr<const void> owner;
  Recording recording;
  std::mutex mutex;
};

struct detail::TableOutcome {
  std::atomic<bool> is_cancelled = false;
  std::mutex mutex;
  std::optional<TableSummary> summary;
  std::exception_ptr failure;
};

namespace {

int errno_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
      return EINVAL;
    case ErrorCode::unsupported:
      return ENOSYS;
    case ErrorCode::limit:
      return EOVERFLOW;
    case ErrorCode::cancelled:
      return ECANCELED;
    case ErrorCode::damaged:
    case ErrorCode::not_a_recording:
      return EBADMSG;
    default:
      return EIO;
  }
}

/// What is behind an ArrowArrayStream. No exception leaves it, and after a failure each call fails alike.
class Stream {
 public:
  Stream(std::shared_ptr<detail::SharedRecording> shared, const TableOptions& options)
      : shared_(std::move(shared)),
        reader_(std::make_unique<arrow::TableReader>(shared_->recording, options, outcome_->is_cancelled)),
        row_(reader_->row()) {}

  const std::shared_ptr<detail::TableOutcome>& outcome() const { return outcome_; }

  static int get_schema(ArrowArrayStream* stream, ArrowSchema* out) {
    Stream& self = of(stream);
    return self.attempt([&] { arrow::export_schema(self.row_, *out); });
  }
  static int get_next(ArrowArrayStream* stream, ArrowArray* out) {
    Stream& self = of(stream);
    *out = {};
    return self.status_ != 0 ? self.status_ : self.attempt([&] { self.next(*out); });
  }
  static const char* get_last_error(ArrowArrayStream* stream) {
    const Stream& self = of(stream);
    return self.status_ != 0 ? self.message_.c_str() : nullptr;
  }
  /// The end of a reader changes nothing that it shares with others, so it needs no lock.
  static void release(ArrowArrayStream* stream) {
    delete &of(stream);
    stream->release = nullptr;
  }

 private:
  static Stream& of(ArrowArrayStream* stream) { return *static_cast<Stream*>(stream->private_data); }

  void next(ArrowArray& out) {
    const std::scoped_lock turn(shared_->mutex);
    if (!reader_ || reader_->next(out)) return;
    TableSummary summary = std::exchange(reader_, nullptr)->summary();
    summary.undecoded_trace = shared_->recording.undecoded_trace();
    const std::scoped_lock lock(outcome_->mutex);
    outcome_->summary = std::move(summary);
  }

  template <class Step>
  int attempt(Step step) noexcept {
    try {
      step();
      return 0;
    } catch (const Error& error) {
      fail(errno_of(error.code()), error.what());
    } catch (const std::bad_alloc&) {
      fail(ENOMEM, "out of memory");
    } catch (const std::exception& error) {
      fail(EIO, error.what());
    } catch (...) {
      fail(EIO, "reading failed");
    }
    return status_;
  }

  void fail(int status, std::string_view message) {
    status_ = status;
    reader_.reset();
    const std::scoped_lock lock(outcome_->mutex);
    outcome_->failure = std::current_exception();
    try {
      message_.clear();
      base::append_utf8(message_, message);
    } catch (const std::bad_alloc&) {
      status_ = ENOMEM;
    }
  }

  std::shared_ptr<detail::SharedRecording> shared_;
  std::shared_ptr<detail::TableOutcome> outcome_ = std::make_shared<detail::TableOutcome>();
  std::unique_ptr<arrow::TableReader> reader_;  ///< Null after the end, or a failure.
  arrow::Field row_;
  int status_ = 0;
  std::string message_;
};

std::vector<TableColumn> list_columns(const TableOptions& options, std::span<const Event> events) {
  std::vector<TableColumn> columns;
  for (const arrow::Definition& column : arrow::columns_of(options, events)) {
    columns.push_back({column.field.name, column.is_default});
  }
  return columns;
}

void refuse_tracepoint(Table table) {
  if (table != Table::tracepoint) return;
  throw Error(ErrorCode::invalid_argument, "the columns of a tracepoint are known only from a recording");
}

}  // namespace

std::string_view name_of(Table table) {
  constexpr std::array kNames{"samples", "tracepoint", "losses", "mappings", "threads", "switches", "spans"};
  const auto index = static_cast<std::size_t>(table);
  return index < kNames.size() ? kNames[index] : "";
}

std::vector<TableColumn> table_columns(Table table) {
  refuse_tracepoint(table);
  return list_columns({.table = table}, {});
}

void export_table_schema(const TableOptions& options, ArrowSchema* out) {
  refuse_tracepoint(options.table);
  arrow::export_schema(arrow::Plan(options, {}).exported, *out);
}

std::optional<TableSummary> TablePass::summary() const {
  const std::scoped_lock lock(outcome_->mutex);
  return outcome_->summary;
}

std::exception_ptr TablePass::failure() const {
  const std::scoped_lock lock(outcome_->mutex);
  return outcome_->failure;
}

void TablePass::cancel() const { outcome_->is_cancelled = true; }

Tables::Tables(Recording recording, std::shared_ptr<const void> owner)
    : shared_(std::make_shared<detail::SharedRecording>(std::move(recording), std::move(owner))) {}

std::vector<TableColumn> Tables::columns(const TableOptions& options) const {
  const std::scoped_lock turn(shared_->mutex);
  return list_columns(options, shared_->recording.events());
}

void Tables::export_schema(const TableOptions& options, ArrowSchema* out) const {
  const std::scoped_lock turn(shared_->mutex);
  arrow::export_schema(arrow::Plan(options, shared_->recording.events()).exported, *out);
}

TablePass Tables::export_stream(const TableOptions& options, ArrowArrayStream* out) const {
  const std::scoped_lock turn(shared_->mutex);
  auto stream = std::make_unique<Stream>(shared_, options);
  TablePass pass(stream->outcome());
  *out = {Stream::get_schema, Stream::get_next, Stream::get_last_error, Stream::release, stream.release()};
  return pass;
}

std::unique_lock<std::mutex> Tables::lock() const { return std::unique_lock(shared_->mutex); }

}  // namespace perfmill
