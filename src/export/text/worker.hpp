#pragma once

#include <cstddef>

#include "perfmill/output.hpp"
#include "perfmill/parallel.hpp"

namespace perfmill::exporting {

/// Where the text of all workers goes.
struct TextOutlet {
  Output output;
  std::size_t workers = 0;
};

/// Turns batches into text, in bounded memory. Stacks grow thirtyfold as text, so the workers make only so much ahead
/// of its turn, and the rest when it can be written at once.
class TextWorker : public BatchWorker {
 public:
  explicit TextWorker(TextOutlet& outlet) : outlet_(outlet) { ++outlet.workers; }

  void work(const Batch& batch) override { make_text(batch, kMostAhead / outlet_.workers); }

  void commit(const Batch& batch) override {
    flush(outlet_.output);
    for (make_text(batch, kPieceSize); flush(outlet_.output);) make_text(batch, kPieceSize);
  }

 protected:
  /// Adds that of the batch's next records, until the text has that size.
  virtual void make_text(const Batch& batch, std::size_t size) = 0;
  /// Writes the text and forgets it; false if there was none.
  virtual bool flush(const Output& output) = 0;

 private:
  static constexpr std::size_t kMostAhead = std::size_t{32} << 20;
  static constexpr std::size_t kPieceSize = std::size_t{1} << 20;

  TextOutlet& outlet_;
};

}  // namespace perfmill::exporting
