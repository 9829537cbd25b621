#include "symbols/jit/code_history.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>

namespace perfmill::symbols {

CodeHistory::CodeHistory(JitCode code) : code_(std::move(code)) {
  std::erase_if(code_.placements, [](const Placement& each) { return each.start + each.size <= each.start; });
  std::ranges::stable_sort(code_.placements, {}, &Placement::time);
  for (const Placement& placement : code_.placements) {
    bounds_.push_back(placement.start);
    bounds_.push_back(placement.start + placement.size);
  }
  std::ranges::sort(bounds_);
  bounds_.erase(std::unique(bounds_.begin(), bounds_.end()), bounds_.end());
  fill_nodes();
  mark_disputed_nodes();
}

/// 0, which is no node, for an address below all bounds.
std::size_t CodeHistory::leaf_of(std::uint64_t address) const {
  const auto passed = static_cast<std::size_t>(std::ranges::upper_bound(bounds_, address) - bounds_.begin());
  return passed == 0 ? 0 : bounds_.size() + passed - 1;
}

template <class Visit>
void CodeHistory::for_each_node(const Placement& placement, Visit visit) const {
  std::size_t first = leaf_of(placement.start);
  for (std::size_t end = leaf_of(placement.start + placement.size); first < end; first /= 2, end /= 2) {
    if (first % 2 != 0) visit(first++);
    if (end % 2 != 0) visit(--end);
  }
}

void CodeHistory::fill_nodes() {
  list_starts_.resize(2 * bounds_.size() + 1);
  for (const Placement& placement : code_.placements) {
    for_each_node(placement, [&](std::size_t node) { ++list_starts_[node]; });
  }
  // The sums are the lists' ends, and filling from the back turns them into their starts.
  std::partial_sum(list_starts_.begin(), list_starts_.end(), list_starts_.begin());
  lists_.resize(list_starts_.back());
  for (std::size_t index = code_.placements.size(); index-- > 0;) {
    for_each_node(code_.placements[index], [&](std::size_t node) { lists_[--list_starts_[node]] = index; });
  }
}

void CodeHistory::mark_disputed_nodes() {
  is_disputed_.resize(2 * bounds_.size());
  for (std::size_t node = 1; node < is_disputed_.size(); ++node) {
    for (std::size_t i = list_starts_[node] + 1; i < list_starts_[node + 1] && !is_disputed_[node]; ++i) {
      is_disputed_[node] = !have_one_name(lists_[i - 1], lists_[i]);
    }
  }
}

bool CodeHistory::have_one_name(std::size_t left, std::size_t right) const {
  const JitFunction& one = function_of(code_.placements[left]);
  const JitFunction& other = function_of(code_.placements[right]);
  return &one == &other || one.name == other.name;
}

const Placement* CodeHistory::at(std::uint64_t address, std::uint64_t time) const {
  const auto was_made = [&](std::size_t index) { return code_.placements[index].time <= time; };
  std::optional<std::size_t> newest;
  for (std::size_t node = leaf_of(address); node != 0; node /= 2) {
    const auto list = std::span(lists_).subspan(list_starts_[node], list_starts_[node + 1] - list_starts_[node]);
    const auto later = std::partition_point(list.begin(), list.end(), was_made);
    if (later != list.begin()) newest = std::max(newest.value_or(0), *std::prev(later));
  }
  return newest ? &code_.placements[*newest] : nullptr;
}

const Placement* CodeHistory::undisputed(std::uint64_t address) const {
  std::optional<std::size_t> newest;
  for (std::size_t node = leaf_of(address); node != 0; node /= 2) {
    if (list_starts_[node] == list_starts_[node + 1]) continue;
    const std::size_t last = lists_[list_starts_[node + 1] - 1];
    if (is_disputed_[node] || (newest && !have_one_name(*newest, last))) return nullptr;
    newest = std::max(newest.value_or(0), last);
  }
  return newest ? &code_.placements[*newest] : nullptr;
}

const Placement* CodeHistory::sole(std::uint64_t address) const {
  std::size_t count = 0;
  for (std::size_t node = leaf_of(address); node != 0; node /= 2) count += list_starts_[node + 1] - list_starts_[node];
  return count == 1 ? undisputed(address) : nullptr;
}

}  // namespace perfmill::symbols
