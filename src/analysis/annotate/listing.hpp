#pragma once

#include <map>

#include "perfmill/annotate.hpp"
#include "symbols/image.hpp"

namespace perfmill::analysis {

struct Hits {
  std::uint64_t samples = 0;
  std::uint64_t period = 0;
};

/// All of an annotation but what the source files tell. `hits` goes by the addresses of `code`.
Annotation list_function(const SampledFunction& function, symbols::FunctionCode code,
                         const std::map<std::uint64_t, Hits>& hits, bool intel_syntax);

}  // namespace perfmill::analysis
