#pragma once

#include <cstdint>

#include "perfmill/output.hpp"
#include "perfmill/spans.hpp"

namespace perfmill {

struct PerfettoOptions {
  /// Spans are selected as SpanOptions says. The loss of other times and CPUs is left out.
  Selection selection{};
  /// `source_lines` has no effect.
  SymbolOptions symbols{};
  /// Write the entries and exits of system calls with their fields, beside the slices that they make.
  bool all_tracepoints = false;
  /// 0 chooses by the number of CPUs. The trace is the same for any number.
  unsigned threads = 0;
};

struct PerfettoSummary : SpanSummary {
  std::uint64_t samples = 0;  ///< Those that were written, with a stack, with their fields, or both.
  std::uint64_t spans = 0;    ///< Without the `running` ones.
  /// Entries and exits of system calls that only their slices stand for.
  std::uint64_t syscall_samples = 0;
  /// Left out for having no time, as perf's off-CPU sums have none.
  std::uint64_t untimed_samples = 0;
};

/// Streams a trace in Perfetto's protobuf format, which docs/perfetto.md describes. Throws Error (unsupported) if no
/// sample has a time.
PerfettoSummary write_perfetto(const Recording& recording, const PerfettoOptions& options, const Output& output);

}  // namespace perfmill
