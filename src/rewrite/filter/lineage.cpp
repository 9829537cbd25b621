#include "rewrite/filter/lineage.hpp"

#include <algorithm>

namespace perfmill::rewrite {
namespace {

void extend(std::optional<stream::Moment>& until, stream::Moment moment) {
  until = std::max(until.value_or(moment), moment);
}

}  // namespace

void Lineage::add(const Fork& fork) {
  Task task{.birth = Moment::of(fork.record())};
  if (fork.pid() != fork.tid()) task.process = current(fork.pid());
  // perf synthesizes COMM and MMAP for tasks older than the recording, so those inherit nothing.
  if (fork.inherits_mappings()) {
    task.parent = current(fork.parent_tid());
    if (fork.pid() != fork.parent_pid()) task.parent_process = current(fork.parent_pid());
  }
  std::vector<std::size_t>& bearers = by_id_[fork.tid()];
  if (!bearers.empty()) task.birth = std::max(task.birth, tasks_[bearers.back()].birth);
  bearers.push_back(tasks_.size());
  tasks_.push_back(task);
}

void Lineage::add_sample(std::int32_t pid, std::int32_t tid, Moment moment) {
  const std::size_t thread = current(tid);
  need(thread, pid == tid ? thread : current(pid), moment);
  tasks_[thread].has_samples = true;
}

void Lineage::settle() {
  for (std::size_t index = tasks_.size(); index-- > 0;) {
    const Task& task = tasks_[index];
    if (!task.name_needed_until) continue;
    if (task.parent) need(*task.parent, task.parent_process, task.birth);
    if (task.process) need(*task.process, task.process, task.birth);
  }
}

/// Also keeps the main thread's name: it names the process, and its COMM records mark each exec.
void Lineage::need(std::size_t thread, std::optional<std::size_t> process, Moment moment) {
  extend(tasks_[thread].name_needed_until, moment);
  if (!process) return;
  extend(tasks_[*process].name_needed_until, moment);
  extend(tasks_[*process].mappings_needed_until, moment);
}

std::size_t Lineage::current(std::int32_t tid) {
  std::vector<std::size_t>& bearers = by_id_[tid];
  if (bearers.empty()) {
    bearers.push_back(tasks_.size());
    tasks_.emplace_back();
  }
  return bearers.back();
}

const Lineage::Task* Lineage::find(std::int32_t tid, Moment moment) const {
  const auto bearers = by_id_.find(tid);
  if (bearers == by_id_.end()) return nullptr;
  const auto birth_of = [this](std::size_t task) { return tasks_[task].birth; };
  const auto next = std::ranges::upper_bound(bearers->second, moment, {}, birth_of);
  return next != bearers->second.begin() ? &tasks_[*std::prev(next)] : nullptr;
}

bool Lineage::needs_name(std::int32_t tid, Moment moment) const {
  const Task* const task = find(tid, moment);
  return task != nullptr && moment <= task->name_needed_until;
}

bool Lineage::needs_mappings(std::int32_t pid, Moment moment) const {
  const Task* const task = find(pid, moment);
  return task != nullptr && moment <= task->mappings_needed_until;
}

bool Lineage::has_samples(std::int32_t tid, Moment moment) const {
  const Task* const task = find(tid, moment);
  return task != nullptr && task->has_samples;
}

bool Lineage::needs(std::int32_t tid) const {
  const auto bearers = by_id_.find(tid);
  const auto is_needed = [this](std::size_t task) { return tasks_[task].name_needed_until.has_value(); };
  return bearers != by_id_.end() && std::ranges::any_of(bearers->second, is_needed);
}

std::uint64_t Lineage::sampled_threads() const {
  return static_cast<std::uint64_t>(std::ranges::count_if(tasks_, &Task::has_samples));
}

std::uint64_t Lineage::other_needed_threads() const {
  const auto is_other = [](const Task& task) { return task.name_needed_until && !task.has_samples; };
  return static_cast<std::uint64_t>(std::ranges::count_if(tasks_, is_other));
}

}  // namespace perfmill::rewrite
