#include "interpreter.hpp"

#include <unistd.h>

#include <chrono>
#include <future>
#include <thread>
#include <utility>

#include "perfmill/error.hpp"

namespace perfmill::python {
namespace {

constexpr std::chrono::milliseconds kPollInterval{20};

std::atomic<bool> is_exiting = false;
std::atomic<int> visitors = 0;  ///< The threads in with_gil().

struct Visit {
  Visit() { ++visitors; }
  ~Visit() { --visitors; }
};

/// The only one that runs signal handlers.
bool is_main_thread() { return ::gettid() == ::getpid(); }

bool is_shut_out() { return Py_IsInitialized() == 0 || (is_exiting && !is_main_thread()); }

int drop_now(void* object) {
  Py_DECREF(static_cast<PyObject*>(object));
  return 0;
}

void drop(PyObject* object) {
  const Visit visit;
  if (is_shut_out()) return;
  // Whoever holds the GIL may be waiting for this thread.
  if (PyGILState_Check() == 0 && Py_AddPendingCall(drop_now, object) == 0) return;
  const nb::gil_scoped_acquire gil;
  drop_now(object);
}

void set_current(const Shared& exception) {
  PyErr_SetObject(nb::handle(exception.get()).type().ptr(), exception.get());
}

int raise_now(void* pointer) {
  const std::unique_ptr<Shared> exception(static_cast<Shared*>(pointer));
  set_current(*exception);
  return -1;
}

}  // namespace

Shared share(nb::handle object) { return {object.inc_ref().ptr(), drop}; }

Raised::Raised(const nb::python_error& error)
    : std::runtime_error(nb::repr(error.value()).c_str()),
      exception_(std::make_shared<Shared>(share(error.value()))),
      is_interruption_(!error.matches(PyExc_Exception)) {}

void Raised::restore() const {
  if (!*exception_) return PyErr_SetString(PyExc_OSError, what());
  set_current(std::exchange(*exception_, nullptr));
}

void Raised::repeat_if_interruption() const {
  if (!is_interruption_ || !*exception_) return;
  auto* const pending = new Shared(std::exchange(*exception_, nullptr));
  if (Py_AddPendingCall(raise_now, pending) != 0) delete pending;
}

void with_gil(const std::function<void()>& work) {
  const Visit visit;
  if (is_shut_out()) throw Error(ErrorCode::cancelled, "Python is exiting");
  const nb::gil_scoped_acquire gil;
  try {
    work();
  } catch (const nb::python_error& error) {
    throw Raised(error);
  }
}

void without_gil(const std::function<void()>& work) {
  if (Py_IsInitialized() == 0 || PyGILState_Check() == 0) return work();
  const nb::gil_scoped_release released;
  work();
}

void watching_signals(std::atomic<bool>& cancel, const std::function<void()>& work) {
  if (!is_main_thread()) return without_gil(work);
  without_gil([&] {
    std::future<void> done = std::async(std::launch::async, work);
    try {
      bool is_done = false;
      while (!is_done) {
        is_done = done.wait_for(kPollInterval) == std::future_status::ready;
        with_gil([] {
          if (PyErr_CheckSignals() != 0) throw nb::python_error();
        });
      }
    } catch (...) {
      cancel = true;
      done.wait();
      cancel = false;
      throw;
    }
    done.get();
  });
}

void shut_out_other_threads() {
  // One that is blocked in a read may never come back.
  constexpr int kMostPolls = 50;
  is_exiting = true;
  const nb::gil_scoped_release released;
  for (int polls = 0; visitors != 0 && polls < kMostPolls; ++polls) std::this_thread::sleep_for(kPollInterval);
}

}  // namespace perfmill::python
