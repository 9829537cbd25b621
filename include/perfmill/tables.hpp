#pragma once

#include <cstddef>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/arrow_abi.hpp"
#include "perfmill/spans.hpp"
#include "perfmill/statistics.hpp"
#include "perfmill/symbols.hpp"

// A recording as columns, through the Arrow C stream interface. docs/tables.md describes each table.
namespace perfmill {

namespace detail {
struct SharedRecording;
struct TableOutcome;
}  // namespace detail

enum class Table : std::uint8_t { samples, tracepoint, losses, mappings, threads, switches, spans };

std::string_view name_of(Table);

/// Which table, and which of its columns and rows.
struct TableOptions {
  Table table = Table::samples;
  /// For Table::tracepoint: the event's name, such as `sched:sched_switch`.
  std::string event{};
  /// In this order. Empty for the default ones.
  std::vector<std::string> columns{};
  /// Only for samples, tracepoints and spans.
  Selection selection{};
  /// The columns decide `source_lines`, and whether symbols are read at all.
  SymbolOptions symbols{};
  /// They run only while a batch is being asked for. 0 chooses by the number of CPUs.
  unsigned threads = 0;
  /// A batch ends soon after this many rows, or sooner where the rows are very large.
  std::size_t batch_rows = 60'000;
  /// For Table::spans. Empty for all but `running`.
  std::vector<SpanKind> span_kinds{};
  /// Names are `utf8` rather than dictionaries: larger, but more of a consumer's operations take them.
  bool plain_names = false;
};

struct TableColumn {
  std::string name;
  bool is_default = false;  ///< It is there when TableOptions::columns is empty.
};

/// These two need no recording, and so throw Error (invalid_argument) for Table::tracepoint. The caller releases `out`.
std::vector<TableColumn> table_columns(Table table);
void export_table_schema(const TableOptions& options, ArrowSchema* out);

/// What a stream met on its way.
struct TableSummary {
  std::uint64_t rows = 0;
  std::uint64_t late_records = 0;  ///< Reader::late_records().
  Statistics statistics;
  SymbolSummary symbols;       ///< Empty if no column needed symbols.
  std::vector<Damage> damage;  ///< Recording::damage().
  /// For Table::spans, as in SpanSummary.
  std::map<std::pair<SpanKind, SpanGap>, std::uint64_t> unmeasured_spans{};
  bool may_span_loss = false;
  std::optional<AuxtraceKind> undecoded_trace{};  ///< Recording::undecoded_trace().
};

/// Tells what became of a stream, also after its release. Any thread may use it at any time.
class TablePass {
 public:
  /// Empty until the stream has been read to its end.
  std::optional<TableSummary> summary() const;
  /// What made the stream fail, or null: an Error, std::bad_alloc, or whatever a ByteSource threw.
  std::exception_ptr failure() const;
  /// Makes the stream fail soon, with Error (cancelled).
  void cancel() const;

 private:
  friend class Tables;
  explicit TablePass(std::shared_ptr<detail::TableOutcome> outcome) : outcome_(std::move(outcome)) {}

  std::shared_ptr<detail::TableOutcome> outcome_;
};

/// The tables of one recording. It, its copies and their streams take turns at the recording, so any threads may use
/// them at once. Any other use of the Recording meanwhile must hold lock().
class Tables {
 public:
  /// `owner` is kept as long as any stream: it is for what the recording only points to, such as its memory or its
  /// cancel flag. The thread that releases the last stream destroys both.
  explicit Tables(Recording recording, std::shared_ptr<const void> owner = nullptr);

  /// All that `options.table` has. None of these three reads a record. They throw Error (invalid_argument) for an
  /// unknown column or event, and (unsupported) for an event without a tracepoint format; `out` is then untouched.
  std::vector<TableColumn> columns(const TableOptions& options) const;
  void export_schema(const TableOptions& options, ArrowSchema* out) const;
  /// The pass starts when the first batch is asked for. The stream, each array and each of their children own what
  /// they point to, and may be released on any thread. A release never waits for the lock.
  TablePass export_stream(const TableOptions& options, ArrowArrayStream* out) const;

  /// Holds up all streams. Its holder must neither call the members above nor ask a stream for a batch.
  std::unique_lock<std::mutex> lock() const;

 private:
  std::shared_ptr<detail::SharedRecording> shared_;
};

}  // namespace perfmill
