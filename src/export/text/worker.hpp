#pragma once

#include "export/text/spliced_text.hpp"
#include "perfmill/sample_pass.hpp"

namespace perfmill::exporting {

/// Where the text of all workers goes.
struct TextOutlet {
  Output output;
  std::size_t workers = 0;
};

/// Turns batches into text, in bounded memory. Stacks grow thirtyfold as text, so a worker makes only so much ahead of
/// its turn to write, and the rest during that turn.
template <class Worker, class Input>
class TextWorker : public Worker {
 public:
  explicit TextWorker(TextOutlet& outlet) : outlet_(outlet) { ++outlet.workers; }

  void work(const Input& batch) override { make_text(batch, kMostAhead / outlet_.workers); }
  void commit(const Input& batch) override {
    flush(outlet_.output);
    for (make_text(batch, kPieceSize); flush(outlet_.output);) make_text(batch, kPieceSize);
  }

 protected:
  /// Adds the text of the batch's next records, until the text has that size.
  virtual void make_text(const Input& batch, std::size_t size) = 0;
  /// Writes the text and forgets it; false if there was none.
  virtual bool flush(const Output& output) = 0;

 private:
  static constexpr std::size_t kMostAhead = std::size_t{32} << 20;
  static constexpr std::size_t kPieceSize = std::size_t{1} << 20;

  TextOutlet& outlet_;
};

class SampleTextWorker : public TextWorker<SampleWorker, SampleBatch> {
 protected:
  SampleTextWorker(TextOutlet& outlet, bool escapes) : TextWorker(outlet), text_(escapes) {}

  SplicedText text_;

 private:
  bool flush(const Output& output) override { return text_.flush(output); }
  void forget_sites() override { text_.forget_sites(); }
};

}  // namespace perfmill::exporting
