// An output format: a line for each sample, with its time, thread and function: samples_to_tsv FILE [SYMFS]
#include <iostream>
#include <utility>

#include "perfmill/sample_pass.hpp"

class TsvWorker : public perfmill::SampleWorker {
 public:
  // Runs beside the other workers.
  void work(const perfmill::SampleBatch& batch) override {
    for (const std::uint32_t index : batch.selected()) {
      const perfmill::NamedSample sample = batch.sample(index);
      if (sample.time()) text_ += std::to_string(*sample.time());
      text_ += '\t' + perfmill::printable(sample.thread().name.value_or("")) + '\t' + function_of(sample.site());
    }
  }
  // Runs in the order of the batches.
  void commit(const perfmill::SampleBatch& /*batch*/) override { std::cout << std::exchange(text_, {}); }

 private:
  const std::string& function_of(const perfmill::SiteAddress& where) {
    if (where.id >= functions_.size()) functions_.resize(where.id + 1);
    if (functions_[where.id].empty()) functions_[where.id] = perfmill::printable(where.site->symbol) + '\n';
    return functions_[where.id];
  }

  std::string text_;
  std::vector<std::string> functions_;  // By site, so that each is escaped once.
};

int main(int argc, char** argv) try {
  const auto recording = perfmill::Recording::open(argc > 1 ? argv[1] : "perf.data");
  const perfmill::PassSummary summary = perfmill::process_samples(
      recording, {.symbols = {.symfs = argc > 2 ? argv[2] : ""}}, 0, [] { return std::make_unique<TsvWorker>(); });
  if (summary.statistics.loss.total != 0) std::cerr << "lost " << summary.statistics.loss.total << " records\n";
  for (const auto& damage : summary.damage) std::cerr << damage.message << '\n';
  for (const auto& problem : summary.symbols.problems) std::cerr << problem.name << ": " << problem.reason << '\n';
} catch (const perfmill::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
