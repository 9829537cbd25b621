#pragma once

#include <string>

#include "analysis/branches/branch_counts.hpp"

// The text of one binary's counts, for each tool. The first two need the binary's file.
namespace perfmill::exporting::pgo {

std::string llvm_profgen_text(const analysis::BuildCounts& build);
std::string bolt_text(const analysis::BuildCounts& build);
std::string autofdo_text(const analysis::BuildCounts& build);

}  // namespace perfmill::exporting::pgo
