#include "stream/name_history.hpp"

#include <algorithm>

#include "perfmill/kernel_records.hpp"

namespace perfmill::stream {

NameHistory::NameHistory(std::vector<std::string> names) : names_(std::move(names)) {
  // No record names the idle task.
  if (is_wanted("swapper")) changes_[0].push_back({{}, true});
}

void NameHistory::add(const Record& record) {
  const Moment now = Moment::of(record);
  if (const auto comm = record.as<Comm>()) set(comm->tid(), {now, is_wanted(comm->name())});
  // An EXIT changes nothing: the thread's last samples can follow it, and a FORK comes before its id is used again.
  if (const auto fork = record.as<Fork>()) set(fork->tid(), {now, had_name(fork->parent_tid(), now)});
}

bool NameHistory::had_name(std::int32_t tid, Moment moment) const {
  const auto thread = changes_.find(tid);
  if (thread == changes_.end()) return false;
  const auto next = std::ranges::upper_bound(thread->second, moment, {}, &Change::moment);
  return next != thread->second.begin() && std::prev(next)->has_name;
}

bool NameHistory::is_wanted(std::string_view name) const { return std::ranges::find(names_, name) != names_.end(); }

void NameHistory::set(std::int32_t tid, Change change) {
  if (had_name(tid, change.moment) == change.has_name) return;
  std::vector<Change>& changes = changes_[tid];
  // A record that came too late counts from where it stands.
  if (!changes.empty()) change.moment = std::max(change.moment, changes.back().moment);
  changes.push_back(change);
}

}  // namespace perfmill::stream
