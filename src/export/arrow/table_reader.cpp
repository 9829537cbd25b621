#include "export/arrow/table_reader.hpp"

#include "io/cancel.hpp"
#include "stream/pipeline.hpp"

namespace perfmill::arrow {
namespace {

constexpr std::size_t kMostBatchBytes = std::size_t{32} << 20;
constexpr std::size_t kMostCacheBytes = std::size_t{16} << 20;

/// Debug information is read only if a column shows some of it.
SymbolOptions symbol_options(SymbolOptions options, Flags<Need> needs) {
  options.source_lines = needs.has(Need::lines);
  options.inline_frames = options.inline_frames && (needs.has(Need::stacks) || options.source_lines);
  return options;
}

void fill(const Plan& plan, const Rows& rows, Column& piece) {
  for (std::size_t index = 0; index < plan.columns.size(); ++index) plan.columns[index].fill(rows, piece.child(index));
  piece.end_structures(piece.child().size());
}

}  // namespace

class TableReader::Worker final : public BatchWorker {
 public:
  explicit Worker(TableReader& table) : table_(table), piece_(table.plan_.row) {
    if (table.symbolizer_) sites_.emplace(*table.symbolizer_, names_);
  }

  void prepare(const Batch& batch) override {
    table_.statistics_.add(batch);
    const bool has_threads = table_.tracker_.has_value();
    if (has_threads) table_.tracker_->follow(batch, threads_);
    const std::span<const Record> records = batch.records();
    if (room_.size() < records.size()) room_.resize(records.size());
    std::size_t count = 0;
    std::size_t bytes = 0;
    for (std::size_t index = 0; index < records.size(); ++index) {
      if (!table_.filter_.keeps(records[index])) continue;
      room_[count++] = {&records[index], has_threads ? &threads_[index] : nullptr};
      bytes += table_.cost_of(records[index]);
    }
    rows_ = std::span(room_).first(count);
    table_.rows_ += count;
    table_.bytes_ += bytes + count * table_.plan_.columns.size() * sizeof(std::uint64_t);
  }

  void work(const Batch& /*batch*/) override {
    if (sites_) resolve(*sites_);
    fill(table_.plan_, {rows_, names_, sites_ ? &*sites_ : nullptr}, piece_);
  }

  void commit(const Batch& /*batch*/) override {
    if (std::exchange(last_output_, table_.batches_) != table_.batches_) piece_.forget_dictionary();
    table_.joined_.take(piece_, names_);
    if (names_.footprint() + (sites_ ? sites_->footprint() : 0) < kMostCacheBytes) return;
    names_.clear();
    piece_.forget_dictionary();
    if (sites_) sites_->clear();
  }

 private:
  void resolve(Sites& sites) const {
    const Flags<Need> needs = table_.plan_.needs;
    sites.start_batch();
    for (const Row& row : rows_) {
      const Sample sample = row.sample();
      if (needs.has(Need::leaves)) sites.add_leaf(sample, *row.thread);
      if (needs.has(Need::stacks)) sites.add_stack(sample, *row.thread);
    }
  }

  TableReader& table_;
  ThreadStates threads_;
  std::vector<Row> room_;
  std::span<const Row> rows_;
  Names names_;
  std::optional<Sites> sites_;
  Column piece_;
  std::uint64_t last_output_ = 0;
};

TableReader::TableReader(const Recording& recording, const TableOptions& options, const std::atomic<bool>& cancel)
    : recording_(recording),
      cancel_(cancel),
      table_(options.table),
      batch_rows_(std::max<std::size_t>(options.batch_rows, 1)),
      threads_(stream::thread_count(options.threads)),
      plan_(options, recording.events()),
      filter_(options, recording.events()),
      statistics_(recording, options.selection),
      joined_(plan_.row) {
  if (plan_.needs_threads()) tracker_.emplace(recording);
  if (plan_.needs_symbols()) symbolizer_.emplace(recording, symbol_options(options.symbols, plan_.needs));
}

bool TableReader::next(ArrowArray& out) {
  if (at_end_) return false;
  // The selection is left to the filter, as the statistics are to count the other samples too.
  if (!reader_) reader_ = recording_.records(ReadOptions{.order = Order::time, .expand_samples = true});
  if (table_ == Table::losses) {
    add_losses();
  } else {
    while (workers_.size() < threads_) workers_.push_back(std::make_unique<Worker>(*this));
    rows_ = bytes_ = 0;
    const auto read_unless_full = [this](Batch& batch) {
      return rows_ < batch_rows_ && bytes_ < kMostBatchBytes && read(batch);
    };
    std::vector<Batch> batches(threads_);
    const auto take = [&](std::size_t thread) {
      if (!read_unless_full(batches[thread])) return false;
      workers_[thread]->prepare(batches[thread]);
      return true;
    };
    stream::run_pipeline(threads_, {take, [&](std::size_t thread) { workers_[thread]->work(batches[thread]); },
                                    [&](std::size_t thread) { workers_[thread]->commit(batches[thread]); }});
  }
  if (joined_.size() == 0) return false;
  total_rows_ += joined_.size();
  ++batches_;
  joined_.export_to(out);
  return true;
}

bool TableReader::read(Batch& batch) {
  io::throw_if_cancelled(&cancel_);
  at_end_ = !reader_ || !reader_->next(batch);
  return !at_end_;
}

/// A row is about as large as its record, but for a stack dump that is only unwound.
inline std::size_t TableReader::cost_of(const Record& record) const {
  constexpr std::size_t kUnwoundSize = 1024;
  const std::size_t size = record.bytes().size();
  if (size <= kUnwoundSize || !record.is<Sample>() || plan_.needs.has(Need::stack_dumps)) return size;
  const std::uint64_t dump = Sample(record).user_stack().value_or(UserStack()).capacity;
  return std::max<std::size_t>(size - dump, kUnwoundSize);
}

/// The kernel and perf each tell of the same loss, so the rows are known only at the end.
void TableReader::add_losses() {
  for (Batch batch; read(batch);) statistics_.add(batch);
  const Loss loss = statistics_.result().loss;
  Names names;
  fill(plan_, {.names = names, .loss = &loss}, joined_);
}

TableSummary TableReader::summary() const {
  const std::span<const Damage> damage = recording_.damage();
  return {.rows = total_rows_,
          .late_records = reader_ ? reader_->late_records() : 0,
          .statistics = statistics_.result(),
          .symbols = symbolizer_ ? symbolizer_->summary() : SymbolSummary(),
          .damage = {damage.begin(), damage.end()}};
}

}  // namespace perfmill::arrow
