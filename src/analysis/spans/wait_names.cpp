#include "analysis/spans/wait_names.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "analysis/profile/unnamed_code.hpp"
#include "base/path.hpp"
#include "base/runtimes.hpp"
#include "perfmill/profile.hpp"

namespace perfmill::analysis {
namespace {

struct Clue {
  std::string_view reason;
  bool is_idle;
  std::string_view parts;  ///< Of the names of functions, with spaces between them.
  /// Those that count in a runtime and its library, whose frames may be far from the wait.
  std::string_view runtime_parts{};
};

/// The later beats the earlier: a condition variable's wait ends by taking a lock, and most are built on a futex wait.
constexpr std::array kClues{
    Clue{"", false, ""},
    Clue{"futex", false, "futex_wait futex_do_wait futex_abstimed_wait"},
    Clue{"poll", true,
         "ep_poll epoll_wait epoll_pwait do_select do_poll do_sys_poll inet_csk_accept unix_accept n_tty_read "
         "runtime.netpoll io_cqring_wait inotify_read eventfd_read timerfd_read signalfd_read"},
    Clue{"sleep", true,
         "nanosleep do_sigtimedwait sigsuspend sys_pause worker_thread rescuer_thread smpboot_thread_fn rcu_gp_ "
         "runtime.sysmon"},
    Clue{"child", true, "do_wait wait_for_vfork_done pthread_join pthread_clockjoin JoinHandle",
         "ThreadHandle_join py::Thread.join:"},
    Clue{"condition", true,
         "pthread_cond_ condition_variable Condvar barrier_wait "
         "thread::park Parker::park runtime.notesleep runtime.notetsleep",
         "py::Condition.wait:"},
    Clue{"sleep", true, "", "JVM_Sleep"},
    Clue{"io", false, "io_schedule folio_wait_bit wait_on_page_bit"},
    Clue{"lock", false,
         "lll_lock_wait lll_clocklock_wait mutex_lock mutex_timedlock mutex_clocklock rwlock_rdlock rwlock_wrlock "
         "rwsem_down_ "
         "lock_contended read_contended write_contended lock_slow futex_lock_pi locks_lock_inode_wait "
         "fcntl_setlk runtime.lock2 take_gil",
         "take_gil ObjectMonitor::enter ObjectMonitor::EnterI ReentrantLock.lock ReentrantLock$Sync.lock ReadLock.lock "
         "WriteLock.lock"},
};

bool any_word_of(std::string_view words, const auto& fits) {
  for (std::size_t begin = 0; begin < words.size();) {
    const std::size_t end = std::min(words.find(' ', begin), words.size());
    if (fits(words.substr(begin, end - begin))) return true;
    begin = end + 1;
  }
  return false;
}

bool contains_any(std::string_view text, std::string_view parts) {
  return any_word_of(parts, [text](std::string_view part) { return text.find(part) != std::string_view::npos; });
}

std::uint8_t clue_in(std::string_view function, std::string_view Clue::*parts) {
  for (std::size_t clue = kClues.size(); clue-- > 1;) {
    if (contains_any(function, kClues[clue].*parts)) return static_cast<std::uint8_t>(clue);
  }
  return 0;
}

bool starts_with_any(std::string_view text, std::string_view starts) {
  return any_word_of(starts, [text](std::string_view start) { return text.starts_with(start); });
}

bool is_system_library(std::string_view binary) {
  return starts_with_any(
      base::file_name(binary),
      "libc.so libc- libm.so libm- libpthread librt ld-linux ld-musl ld64.so libstdc++ libc++ libgcc_s libstd-");
}

/// The names of templates and of Java's methods start with one.
std::string_view without_return_type(std::string_view function) {
  const std::size_t space = function.substr(0, function.find_first_of("<(")).rfind(' ');
  if (space != std::string_view::npos) function.remove_prefix(space + 1);
  if (function.starts_with('<')) function.remove_prefix(1);
  return function;
}

/// The standard libraries' functions that were linked or inlined into a program.
bool waits_for_others(std::string_view function) {
  function = without_return_type(function);
  const auto is_whole = [function](std::string_view name) { return function.substr(0, function.find('<')) == name; };
  return starts_with_any(
             function,
             "__ _IO_ pthread_ futex lll_ std:: core:: parking_lot lock_api:: absl::Mutex "
             "runtime.futex runtime.usleep runtime.osyield runtime.sema runtime.note runtime.lock runtime.unlock "
             "runtime.mPark runtime.stopm runtime.epollwait runtime/ internal/ sync. syscall. "
             "jdk.internal.misc.Unsafe Parker:: Unsafe_Park PlatformEvent:: PlatformMonitor:: os::Platform "
             "Monitor::wait MonitorLocker:: uv_mutex_ uv_cond_ uv_sem_ uv__sem_ v8::base::") ||
         any_word_of(
             "syscall lock wait sleep usleep nanosleep clock_nanosleep poll select epoll_wait read write fsync "
             "lock_guard unique_lock",
             is_whole);
}

/// DWARF may name an inlined function without its namespace.
bool is_standard_source(std::string_view file) {
  return contains_any(file, "/include/c++/ /library/std/src/ /library/core/src/");
}

/// For a name from a map file or a jitdump.
Standing standing_of_generated(std::string_view function) {
  const bool is_stub = function.empty() || function == "Interpreter" || function.ends_with("_Java") ||
                       function.ends_with(" stub") || function.ends_with("Blob") ||
                       starts_with_any(function, "StubRoutines call_stub I2C/ Builtin: BytecodeHandler: Stub:");
  if (is_stub) return Standing::runtime;
  const bool is_standard =
      function.starts_with("py::")
          ? contains_any(function, "/lib/python3 /lib64/python3 :<frozen") && !contains_any(function, "-packages/")
          : function.find(" node:") != std::string_view::npos || function.find("[System.") != std::string_view::npos ||
                starts_with_any(without_return_type(function), "java. jdk. sun. Ljava/ Ljdk/ Lsun/");
  return is_standard ? Standing::library : Standing::program;
}

}  // namespace

Standing standing_in_kernel(std::string_view function) {
  const bool is_scheduler =
      function.empty() || function.find("schedule") != std::string_view::npos ||
      starts_with_any(function,
                      "perf_trace_ __traceiter_ trace_ wait_for_ __wait_for_ __mutex_lock mutex_lock rwsem_ down_ "
                      "msleep usleep_range");
  return is_scheduler ? Standing::scheduler : Standing::kernel;
}

Standing standing_of(std::string_view function, std::string_view file, BinaryKind kind, std::string_view binary) {
  if (kind == BinaryKind::vdso || kind == BinaryKind::anonymous || is_system_library(binary) ||
      is_standard_source(file))
    return Standing::means;
  // A script's name may end in anything, which would pass for the function after a return type.
  const bool is_script = kind == BinaryKind::jit && starts_with_any(function, "py:: JS:");
  if (!is_script && waits_for_others(function)) return Standing::means;
  if (kind == BinaryKind::jit) return standing_of_generated(function);
  if (base::runtime_of(binary) != base::Runtime::none ||
      starts_with_any(without_return_type(function), "runtime. v8:: node:: Builtins_ uv_ _Py"))
    return Standing::runtime;
  const bool is_of_go =
      starts_with_any(function, "os.( os/exec. net.( net/http. crypto/tls. io.Read io.Copy bufio.( fmt.Fp fmt.Print");
  return is_of_go ? Standing::library : Standing::program;
}

WaitName WaitNames::of(const SiteStack& stack) {
  std::uint8_t clue = 0;
  WaitName best;
  Standing standing = Standing::scheduler;
  for (std::size_t depth = 0; depth < stack.addresses.size() && standing != Standing::program; ++depth) {
    const Known& known = know(*stack.addresses[depth].site);
    clue = std::max(clue, known.clue);
    if (known.standing <= standing || known.function.empty()) continue;
    standing = known.standing;
    best = {.function = known.function, .depth = depth, .frame = known.frame};
  }
  return {best.function, kClues[clue].reason, kClues[clue].is_idle, best.depth, best.frame};
}

const WaitNames::Known& WaitNames::know(const Site& site) {
  if (site.id >= known_.size()) known_.resize(site.id + 1);
  Known& known = known_[site.id];
  if (std::exchange(known.is_known, true)) return known;
  const bool is_kernel = site.cpu_mode == CpuMode::kernel;
  for (const Frame& frame : site.frames) {
    const Standing standing = is_kernel ? standing_in_kernel(frame.function)
                              : site.binary == nullptr
                                  ? Standing::means
                                  : standing_of(frame.function, frame.file, site.binary->kind, site.binary->name);
    if (standing <= Standing::means || frame.function.starts_with("runtime."))
      known.clue = std::max(known.clue, clue_in(frame.function, &Clue::parts));
    if (!is_kernel && standing != Standing::program)
      known.clue = std::max(known.clue, clue_in(frame.function, &Clue::runtime_parts));
    if (standing <= known.standing) continue;
    known.standing = standing;
    // Without frame pointers, the stack may end within the C library, whose inlined functions would say little.
    known.function = standing == Standing::means ? site.symbol : frame.function;
    known.frame = standing == Standing::means ? 0 : &frame - site.frames.data();
    if (known.function == "operator()" && frame.line != 0) {
      known.function = made_names_.emplace_back("lambda at " + std::string(base::file_name(frame.file)) + ':' +
                                                std::to_string(frame.line));
    }
    if (standing == Standing::program || standing == Standing::kernel) break;
  }
  // The place tells the waits of a program without symbols apart.
  if (known.standing > Standing::means && known.function.empty()) {
    known.function =
        made_names_.emplace_back(name_of_unnamed(site.binary->name, site.linked_address.value_or(site.offset)));
  }
  return known;
}

}  // namespace perfmill::analysis
