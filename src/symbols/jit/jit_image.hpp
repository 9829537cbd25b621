#pragma once

#include <memory>

#include "symbols/image.hpp"
#include "symbols/jit/jit_budget.hpp"
#include "symbols/jit/jit_tables.hpp"

namespace perfmill::symbols {

/// The names of one process's JIT code. The budget may drop `tables`, which are then read again from `sources`.
/// `unlisted` is for the addresses that the files say nothing of.
std::unique_ptr<const Image> make_jit_image(JitSources sources, std::shared_ptr<const JitTables> tables,
                                            Shortfall unlisted, bool demangles, std::shared_ptr<JitBudget> budget);

}  // namespace perfmill::symbols
