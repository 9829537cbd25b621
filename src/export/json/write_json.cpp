#include <utility>

#include "base/escape.hpp"
#include "export/json/headers.hpp"
#include "export/json/sample_writer.hpp"
#include "export/text/worker.hpp"
#include "perfmill/json.hpp"
#include "samples/sample_pass.hpp"

namespace perfmill {
namespace json {
namespace {

/// What the workers share. The commit step has `is_writing`, and the prepare step all else that changes.
struct Job {
  Job(const Recording& recording, const Output& destination)
      : outlet{[this, &destination](std::string_view text) {
          is_writing = true;
          destination(text);
          is_writing = false;
        }},
        planner(recording) {}

  exporting::TextOutlet outlet;
  Planner planner;
  std::uint64_t samples = 0;
  bool is_writing = false;  ///< Stays set if the output throws.
};

class Worker final : public exporting::SampleTextWorker {
 public:
  explicit Worker(Job& job) : SampleTextWorker(job.outlet, false), job_(job), writer_(text_) {}

  void prepare(const SampleBatch& batch) override {
    plans_.clear();
    for (const std::uint32_t index : batch.selected()) plans_.push_back(&job_.planner.of(batch.records()[index]));
    done_ = 0;
    samples_before_ = std::exchange(job_.samples, job_.samples + plans_.size());
  }

 private:
  void make_text(const SampleBatch& batch, std::size_t size) override {
    for (; done_ < plans_.size() && text_.whole_size() < size; ++done_) {
      text_.add(samples_before_ + done_ == 0 ? "\n" : ",\n");
      writer_.write(batch.sample(batch.selected()[done_]), *plans_[done_]);
    }
  }

  Job& job_;
  SampleWriter writer_;
  std::vector<const Plan*> plans_;  ///< One for each selected sample.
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
  SymbolOptions symbols = options.symbols;
  symbols.source_lines = false;
  json::Job job(recording, output);
  detail::SamplePass pass(
      recording,
      {.selection = options.selection, .symbols = symbols, .threads = options.threads, .may_forget_sites = true});
  pass.start();
  output("{\"linux-perf-json-version\":1,\n\"headers\":" + json::headers_text(recording) + ",\n\"samples\":[");
  try {
    pass.run([&job] { return std::make_unique<json::Worker>(job); });
  } catch (const Error& error) {
    if (!job.is_writing) json::close_after(error, output);
    throw;
  }

  JsonSummary summary{job.samples};
  pass.summarize(summary);
  output("\n],\n\"statistics\":");
  write_statistics(summary.statistics, TextFormat::json, output);
  output("}\n");
  return summary;
}

}  // namespace perfmill
