#include "perfmill/named_samples.hpp"

namespace perfmill {

struct NamedSamples::Pass {
  Pass(const Recording& recording, const NamingOptions& options)
      : symbolizer(recording, options.symbols),
        resolver(symbolizer),
        tracker(recording),
        reader(recording.records({.expand_samples = true, .selection = options.selection})) {}

  Symbolizer symbolizer;
  StackResolver resolver;
  ProcessTracker tracker;
  Reader reader;

  Batch batch;
  ThreadStates threads;
  std::size_t taken = 0;
  std::optional<NamedSample> current;
};

NamedSamples::NamedSamples(const Recording& recording, const NamingOptions& options)
    : pass_(std::make_unique<Pass>(recording, options)) {}
NamedSamples::NamedSamples(NamedSamples&&) noexcept = default;
NamedSamples& NamedSamples::operator=(NamedSamples&&) noexcept = default;
NamedSamples::~NamedSamples() = default;

const NamedSample* NamedSamples::next() {
  Pass& pass = *pass_;
  for (;;) {
    if (pass.taken == pass.batch.size()) {
      pass.taken = 0;
      if (!pass.reader.next(pass.batch)) return nullptr;
      pass.tracker.follow(pass.batch, pass.threads);
    }
    const std::size_t index = pass.taken++;
    const Record& record = pass.batch.records()[index];
    if (record.is<Sample>()) return &pass.current.emplace(NamedSample(record, pass.threads[index], pass.resolver));
  }
}

const Symbolizer& NamedSamples::symbolizer() const { return pass_->symbolizer; }
std::uint64_t NamedSamples::late_records() const { return pass_->reader.late_records(); }

}  // namespace perfmill
