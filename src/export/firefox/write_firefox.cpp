#include <algorithm>
#include <utility>

#include "analysis/spans/span_tracker.hpp"
#include "export/firefox/processed_format.hpp"
#include "samples/joint_pass.hpp"

namespace perfmill {
namespace exporting::firefox {
namespace {

class TimelineWorker final : public SampleWorker {
 public:
  TimelineWorker(Timeline& timeline, detail::JointPass& pass, const detail::JointPass::Part& part,
                 analysis::SpanTracker& tracker, bool takes_samples)
      : timeline_(timeline), pass_(pass), part_(part), spans_(tracker), takes_samples_(takes_samples) {}

  void prepare(const SampleBatch& /*batch*/) override {
    const std::vector<Index>& numbers = pass_.event_numbers(part_);
    if (numbers.size() != event_numbers_.size()) event_numbers_ = numbers;
  }

  void work(const SampleBatch& batch) override {
    items_.clear();
    sites_.clear();
    if (!takes_samples_) return spans_.work(batch);
    spans_.start();
    std::size_t next = 0;
    for (const std::uint32_t index : batch.selected()) {
      while (next <= index) spans_.look_at(batch, next++);
      const NamedSample sample = batch.sample(index);
      const std::span<const SiteAddress> stack = sample.sites().addresses;
      for (const SiteAddress& where : stack) sites_.push_back(where.site);
      if (stack.empty()) sites_.push_back(sample.site().site);
      items_.push_back({sample.time().value_or(0), sample.period(), index, event_numbers_[sample.event().index()],
                        std::max<std::size_t>(stack.size(), 1)});
    }
    while (next < batch.records().size()) spans_.look_at(batch, next++);
  }

  void commit(const SampleBatch& batch) override {
    const ThreadState* state = nullptr;
    Index thread = 0;
    for (std::size_t first = 0; const Item& item : items_) {
      // Taking spans and samples in the records' order keeps the output the same however batches are cut.
      spans_.commit(batch, item.index);
      if (std::exchange(state, &batch.thread(item.index)) != &batch.thread(item.index))
        thread = timeline_.thread(*state, item.time);
      timeline_.add_sample(thread, item.event, item.time, item.period, std::span(sites_).subspan(first, item.depth));
      first += item.depth;
    }
    spans_.commit(batch);
    timeline_.check_size();
  }

 private:
  /// What commit() needs of a sample, whose record has left the cache by then.
  struct Item {
    std::uint64_t time = 0;
    std::uint64_t period = 0;
    std::uint32_t index = 0;
    Index event = 0;
    std::size_t depth = 0;
  };

  Timeline& timeline_;
  detail::JointPass& pass_;
  const detail::JointPass::Part& part_;
  analysis::SpanTracker::Worker spans_;
  const bool takes_samples_;
  std::vector<Index> event_numbers_;
  std::vector<Item> items_;
  std::vector<const Site*> sites_;
};

/// `off-cpu` is no recorded event: it is made of all of the scheduler's.
bool selects_only_waits(const Selection& selection) {
  const auto count = std::ranges::count(selection.events, "off-cpu");
  if (count != 0 && count != std::ssize(selection.events))
    throw Error(ErrorCode::invalid_argument, "for Firefox, off-cpu cannot be selected together with other events");
  return count != 0;
}

std::vector<EventLabel> labels_of(const samples::EventNumbers& events) {
  std::vector<EventLabel> labels;
  for (std::size_t event = 0; event < events.names().size(); ++event) {
    const std::string& name = events.names()[event];
    const std::optional<SoftwareEvent> software = events.attrs()[event].software();
    const bool is_cpu_time = software == SoftwareEvent::cpu_clock || software == SoftwareEvent::task_clock;
    labels.push_back({name, is_cpu_time || name.starts_with("offcpu-time"), is_cpu_time});
  }
  return labels;
}

}  // namespace
}  // namespace exporting::firefox

FirefoxSummary write_firefox(const Recordings& recordings, const FirefoxOptions& options, const Output& output) {
  namespace firefox = exporting::firefox;
  const bool only_waits = firefox::selects_only_waits(options.selection);
  Selection selection = options.selection;
  if (only_waits) selection.events.clear();
  FirefoxSummary summary;
  firefox::Timeline timeline(options, summary);
  detail::JointPass pass(recordings, {.selection = selection,
                                      .symbols = options.symbols,
                                      .threads = options.threads,
                                      .merges_unmapped_callers = true});
  pass.run([&](const detail::JointPass::Part& part) {
    timeline.begin_run(part.run.name);
    analysis::SpanTracker tracker(
        part.recording, part.pass, selection, {.only_waits = only_waits}, summary,
        [&timeline](const Span& span, const analysis::Opening& begin) { timeline.add_span(span, begin); });
    part.pass.run(
        [&] { return std::make_unique<firefox::TimelineWorker>(timeline, pass, part, tracker, !only_waits); });
    tracker.finish();
    timeline.end_run(part.recording.metadata(), part.pass.statistics());
  });
  pass.summarize(summary);
  for (const Recordings::Run& run : recordings.runs())
    summary.damage.insert(summary.damage.end(), run.damage.begin(), run.damage.end());
  timeline.events = firefox::labels_of(pass.events());
  timeline.finish();
  firefox::lay_out(timeline, summary).write(options, output);
  return summary;
}

}  // namespace perfmill
