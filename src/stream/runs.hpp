#pragma once

#include <optional>
#include <string>
#include <vector>

#include "perfmill/metadata.hpp"
#include "perfmill/recording.hpp"

// Which recordings are the pieces of one run of `perf record --switch-output`, and in which order.
namespace perfmill::stream {

/// Whether its files() are the pieces of a run, and not the parts of a directory or of a raw trace.
bool has_pieces(const Recording& recording);

/// What is remembered of a recording while it is closed.
struct Surveyed {
  Surveyed(std::string given_path, const Recording& recording);

  std::string path;
  std::vector<std::string> files;
  std::string host;
  /// Its events' attrs and ids. The kernel gives no id twice, so only another boot can repeat them.
  std::string events;
  bool may_be_piece = false;
  std::vector<BuildIdEntry> build_ids;  ///< Only if it may be a piece.
  std::optional<Provenance> provenance;
  std::optional<Recording> stream;  ///< One that cannot be opened again.
};

/// For each run, the indexes of its pieces. Runs are in the order of their lowest indexes.
std::vector<std::vector<std::size_t>> find_runs(const std::vector<Surveyed>& all, const OpenOptions& options);

}  // namespace perfmill::stream
