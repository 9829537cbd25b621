#pragma once

#include <cstdint>

#include "perfmill/output.hpp"
#include "perfmill/recording.hpp"

namespace perfmill {

struct DumpOptions {
  /// JSON is one object a line.
  TextFormat format = TextFormat::readable;
  Order order = Order::file;
  /// 0 chooses by the number of CPUs. The output is the same for any number.
  unsigned threads = 0;
  /// Of the samples as they are stored.
  Selection selection{};
};

struct DumpSummary {
  std::uint64_t records = 0;               ///< Those that were written.
  std::uint64_t late_records = 0;          ///< See Reader::late_records().
  std::uint64_t unattributed_samples = 0;  ///< Their event cannot be told, so they are shown as bytes.
  std::optional<Mismatch> mismatch{};      ///< See Reader::mismatch().
};

/// Writes every record with every field, as it is stored. Makes a pass of its own.
DumpSummary write_dump(const Recording& recording, const DumpOptions& options, const Output& output);
/// The same for one batch, for a caller that makes the pass itself.
DumpSummary write_dump(const Batch& batch, TextFormat format, const Output& output);

}  // namespace perfmill
