#include <algorithm>
#include <utility>

#include "perfmill/process.hpp"
#include "perfmill/sample.hpp"
#include "process/binaries.hpp"
#include "process/huge_text.hpp"
#include "process/tasks.hpp"

namespace perfmill {

using process::Binaries;
using process::Process;
using process::Task;

class ProcessTracker::Machine {
 public:
  explicit Machine(const Recording& recording) : binaries_(recording) {}

  void follow(const Batch& batch, ThreadStates& states) {
    ++batch_;
    states.states_.clear();
    states.owners_.clear();
    deferred_.clear();
    for (const Record& record : batch) {
      const bool is_sample = frame_of(record).has(detail::RecordFrame::kSample);
      Task& task = is_sample ? running_task(record) : apply(record);
      refresh_snapshot(task);
      if (std::exchange(task.snapshot_batch, batch_) != batch_) states.owners_.push_back(task.snapshot);
      if (!is_sample || (record.is_derived() && !frame_of(record).has(detail::RecordFrame::kDecoded)))
        follow_deferred(record, task, states);
      states.states_.push_back(task.snapshot.get());
    }
  }

 private:
  Task& running_task(const Record& record) { return tasks_.get(record.pid().value_or(-1), record.tid().value_or(-1)); }

  /// Deferred frames are those at the return to user space, so they may lie in mappings that follow their sample.
  void follow_deferred(const Record& record, const Task& task, ThreadStates& states) {
    if (const auto sample = record.as<Sample>()) {
      const bool is_deferred = sample->event().attr().flags().has(AttrFlag::defer_callchain);
      if (is_deferred && record.cpu_mode() == CpuMode::kernel) deferred_[task.tid].push_back(states.states_.size());
      return;
    }
    const auto waiting = deferred_.find(task.tid);
    if (waiting == deferred_.end()) return;
    if (DeferredCallchain::accepts(record) || record.is<Exit>()) {
      deferred_.erase(waiting);
    } else if (record.is<Mmap>()) {
      const ThreadState* outdated = nullptr;
      for (const std::size_t index : waiting->second) {
        if (std::exchange(outdated, states.states_[index]) != states.states_[index]) {
          ThreadState later = *outdated;
          later.user = task.process->space;
          states.owners_.push_back(std::make_shared<const ThreadState>(std::move(later)));
        }
        states.states_[index] = states.owners_.back().get();
      }
    }
  }

  void refresh_snapshot(Task& task) const {
    const Process& process = *task.process;
    if (task.snapshot && task.snapshot_changes == process.changes &&
        task.snapshot->kernel.version() == kernel_.version()) {
      return;
    }
    task.snapshot = std::make_shared<const ThreadState>(
        ThreadState{task.pid, task.tid, task.name, process.name, process.space, kernel_, process.number});
    task.snapshot_changes = process.changes;
    task.snapshot_batch = 0;
  }

  Task& apply(const Record& record) {
    if (const auto mmap = record.as<Mmap>()) return map(*mmap);
    if (const auto comm = record.as<Comm>()) return rename(*comm);
    if (const auto fork = record.as<Fork>()) return tasks_.fork(*fork);
    if (const auto spaces = record.as<Namespaces>()) return tasks_.get(spaces->pid(), spaces->tid());
    if (const auto exit = record.as<Exit>()) {
      Task& task = tasks_.get(exit->pid(), exit->tid());
      tasks_.exit(task);
      return task;
    }
    if (const auto symbol = record.as<Ksymbol>()) change_kernel_code(*symbol);
    if (const auto conversion = record.as<TimeConv>()) binaries_.set_counter_clock(*conversion);
    return running_task(record);
  }

  /// An exec leaves the old mappings until new ones cover them, as its own samples still return into them.
  Task& rename(const Comm& comm) {
    Task& task = tasks_.get(comm.pid(), comm.tid());
    Process& process = *task.process;
    task.name = comm.name();
    task.snapshot.reset();
    task.exit_number = 0;  // After an exec from another thread, that one goes on under the first one's id.
    if (comm.pid() == comm.tid()) {
      process.name = task.name;
      ++process.changes;
    }
    if (comm.is_exec()) {
      process.program.clear();
      process.has_anonymous_code = false;
      process.has_exec = true;
      process.jit.reset();
      process.jit_without_dump.clear();
      process.jit_files.clear();
    }
    return task;
  }

  Task& map(const Mmap& mmap) {
    Task& task = tasks_.get(mmap.pid(), mmap.tid());
    const CpuMode mode = mmap.record().cpu_mode();
    if (mode == CpuMode::kernel) {
      kernel_ = kernel_.with({}, binaries_.kernel_mapping(mmap), ++versions_);
    } else if (mode != CpuMode::guest_kernel && mode != CpuMode::guest_user) {
      Mapping mapping = binaries_.user_mapping(mmap);
      if (!follow_text(*task.process, mapping, mmap)) return task;
      if (!mapping.binary || Binaries::may_hold_jit_code(mapping)) name_jit_code(task, mapping);
      add(*task.process, mapping);
      if (Binaries::is_jitdump(mmap.path())) adopt_jitdump(task, mmap.path());
    }
    return task;
  }

  /// Keeps code that was copied to huge pages with its file. False if the mapping is such a copy, and so is no change.
  bool follow_text(Process& process, Mapping& mapping, const Mmap& mmap) {
    const bool is_from_proc = mmap.record().time().value_or(0) == 0;
    if (!mapping.binary || mapping.binary->kind == BinaryKind::anonymous) {
      if (is_from_proc) mapping = process::hole_after_text(process.space, mapping).value_or(mapping);
      if (process::is_copy_of_text(process, mapping)) return false;
      if (!mapping.binary) process.has_anonymous_code = true;
      return true;
    }
    if (mapping.is_executable && process.program.empty() && (process.has_exec || is_from_proc)) {
      process.program = mapping.binary->path;
    }
    if (const auto hole = is_from_proc ? process::hole_before_text(process.space, mapping) : std::nullopt) {
      add(process, *hole);
    }
    return true;
  }

  void add(Process& process, const Mapping& mapping) {
    process.space = process.space.with({}, mapping, ++versions_);
    ++process.changes;
  }

  void name_jit_code(Task& task, Mapping& mapping) const {
    Process& process = *task.process;
    if (!process.jit) process.jit = binaries_.jit(task.pid, "");
    if (process.jit->jitdump.empty()) {
      std::uint64_t& end = process.jit_without_dump[mapping.start];
      end = std::max(end, mapping.end);
    }
    if (!mapping.binary || mapping.binary->kind == BinaryKind::jit) {
      mapping.binary = process.jit;
      return;
    }
    std::shared_ptr<const Binary>& own = process.jit_files[mapping.binary];
    if (!own) {
      Binary copy = *mapping.binary;
      copy.internal.jit = process.jit;
      own = std::make_shared<const Binary>(std::move(copy));
    }
    mapping.binary = own;
  }

  /// `perf record -p` lists the mappings by address, so any number of them can come before the dump's.
  void adopt_jitdump(Task& task, std::string_view path) {
    Process& process = *task.process;
    if (process.jit && process.jit->jitdump == path) return;
    const std::shared_ptr<const Binary> before = std::exchange(process.jit, binaries_.jit(task.pid, path));
    process.jit_files.clear();
    std::uint64_t address = 0;
    for (const auto& [start, end] : std::exchange(process.jit_without_dump, {})) {
      for (address = std::max(address, start); address < end;) {
        const Mapping* const found = process.space.find(address);
        if (found == nullptr) break;
        Mapping piece = *found;
        address = piece.end;
        if (piece.binary != before && piece.binary->internal.jit != before) continue;
        name_jit_code(task, piece);
        add(process, piece);
      }
    }
  }

  void change_kernel_code(const Ksymbol& symbol) {
    if (!symbol.is_removal()) {
      kernel_ = kernel_.with({}, binaries_.kernel_code(symbol), ++versions_);
      return;
    }
    const Mapping* const code = kernel_.find(symbol.start());
    if (code != nullptr && code->binary->kind == BinaryKind::kernel_code) {
      kernel_ = kernel_.with({}, {code->start, code->end}, ++versions_);
    }
  }

  Binaries binaries_;
  process::Tasks tasks_;
  AddressSpace kernel_;
  std::uint64_t versions_ = 0;
  std::uint64_t batch_ = 0;
  /// By thread: the places in this batch of the samples whose DeferredCallchain record is yet to come.
  std::unordered_map<std::int32_t, std::vector<std::size_t>> deferred_;
};

ProcessTracker::ProcessTracker(const Recording& recording) : machine_(std::make_unique<Machine>(recording)) {}
ProcessTracker::ProcessTracker(ProcessTracker&&) noexcept = default;
ProcessTracker& ProcessTracker::operator=(ProcessTracker&&) noexcept = default;
ProcessTracker::~ProcessTracker() = default;

void ProcessTracker::follow(const Batch& batch, ThreadStates& states) { machine_->follow(batch, states); }

}  // namespace perfmill
