#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "perfmill/recording.hpp"
#include "perfmill/selection.hpp"
#include "perfmill/statistics.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill {

/// docs/ctf.md and docs/ctf-raw.md describe the traces.
struct CtfOptions {
  /// Write every kernel record, not only the samples.
  bool all_records = false;
  /// Give the clock the offset that makes it the time of day. The recording needs Metadata::clock_data.
  bool time_of_day = false;
  /// Leaves out the other samples, and the loss of other times and CPUs.
  Selection selection{};
  /// An earlier trace in the directory may be replaced. Other contents never are.
  bool replace = false;
  /// 0 chooses by the number of CPUs. The trace is the same for any number.
  unsigned threads = 0;
  /// If set, samples also get their names, and each binary in them an event. `source_lines` adds nothing to the trace.
  std::optional<SymbolOptions> symbols{};
  /// Store every record as it was written, so that Recording::open() takes the trace. It excludes the above
  /// `selection` and `symbols`.
  bool raw = false;
};

struct CtfSummary {
  std::uint64_t samples = 0;        ///< Events made of samples.
  std::uint64_t other_records = 0;  ///< Events made of other records, and of samples of no known event.
  std::uint64_t discarded = 0;      ///< The sum of the streams' `events_discarded`.
  std::uint64_t streams = 0;        ///< Stream files.
  std::uint64_t bytes = 0;          ///< Of all the files.
  /// Of the whole recording, with samples counted as ReadOptions::expand_samples gives them.
  Statistics statistics;
  SymbolSummary symbols;           ///< Empty without CtfOptions::symbols.
  std::uint64_t late_records = 0;  ///< See Reader::late_records().
};

/// Writes a CTF 1.8 trace, in one pass. The directory gets the whole trace, or stays as it was if this throws: Error
/// (exists) if it may not be replaced, (unsupported) if there is no time of day, and whatever reading or writing
/// throws.
CtfSummary write_ctf(const Recording& recording, const std::string& directory, const CtfOptions& options = {});

}  // namespace perfmill
