#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>

#include "perfmill/process.hpp"

namespace perfmill::process {

/// What the threads of a process share.
struct Process {
  std::uint64_t number = 0;
  std::optional<std::string> name;
  AddressSpace space;
  std::string program;  ///< The first file whose code was mapped after an exec, or listed in /proc.
  bool has_exec = false;
  bool has_anonymous_code = false;
  std::shared_ptr<const Binary> jit;
  /// The ends, by their starts, of the mappings that got `jit` before any jitdump file was mapped.
  std::map<std::uint64_t, std::uint64_t> jit_without_dump;
  /// The process's own copies of files that may hold JIT code, by the originals.
  std::map<std::shared_ptr<const Binary>, std::shared_ptr<const Binary>> jit_files;
  std::uint64_t changes = 0;
};

struct Task {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::optional<std::string> name;
  std::shared_ptr<Process> process;
  std::uint64_t exit_number = 0;  ///< 0 while it lives.

  std::shared_ptr<const ThreadState> snapshot;  ///< Null once the task has changed.
  std::uint64_t snapshot_changes = 0;           ///< Process::changes when it was taken.
  std::uint64_t snapshot_batch = 0;             ///< The last batch that got a share in it.
};

/// The threads that are alive, and those that ended lately: their last samples follow their EXIT.
class Tasks {
 public:
  /// A thread exists from its first mention. The reference is good until the next fork() or exit().
  Task& get(std::int32_t pid, std::int32_t tid) {
    if (recent_ != nullptr && recent_->tid == tid && recent_->pid == pid) return *recent_;
    return *(recent_ = &find_or_add(pid, tid));
  }

  Task& fork(const Fork& fork);
  void exit(Task& task);

 private:
  Task& find_or_add(std::int32_t pid, std::int32_t tid);
  std::shared_ptr<Process> process(std::int32_t pid);
  void forget(std::int64_t key);

  std::unordered_map<std::int64_t, Task> tasks_;
  std::unordered_map<std::int32_t, std::weak_ptr<Process>> processes_;
  std::deque<std::pair<std::int64_t, std::uint64_t>> exits_;
  std::uint64_t process_count_ = 0;
  std::uint64_t exit_count_ = 0;
  Task* recent_ = nullptr;
};

}  // namespace perfmill::process
