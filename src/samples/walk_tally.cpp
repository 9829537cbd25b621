#include "samples/walk_tally.hpp"

#include <algorithm>
#include <utility>

#include "base/share.hpp"
#include "samples/site_table.hpp"

namespace perfmill::samples {
namespace {

bool is_walked_by_kernel(const Attr& attr) {
  return attr.sample_format().has(SampleField::callchain) && !attr.flags().has(AttrFlag::exclude_callchain_user) &&
         !attr.branch_filter().has(BranchFilter::call_stack);
}

/// Without its debug file, the C library has no name for the function that calls `main` or a thread's function.
bool may_start_thread(const Site& site) {
  const auto is_in = [&](std::string_view library) { return site.binary->name.find(library) != std::string::npos; };
  return site.symbol.empty() && (is_in("/libc.so") || is_in("/libc-") || is_in("/libpthread"));
}

}  // namespace

bool WalkTally::count(const Event& event, const SiteStack& stack) {
  if (std::exchange(last_event_, &event) != &event) is_walked_ = is_walked_by_kernel(event.attr());
  if (!is_walked_) return false;
  ++walked_;
  return stack.end == StackEnd::complete || (stack.end == StackEnd::depth_limit && stack.addresses.size() > 1);
}

void WalkTally::add_doubtful(std::span<const SiteAddress> code) {
  if (code.empty()) return;
  // What lies above the start of a thread is no return address.
  for (std::size_t back = 1; back <= std::min<std::size_t>(code.size(), 3); ++back) {
    if (row_of(*code[code.size() - back].site).starts_thread) return;
  }
  const Site& last = *code.back().site;
  if (last.binary == nullptr || (code.size() > 1 && may_start_thread(last))) return;
  if (last_broken_ == nullptr || last_broken_->first != last.binary->name) {
    last_broken_ = &*broken_.try_emplace(last.binary->name, BrokenWalks{.kind = last.binary->kind}).first;
  }
  ++last_broken_->second.stacks;
}

void WalkTally::add(const WalkTally& other) {
  walked_ += other.walked_;
  for (const auto& [name, theirs] : other.broken_)
    broken_[name] = {name, theirs.kind, broken_[name].stacks + theirs.stacks};
}

void WalkTally::summarize(SymbolSummary& summary) const {
  // A system's libraries often have no frame pointers, and a program's stray calls into them are no fault of the
  // recording.
  constexpr unsigned kLeastPercent = 5;
  summary.walked_stacks = walked_;
  for (const auto& [name, broken] : broken_) {
    if (base::matters(broken.stacks, walked_, kLeastPercent)) summary.broken_walks.push_back(broken);
  }
  std::ranges::stable_sort(summary.broken_walks, std::greater(), &BrokenWalks::stacks);
}

}  // namespace perfmill::samples
