#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "analysis/branches/run_traces.hpp"
#include "perfmill/recordings.hpp"
#include "perfmill/selection.hpp"
#include "symbols/image.hpp"

namespace perfmill::analysis {

/// A branch, a range with both ends in it, or an address as both. These are offsets in the binary's file.
struct CountedEdge {
  static constexpr std::uint64_t kOutside = ~std::uint64_t{0};  ///< For one end of a branch.

  std::uint64_t from = 0;
  std::uint64_t to = 0;
  std::uint64_t count = 0;
  /// Of a branch, how often it was mispredicted. Of a range, how often it was entered from another function.
  std::uint64_t part = 0;
};

/// The counts of one build.
struct BuildCounts {
  std::shared_ptr<const Binary> binary;
  std::vector<std::byte> build_id;
  symbols::LoadedImage loaded;
  /// Each is sorted.
  std::vector<CountedEdge> branches{};
  std::vector<CountedEdge> ranges{};
  std::vector<CountedEdge> addresses{};
  std::uint64_t impossible_ranges = 0;

  /// Without it, ranges are not checked against the code, and the kernel's and modules' offsets mean nothing.
  const symbols::ElfFile* file() const { return loaded.image ? loaded.image->file() : nullptr; }
};

struct BranchCountOptions {
  Selection selection;
  SymbolOptions symbols;
  unsigned threads = 0;
  bool counts_addresses = false;
  bool counts_entries = false;  ///< Fills the ranges' `part`.
};

struct BranchCounts {
  std::vector<BuildCounts> builds;  ///< In an order that does not depend on the threads.
  /// These are as in PgoSummary.
  std::uint64_t samples = 0;
  std::uint64_t unused_samples = 0;
  std::uint64_t branches_elsewhere = 0;
  std::uint64_t samples_elsewhere = 0;
  std::uint64_t late_records = 0;
  Statistics statistics;
  SymbolSummary symbols;  ///< Empty, as nothing is named.
};

BranchCounts count_branches(const Recordings& recordings, const BranchCountOptions& options);

}  // namespace perfmill::analysis
