#pragma once

#include "perfmill/recording.hpp"
#include "perfmill/statistics.hpp"
#include "perfmill/symbols.hpp"
#include "perfmill/warnings.hpp"

// Says the library's warnings on standard error.
namespace perfmill::cli {

void tell(const Warnings& warnings);

/// All that a user should know, from any result that has the members of a PassSummary.
void warn_of_pass(const auto& result) { tell(warnings_of(result.statistics, result.symbols, result.late_records)); }

// For a command that tells only a part.
void warn_of_mismatch(const std::optional<Mismatch>& mismatch);
/// Makes a pass to find it.
void warn_of_mismatch(const Recording& recording, const Selection& selection);
void warn_of_symbols(const SymbolSummary& summary);
void warn_of_loss(const Loss& loss);
void warn_of_unattributed_samples(std::uint64_t count);
void warn_of_late_records(std::uint64_t count);

}  // namespace perfmill::cli
