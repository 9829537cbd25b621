#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "format/framing/record_stream.hpp"
#include "perfmill/borrowing.hpp"
#include "perfmill/reader.hpp"

namespace perfmill::detail {

/// What stands in for the first piece's own, once later pieces of its `--switch-output` run are joined to it.
struct Pieces {
  std::vector<std::string> paths;  ///< Of all, the first too.
  Metadata metadata;
  std::vector<Damage> damage;
  std::vector<std::uint64_t> records_read;  ///< By piece.
  /// Those whose layouts cannot be exchanged for the first piece's.
  std::vector<std::shared_ptr<const format::Catalog>> catalogs{};
};

struct RecordingState {
  format::Input input;
  /// The pass that read the preamble, until a reader takes it over.
  std::unique_ptr<format::RecordStream> first_pass;
  Borrowing borrowing;
  std::optional<Pieces> pieces;
};

/// A stage of the pipeline that ends in a Reader.
class BatchSource {
 public:
  using Records = std::vector<Record>;
  using Owners = std::vector<std::shared_ptr<const void>>;

  BatchSource() = default;
  BatchSource(const BatchSource&) = delete;
  BatchSource& operator=(const BatchSource&) = delete;
  virtual ~BatchSource() = default;

  /// Fills the two, which come empty, with at least one record and what keeps it alive; false at the end.
  virtual bool fill(Records& records, Owners& owners) = 0;
  virtual std::uint64_t late_records() const { return 0; }
  virtual std::optional<Mismatch> mismatch() const { return std::nullopt; }

  bool next(Batch& batch) {
    batch.records_.clear();
    batch.owners_.clear();
    if (fill(batch.records_, batch.owners_)) return true;
    batch.records_.clear();
    return false;
  }
};

}  // namespace perfmill::detail

namespace perfmill::stream {

class Selector;

using detail::BatchSource;
using Records = BatchSource::Records;
using Owners = BatchSource::Owners;

std::shared_ptr<detail::RecordingState> open_file(const std::string& path, const OpenOptions& options);

/// Starts a pass in file order. Throws Error (unsupported) if the input can be read only once, and has been.
std::unique_ptr<format::RecordStream> start_pass(detail::RecordingState& state);

/// The stages. `state` must outlive them.
std::unique_ptr<BatchSource> in_file_order(detail::RecordingState& state);
std::unique_ptr<BatchSource> sorted(detail::RecordingState& state, const ReadOptions& options);
/// The one of these two that the options ask for.
std::unique_ptr<BatchSource> ordered(detail::RecordingState& state, const ReadOptions& options);
/// The same for one piece after another. All records then have the first piece's events.
std::unique_ptr<BatchSource> all_pieces(detail::RecordingState& first, const ReadOptions& options);
std::unique_ptr<BatchSource> expanded(std::unique_ptr<BatchSource> source, format::Input& input,
                                      std::size_t memory_budget);
/// Adds the samples of the Arm SPE trace, for which the input must have a setup.
std::unique_ptr<BatchSource> with_spe_samples(std::unique_ptr<BatchSource> source, detail::RecordingState& state,
                                              const ReadOptions& options);
std::unique_ptr<BatchSource> selected(std::unique_ptr<BatchSource> source, Selector selector);

/// Whether expansion would change or make samples of this event.
bool needs_expansion(const Event& event);

}  // namespace perfmill::stream
