#pragma once

#include <cstdint>

#include "perfmill/output.hpp"
#include "perfmill/recording.hpp"
#include "perfmill/selection.hpp"
#include "perfmill/statistics.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill {

struct JsonOptions {
  /// Leaves out the other samples. The loss stays that of the whole recording.
  Selection selection{};
  /// `source_lines` has no effect.
  SymbolOptions symbols{};
  /// 0 chooses by the number of CPUs. The text is the same for any number.
  unsigned threads = 0;
};

struct JsonSummary {
  std::uint64_t samples = 0;       ///< Those that were written.
  std::uint64_t late_records = 0;  ///< Reader::late_records().
  SymbolSummary symbols;
  /// With samples counted as ReadOptions::expand_samples gives them.
  Statistics statistics;
};

/// Writes one JSON object in the schema of `perf data convert --to-json`, in one pass. If reading throws Error, the
/// object is closed with the key `error` before that is passed on.
JsonSummary write_json(const Recording& recording, const JsonOptions& options, const Output& output);

}  // namespace perfmill
