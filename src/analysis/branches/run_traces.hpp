#pragma once

#include <memory>
#include <vector>

#include "analysis/branches/trace_table.hpp"
#include "samples/sample_pass.hpp"

namespace perfmill::analysis {

/// Which samples also count by their own address.
enum class SampledAddresses : std::uint8_t { none, of_cpu_events, all };

struct TracedBinary {
  std::shared_ptr<const Binary> binary;
  std::uint64_t origin = 0;  ///< The address that the kernel's offsets count from. Others' offsets are in their files.
};

/// The branch stacks of one run, summed.
struct RunTraces {
  std::vector<TracedBinary> binaries;  ///< By their numbers in a CodePlace, less 1.
  std::vector<Trace> traces;
  std::uint64_t samples = 0;
  std::uint64_t unused_samples = 0;
};

/// Runs the pass, which needs no symbols.
RunTraces sum_traces(detail::SamplePass& pass, SampledAddresses addresses);

}  // namespace perfmill::analysis
