#include "export/arrow/table_reader.hpp"

#include "analysis/spans/span_tracker.hpp"
#include "io/cancel.hpp"

#include <functional>
#include <numeric>

namespace perfmill::arrow {
namespace {

constexpr std::size_t kMostBatchBytes = std::size_t{32} << 20;
constexpr std::size_t kMostCacheBytes = std::size_t{16} << 20;

detail::PassOptions pass_options(const TableOptions& options, const Plan& plan) {
  if (options.table == Table::spans)
    return analysis::span_pass_options(
        {.selection = options.selection, .symbols = options.symbols, .threads = options.threads});
  // Debug information is read only if a column shows some of it.
  SymbolOptions symbols = options.symbols;
  symbols.source_lines = plan.needs.has(Need::lines);
  symbols.inline_frames = symbols.inline_frames && (plan.needs.has(Need::stacks) || symbols.source_lines);
  return {.selection = options.selection,
          .symbols = plan.needs_symbols() ? std::optional(symbols) : std::nullopt,
          .threads = options.threads,
          .follows_threads = plan.needs_threads(),
          .may_forget_sites = true};
}

void fill(const Plan& plan, const Rows& rows, Column& piece) {
  for (std::size_t index = 0; index < plan.columns.size(); ++index) plan.columns[index].fill(rows, piece.child(index));
  piece.end_structures(piece.child().size() - piece.size());
}

}  // namespace

class TableReader::Worker final : public SampleWorker {
 public:
  explicit Worker(TableReader& table) : table_(table), piece_(table.plan_.row) {}

  void prepare(const SampleBatch& batch) override {
    const std::span<const Record> records = batch.records();
    indexes_ = batch.selected();
    if (table_.table_ != Table::samples) {
      const auto keeps = [&](std::uint32_t index) { return table_.filter_.keeps(records[index]); };
      filtered_.resize(records.size());
      std::iota(filtered_.begin(), filtered_.end(), 0);
      if (table_.table_ == Table::tracepoint) filtered_.assign(indexes_.begin(), indexes_.end());
      std::erase_if(filtered_, std::not_fn(keeps));
      indexes_ = filtered_;
    }
    std::size_t bytes = indexes_.size() * table_.plan_.columns.size() * sizeof(std::uint64_t);
    for (const std::uint32_t index : indexes_) bytes += table_.cost_of(records[index]);
    table_.rows_ += indexes_.size();
    table_.bytes_ += bytes;
  }

  void work(const SampleBatch& batch) override {
    const Plan& plan = table_.plan_;
    if (rows_.size() < indexes_.size()) rows_.resize(indexes_.size());
    for (Row* row = rows_.data(); const std::uint32_t index : indexes_) {
      *row++ = {&batch.records()[index], plan.needs_threads() ? &batch.thread(index) : nullptr};
    }
    frames_.start_batch();
    for (const std::uint32_t index : indexes_.first(plan.needs_symbols() ? indexes_.size() : 0)) {
      const NamedSample sample = batch.sample(index);
      if (plan.needs.has(Need::leaves)) frames_.add_leaf(sample);
      if (plan.needs.has(Need::stacks)) frames_.add_stack(sample);
    }
    fill(plan, {std::span(rows_).first(indexes_.size()), names_, &frames_}, piece_);
  }

  void commit(const SampleBatch& /*batch*/) override {
    if (std::exchange(last_output_, table_.batches_) != table_.batches_) piece_.forget_dictionary();
    table_.joined_.take(piece_, names_);
    if (names_.footprint() < kMostCacheBytes) return;
    names_.clear();
    piece_.forget_dictionary();
    frames_.forget_sites();
  }

 private:
  void forget_sites() override { frames_.forget_sites(); }

  TableReader& table_;
  std::span<const std::uint32_t> indexes_;  ///< Of the records that are rows.
  std::vector<std::uint32_t> filtered_;
  std::vector<Row> rows_;
  Names names_;
  RowFrames frames_{names_};
  Column piece_;
  std::uint64_t last_output_ = 0;
};

struct TableReader::Spans {
  Recording recording;
  Selection selection;
  std::vector<SpanKind> kinds;
  Names names{};
  SpanSummary summary{};
  std::optional<analysis::SpanTracker> tracker{};  ///< Made for the first batch, as that takes a pass.

  bool wants(SpanKind kind) const { return kinds.empty() || std::ranges::count(kinds, kind) != 0; }
};

/// Spans show only in the commit step. Counting records instead makes the batches the same for any number of threads.
class TableReader::SpanWorker final : public analysis::SpanOnlyWorker {
 public:
  explicit SpanWorker(TableReader& table) : SpanOnlyWorker(*table.spans_->tracker), table_(table) {}

  void prepare(const SampleBatch& batch) override { table_.rows_ += batch.records().size(); }

 private:
  TableReader& table_;
};

TableReader::TableReader(const Recording& recording, const TableOptions& options, const std::atomic<bool>& cancel)
    : cancel_(cancel),
      table_(options.table),
      batch_rows_(std::max<std::size_t>(options.batch_rows, 1)),
      plan_(options, recording.events()),
      filter_(options, recording.events()),
      pass_(recording, pass_options(options, plan_)),
      spans_(table_ == Table::spans ? new Spans{recording, options.selection, options.span_kinds} : nullptr),
      joined_(plan_.exported) {}

TableReader::~TableReader() = default;

bool TableReader::next(ArrowArray& out) {
  if (at_end_) return false;
  if (table_ == Table::losses) {
    add_losses();
  } else if (spans_) {
    add_spans();
  } else {
    read_on([this] { return std::make_unique<Worker>(*this); });
  }
  if (joined_.size() == 0) return false;
  total_rows_ += joined_.size();
  ++batches_;
  joined_.export_to(out);
  return true;
}

void TableReader::read_on(const std::function<std::unique_ptr<SampleWorker>()>& make_worker) {
  rows_ = bytes_ = 0;
  const auto has_room = [this] {
    io::throw_if_cancelled(&cancel_);
    return rows_ < batch_rows_ && bytes_ < kMostBatchBytes;
  };
  at_end_ = !pass_.run(make_worker, has_room);
}

void TableReader::add_spans() {
  if (!spans_->tracker) {
    const auto add = [this](const Span& span, const analysis::Opening& /*begin*/) {
      if (spans_->wants(span.kind)) fill(plan_, {.names = spans_->names, .span = &span}, joined_);
    };
    const analysis::SpanChoice choice{.running = std::ranges::count(spans_->kinds, SpanKind::running) != 0};
    spans_->tracker.emplace(spans_->recording, pass_, spans_->selection, choice, spans_->summary, add);
  }
  while (!at_end_ && joined_.size() < batch_rows_) read_on([this] { return std::make_unique<SpanWorker>(*this); });
  if (at_end_) spans_->tracker->finish();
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
  while (pass_.next() != nullptr) io::throw_if_cancelled(&cancel_);
  at_end_ = true;
  const Loss loss = pass_.summary().statistics.loss;
  Names names;
  fill(plan_, {.names = names, .loss = &loss}, joined_);
}

TableSummary TableReader::summary() const {
  PassSummary pass = pass_.summary();
  TableSummary summary{total_rows_, pass.late_records, std::move(pass.statistics), std::move(pass.symbols),
                       std::move(pass.damage)};
  if (spans_) {
    summary.unmeasured_spans = spans_->summary.unmeasured;
    summary.may_span_loss = spans_->summary.may_span_loss;
    const auto is_unwanted = [this](const auto& entry) { return !spans_->wants(entry.first.first); };
    std::erase_if(summary.unmeasured_spans, is_unwanted);
  }
  return summary;
}

}  // namespace perfmill::arrow
