#include <set>

#include "export/script/sample_printer.hpp"
#include "export/script/side_band.hpp"
#include "export/text/worker.hpp"
#include "perfmill/script.hpp"
#include "samples/sample_pass.hpp"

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
      : recording(source), options(given), outlet{destination}, planner(source, given) {}

  const Recording& recording;
  const ScriptOptions& options;
  exporting::TextOutlet outlet;
  Planner planner;
  std::uint64_t guest_samples = 0;
  std::set<const Plan*> unprintable;
  History history;
};

class Worker final : public exporting::SampleTextWorker {
 public:
  explicit Worker(Job& job)
      : SampleTextWorker(job.outlet, job.options.escape),
        job_(job),
        names_cgroups_(job.planner.may_show({Field::cgroup})),
        columns_(job.options, job.recording.metadata().clock_data, job.history.time_base),
        samples_(job.options, job.recording.metadata(), columns_, job.history, text_) {}

  void prepare(const SampleBatch& batch) override {
    lines_.clear();
    done_ = 0;
    needs_history_ = job_.options.time != ScriptTime::clock || names_cgroups_;
    const std::span<const Record> records = batch.records();
    std::span<const std::uint32_t> selected = batch.selected();
    for (std::size_t index = 0; index < records.size(); ++index) {
      if (!selected.empty() && selected.front() == index) {
        selected = selected.subspan(1);
        choose_sample(records[index], index);
      } else if (records[index].type() != RecordType::sample) {
        choose_other(records[index], index);
      }
    }
  }

  void work(const SampleBatch& batch) override {
    if (!needs_history_) SampleTextWorker::work(batch);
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

  void make_text(const SampleBatch& batch, std::size_t size) override {
    for (; done_ < lines_.size() && text_.whole_size() < size; ++done_) {
      const auto [index, plan] = lines_[done_];
      if (batch.records()[index].is<Sample>()) {
        samples_.print(batch.sample(index), *plan);
      } else {
        print_other(batch, index, plan);
      }
    }
  }

  void print_other(const SampleBatch& batch, std::size_t index, const Plan* plan) {
    const Record& record = batch.records()[index];
    if (const auto cgroup = record.as<Cgroup>(); cgroup && names_cgroups_) {
      job_.history.cgroups[cgroup->id()] = cgroup->path();
      if (!is_wanted(record)) return;
    }
    if (plan != nullptr) columns_.add(*plan, record, side_band_origin(record, *plan), batch.thread(index), text_);
    add_side_band(batch, index, text_);
  }

  Job& job_;
  const bool names_cgroups_;
  Columns columns_;
  SamplePrinter samples_;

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

std::vector<std::string> script_field_names() { return {script::field_names().begin(), script::field_names().end()}; }

void check_script_fields(std::span<const std::string> fields) { script::choose_fields(fields); }

ScriptSummary write_script(const Recording& recording, const ScriptOptions& options, const Output& output) {
  script::Job job(recording, options, output);
  detail::SamplePass pass(recording, {.selection = options.selection,
                                      .symbols = script::symbol_options(options, job.planner),
                                      .threads = options.threads,
                                      .may_forget_sites = true,
                                      .order = options.records.rounds ? Order::file : Order::time});
  pass.run([&job] { return std::make_unique<script::Worker>(job); });
  ScriptSummary summary{.guest_samples = job.guest_samples,
                        .unprintable_formats = script::describe_unprintable(job.unprintable)};
  pass.summarize(summary);
  return summary;
}

}  // namespace perfmill
