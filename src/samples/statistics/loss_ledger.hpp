#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "perfmill/kernel_records.hpp"
#include "perfmill/statistics.hpp"

namespace perfmill::samples {

/// Reconciles the kinds of loss record, so that each lost record counts once. LOST records give the time and the
/// buffer, but not the event. perf's exit totals count the same records by event, without a time. Samples that the PMU
/// dropped are in neither.
class LossLedger {
 public:
  /// `since` is the time of the last record on the same CPU before the gap.
  void add(const Lost& lost, std::optional<std::uint64_t> since);
  void add(const LostSamples& lost, std::optional<std::uint64_t> since);

  bool has_exit_totals() const { return exit_totals_ != 0; }
  bool exit_totals_exceed() const { return exit_totals_ > in_buffers_; }
  bool exit_totals_fall_short() const { return exit_totals_ < in_buffers_; }

  /// Fills in the total loss and each event's loss in `statistics`.
  void settle(std::span<const Event> events, Statistics& statistics) const;

 private:
  using Cpu = std::optional<std::uint32_t>;
  struct CpuAccount {
    std::uint64_t in_buffer = 0;
    std::uint64_t in_hardware = 0;
    std::uint64_t exit_totals = 0;
    std::vector<LossSpan> spans;
  };
  struct EventAccount {
    std::uint64_t in_hardware = 0;
    std::uint64_t exit_totals = 0;
    std::uint64_t filtered = 0;
  };

  void settle_events(std::span<const Event> events, Statistics& statistics) const;
  std::vector<CpuLoss> settle_cpus() const;

  std::map<Cpu, CpuAccount> cpus_;
  std::map<std::optional<std::size_t>, EventAccount> events_;
  std::uint64_t in_buffers_ = 0;
  std::uint64_t in_hardware_ = 0;
  std::uint64_t exit_totals_ = 0;
  std::uint64_t filtered_ = 0;
};

}  // namespace perfmill::samples
