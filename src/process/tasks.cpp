#include "process/tasks.hpp"

namespace perfmill::process {
namespace {

constexpr std::size_t kRememberedExits = 4096;

/// Threads are known by their id. One that is being reaped has lost it, and is known by its process.
std::int64_t key_of(std::int32_t pid, std::int32_t tid) { return tid != -1 ? tid : (std::int64_t{1} << 40) + pid; }

}  // namespace

Task& Tasks::find_or_add(std::int32_t pid, std::int32_t tid) {
  Task& task = tasks_[key_of(pid, tid)];
  const bool is_new = !task.process || (task.exit_number != 0 && pid != -1 && pid != task.pid);
  if (is_new || tid == -1) {
    task = {.pid = pid, .tid = tid, .process = process(pid)};
    if (tid == 0) task.name = "swapper";
    if (tid == 0 && pid == 0) task.process->name = task.name;
    if (is_new && tid == -1) exit(task);
  } else if (task.pid == -1 && pid != -1) {
    task = {.pid = pid, .tid = tid, .name = task.name, .process = process(pid)};
  }
  return task;
}

std::shared_ptr<Process> Tasks::process(std::int32_t pid) {
  std::shared_ptr<Process> found = processes_[pid].lock();
  if (!found) processes_[pid] = found = std::make_shared<Process>(Process{.number = ++process_count_});
  return found;
}

Task& Tasks::fork(const Fork& fork) {
  // If the thread that we know by the parent's id is of another process, its EXIT was lost.
  const auto known = tasks_.find(key_of(fork.parent_pid(), fork.parent_tid()));
  if (known != tasks_.end() && known->second.pid != fork.parent_pid() && known->second.pid != -1) forget(known->first);
  const Task parent = get(fork.parent_pid(), fork.parent_tid());

  const bool is_new_process = fork.pid() == fork.tid();
  forget(key_of(fork.pid(), fork.tid()));
  if (is_new_process) processes_.erase(fork.pid());
  Task& child = get(fork.pid(), fork.tid());
  child.name = parent.name;
  if (is_new_process) {
    child.process->name = parent.name;
    if (fork.inherits_mappings()) {
      child.process->space = parent.process->space;
      child.process->program = parent.process->program;
    }
  }
  return child;
}

void Tasks::exit(Task& task) {
  task.exit_number = ++exit_count_;
  exits_.emplace_back(key_of(task.pid, task.tid), exit_count_);
  if (exits_.size() <= kRememberedExits) return;
  const auto [key, number] = exits_.front();
  exits_.pop_front();
  const auto oldest = tasks_.find(key);
  if (oldest == tasks_.end() || &oldest->second == &task) return;
  if (oldest->second.exit_number == number || oldest->second.tid == -1) forget(key);
}

void Tasks::forget(std::int64_t key) {
  recent_ = nullptr;
  const auto task = tasks_.find(key);
  if (task == tasks_.end()) return;
  const std::int32_t pid = task->second.pid;
  tasks_.erase(task);
  if (const auto owner = processes_.find(pid); owner != processes_.end() && owner->second.expired()) {
    processes_.erase(owner);
  }
}

}  // namespace perfmill::process
