#pragma once

#include <map>
#include <vector>

#include "perfmill/kernel_records.hpp"
#include "perfmill/statistics.hpp"
#include "samples/statistics/loss_ledger.hpp"
#include "stream/selector.hpp"

namespace perfmill::detail {

/// Selects and counts the records of a pass, in one loop.
class RecordTally {
 public:
  /// With `counts_left_out`, the statistics are of all samples, whatever is selected.
  RecordTally(Recording recording, const Selection& selection, bool counts_left_out = false,
              bool is_one_of_several = false);

  /// Writes the indexes of the selected samples to the front of `selected`, and returns their number.
  std::size_t add(const Batch& batch, std::vector<std::uint32_t>& selected, std::vector<std::uint32_t>& left_out);
  void add(const Batch& batch) { add(batch, unused_selected_, unused_left_out_); }
  const Recording& recording() const { return recording_; }
  Statistics result() const;
  stream::Selector& selector() { return selector_; }

 private:
  void add_other(const Record& record);
  void add_throttle(const Throttle& throttle);
  void add_aux(Flags<AuxFlag> flags);
  void note_time(const Record& record);
  std::optional<std::uint64_t> last_time(const Record& record) const;
  std::string doubt() const;

  Recording recording_;
  std::vector<std::uint32_t> unused_selected_;
  std::vector<std::uint32_t> unused_left_out_;
  stream::Selector selector_;
  bool is_of_selection_;
  std::map<RecordType, std::uint64_t> records_;
  std::vector<EventStatistics> events_;
  std::uint64_t unattributed_samples_ = 0;
  std::uint64_t sample_bytes_ = 0;
  samples::LossLedger ledger_;
  AuxLoss aux_;
  std::vector<std::uint64_t> last_times_;        ///< By CPU.
  std::map<std::uint64_t, ThrottleSpan> stops_;  ///< Those that have not ended, by stream id.
  std::optional<std::int64_t> workload_;
  bool workload_has_exited_ = false;
};

}  // namespace perfmill::detail
