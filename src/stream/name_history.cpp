#include "stream/name_history.hpp"

#include <algorithm>

#include "perfmill/kernel_records.hpp"

namespace perfmill::stream {

NameHistory::NameHistory(std::vector<std::string> names) : names_(std::move(names)) {
  // No record names the idle task.
  if (is_wanted("swapper")) threads_[0].changes.push_back({{}, true});
}

void NameHistory::add(const Record& record) {
  const Moment now = Moment::of(record);
  if (const auto comm = record.as<Comm>()) set(comm->tid(), {now, is_wanted(comm->name())});
  // An EXIT changes nothing: the thread's last samples can follow it, and a FORK comes before its id is used again.
  if (const auto fork = record.as<Fork>()) set(fork->tid(), {now, had_name(fork->parent_tid(), now)});
}

void NameHistory::forget_the_dead(const Record& record) {
  constexpr std::size_t kRememberedExits = 1 << 14;
  constexpr std::ptrdiff_t kChangesOfAReusedId = 4;
  const auto exit = record.as<Exit>();
  const auto thread = exit ? threads_.find(exit->tid()) : threads_.end();
  if (thread == threads_.end()) return;
  thread->second.exit_number = ++exit_count_;
  exits_.push_back(thread->first);
  if (exits_.size() <= kRememberedExits) return;

  // An id is only erased at its last exit in the queue, so it is there.
  const auto oldest = threads_.find(exits_.front());
  exits_.pop_front();
  if (std::vector<Change>& changes = oldest->second.changes;
      oldest->second.exit_number == exit_count_ - kRememberedExits) {
    threads_.erase(oldest);
  } else if (std::ssize(changes) > kChangesOfAReusedId) {
    changes.erase(changes.begin(), changes.end() - kChangesOfAReusedId);
  }
}

bool NameHistory::had_name(std::int32_t tid, Moment moment) const {
  const auto thread = threads_.find(tid);
  if (thread == threads_.end()) return false;
  const std::vector<Change>& changes = thread->second.changes;
  const auto next = std::ranges::upper_bound(changes, moment, {}, &Change::moment);
  return next != changes.begin() && std::prev(next)->has_name;
}

bool NameHistory::is_wanted(std::string_view name) const { return std::ranges::find(names_, name) != names_.end(); }

void NameHistory::set(std::int32_t tid, Change change) {
  if (const auto known = threads_.find(tid); known != threads_.end()) known->second.exit_number = 0;
  if (had_name(tid, change.moment) == change.has_name) return;
  std::vector<Change>& changes = threads_[tid].changes;
  // A record that came too late counts from where it stands.
  if (!changes.empty()) change.moment = std::max(change.moment, changes.back().moment);
  changes.push_back(change);
}

}  // namespace perfmill::stream
