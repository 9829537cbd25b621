#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "export/arrow/plan.hpp"
#include "samples/sample_pass.hpp"

namespace perfmill::arrow {

/// One pass that makes a table. It touches the recording only in its constructor, next() and summary(), and has no
/// threads in between.
class TableReader {
 public:
  TableReader(const Recording& recording, const TableOptions& options, const std::atomic<bool>& cancel);
  ~TableReader();

  const Field& row() const { return plan_.exported; }
  /// False at the end.
  bool next(ArrowArray& out);
  TableSummary summary() const;

 private:
  class Worker;
  class SpanWorker;
  struct Spans;

  std::size_t cost_of(const Record& record) const;
  void read_on(const std::function<std::unique_ptr<SampleWorker>()>& make_worker);
  void add_spans();
  void add_losses();

  const std::atomic<bool>& cancel_;
  Table table_;
  std::size_t batch_rows_;
  Plan plan_;
  RowFilter filter_;
  detail::SamplePass pass_;
  std::unique_ptr<Spans> spans_;  ///< Only for their table.
  Column joined_;
  std::size_t rows_ = 0;   ///< In the batch that is being made.
  std::size_t bytes_ = 0;  ///< Likewise, by cost_of().
  std::uint64_t batches_ = 0;
  std::uint64_t total_rows_ = 0;
  bool at_end_ = false;
};

}  // namespace perfmill::arrow
