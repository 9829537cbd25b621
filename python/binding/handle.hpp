#pragma once

#include <optional>

#include "interpreter.hpp"
#include "perfmill/tables.hpp"

namespace perfmill::python {

/// An open recording, or several. Copies share them, and any threads may use the copies.
class Handle {
 public:
  static Handle open_path(const std::string& path, OpenOptions options);
  /// `read(offset, size)` gives bytes.
  static Handle open_reader(nb::handle read, std::optional<std::uint64_t> size, OpenOptions options);
  /// All but use_all() is then about the first run alone.
  static Handle open_paths(const std::vector<std::string>& paths, OpenOptions options);

  const Tables& tables() const { return tables_; }

  /// Does `work` without the GIL, and so that Ctrl-C ends it.
  void run(const std::function<void()>& work) const;
  /// The same, while no one else is at the recording.
  void use(const std::function<void(const Recording&)>& work) const;
  void use_all(const std::function<void(const Recordings&)>& work) const;

 private:
  using Flag = std::shared_ptr<std::atomic<bool>>;

  Handle(const Recording& recording, Flag cancel, bool reads_python)
      : cancel_(std::move(cancel)), recording_(recording), tables_(recording, cancel_), reads_python_(reads_python) {}

  Flag cancel_;
  Recording recording_;
  std::optional<Recordings> several_;
  Tables tables_;
  bool reads_python_;
};

/// A pass over a table, which one consumer can take.
class Stream {
 public:
  using Failure = std::shared_ptr<std::exception_ptr>;

  /// `on_findings(summary)` is called at the end, if there is something to warn of. It may raise.
  /// With None, the caller must look at pass() itself, and call raise_failure().
  Stream(const Handle& handle, const TableOptions& options, nb::handle on_findings);

  nb::object capsule() const { return capsule_; }
  const TablePass& pass() const { return *pass_; }
  /// Throws what ended the pass, if anything did. For Ctrl-C that is the KeyboardInterrupt, not the library's error.
  void raise_failure() const;

 private:
  nb::object capsule_;
  std::optional<TablePass> pass_;
  Failure failure_;
};

nb::object schema_capsule(const std::function<void(ArrowSchema*)>& fill);

}  // namespace perfmill::python
