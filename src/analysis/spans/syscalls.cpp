#include <algorithm>
#include <array>
#include <unordered_map>
#include <utility>

#include "analysis/spans/kernel_names.hpp"
#include "analysis/spans/pairer.hpp"

namespace perfmill::analysis {
namespace {

/// What a system call's name tells of it.
struct Syscall {
  enum Sort : std::uint8_t { plain, idle, futex, futex_wait, futex_wake, restart, exec, fork, exit, sigreturn };

  std::string name;
  Sort sort = plain;
  bool is_named = false;
  bool may_exit = false;  ///< It has no name, but ends the thread in one of the architecture's ABIs.
};

Syscall::Sort sort_of_syscall(std::string_view name) {
  constexpr std::string_view kWideTime = "_time64";
  if (name.ends_with(kWideTime)) name.remove_suffix(kWideTime.size());
  const auto is_any = [name](std::initializer_list<std::string_view> all) {
    return std::ranges::find(all, name) != all.end();
  };
  if (is_any({"poll", "ppoll", "select", "_newselect", "pselect6", "epoll_wait", "epoll_pwait", "epoll_pwait2"}) ||
      is_any({"nanosleep", "clock_nanosleep", "pause", "sigsuspend", "rt_sigsuspend", "rt_sigtimedwait"}) ||
      is_any({"wait4", "waitid", "waitpid", "accept", "accept4", "msgrcv", "mq_timedreceive"}))
    return Syscall::idle;
  if (name == "futex") return Syscall::futex;
  if (name == "futex_wait") return Syscall::futex_wait;
  if (name == "futex_wake") return Syscall::futex_wake;
  if (is_any({"restart_syscall", "futex_waitv"})) return Syscall::restart;
  if (is_any({"execve", "execveat"})) return Syscall::exec;
  if (is_any({"clone", "clone3", "fork", "vfork"})) return Syscall::fork;
  if (is_any({"exit", "exit_group"})) return Syscall::exit;
  return is_any({"sigreturn", "rt_sigreturn"}) ? Syscall::sigreturn : Syscall::plain;
}

Syscall syscall_named(std::string_view name) { return {std::string(name), sort_of_syscall(name), true}; }

/// The calls of one architecture, each made when it is first met.
class Syscalls {
 public:
  enum Abi : std::uint8_t { untold, wide, narrow, x32 };

  explicit Syscalls(std::string_view machine) : abis_(syscall_abis(machine)) {}

  const Syscall& find(Abi abi, std::int64_t number) {
    if (number < 0 || number >= kUsualNumbers) [[unlikely]]
      return learn(abi, number);
    const Syscall*& usual = usual_[abi][static_cast<std::size_t>(number)];
    if (usual == nullptr) usual = &learn(abi, number);
    return *usual;
  }

 private:
  static constexpr std::int64_t kUsualNumbers = 512;

  const Syscall& learn(Abi abi, std::int64_t number) {
    const auto [met, is_new] = met_.try_emplace({abi, number});
    Syscall& call = met->second;
    if (!is_new) return call;
    constexpr std::int64_t kX32Bit = 1 << 30;
    const bool is_x32 = abis_.wide == "x86_64" && (number & kX32Bit) != 0;
    const std::string_view name = is_x32 ? name_in(x32, number & ~kX32Bit) : name_in(abi, number);
    if (!name.empty()) return call = syscall_named(name);
    call.name = "syscall_" + std::to_string(number);
    call.may_exit = abi == untold && (sort_of_syscall(name_in(wide, number)) == Syscall::exit ||
                                      sort_of_syscall(name_in(narrow, number)) == Syscall::exit);
    return call;
  }

  std::string_view name_in(Abi abi, std::int64_t number) {
    NamesByNumber& names = names_[abi];
    if (names.empty() && abi != untold)
      names = syscall_names(abi == x32 ? "x32" : abi == wide ? abis_.wide : abis_.narrow);
    const auto name = names.find(number);
    return name != names.end() ? name->second : std::string_view();
  }

  SyscallAbis abis_;
  std::array<NamesByNumber, x32 + 1> names_;
  std::map<std::pair<Abi, std::int64_t>, Syscall> met_;
  std::array<std::array<const Syscall*, kUsualNumbers>, x32> usual_{};
};

/// The kernel puts its own pages for a process near the top of the addresses that the process can use.
Syscalls::Abi abi_by_mapping(std::uint64_t start, std::string_view path) {
  constexpr std::uint64_t kNarrowEnd = std::uint64_t{1} << 32;
  if (start >= kNarrowEnd) return Syscalls::wide;
  return path == "[vdso]" || path == "[sigpage]" ? Syscalls::narrow : Syscalls::untold;
}

Syscalls::Abi abi_by_mappings(const AddressSpace& space) {
  for (const Mapping* mapping = space.at_or_below({}, ~std::uint64_t{0}); mapping != nullptr;
       mapping = mapping->start != 0 ? space.at_or_below({}, mapping->start - 1) : nullptr) {
    if (mapping->binary == nullptr) continue;
    if (const auto abi = abi_by_mapping(mapping->start, mapping->binary->path); abi != Syscalls::untold) return abi;
  }
  return Syscalls::untold;
}

struct FutexOperation {
  std::string_view name;
  bool waits = false;
};

FutexOperation futex_operation(std::uint64_t word) {
  constexpr std::array<FutexOperation, 14> kOperations{{{"wait", true},
                                                        {"wake"},
                                                        {"fd"},
                                                        {"requeue"},
                                                        {"cmp_requeue"},
                                                        {"wake_op"},
                                                        {"lock_pi"},
                                                        {"unlock_pi"},
                                                        {"trylock_pi"},
                                                        {"wait_bitset", true},
                                                        {"wake_bitset"},
                                                        {"wait_requeue_pi", true},
                                                        {"cmp_requeue_pi"},
                                                        {"lock_pi2"}}};
  constexpr std::uint64_t kWithoutFlags = 0x7f;
  return (word & kWithoutFlags) < kOperations.size() ? kOperations[word & kWithoutFlags] : FutexOperation{};
}

/// Pairs a thread's entry to a call with its exit. `raw_syscalls` and `syscalls` may both tell of either.
class SyscallPairer final : public Pairer {
 public:
  SyscallPairer(SpanLog& log, std::string_view machine) : log_(log), calls_(machine), errors_(machine) {}

  bool needs_stack(const Event& event) const override { return tells(event, "sys_enter") && records_stacks(event); }

  std::optional<Role> claim(const Event& event, std::span<const Event> /*all*/) override {
    const bool is_entry = tells(event, "sys_enter");
    if (!is_entry && !tells(event, "sys_exit")) return std::nullopt;
    const TracepointFormat& format = *event.tracepoint();
    Source source{.is_entry = is_entry, .has_frequency = event.attr().frequency().has_value()};
    source.result = format.find("ret");
    if (format.system() == "raw_syscalls") {
      source.number = format.find("id");
      source.arguments = format.find("args");
      source.is_kernel_narrow = source.number != nullptr && source.number->size == sizeof(std::uint32_t);
    } else {
      source.number = format.find("__syscall_nr") != nullptr ? format.find("__syscall_nr") : format.find("nr");
      source.futex_address = format.find("uaddr");
      source.futex_operation = format.find("op");
      const std::string_view prefix = is_entry ? "sys_enter_" : "sys_exit_";
      source.call = syscall_named(format.name().substr(std::min(prefix.size(), format.name().size())));
    }
    sources_.push_back(std::make_unique<Source>(std::move(source)));
    return static_cast<Role>(sources_.size() - 1);
  }

  void take(Role role, const Hit& hit) override {
    const Source& source = *sources_[role];
    const Sample sample = hit.sample();
    const std::optional<std::int64_t> number = integer_of(sample, source.number);
    if (!number) return log_.drop(SpanKind::syscall, hit, source.is_entry ? SpanGap::no_end : SpanGap::no_begin);
    Thread& thread = thread_of(key_of_thread(hit));
    const Step step{&source, *number, source.has_frequency || sample.period() > 1};
    source.is_entry ? enter(thread, step, hit) : leave(thread, step, hit);
  }

  void follow(const Hit& hit) override {
    if (!changes_task(hit)) return;
    follow_program(hit);
    if (sources_.empty()) return;
    const ContextKey key = hit.thread.tid;
    // The thread that calls exec takes the id of its process.
    decltype(threads_)::node_type caller;
    if (const auto exec = execs_.find(hit.thread.pid); exec != execs_.end()) {
      const auto thread = threads_.find(exec->second);
      if (hit.record.type() == RecordType::comm && thread != threads_.end() && thread->second.call != nullptr &&
          thread->second.call->sort == Syscall::exec)
        caller = threads_.extract(thread);
      if (caller || exec->second == key) execs_.erase(exec);
    }
    if (auto gone = threads_.extract(key)) drop(gone.mapped(), SpanGap::task_change);
    last_thread_ = nullptr;
    if (caller) {
      caller.key() = key;
      caller.mapped().abi = Syscalls::untold;
      threads_.insert(std::move(caller));
    } else if (hit.record.type() == RecordType::fork) {
      threads_[key].is_new = true;
    }
  }

  void follow_mapping(const Mmap& mapping) override {
    const Syscalls::Abi abi = abi_by_mapping(mapping.start(), mapping.path());
    if (abi != Syscalls::untold && mapping.pid() > 0) abis_[mapping.pid()] = abi;
  }

  void drop_all(SpanGap why) override {
    for (auto& [key, thread] : threads_) drop(thread, why);
    threads_.clear();
    execs_.clear();
    last_thread_ = nullptr;
  }

 private:
  struct Source {
    bool is_entry = false;
    bool has_frequency = false;
    bool is_kernel_narrow = false;
    const TracepointField* number = nullptr;
    const TracepointField* result = nullptr;
    const TracepointField* arguments = nullptr;
    const TracepointField* futex_address = nullptr;
    const TracepointField* futex_operation = nullptr;
    Syscall call{};  ///< Named for an event of `syscalls`.
  };
  /// An entry or an exit.
  struct Step {
    const Source* source = nullptr;
    std::int64_t number = 0;
    bool is_sampled = false;

    bool repeats(const Step& last) const {
      return last.source != nullptr && last.source != source && last.source->is_entry == source->is_entry &&
             last.number == number;
    }
  };
  struct Thread {
    Step last;
    const Syscall* call = nullptr;  ///< Null between calls.
    Opening begin;
    std::optional<std::uint64_t> address;
    FutexOperation operation;
    Syscalls::Abi abi = Syscalls::untold;
    std::optional<std::uint64_t> untold_version;  ///< Of the mappings that did not tell the ABI.
    bool is_new = false;                          ///< It has yet to return from the call that made it.
  };

  static bool tells(const Event& event, std::string_view step) {
    const TracepointFormat* const format = event.tracepoint();
    return format != nullptr && (format->system() == "raw_syscalls" || format->system() == "syscalls") &&
           format->name().starts_with(step);
  }

  void follow_program(const Hit& hit) {
    if (hit.record.type() == RecordType::comm) abis_[hit.thread.pid] = Syscalls::untold;
    const auto fork = hit.record.as<Fork>();
    if (!fork || fork->pid() == fork->parent_pid()) return;
    abis_.erase(fork->pid());
    if (const auto parent = abis_.find(fork->parent_pid()); parent != abis_.end())
      abis_.emplace(fork->pid(), parent->second);
  }

  Thread& thread_of(ContextKey key) {
    if (last_thread_ == nullptr || key != last_key_) last_thread_ = &threads_[key];
    last_key_ = key;
    return *last_thread_;
  }

  const Syscall& call_of(Thread& thread, const Step& step, const Hit& hit) {
    if (thread.abi == Syscalls::untold) [[unlikely]]
      learn_abi(thread, *step.source, hit);
    const Syscall& call = calls_.find(thread.abi, step.number);
    return call.is_named || !step.source->call.is_named ? call : step.source->call;
  }

  void learn_abi(Thread& thread, const Source& source, const Hit& hit) const {
    const RegisterAbi registers = hit.sample().user_registers().value_or(Registers{}).abi;
    if (source.is_kernel_narrow || registers == RegisterAbi::bits32) {
      thread.abi = Syscalls::narrow;
    } else if (registers == RegisterAbi::bits64) {
      thread.abi = Syscalls::wide;
    } else if (const auto known = abis_.find(hit.thread.pid); known != abis_.end()) {
      thread.abi = known->second;
    } else if (std::exchange(thread.untold_version, hit.thread.user.version()) != hit.thread.user.version()) {
      thread.abi = abi_by_mappings(hit.thread.user);
    }
  }

  void enter(Thread& thread, const Step& step, const Hit& hit) {
    const Syscall& call = call_of(thread, step, hit);
    if (thread.call != nullptr && step.repeats(thread.last)) {
      thread.last.is_sampled = thread.last.is_sampled && step.is_sampled;
      if (thread.begin.stack.empty() && !hit.stack.addresses.empty()) thread.begin.take_stack(hit);
      if (thread.call->is_named) return;
    } else {
      drop(thread, SpanGap::no_end);
      thread.last = step;
      thread.begin.assign(hit);
    }
    thread.call = &call;
    thread.is_new = false;
    thread.address.reset();
    thread.operation = {};
    if (call.sort == Syscall::futex || call.sort == Syscall::futex_wait || call.sort == Syscall::futex_wake)
      read_futex(thread, *step.source, hit.sample());
    if (call.sort == Syscall::exec) execs_[hit.thread.pid] = last_key_;
  }

  static void read_futex(Thread& thread, const Source& source, const Sample& sample) {
    const auto argument = [&](std::size_t index, const TracepointField* own) -> std::optional<std::uint64_t> {
      if (source.arguments == nullptr) return integer_of(sample, own);
      const std::optional<TracepointValue> all = sample.field(*source.arguments);
      if (!all || source.arguments->kind != TracepointField::Kind::array || index >= all->size()) return std::nullopt;
      return all->as_unsigned(index);
    };
    thread.address = argument(0, source.futex_address);
    if (thread.call->sort != Syscall::futex) {
      thread.operation = futex_operation(thread.call->sort == Syscall::futex_wait ? 0 : 1);
    } else if (const auto operation = argument(1, source.futex_operation)) {
      thread.operation = futex_operation(*operation);
    }
  }

  void leave(Thread& thread, const Step& step, const Hit& hit) {
    if (step.repeats(thread.last)) return;
    const std::int64_t result = integer_of(hit.sample(), step.source->result).value_or(0);
    if (thread.call != nullptr && ends_call(thread, step)) [[likely]] {
      if (step.is_sampled || thread.last.is_sampled) {
        drop(thread, SpanGap::sampled);
      } else {
        add(thread, result, hit.time);
      }
    } else {
      drop(thread, SpanGap::no_end);
      const bool is_birth = result == 0 && (thread.is_new || call_of(thread, step, hit).sort == Syscall::fork);
      if (!is_birth) log_.drop(SpanKind::syscall, hit, step.is_sampled ? SpanGap::sampled : SpanGap::no_begin);
    }
    thread.last = step;
    thread.is_new = false;
  }

  /// An exec leaves with the number that it has in the new program's ABI, and a return from a signal with none.
  static bool ends_call(const Thread& thread, const Step& step) {
    if (step.number == thread.last.number) return true;
    if (step.source->call.is_named)
      return thread.call->sort == Syscall::exec && step.source->call.sort == Syscall::exec;
    return step.number == -1 || thread.call->sort == Syscall::exec || thread.call->sort == Syscall::sigreturn;
  }

  void add(Thread& thread, std::int64_t result, std::uint64_t end) {
    const Syscall& call = *std::exchange(thread.call, nullptr);
    const bool may_idle = thread.operation.waits || call.sort == Syscall::restart;
    log_.add(
        {.kind = SpanKind::syscall,
         .name = call.name,
         .detail = thread.operation.name,
         // A return from a signal gives back a register of the code that was interrupted.
         .error = call.sort != Syscall::sigreturn ? errors_.of(result) : "",
         .address = thread.address,
         .is_idle = call.sort == Syscall::idle || (may_idle && log_.names.of(thread.begin.thread().stack).is_idle)},
        thread.begin, end);
  }

  void drop(Thread& thread, SpanGap why) {
    const Syscall* const call = std::exchange(thread.call, nullptr);
    if (call == nullptr || call->sort == Syscall::exit || (call->may_exit && why == SpanGap::task_change)) return;
    log_.drop(SpanKind::syscall, thread.begin, thread.last.is_sampled ? SpanGap::sampled : why);
  }

  SpanLog& log_;
  Syscalls calls_;
  ErrorNames errors_;
  std::vector<std::unique_ptr<Source>> sources_;  ///< By role.
  std::unordered_map<ContextKey, Thread> threads_;
  std::unordered_map<std::int32_t, ContextKey> execs_;  ///< By process, the thread that last called exec.
  /// By process, from the mappings since its exec. An AddressSpace also keeps those of the program before.
  std::unordered_map<std::int32_t, Syscalls::Abi> abis_;
  ContextKey last_key_ = 0;
  Thread* last_thread_ = nullptr;
};

}  // namespace

std::unique_ptr<Pairer> syscall_pairer(SpanLog& log, std::string_view machine) {
  return std::make_unique<SyscallPairer>(log, machine);
}

}  // namespace perfmill::analysis
