#include "analysis/spans/nesting_pairer.hpp"

namespace perfmill::analysis {

void NestingPairer::follow(const Hit& hit) {
  if (nests_.empty() || !changes_task(hit)) return;
  if (auto gone = nests_.extract(hit.thread.tid)) drop_from(gone.mapped(), gone.mapped().data(), SpanGap::task_change);
}

void NestingPairer::drop_all(SpanGap why) {
  for (auto& [key, nest] : nests_) drop_from(nest, nest.data(), why);
  nests_.clear();
}

NestingPairer::Open& NestingPairer::push(Nest& nest, std::uint64_t id, const Hit& hit) {
  // Begins whose ends never come must not pile up. The outermost go, so that the others still meet their own ends.
  constexpr std::size_t kMostOpen = 1024;
  if (nest.size() == kMostOpen) {
    for (std::size_t depth = 0; depth < kMostOpen / 2; ++depth) drop(nest[depth], SpanGap::no_end);
    nest.erase(nest.begin(), nest.begin() + kMostOpen / 2);
  }
  Open& open = nest.emplace_back();
  open.begin.assign(hit);
  open.id = id;
  open.is_sampled = skips_hits(hit.sample());
  return open;
}

void NestingPairer::close(Nest& nest, const Open* open, Span span, const Hit& hit) {
  const bool is_sampled = skips_hits(hit.sample());
  if (open == nullptr) return log_.drop(kind_, hit, is_sampled ? SpanGap::sampled : SpanGap::no_begin);
  drop_from(nest, open + 1, SpanGap::no_end);
  if (is_sampled || open->is_sampled) return drop_from(nest, open, SpanGap::sampled);
  span.kind = kind_;
  log_.add(Span(span), open->begin, hit.time);
  nest.pop_back();
}

void NestingPairer::drop_from(Nest& nest, const Open* first, SpanGap why) {
  if (first == nullptr) return;
  for (const auto depth = static_cast<std::size_t>(first - nest.data()); nest.size() > depth; nest.pop_back())
    drop(nest.back(), why);
}

void NestingPairer::drop(const Open& open, SpanGap why) {
  log_.drop(kind_, open.begin, open.is_sampled ? SpanGap::sampled : why);
}

}  // namespace perfmill::analysis
