#include "perfmill/filter.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "format/features/sections.hpp"
#include "format/writer/sections.hpp"
#include "rewrite/filter/dependencies.hpp"
#include "rewrite/rewriter.hpp"

namespace perfmill {
namespace rewrite {
namespace {

class Filter {
 public:
  Filter(const Recording& recording, const std::string& path, const FilterOptions& options)
      : recording_(recording),
        selection_(options.selection),
        selector_(selection_, recording),
        rewriter_(recording, path,
                  {.write = options.write, .edit_sections = [this](Sections& sections) { prune(sections); }}),
        dependencies_(recording, selector_),
        samples_(selector_, recording.events()) {}

  FilterSummary run() {
    StatisticsCollector statistics(recording_);
    Reader reader = recording_.records(Order::file);
    for (Batch batch; reader.next(batch);) {
      statistics.add(batch);
      for (const Record& record : batch) pass_on(record);
    }
    rewriter_.remember(fmt::format("filtered: kept {} of {} samples", samples_kept_, samples_read_));
    return {.written = rewriter_.finish(qualified(statistics.result().loss)),
            .samples_read = samples_read_,
            .threads = dependencies_.lineage().sampled_threads(),
            .ancestors = dependencies_.lineage().other_needed_threads(),
            .lost = dependencies_.loss().total()};
  }

 private:
  void pass_on(const Record& record) {
    if (record.type() == RecordType::sample) return pass_on_sample(record);
    if (!dependencies_.includes(record)) return;
    // Drop the FINISHED_ROUND of a round that has become empty.
    const bool ends_round = record.type() == RecordType::finished_round;
    if (std::exchange(round_is_empty_, ends_round) && ends_round) return;
    if (const auto mmap = record.as<Mmap>()) paths_.emplace(mmap->path());
    rewriter_.add(record);
  }

  void pass_on_sample(const Record& record) {
    ++samples_read_;
    const auto sample = record.as<Sample>();
    if (!sample) return rewriter_.leave_out("samples of no known event");
    const auto kept = samples_.decide(*sample);
    if (!kept) return;
    rewriter_.add(record, kept->bytes);
    ++samples_kept_;
    round_is_empty_ = false;
    // Off-CPU totals have made-up times from 2^63 on, which must not widen the range.
    if (const auto time = record.time(); time && detail::is_clock_time(*time)) {
      if (!times_) times_ = {*time, *time};
      times_ = {std::min(times_->first_ns, *time), std::max(times_->last_ns, *time)};
    }
  }

  /// Marks the loss as doubtful if it includes that of threads, events or times that were filtered out.
  Loss qualified(Loss loss) const {
    const bool is_of_others = selection_.narrows_threads() || !selection_.events.empty();
    if (dependencies_.loss().total() == 0 || (!is_of_others && !dependencies_.loss().keeps_other_times())) return loss;
    loss.doubt += loss.doubt.empty() ? "" : ", and ";
    loss.doubt += "it includes the loss of threads, events or times that were filtered out, so drop rates are too high";
    return loss;
  }

  void prune(Sections& sections) const {
    const std::endian order = recording_.byte_order();
    std::vector<BuildIdEntry> build_ids = recording_.metadata().build_ids;
    std::erase_if(build_ids, [&](const BuildIdEntry& entry) {
      return entry.cpu_mode != CpuMode::kernel && entry.cpu_mode != CpuMode::guest_kernel &&
             !paths_.contains(entry.path);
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
  void prune_thread_names(format::Body& section) const {
    std::optional<TracingData> data = section.empty() ? std::nullopt : format::parse_tracing_data(section);
    if (!data || data->thread_names.empty()) return;
    data->thread_names.clear();
    section = format::encode_tracing_data(*data, recording_.byte_order());
  }

  const Recording& recording_;
  const Selection& selection_;
  stream::Selector selector_;
  Rewriter rewriter_;  ///< Constructed before the first pass, so that a bad path fails at once.
  Dependencies dependencies_;
  SampleCut samples_;
  std::set<std::string, std::less<>> paths_;
  std::optional<SampleTimes> times_;
  std::uint64_t samples_read_ = 0;
  std::uint64_t samples_kept_ = 0;
  bool round_is_empty_ = false;
};

}  // namespace
}  // namespace rewrite

FilterSummary filter(const Recording& recording, const std::string& path, const FilterOptions& options) {
  if (!recording.can_be_reread()) {
    throw Error(ErrorCode::unsupported, "filtering takes two passes, and the recording comes from a pipe");
  }
  return rewrite::Filter(recording, path, options).run();
}

}  // namespace perfmill
