#pragma once

#include <cstdint>
#include <string>

#include "perfmill/recording.hpp"
#include "perfmill/selection.hpp"
#include "perfmill/writer.hpp"

namespace perfmill {

struct FilterOptions {
  Selection selection{};
  WriteOptions write{};
};

struct FilterSummary {
  RewriteSummary written;
  std::uint64_t samples_read = 0;  ///< Selected or not.
  std::uint64_t threads = 0;       ///< That the kept samples are of.
  std::uint64_t ancestors = 0;     ///< Other threads whose names or mappings these have inherited or share.
  std::uint64_t lost = 0;          ///< The loss that the new file tells of.
};

/// Writes the selected samples as a file of their own, with the other records that they need. It makes two passes, so
/// a pipe must be opened with OpenOptions::spool. Throws Error (unsupported) for hardware traces, which cannot be cut.
FilterSummary filter(const Recording& recording, const std::string& path, const FilterOptions& options);

}  // namespace perfmill
