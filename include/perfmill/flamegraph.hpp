#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/annotate.hpp"
#include "perfmill/doctor.hpp"
#include "perfmill/latency.hpp"
#include "perfmill/output.hpp"
#include "perfmill/profile.hpp"

namespace perfmill {

namespace detail {
struct Timeline;
}

/// A recording as a flame graph shows it.
struct FlameGraphInput {
  std::string name{};  ///< For the page's title, such as the file's name.
  /// The page has a timeline if it was built with `time_slices`, of which 256 suit a screen.
  Profile profile{};
  /// Those of diagnose(). Without them, the page says nothing of the recording's health.
  std::optional<std::vector<Finding>> findings{};
  std::vector<LongSpan> longest{};  ///< As in a LatencyReport.
  /// The source lines and instructions of some functions. The events are the profile's.
  std::optional<std::vector<Annotation>> code{};
  /// Not part of the API. Where read_flamegraph() has set it, parts of long waits are here and not in the profile.
  std::shared_ptr<const detail::Timeline> internal{};
};

/// Reads all that a page can show. Of the options, `functions` and `binaries` choose the code; the hottest 300 of each
/// event have theirs. Code takes a second pass, so a pipe must then be opened with OpenOptions::spool.
FlameGraphInput read_flamegraph(const Recordings& recordings, const AnnotateOptions& options = {},
                                bool with_code = false);

struct FlameGraphOptions {
  /// If given, the graph shows how the input differs from this. Events, threads and functions are matched by name.
  const FlameGraphInput* baseline = nullptr;
  /// For each event and direction. The narrowest of any more are joined into `[pruned]` frames, so widths stay true.
  std::uint32_t max_frames = 50'000;
  /// 0 chooses by the number of CPUs. The page is the same for any number.
  unsigned threads = 0;
};

struct FlameGraphSummary {
  /// The largest share of its event, from 0 to 1, that any pruned frame has; empty if none was pruned.
  std::optional<double> widest_pruned;
};

/// Writes one HTML page that needs no network. Throws Error (invalid_argument), before any output, if there is a
/// baseline and no event has samples in both.
FlameGraphSummary write_flamegraph(const FlameGraphInput& input, const FlameGraphOptions& options,
                                   const Output& output);

/// The same as a picture in SVG, of the event on which the page would open.
FlameGraphSummary write_flamegraph_svg(const FlameGraphInput& input, const FlameGraphOptions& options,
                                       const Output& output);

}  // namespace perfmill
