#include <set>

#include "export/script/sample_printer.hpp"
#include "export/script/side_band.hpp"
#include "export/text/worker.hpp"
#include "perfmill/script.hpp"

namespace perfmill {
namespace script {
namespace {

constexpr Fields kFieldsWithHistory{Field::data_src, Field::cgroup, Field::srccode};

/// Debug information is read only if the lines will show some of it.
SymbolOptions symbol_options(const ScriptOptions& options, const Planner& planner) {
  SymbolOptions symbols = options.symbols;
  symbols.inline_frames = symbols.inline_frames && planner.may_show_stacks();
  symbols.source_lines = planner.may_show({Field::srcline, Field::srccode});
  return symbols;
}

/// What the workers share. The commit step has `history`, and the prepare step all else that changes.
struct Job {
  Job(const Recording& source, const ScriptOptions& given, const Output& destination)
      : recording(source),
        options(given),
        outlet{destination},
        planner(source, given),
        symbolizer(source, symbol_options(given, planner)),
        tracker(source),
        statistics(source) {}

  const Recording& recording;
  const ScriptOptions& options;
  exporting::TextOutlet outlet;
  Planner planner;
  Symbolizer symbolizer;
  ProcessTracker tracker;
  StatisticsCollector statistics;
  std::uint64_t guest_samples = 0;
  std::set<const Plan*> unprintable;
  History history;
};

class Worker final : public exporting::TextWorker {
 public:
  explicit Worker(Job& job)
      : TextWorker(job.outlet),
        job_(job),
        names_cgroups_(job.planner.may_show({Field::cgroup})),
        resolver_(job.symbolizer),
        text_(job.options.escape),
        columns_(job.options, job.recording.metadata().clock_data, job.history.time_base),
        samples_(job.options, job.recording.metadata(), resolver_, columns_, job.history, text_) {}

  void prepare(const Batch& batch) override {
    job_.statistics.add(batch);
    job_.tracker.follow(batch, threads_);
    lines_.clear();
    done_ = 0;
    needs_history_ = job_.options.time != ScriptTime::clock || names_cgroups_;
    const std::span<const Record> records = batch.records();
    for (std::size_t index = 0; index < records.size(); ++index) {
      if (records[index].is<Sample>()) {
        choose_sample(records[index], index);
      } else {
        choose_other(records[index], index);
      }
    }
  }

  void work(const Batch& batch) override {
    if (!needs_history_) TextWorker::work(batch);
  }

 private:
  struct Line {
    std::size_t record;
    const Plan* plan;  ///< Null for a line without columns.
  };

  void choose_sample(const Record& record, std::size_t index) {
    if (record.cpu_mode() == CpuMode::guest_kernel || record.cpu_mode() == CpuMode::guest_user) {
      ++job_.guest_samples;
      return;
    }
    const Plan& plan = job_.planner.of(*record.event());
    if (plan.fields.empty()) return;
    needs_history_ = needs_history_ || plan.fields.has_any(kFieldsWithHistory);
    if (plan.is_unprintable) job_.unprintable.insert(&plan);
    lines_.push_back({index, &plan});
  }

  void choose_other(const Record& record, std::size_t index) {
    if (!is_wanted(record) && !(names_cgroups_ && record.type() == RecordType::cgroup)) return;
    const Event* const event = record.event();
    const Plan* const plan = event != nullptr ? &job_.planner.of(*event) : job_.planner.first();
    lines_.push_back({index, is_kernel_type(record.type()) ? plan : nullptr});
  }

  /// As in perf, only the CPUs of a selection concern the other records.
  bool is_wanted(const Record& other) const {
    if (!is_shown(other.type(), job_.options.records)) return false;
    const CpuSet& cpus = job_.options.selection.cpus;
    const std::optional<std::uint32_t> cpu = other.cpu();
    return cpus.empty() || !cpu || cpus.contains(*cpu);
  }

  void make_text(const Batch& batch, std::size_t size) override {
    for (; done_ < lines_.size() && text_.whole_size() < size; ++done_) {
      const auto [index, plan] = lines_[done_];
      const Record& record = batch.records()[index];
      if (const auto sample = record.as<Sample>()) {
        samples_.print(*sample, threads_[index], *plan);
      } else {
        print_other(record, threads_[index], plan);
      }
    }
  }

  bool flush(const Output& output) override { return text_.flush(output); }

  void print_other(const Record& record, const ThreadState& thread, const Plan* plan) {
    if (const auto cgroup = record.as<Cgroup>(); cgroup && names_cgroups_) {
      job_.history.cgroups[cgroup->id()] = cgroup->path();
      if (!is_wanted(record)) return;
    }
    if (plan != nullptr) columns_.add(*plan, record, side_band_origin(record, *plan), thread, text_);
    add_side_band(record, thread, resolver_, text_);
  }

  Job& job_;
  const bool names_cgroups_;
  StackResolver resolver_;
  SplicedText text_;
  Columns columns_;
  SamplePrinter samples_;

  ThreadStates threads_;
  std::vector<Line> lines_;
  std::size_t done_ = 0;
  bool needs_history_ = false;
};

std::vector<std::string> describe_unprintable(const std::set<const Plan*>& plans) {
  std::set<std::string> sorted;
  for (const Plan* const plan : plans) {
    const std::string why = plan->printer ? plan->printer->failure() : "the recording has no format for it";
    sorted.insert(std::string(plan->event.name()) + " (" + why + ")");
  }
  return {sorted.begin(), sorted.end()};
}

}  // namespace
}  // namespace script

void check_script_fields(std::span<const std::string> fields) { script::choose_fields(fields); }

ScriptSummary write_script(const Recording& recording, const ScriptOptions& options, const Output& output) {
  script::Job job(recording, options, output);
  Reader reader = recording.records({.order = options.records.rounds ? Order::file : Order::time,
                                     .expand_samples = true,
                                     .selection = options.selection});
  process_batches(reader, options.threads, [&job] { return std::make_unique<script::Worker>(job); });
  return {.guest_samples = job.guest_samples,
          .late_records = reader.late_records(),
          .unprintable_formats = script::describe_unprintable(job.unprintable),
          .symbols = job.symbolizer.summary(),
          .statistics = job.statistics.result()};
}

}  // namespace perfmill
