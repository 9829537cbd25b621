#include "rewrite/filter/cut.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "format/features/sections.hpp"

namespace perfmill::rewrite {

Cut::Cut(const Recording& recording, const Selection& selection)
    : recording_(recording),
      selection_(selection),
      selector_(selection, recording),
      dependencies_(recording, selector_),
      samples_(selector_, recording.events()) {}

Bytes Cut::keep(const Record& record) {
  if (record.type() == RecordType::sample) return keep_sample(record);
  if (!dependencies_.includes(record)) return {};
  // Drop the FINISHED_ROUND of a round that has become empty.
  const bool ends_round = record.type() == RecordType::finished_round;
  if (std::exchange(round_is_empty_, ends_round) && ends_round) return {};
  if (const auto mmap = record.as<Mmap>()) paths_.emplace(mmap->path());
  return record.bytes();
}

Bytes Cut::keep_sample(const Record& record) {
  ++samples_read_;
  const auto sample = record.as<Sample>();
  if (!sample) return record.bytes();  // The Rewriter leaves it out, and says so.
  const auto kept = samples_.decide(*sample);
  if (!kept) return {};
  ++samples_kept_;
  round_is_empty_ = false;
  // Off-CPU totals have made-up times from 2^63 on, which must not widen the range.
  if (const auto time = record.time(); time && detail::is_clock_time(*time)) {
    if (!times_) times_ = {*time, *time};
    times_ = {std::min(times_->first_ns, *time), std::max(times_->last_ns, *time)};
  }
  return kept->bytes;
}

std::string Cut::note() const { return fmt::format("filtered: kept {} of {} samples", samples_kept_, samples_read_); }

Loss Cut::qualified(Loss loss) const {
  const bool is_of_others = selection_.narrows_threads() || !selection_.events.empty();
  if (dependencies_.loss().total() == 0 || (!is_of_others && !dependencies_.loss().keeps_other_times())) return loss;
  loss.doubt += loss.doubt.empty() ? "" : ", and ";
  loss.doubt += "it includes the loss of threads, events or times that were filtered out, so drop rates are too high";
  return loss;
}

void Cut::prune(Sections& sections) const {
  const std::endian order = recording_.byte_order();
  std::vector<BuildIdEntry> build_ids = recording_.metadata().build_ids;
  std::erase_if(build_ids, [&](const BuildIdEntry& entry) {
    return entry.cpu_mode != CpuMode::kernel && entry.cpu_mode != CpuMode::guest_kernel && !paths_.contains(entry.path);
  });
  sections.erase(Feature::build_id);
  if (!build_ids.empty()) sections[Feature::build_id] = format::encode_build_ids(build_ids, order);
  if (sections.erase(Feature::sample_time) != 0 && times_) {
    sections[Feature::sample_time] = format::encode_sample_times(*times_, order);
  }
  if (const auto tracing = sections.find(Feature::tracing_data); tracing != sections.end()) {
    prune_thread_names(tracing->second);
  }
}

/// Tracing data holds the kernel's cache of thread names for the whole machine, not just the selection.
void Cut::prune_thread_names(format::Body& section) const {
  std::optional<TracingData> data = section.empty() ? std::nullopt : format::parse_tracing_data(section);
  if (!data || data->thread_names.empty()) return;
  data->thread_names.clear();
  section = format::encode_tracing_data(*data, recording_.byte_order());
}

}  // namespace perfmill::rewrite
