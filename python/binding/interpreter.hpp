#pragma once

#include <nanobind/nanobind.h>

#include <atomic>
#include <functional>
#include <memory>
#include <stdexcept>

// Living with the interpreter. One rule keeps this free of deadlock: no thread that holds the GIL waits for a
// recording, because whoever is at the recording may need the GIL to read a file object.
namespace perfmill::python {

namespace nb = nanobind;

/// A Python object that any thread may copy and drop, without the GIL.
using Shared = std::shared_ptr<PyObject>;

Shared share(nb::handle object);

/// A Python exception on its way through the library, or through a consumer's threads. Its traceback may lead to
/// whatever keeps it, in a cycle that Python cannot see. So each member gives the exception up, for all copies.
class Raised : public std::runtime_error {
 public:
  explicit Raised(const nb::python_error& error);

  /// Makes it the current exception again. Needs the GIL.
  void restore() const;
  /// An Arrow stream can only fail with a number. So if this is a KeyboardInterrupt or the like, has the main thread
  /// raise it as soon as that runs Python code.
  void repeat_if_interruption() const;
  void forget() const { exception_->reset(); }

 private:
  std::shared_ptr<Shared> exception_;
  bool is_interruption_;
};

/// Both work on any thread, whether it holds the GIL or not. The first throws Raised for what Python raises.
void with_gil(const std::function<void()>& work);
void without_gil(const std::function<void()>& work);

/// Does `work` without the GIL. If a signal's handler raises meanwhile, sets `cancel` until the work has stopped, and
/// throws Raised.
void watching_signals(std::atomic<bool>& cancel, const std::function<void()>& work);

/// For `atexit`: a thread that takes the GIL of a finalizing interpreter is killed, so no other thread may from now on.
void shut_out_other_threads();

}  // namespace perfmill::python
