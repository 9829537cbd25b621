#include "analysis/spans/wait_names.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "analysis/profile/unnamed_code.hpp"
#include "base/path.hpp"
#include "perfmill/profile.hpp"

namespace perfmill::analysis {
namespace {

struct Clue {
  std::string_view reason;
  bool is_idle;
  std::string_view parts;  ///< Of the names of functions, with spaces between them.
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
    Clue{"child", true, "do_wait wait_for_vfork_done pthread_join pthread_clockjoin JoinHandle"},
    Clue{"condition", true,
         "pthread_cond_ condition_variable Condvar barrier_wait "
         "thread::park Parker::park runtime.notesleep runtime.notetsleep"},
    Clue{"io", false, "io_schedule folio_wait_bit wait_on_page_bit"},
    Clue{"lock", false,
         "lll_lock_wait lll_clocklock_wait mutex_lock mutex_timedlock mutex_clocklock rwlock_rdlock rwlock_wrlock "
         "rwsem_down_ "
         "lock_contended read_contended write_contended lock_slow futex_lock_pi locks_lock_inode_wait "
         "fcntl_setlk runtime.lock2 take_gil"},
};

bool any_word_of(std::string_view words, const auto& fits) {
  for (std::size_t begin = 0; begin < words.size();) {
    const std::size_t end = std::min(words.find(' ', begin), words.size());
    if (fits(words.substr(begin, end - begin))) return true;
    begin = end + 1;
  }
  return false;
}

std::uint8_t clue_in(std::string_view function) {
  const auto is_part = [function](std::string_view part) { return function.find(part) != std::string_view::npos; };
  for (std::size_t clue = kClues.size(); clue-- > 1;) {
    if (any_word_of(kClues[clue].parts, is_part)) return static_cast<std::uint8_t>(clue);
  }
  return 0;
}

bool starts_with_any(std::string_view text, std::string_view starts) {
  return any_word_of(starts, [text](std::string_view start) { return text.starts_with(start); });
}

bool is_runtime_library(const Binary& binary) {
  return binary.kind == BinaryKind::vdso ||
         starts_with_any(base::file_name(binary.name),
                         "libc.so libc- libpthread librt ld-linux ld-musl ld64.so libstdc++ libc++ libgcc_s libstd-");
}

/// The standard libraries' functions that were linked or inlined into a program.
bool waits_for_others(std::string_view function) {
  // A template's name starts with its return type.
  const std::size_t space = function.substr(0, function.find_first_of("<(")).rfind(' ');
  if (space != std::string_view::npos) function.remove_prefix(space + 1);
  if (function.starts_with('<')) function.remove_prefix(1);
  const auto is_whole = [function](std::string_view name) { return function.substr(0, function.find('<')) == name; };
  return starts_with_any(function,
                         "__ _IO_ pthread_ futex lll_ std:: core:: parking_lot lock_api:: absl::Mutex runtime. "
                         "runtime/ internal/ sync. "
                         "syscall. java.util.concurrent. jdk.internal.misc.Unsafe Parker:: Unsafe_Park PlatformEvent:: "
                         "PlatformMonitor:: uv_mutex_ uv_cond_ uv_sem_") ||
         any_word_of(
             "syscall lock wait sleep usleep nanosleep clock_nanosleep poll select epoll_wait read write fsync "
             "lock_guard unique_lock",
             is_whole);
}

/// DWARF may name an inlined function without its namespace.
bool is_standard_source(std::string_view file) {
  const auto is_part = [file](std::string_view part) { return file.find(part) != std::string_view::npos; };
  return any_word_of("/include/c++/ /library/std/src/ /library/core/src/", is_part);
}

bool is_scheduler(std::string_view function) {
  return function.empty() || function.find("schedule") != std::string_view::npos ||
         starts_with_any(function,
                         "perf_trace_ __traceiter_ trace_ wait_for_ __wait_for_ __mutex_lock mutex_lock rwsem_ down_ "
                         "msleep usleep_range");
}

}  // namespace

WaitName WaitNames::of(const SiteStack& stack) {
  std::uint8_t clue = 0;
  WaitName best;
  bool is_in_library = false;
  for (std::size_t depth = 0; depth < stack.addresses.size(); ++depth) {
    const Site& site = *stack.addresses[depth].site;
    const Known& known = know(site);
    clue = std::max(clue, known.clue);
    if (site.cpu_mode == CpuMode::kernel) {
      if (best.function.empty() && !known.is_means) best = {.function = known.function, .depth = depth};
    } else if (!known.is_means) {
      best = {.function = known.function, .depth = depth, .frame = known.frame};
      break;
    } else if (!site.symbol.empty() && !std::exchange(is_in_library, true)) {
      // Without frame pointers, the stack may end within the library.
      best = {.function = site.symbol, .depth = depth};
    }
  }
  return {best.function, kClues[clue].reason, kClues[clue].is_idle, best.depth, best.frame};
}

const WaitNames::Known& WaitNames::know(const Site& site) {
  if (site.id >= known_.size()) known_.resize(site.id + 1);
  Known& known = known_[site.id];
  if (std::exchange(known.is_known, true)) return known;
  const bool is_kernel = site.cpu_mode == CpuMode::kernel;
  known.is_means = true;
  for (const Frame& frame : site.frames) {
    const bool is_means = is_kernel ? is_scheduler(frame.function)
                                    : site.binary == nullptr || is_runtime_library(*site.binary) ||
                                          waits_for_others(frame.function) || is_standard_source(frame.file);
    if (is_means || is_kernel) known.clue = std::max(known.clue, clue_in(frame.function));
    if (is_means) continue;
    known.is_means = false;
    known.frame = &frame - site.frames.data();
    known.function = frame.function;
    if (frame.function == "operator()" && frame.line != 0) {
      known.function = made_names_.emplace_back("lambda at " + std::string(base::file_name(frame.file)) + ':' +
                                                std::to_string(frame.line));
    }
    break;
  }
  // The place tells the waits of a program without symbols apart.
  if (!known.is_means && known.function.empty()) {
    known.function =
        made_names_.emplace_back(name_of_unnamed(site.binary->name, site.linked_address.value_or(site.offset)));
  }
  return known;
}

}  // namespace perfmill::analysis
