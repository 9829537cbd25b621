#pragma once

#include <cstdint>

#include "perfmill/output.hpp"
#include "perfmill/spans.hpp"

namespace perfmill {

struct FirefoxOptions {
  Selection selection{};
  SymbolOptions symbols{.source_lines = true};
  bool gzip = false;
  /// Of more spans than this, the longest become markers. Off-CPU time counts all waits, and loss is always marked.
  std::uint64_t max_markers = 250'000;
  /// Of the JSON, before gzip. It bounds memory too. Chrome has no strings of more than 512 MiB.
  std::uint64_t max_bytes = 500'000'000;
  unsigned threads = 0;  ///< 0 chooses by the number of CPUs. The output is the same for any number.
};

struct FirefoxSummary : SpanSummary {
  std::uint64_t samples = 0;
  std::uint64_t untimed_samples = 0;  ///< Those that have no time, and so stand at the start.
  std::uint64_t marked_spans = 0;
  std::uint64_t unmarked_spans = 0;  ///< Those beyond FirefoxOptions::max_markers.
  std::uint64_t longest_unmarked_ns = 0;
};

/// Writes the Firefox Profiler's processed format, once all is read. Throws Error (limit) as soon as the profile is
/// seen to outgrow `max_bytes`.
FirefoxSummary write_firefox(const Recordings& recordings, const FirefoxOptions& options, const Output& output);

}  // namespace perfmill
