#include "analysis/spans/span_log.hpp"

#include <algorithm>

#include "format/names/name_table.hpp"

namespace perfmill {

std::string_view name_of(SpanKind value) {
  return format::name_in_sequence(value,
                                  {"blocked", "runnable", "syscall", "lock", "block_io", "irq", "probe", "running"});
}

std::string_view name_of(SpanGap value) {
  return format::name_in_sequence(value, {"no_begin", "no_end", "loss", "task_change", "sampled"});
}

namespace analysis {
namespace {

using stream::TimeSet;

bool is_among(const auto& list, const auto& value) {
  return list.empty() || std::ranges::find(list, value) != list.end();
}

}  // namespace

void Opening::assign(const Hit& hit) {
  time = hit.time;
  pid = hit.thread.pid;
  tid = hit.thread.tid;
  if (comm != hit.thread.name) comm = hit.thread.name;
  if (process_name != hit.thread.process_name) process_name = hit.thread.process_name;
  process_number = hit.thread.process_number;
  cpu = hit.cpu;
  take_stack(hit);
}

void Opening::take_stack(const Hit& hit) {
  event.reset();
  if (hit.record.type() == RecordType::sample) event.emplace(hit.sample().event());
  stack.assign(hit.stack.addresses.begin(), hit.stack.addresses.end());
  stack_end = hit.stack.end;
  own = hit.own;
}

SpanThread Opening::thread() const {
  // Without a callchain, all that a tracepoint has is its own address in the kernel.
  const bool has_stack = stack_end != StackEnd::not_recorded;
  return {pid, tid, comm ? *comm : std::string_view(), {has_stack ? stack : std::span<const SiteAddress>(), stack_end}};
}

SpanLog::SpanLog(const Selection& selection, stream::Selector& selector, std::vector<TimeSet::Range> gaps,
                 SpanSummary& summary, Take take)
    : selection_(selection),
      selects_all_(selection.is_everything()),
      selector_(selector),
      gaps_(std::move(gaps)),
      summary_(summary),
      take_(std::move(take)) {}

void SpanLog::add(Span&& span, const Opening& begin, std::uint64_t end) {
  // A record that came too late for its order.
  if (end < begin.time) return drop(span.kind, begin, SpanGap::no_end);
  // Nothing tells when the waits of a sum were.
  if (!is_selected(begin, end) || (span.is_sum && !selector_.times().is_everything())) return;
  if (!span.is_sum && spans_loss(begin.time, end)) {
    if (span.kind != SpanKind::running) ++summary_.unmeasured[{span.kind, SpanGap::loss}];
    return;
  }
  span.begin_ns = begin.time;
  span.duration_ns = end - begin.time;
  span.thread = begin.thread();
  span.cpu = begin.cpu;
  if (!span.is_sum) last_end_ = std::max(last_end_, end);
  take_(span, begin);
}

void SpanLog::drop(SpanKind kind, const Opening& begin, SpanGap why) {
  const std::uint64_t end = std::max(now_, begin.time);
  if (is_selected(begin, end)) ++summary_.unmeasured[{kind, spans_loss(begin.time, end) ? SpanGap::loss : why}];
}

void SpanLog::drop(SpanKind kind, const Hit& hit, SpanGap why) {
  scratch_.assign(hit);
  drop(kind, scratch_, why);
}

void SpanLog::announce(const Opening& begin) {
  if (on_begin && is_selected(begin, TimeSet::kOpenEnd)) on_begin(begin);
}

void SpanLog::meet_loss(std::uint64_t since) {
  if (!gaps_.empty() && gaps_.back().last >= now_) return;  // It was known beforehand.
  summary_.may_span_loss |= last_end_ > since;
  while (!gaps_.empty() && gaps_.back().last >= since) {
    since = std::min(since, gaps_.back().first);
    gaps_.pop_back();
  }
  // The pairers have dropped all that was open, so only a span that is told afterwards can reach an earlier gap.
  constexpr std::size_t kMostGaps = 4096;
  if (gaps_.size() == kMostGaps) gaps_.erase(gaps_.begin(), gaps_.begin() + kMostGaps / 2);
  gaps_.push_back({since, now_});
}

bool SpanLog::is_selected(const Opening& begin, std::uint64_t end) {
  if (selects_all_) return true;
  const auto ranges = selector_.times().ranges_from(begin.time);
  return !ranges.empty() && ranges.front().first <= end &&
         (begin.event ? selector_.has_event(*begin.event) : selection_.events.empty()) &&
         (selection_.cpus.empty() || (begin.cpu && selection_.cpus.contains(*begin.cpu))) &&
         is_among(selection_.pids, begin.pid) && is_among(selection_.tids, begin.tid) &&
         is_among(selection_.comms, begin.comm);
}

/// A gap lies between two records that were kept, so a span may end at its start or begin at its end.
bool SpanLog::spans_loss(std::uint64_t begin, std::uint64_t end) const {
  const auto gap = std::ranges::upper_bound(gaps_, begin, {}, &TimeSet::Range::last);
  return gap != gaps_.end() && gap->first < end;
}

}  // namespace analysis
}  // namespace perfmill
