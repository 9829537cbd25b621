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

/// The binary in which the walk broke off, or null.
const Binary* culprit_of(std::span<const SiteAddress> stack) {
  const auto is_kernel = [](const SiteAddress& where) { return where.site->cpu_mode == CpuMode::kernel; };
  const auto is_code = [](const SiteAddress& where) {
    return where.site->binary && where.site->binary->kind != BinaryKind::anonymous;
  };
  if (stack.size() > 1 && !is_kernel(stack[stack.size() - 2]) && is_code(stack.back())) return nullptr;
  const auto first = std::ranges::find_if_not(stack, is_kernel);
  const std::span<const SiteAddress> sound(first, std::find_if_not(first, stack.end(), is_code));
  const auto is_start = [](const SiteAddress& where) { return row_of(*where.site).starts_thread; };
  if (sound.empty() || std::ranges::any_of(sound.last(std::min<std::size_t>(sound.size(), 3)), is_start))
    return nullptr;
  const Site& last = *sound.back().site;
  return sound.size() > 1 && may_start_thread(last) ? nullptr : last.binary.get();
}

}  // namespace

void WalkTally::add(const Event& event, const SiteStack& stack) {
  if (std::exchange(last_event_, &event) != &event) is_walked_ = is_walked_by_kernel(event.attr());
  if (!is_walked_) return;
  ++walked_;
  if (stack.end != StackEnd::complete && (stack.end != StackEnd::depth_limit || stack.addresses.size() < 2)) return;
  if (const Binary* const binary = culprit_of(stack.addresses)) {
    BrokenWalks& broken = broken_[binary->name];
    broken.kind = binary->kind;
    ++broken.stacks;
  }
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
