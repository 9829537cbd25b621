#include "rewrite/filter/sample_cut.hpp"

#include <algorithm>

#include "format/records/sample_rewrite.hpp"
#include "format/writer/sections.hpp"

namespace perfmill::rewrite {
namespace {

bool takes_periods_from_counters(const Event& event) {
  return event.attr().sample_format().has(SampleField::read) && event.attr().read_format().has(ReadField::id);
}

}  // namespace

SampleCut::SampleCut(stream::Selector& selector, std::span<const Event> events) : selector_(selector) {
  if (std::ranges::none_of(events, takes_periods_from_counters)) return;
  for (const Event& event : events) {
    for (const Descriptor& descriptor : event.descriptors()) events_.emplace(descriptor.id, event);
  }
}

std::optional<SampleCut::Kept> SampleCut::decide(const Sample& sample) {
  const Record& record = sample.record();
  Kept kept{sample.pid(), sample.tid(), sample.cgroup(), record.bytes()};
  if (const auto edit = format::off_cpu_edit(sample); edit && edit->task) {
    kept = {edit->task->pid, edit->task->tid, edit->cgroup, record.bytes()};
  }
  const bool is_in_scope =
      selector_.has_time_and_cpu(record) && selector_.has_thread(kept.pid, kept.tid, stream::Moment::of(record));
  if (!takes_periods_from_counters(sample.event())) {
    return is_in_scope && selector_.has_event(sample.event()) ? std::optional(kept) : std::nullopt;
  }
  if (!recount(sample, is_in_scope)) return std::nullopt;
  format::rewrite_counters(sample, values_, edited_);
  kept.bytes = edited_;
  return kept;
}

/// Subtracts dropped periods from the readings, as a period is the difference of two. Returns whether to keep it.
bool SampleCut::recount(const Sample& sample, bool is_in_scope) {
  const bool counts_by_thread = sample.event().attr().flags().has(AttrFlag::inherit);
  const std::int32_t thread = counts_by_thread ? sample.tid().value_or(0) : 0;
  bool stays = is_in_scope && selector_.has_event(sample.event());
  values_.clear();
  for (const CounterValue counter : sample.counters()) {
    const std::uint64_t id = counter.id.value_or(0);
    Count& count = counts_[{thread, id}];
    // A count that has fallen belongs to a new thread with a reused tid.
    const std::uint64_t advance = counter.value - (count.stored <= counter.value ? count.stored : 0);
    count.stored = counter.value;
    if (is_in_scope && advance != 0 && has_counter(sample, id)) {
      count.kept += advance;
      stays = true;
    }
    values_.push_back(count.kept);
  }
  return stays;
}

bool SampleCut::has_counter(const Sample& sample, std::uint64_t id) {
  const auto event = events_.find(id);
  return selector_.has_event(event != events_.end() ? event->second : sample.event());
}

}  // namespace perfmill::rewrite
