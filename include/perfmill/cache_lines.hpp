#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/named_samples.hpp"
#include "perfmill/report.hpp"

namespace perfmill {

/// Some sampled accesses to memory.
struct AccessCounts {
  std::uint64_t loads = 0;
  std::uint64_t stores = 0;
  std::uint64_t contended = 0;  ///< The loads that another core's cache had to serve: HITM, or on Arm a peer's.
  std::uint64_t timed = 0;      ///< Those that have a latency, and its sum in the hardware's unit.
  std::uint64_t latency = 0;
  CpuSet cpus{};
  std::vector<std::int32_t> tids{};  ///< In order.
};

/// A line that several threads on several CPUs touched, with a store among them, or that had a contended load.
struct SharedLine {
  /// What one instruction did at one place in the line.
  struct Access {
    std::uint32_t offset = 0;
    ReportLabel code{};  ///< With `symbol`, `dso`, `file`, `line` and `vaddr`.
    AccessCounts counts{};
  };

  std::uint64_t address = 0;        ///< The least that it had, if several processes map it.
  std::optional<std::int32_t> pid;  ///< Empty for the kernel's, and for one that several processes touched.
  std::string file;                 ///< Recordings::Run::name; empty unless there are several.
  AccessCounts counts;
  /// No sample shows a thread at an offset that another wrote, so the sharing looks false.
  bool is_false_sharing = false;
  std::vector<Access> accesses;  ///< By offset.
};

struct SharedLines : PassSummary {
  std::uint64_t accesses = 0;        ///< All loads and stores that have an address.
  std::vector<SharedLine> lines;     ///< The most contended first, and then the most sampled.
  std::uint64_t lines_left_out = 0;  ///< Those beyond the limit.
};

struct SharedLineOptions {
  Selection selection{};
  SymbolOptions symbols{};
  std::size_t limit = 0;  ///< Keeps only the first so many lines; 0 keeps all.
  unsigned threads = 0;   ///< 0 chooses by the number of CPUs.
  /// Takes up to 72 bytes for each sample, if their addresses are too many for memory.
  std::string temp_directory = "/tmp";
};

/// Finds the cache lines that CPUs fight over, in a recording of `perf mem record` or `perf c2c record`.
SharedLines find_shared_lines(const Recordings& recordings, const SharedLineOptions& options = {});

/// As `perfmill report --memory --sort cacheline` does. The style's limit counts lines.
void write_report(const SharedLines& report, const ReportStyle& style, const Output& output);

}  // namespace perfmill
