#include "warnings.hpp"

#include "console.hpp"

namespace perfmill::cli {

void tell(const Warnings& warnings) {
  for (const Warning& warning : warnings) {
    (warning.kind == Warning::Kind::note ? note : warn)(warning.message);
    for (const std::string& line : warning.details) note(line);
  }
}

void warn_of_mismatch(const std::optional<Mismatch>& mismatch) { tell(warnings_of({.mismatch = mismatch}, {}, 0)); }

void warn_of_mismatch(const Recording& recording, const Selection& selection) {
  Reader reader = recording.records({.order = Order::causal, .expand_samples = true, .selection = selection});
  for (Batch batch; reader.next(batch);) continue;
  warn_of_mismatch(reader.mismatch());
}

void warn_of_symbols(const SymbolSummary& summary) { tell(warnings_of({}, summary, 0)); }

void warn_of_loss(const Loss& loss) { tell(warnings_of({.loss = loss}, {}, 0)); }

void warn_of_unattributed_samples(std::uint64_t count) { tell(warnings_of({.unattributed_samples = count}, {}, 0)); }

void warn_of_late_records(std::uint64_t count) { tell(warnings_of({}, {}, count)); }

}  // namespace perfmill::cli
