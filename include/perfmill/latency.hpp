#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/report.hpp"
#include "perfmill/spans.hpp"

namespace perfmill {

/// What tells rows apart, beside their kind. `thread` is by id, and `comm` by name.
enum class LatencyKey : std::uint8_t { name, thread, comm, stack, detail, address };

std::string_view name_of(LatencyKey);

struct LatencyOptions {
  SpanOptions spans{};
  std::vector<SpanKind> kinds{};  ///< Empty for all.
  /// Empty for `name`, and for `blocked` also `detail`, whether it is idle, and `comm` where there is no name.
  std::vector<LatencyKey> keys{};
  std::size_t longest = 10;  ///< So many spans are listed, and as many idle ones.
};

/// A SpanThread that owns its texts.
struct LatencyThread {
  std::int32_t pid = -1;
  std::int32_t tid = -1;
  std::string comm{};
  std::string host{};                ///< Empty unless the runs are of several.
  std::vector<std::string> stack{};  ///< Functions, innermost first; `[unknown]` for one without a name.
  std::size_t own_frame = 0;         ///< The first in `stack` that is the program's own.

  auto operator<=>(const LatencyThread&) const = default;
};

/// The spans that agree in kind and keys. A member that no key asks for is empty.
struct LatencyRow {
  SpanKind kind{};
  std::string name{};
  std::string detail{};
  std::optional<std::uint64_t> address{};
  LatencyThread thread{};
  bool is_idle = false;  ///< Most of its time is, and all spans of a millisecond or more.

  std::uint64_t count = 0;
  std::uint64_t total_ns = 0;
  std::uint64_t summed_ns = 0;  ///< The part of the total that is in no single span; see Span::is_sum.
  /// By nearest rank, and within 0.8% of the true value.
  std::uint64_t p50_ns = 0;
  std::uint64_t p99_ns = 0;
  std::uint64_t max_ns = 0;
  std::map<std::string, std::uint64_t> errors{};
  /// The number of spans from each power of two, or 0, up to the next.
  std::map<std::uint64_t, std::uint64_t> histogram{};
};

/// A Span that owns its texts.
struct LongSpan {
  SpanKind kind{};
  std::string name{};
  std::string detail{};
  std::string state{};
  std::string error{};
  std::optional<std::uint64_t> address{};
  std::uint64_t begin_ns = 0;
  std::uint64_t duration_ns = 0;
  LatencyThread thread{};
  std::optional<LatencyThread> waker{};
  bool is_idle = false;
  std::string file{};  ///< Recordings::Run::name; empty unless there are several.
};

/// Each list has what is idle last, and is otherwise in the order of its times.
struct LatencyReport : SpanSummary {
  std::vector<LatencyRow> rows;
  /// The waits on each futex, and on each of the kernel's locks. A futex's `thread` has its process.
  std::vector<LatencyRow> addresses;
  std::vector<LongSpan> longest;
  std::uint64_t blocked_without_waker = 0;  ///< These spans include their wait for a CPU.
};

/// Memory follows the threads and the rows.
LatencyReport report_latency(const Recordings& recordings, const LatencyOptions& options = {});

/// As `perfmill latency` does. Of the style, it heeds the format, `limit` and `full_names`. CSV has only the rows.
void write_report(const LatencyReport& report, const ReportStyle& style, const Output& output, bool histograms = false);

}  // namespace perfmill
