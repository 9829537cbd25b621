#include "symbols/jit/code_history.hpp"

#include <algorithm>
#include <numeric>
#include <optional>
#include <span>

namespace perfmill::symbols {
namespace {

/// The nodes that together cover the leaves from `first` to before `end`.
template <class Visit>
void for_each_node(std::size_t first, std::size_t end, Visit visit) {
  for (; first < end; first /= 2, end /= 2) {
    if (first % 2 != 0) visit(first++);
    if (end % 2 != 0) visit(--end);
  }
}

template <class... Pool>
std::size_t capacity_bytes(const Pool&... pools) {
  return ((pools.capacity() * sizeof(typename Pool::value_type)) + ...);
}

}  // namespace

Extent JitCode::add_text(std::string_view text) {
  const Extent extent{static_cast<std::uint32_t>(texts.size()), static_cast<std::uint32_t>(text.size())};
  texts += text;
  return extent;
}

CodeHistory::CodeHistory(JitCode code) : code_(std::move(code)) {
  std::erase_if(code_.placements, [](const Placement& each) { return each.start + each.size <= each.start; });
  if (!std::ranges::is_sorted(code_.placements, {}, &Placement::time)) {
    std::ranges::stable_sort(code_.placements, {}, &Placement::time);
  }
  code_.functions.shrink_to_fit();
  code_.placements.shrink_to_fit();
  code_.lines.shrink_to_fit();
  code_.texts.shrink_to_fit();
  fill_nodes(collect_bounds());
  mark_disputed_nodes();
}

std::size_t CodeHistory::footprint() const {
  return capacity_bytes(code_.functions, code_.placements, code_.lines, code_.texts, bounds_, list_starts_, lists_);
}

/// Returns the leaves at which each placement starts and ends, in pairs.
std::vector<std::size_t> CodeHistory::collect_bounds() {
  struct Bound {
    std::uint64_t address = 0;
    std::size_t place = 0;  ///< In the result.
  };
  std::vector<Bound> all;
  all.reserve(2 * code_.placements.size());
  for (const Placement& placement : code_.placements) {
    all.push_back({placement.start, all.size()});
    all.push_back({placement.start + placement.size, all.size()});
  }
  // Runtimes mostly place code at rising addresses, and a merge sort is quick on such runs.
  if (!std::ranges::is_sorted(all, {}, &Bound::address)) std::ranges::stable_sort(all, {}, &Bound::address);
  std::vector<std::size_t> leaves(all.size());
  for (const Bound& bound : all) {
    if (bounds_.empty() || bounds_.back() != bound.address) bounds_.push_back(bound.address);
    leaves[bound.place] = bounds_.size() - 1;
  }
  bounds_.shrink_to_fit();
  for (std::size_t& leaf : leaves) leaf += bounds_.size();
  return leaves;
}

/// 0, which is no node, for an address below all bounds.
std::size_t CodeHistory::leaf_of(std::uint64_t address) const {
  const auto passed = static_cast<std::size_t>(std::ranges::upper_bound(bounds_, address) - bounds_.begin());
  return passed == 0 ? 0 : bounds_.size() + passed - 1;
}

void CodeHistory::fill_nodes(std::span<const std::size_t> leaves) {
  list_starts_.resize(2 * bounds_.size() + 1);
  for (std::size_t index = 0; index < code_.placements.size(); ++index) {
    for_each_node(leaves[2 * index], leaves[2 * index + 1], [&](std::size_t node) { ++list_starts_[node]; });
  }
  // The sums are the lists' ends, and filling from the back turns them into their starts.
  std::partial_sum(list_starts_.begin(), list_starts_.end(), list_starts_.begin());
  lists_.resize(list_starts_.back());
  for (std::size_t index = code_.placements.size(); index-- > 0;) {
    for_each_node(leaves[2 * index], leaves[2 * index + 1],
                  [&](std::size_t node) { lists_[--list_starts_[node]] = static_cast<std::uint32_t>(index); });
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
  return &one == &other || code_.text_of(one.name) == code_.text_of(other.name);
}

const Placement* CodeHistory::at(std::uint64_t address, std::uint64_t time) const {
  const auto was_made = [&](std::size_t index) { return code_.placements[index].time <= time; };
  std::optional<std::size_t> newest;
  for (std::size_t node = leaf_of(address); node != 0; node /= 2) {
    const auto list = std::span(lists_).subspan(list_starts_[node], list_starts_[node + 1] - list_starts_[node]);
    const auto later = std::partition_point(list.begin(), list.end(), was_made);
    if (later != list.begin()) newest = std::max<std::size_t>(newest.value_or(0), *std::prev(later));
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
