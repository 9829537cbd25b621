#include "samples/statistics/run_sums.hpp"

#include <algorithm>

#include "base/counted.hpp"

namespace perfmill::samples {
namespace {

/// The row whose `key` is that of `fresh`. If there is none, `fresh` becomes that row.
template <class Row, class Key>
Row& row_like(std::vector<Row>& rows, const Row& fresh, Key key) {
  const auto found = std::ranges::find(rows, fresh.*key, key);
  return found != rows.end() ? *found : rows.emplace_back(fresh);
}

void add_event_counts(const EventStatistics& event, EventStatistics& sum) {
  sum.samples += event.samples;
  sum.unselected += event.unselected;
  sum.lost = sum.lost && event.lost ? std::optional(*sum.lost + *event.lost) : std::nullopt;
  sum.lost_includes_side_band |= event.lost_includes_side_band;
  sum.is_thinned |= event.is_thinned;
  sum.filtered += event.filtered;
  sum.throttles += event.throttles;
  sum.throttled_ns += event.throttled_ns;
  sum.throttle_spans.insert(sum.throttle_spans.end(), event.throttle_spans.begin(), event.throttle_spans.end());
}

void add_filter(const Mismatch::Filter& filter, Mismatch::Filter& sum) {
  constexpr std::size_t kMostValues = 10;
  sum.matches += filter.matches;
  sum.other_samples += filter.other_samples;
  for (const Mismatch::Value& value : filter.values) {
    row_like(sum.values, {value.text, value.name}, &Mismatch::Value::text).samples += value.samples;
  }
  std::ranges::stable_sort(sum.values, std::greater(), &Mismatch::Value::samples);
  for (; sum.values.size() > kMostValues; sum.values.pop_back()) sum.other_samples += sum.values.back().samples;
  if (sum.matches == 0) return;
  sum.values.clear();
  sum.other_samples = 0;
}

void add_mismatch(const Mismatch& mismatch, Mismatch& sum) {
  sum.samples += mismatch.samples;
  TimeRange& times = sum.sample_times;
  if (const auto first = mismatch.sample_times.first) times.first = std::min(*first, times.first.value_or(*first));
  times.last = std::max(times.last, mismatch.sample_times.last);
  for (const Mismatch::Filter& filter : mismatch.filters) {
    add_filter(filter, row_like(sum.filters, {filter.field}, &Mismatch::Filter::field));
  }
}

}  // namespace

RunSums::RunSums(const Recordings& recordings, const Selection& selection)
    : has_several_(recordings.runs().size() > 1),
      lacks_files_(!std::ranges::all_of(recordings.left_out(), &Recordings::LeftOut::is_duplicate)),
      unmet_events_(selection.events.begin(), selection.events.end()) {}

void RunSums::add(const Recording& recording, const Recordings::Run& run, Statistics statistics) {
  const std::vector<std::uint32_t> numbers = events.end_run(recording.events().first(statistics.events.size()));
  if (!has_several_) {
    sum_ = std::move(statistics);
    return;
  }
  std::erase_if(unmet_events_, [&](const std::string& name) { return recording.find_event(name).has_value(); });
  sum_.is_complete &= statistics.is_complete;
  sum_.is_of_selection = statistics.is_of_selection;
  sum_.unattributed_samples += statistics.unattributed_samples;
  sum_.sample_bytes += statistics.sample_bytes;
  for (const auto& [type, count] : statistics.records) {
    row_like(sum_.records, {type}, &RecordCount::type).count += count;
    has_selected_ |= type == RecordType::sample && !statistics.mismatch;
  }
  while (sum_.events.size() < events.names().size()) {
    sum_.events.push_back({.name = events.names()[sum_.events.size()], .lost = 0});
  }
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    add_event_counts(statistics.events[index], sum_.events[numbers[index]]);
  }
  add_loss(statistics.loss, run.name);
  if (statistics.mismatch) add_mismatch(*statistics.mismatch, sum_.mismatch ? *sum_.mismatch : sum_.mismatch.emplace());
}

void RunSums::add_loss(const Loss& loss, const std::string& name) {
  Loss& sum = sum_.loss;
  for (const auto count : {&Loss::total, &Loss::in_buffers, &Loss::in_hardware, &Loss::unattributed, &Loss::filtered}) {
    sum.*count += loss.*count;
  }
  for (const auto count : {&AuxLoss::records, &AuxLoss::truncated, &AuxLoss::partial, &AuxLoss::collisions}) {
    sum.aux.*count += loss.aux.*count;
  }
  for (const CpuLoss& cpu : loss.cpus) {
    CpuLoss& row = row_like(sum.cpus, {cpu.cpu}, &CpuLoss::cpu);
    row.lost += cpu.lost;
    row.at_end += cpu.at_end;
    row.spans.insert(row.spans.end(), cpu.spans.begin(), cpu.spans.end());
  }
  if (loss.is_exact || doubts_++ != 0) return;
  sum.is_exact = false;
  sum.doubt = "in " + name + ", " + loss.doubt;
}

Statistics RunSums::result() const {
  Statistics sum = sum_;
  if (lacks_files_) {
    sum.is_complete = false;
    if (std::exchange(sum.loss.is_exact, false)) sum.loss.doubt = "not every file can be read";
  }
  if (!has_several_) return sum;
  if (!unmet_events_.empty()) {
    constexpr std::size_t kMostNames = 40;
    std::string names;
    for (std::size_t index = 0; index < std::min(sum.events.size(), kMostNames); ++index) {
      names += (index == 0 ? "" : ", ") + sum.events[index].name;
    }
    if (sum.events.size() > kMostNames) names += " and more";
    throw Error(ErrorCode::invalid_argument, "no event is named '" + *unmet_events_.begin() +
                                                 "'; the recordings have " + (names.empty() ? "none" : names));
  }
  if (has_selected_) sum.mismatch.reset();
  if (doubts_ > 1) sum.loss.doubt += "; there is doubt in " + base::counted(doubts_ - 1, "more recording");
  std::ranges::sort(sum.records, {}, &RecordCount::type);
  std::ranges::sort(sum.loss.cpus, {}, [](const CpuLoss& cpu) { return std::pair(!cpu.cpu, cpu.cpu); });
  for (CpuLoss& cpu : sum.loss.cpus) std::ranges::stable_sort(cpu.spans, {}, &LossSpan::end);
  for (EventStatistics& event : sum.events) std::ranges::stable_sort(event.throttle_spans, {}, &ThrottleSpan::begin);
  return sum;
}

}  // namespace perfmill::samples
