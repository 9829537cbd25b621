#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/output.hpp"
#include "perfmill/recording.hpp"

namespace perfmill {

namespace detail {
class RecordTally;
}

/// A time in which the kernel did not sample an event. The CPU and thread are those at the stop, where they are known.
struct ThrottleSpan {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::optional<std::uint32_t> cpu;
  std::optional<std::int32_t> tid;
  std::uint64_t throttled_ns = 0;  ///< All of the span, unless it joins several.
};

/// What became of the samples of one event.
struct EventStatistics {
  std::string name;
  std::uint64_t samples = 0;     ///< Its SAMPLE records; the selected ones, if there is a selection.
  std::uint64_t unselected = 0;  ///< The others.
  /// Empty if some of the unattributed loss may be this event's.
  std::optional<std::uint64_t> lost;
  /// The event also writes MMAP, COMM and the like, and the kernel counts their loss in with its samples'.
  bool lost_includes_side_band = false;
  std::uint64_t filtered = 0;   ///< Rejected on purpose by a BPF filter: no loss.
  std::uint64_t throttles = 0;  ///< How often the kernel stopped sampling it.
  /// Summed over its CPUs and threads. A stop that the recording never sees end adds nothing.
  std::uint64_t throttled_ns = 0;
  /// The stops that ended, by their begin. Neighbours are joined where there would be more than 4,096.
  std::vector<ThrottleSpan> throttle_spans;
  bool is_thinned = false;  ///< A tracepoint, or the source of waits' stacks, that was not set to record every hit.

  /// lost / (samples + unselected + lost), so of the whole recording; empty if `lost` is, or if all are 0.
  std::optional<double> drop_rate() const;
};

/// Records that went missing between two times.
struct LossSpan {
  std::optional<std::uint64_t> begin;  ///< The CPU's last record before the gap, if that can be told.
  std::optional<std::uint64_t> end;    ///< When the kernel reported the gap.
  std::uint64_t count = 0;
};

/// What one CPU's ring buffers lost.
struct CpuLoss {
  std::optional<std::uint32_t> cpu;  ///< Empty for the loss whose CPU cannot be told.
  std::uint64_t lost = 0;
  /// In time order. Neighbours are joined where a CPU would have more than 4,096.
  std::vector<LossSpan> spans;
  /// The part of `lost` that is in no span: it was still unreported at the end, and only perf's exit totals tell of it.
  std::uint64_t at_end = 0;
};

/// Counts of AUX records.
struct AuxLoss {
  std::uint64_t records = 0;
  std::uint64_t truncated = 0;   ///< Data was dropped, as the buffer was full.
  std::uint64_t partial = 0;     ///< The data has gaps.
  std::uint64_t collisions = 0;  ///< A sample collided with another.
};

/// What the kernel or the hardware dropped while recording. docs/loss.md says how it is counted.
struct Loss {
  std::uint64_t total = 0;         ///< Each lost record once.
  std::uint64_t in_buffers = 0;    ///< The sum of the LOST records.
  std::uint64_t in_hardware = 0;   ///< Dropped by the PMU.
  std::uint64_t unattributed = 0;  ///< The part of `total` whose event cannot be told.
  std::uint64_t filtered = 0;      ///< Rejected by a BPF filter, and not in `total`.
  /// False where the recording may have lost more than it says; `doubt` then says why, as a clause.
  bool is_exact = true;
  std::string doubt;
  std::vector<CpuLoss> cpus;  ///< Those that lost something, in order; their sum is `total`.
  AuxLoss aux;
};

/// How many records there are of one type.
struct RecordCount {
  RecordType type{};
  std::uint64_t count = 0;
};

/// What a pass met. It owns its texts, and outlives the recording.
struct Statistics {
  bool is_complete = true;                 ///< Recording::is_complete().
  std::vector<RecordCount> records;        ///< By type number; those inside compressed records too.
  std::vector<EventStatistics> events;     ///< As in Recording::events().
  std::uint64_t unattributed_samples = 0;  ///< SAMPLE records whose event cannot be told.
  std::uint64_t sample_bytes = 0;          ///< The sizes of the SAMPLE records that are counted.
  Loss loss;
  /// The counts of samples are of a selection. All else is of the whole recording: nothing tells which thread a lost
  /// record was of.
  bool is_of_selection = false;
  /// Set if there are samples, and the selection matched none.
  std::optional<Mismatch> mismatch{};
};

/// Gathers Statistics beside other work. Give it every batch of one pass, in any Order. If the pass expands samples,
/// those are what it counts. A selection by `comms` needs a sorted order.
class StatisticsCollector {
 public:
  explicit StatisticsCollector(const Recording& recording, const Selection& selection = {});
  StatisticsCollector(StatisticsCollector&& other) noexcept;
  StatisticsCollector& operator=(StatisticsCollector&& other) noexcept;
  ~StatisticsCollector();

  void add(const Batch& batch);
  /// Of the batches so far.
  Statistics result() const;

 private:
  std::unique_ptr<detail::RecordTally> tally_;
};

/// Makes a pass of its own.
Statistics collect_statistics(const Recording& recording, const Selection& selection = {});
/// The sum of all runs, whose events are matched as for a profile. CPUs go by their numbers, and spans keep the times
/// of their own runs.
Statistics collect_statistics(const Recordings& recordings, const Selection& selection = {});

/// As `perfmill stats` does.
void write_statistics(const Statistics& statistics, TextFormat format, const Output& output);

}  // namespace perfmill
