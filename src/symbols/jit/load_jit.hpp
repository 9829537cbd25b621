#pragma once

#include <memory>

#include "symbols/image.hpp"
#include "symbols/jit/jit_budget.hpp"

namespace perfmill::symbols {

/// From the process's jitdump and map file. It does not throw for what it finds or fails to find.
LoadedImage load_jit(const Binary& binary, const Environment& environment,
                     std::shared_ptr<JitBudget> budget = std::make_shared<JitBudget>());

/// For a mapped file that gave no image: the names of its process's JIT code. `jit` must outlive the result.
LoadedImage load_jit_file(const LoadedImage& file, const LoadedImage& jit);

}  // namespace perfmill::symbols
