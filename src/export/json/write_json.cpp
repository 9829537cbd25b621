#include <utility>

#include "base/escape.hpp"
#include "export/json/headers.hpp"
#include "export/json/sample_writer.hpp"
#include "export/text/worker.hpp"
#include "perfmill/json.hpp"
#include "stream/selector.hpp"

namespace perfmill {
namespace json {
namespace {

SymbolOptions without_source_lines(SymbolOptions options) {
  options.source_lines = false;
  return options;
}

/// What the workers share. The commit step has `is_writing`, and the prepare step all else that changes.
struct Job {
  Job(const Recording& recording, const JsonOptions& options, const Output& destination)
      : outlet{[this, &destination](std::string_view text) {
          is_writing = true;
          destination(text);
          is_writing = false;
        }},
        symbolizer(recording, without_source_lines(options.symbols)),
        selector(options.selection, recording.events()),
        statistics(recording, options.selection),
        tracker(recording),
        planner(recording) {}

  exporting::TextOutlet outlet;
  Symbolizer symbolizer;
  /// The reader leaves all samples in, as the drop rates need their number.
  stream::Selector selector;
  StatisticsCollector statistics;
  ProcessTracker tracker;
  Planner planner;
  std::uint64_t samples = 0;
  bool is_writing = false;  ///< Stays set if the output throws.
};

class Worker final : public exporting::TextWorker {
 public:
  explicit Worker(Job& job) : TextWorker(job.outlet), job_(job), writer_(job.symbolizer, text_) {}

  void prepare(const Batch& batch) override {
    job_.statistics.add(batch);
    job_.tracker.follow(batch, threads_);
    chosen_.clear();
    done_ = 0;
    const std::span<const Record> records = batch.records();
    for (std::size_t index = 0; index < records.size(); ++index) {
      const Record& record = records[index];
      if (job_.selector.keeps(record) && record.is<Sample>()) chosen_.push_back({index, &job_.planner.of(record)});
    }
    samples_before_ = std::exchange(job_.samples, job_.samples + chosen_.size());
  }

 private:
  struct Chosen {
    std::size_t record;
    const Plan* plan;
  };

  void make_text(const Batch& batch, std::size_t size) override {
    for (; done_ < chosen_.size() && text_.whole_size() < size; ++done_) {
      const auto [index, plan] = chosen_[done_];
      text_.add(samples_before_ + done_ == 0 ? "\n" : ",\n");
      writer_.write(Sample(batch.records()[index]), threads_[index], *plan);
    }
  }

  bool flush(const Output& output) override { return text_.flush(output); }

  Job& job_;
  SplicedText text_{false};
  SampleWriter writer_;

  ThreadStates threads_;
  std::vector<Chosen> chosen_;
  std::size_t done_ = 0;
  std::uint64_t samples_before_ = 0;
};

/// What has gone to a pipe cannot be taken back, so it is made valid, and says that it is not whole.
void close_after(const Error& error, const Output& output) {
  std::string ending = "\n],\n\"error\":";
  base::append_json_string(ending, error.what());
  output(ending + "}\n");
}

}  // namespace
}  // namespace json

JsonSummary write_json(const Recording& recording, const JsonOptions& options, const Output& output) {
  json::Job job(recording, options, output);
  Reader reader = recording.records({.order = Order::time, .expand_samples = true});
  output("{\"linux-perf-json-version\":1,\n\"headers\":" + json::headers_text(recording) + ",\n\"samples\":[");
  try {
    process_batches(reader, options.threads, [&job] { return std::make_unique<json::Worker>(job); });
  } catch (const Error& error) {
    if (!job.is_writing) json::close_after(error, output);
    throw;
  }

  JsonSummary summary{job.samples, reader.late_records(), job.symbolizer.summary(), job.statistics.result()};
  output("\n],\n\"statistics\":");
  write_statistics(summary.statistics, TextFormat::json, output);
  output("}\n");
  return summary;
}

}  // namespace perfmill
