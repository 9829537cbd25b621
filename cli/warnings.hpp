#pragma once

#include "perfmill/statistics.hpp"
#include "perfmill/symbols.hpp"

// What the commands say of a pass, on standard error. These functions say nothing if there is nothing to say.
namespace perfmill::cli {

void warn_of_pass(const Statistics& statistics, const SymbolSummary& symbols, std::uint64_t late_records);
/// All that a user should know, from any result that has the members of a PassSummary.
void warn_of_pass(const auto& result) { warn_of_pass(result.statistics, result.symbols, result.late_records); }

void warn_of_mismatch(const std::optional<Mismatch>& mismatch);
void warn_of_symbols(const SymbolSummary& summary);
void warn_of_undecoded_trace(AuxtraceKind kind);
void warn_of_loss(const Loss& loss);
void warn_of_unattributed_samples(std::uint64_t count);
void warn_of_late_records(std::uint64_t count);

}  // namespace perfmill::cli
