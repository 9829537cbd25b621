#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/attr_types.hpp"
#include "perfmill/bytes.hpp"

namespace perfmill {

/// What the kernel was asked to measure: a perf_event_attr of any size and byte order. Members that an old producer did
/// not have read as 0, as they do for the kernel; those of a newer one stay in bytes(). It owns its bytes.
class Attr {
 public:
  /// Copies the bytes, and checks nothing.
  Attr(Bytes bytes, std::endian byte_order);

  /// As stored, in byte_order(). They live as long as this Attr.
  Bytes bytes() const { return bytes_; }
  std::endian byte_order() const { return byte_order_; }

  EventType type() const;
  /// Which event of its type() it is. The PMU gives these five their meaning.
  std::uint64_t config() const;
  std::uint64_t config1() const;
  std::uint64_t config2() const;
  std::uint64_t config3() const;
  std::uint64_t config4() const;

  /// At most one of these six has a value. None has for the events of other PMUs.
  std::optional<HardwareEvent> hardware() const;
  std::optional<SoftwareEvent> software() const;
  std::optional<std::uint64_t> tracepoint_id() const;
  std::optional<CacheEvent> cache() const;
  std::optional<std::uint64_t> raw() const;
  std::optional<Breakpoint> breakpoint() const;
  /// The number of the PMU that counts it: type(), unless a hybrid CPU's event names one kind of core.
  std::uint32_t pmu_type() const;

  /// Events between samples, or samples a second. An event that only counts has neither.
  std::optional<std::uint64_t> period() const;
  std::optional<std::uint64_t> frequency() const;

  /// The event's switches, among them those that ask for records other than samples.
  Flags<AttrFlag> flags() const;
  /// From 0, where the sampled address may skid, to 3, where it must not.
  unsigned precision() const;
  /// The kernel's `sample_type`. With AttrFlag::sample_id_all it also decides what the trailers of other records hold.
  Flags<SampleField> sample_format() const;
  /// Applies to Read records, and to samples with SampleField::read.
  Flags<ReadField> read_format() const;
  /// The kernel's `branch_sample_type`, for SampleField::branch_stack.
  Flags<BranchFilter> branch_filter() const;
  /// For SampleField::regs_user and regs_intr: a bit for each register, by the architecture's perf register numbers.
  std::uint64_t user_register_mask() const;
  std::uint64_t interrupt_register_mask() const;
  /// The most bytes of stack that a sample copies, for SampleField::stack_user.
  std::uint32_t user_stack_size() const;
  /// The callchain's depth limit; empty where the system's applied.
  std::optional<std::uint16_t> max_stack() const;

  /// The recorder was woken after so many samples, or else so many bytes. Both are empty if it left that to the kernel.
  std::optional<std::uint32_t> wakeup_events() const;
  std::optional<std::uint32_t> wakeup_bytes() const;
  /// The clock of the records' times, as `perf record -k` chose it. Empty for the kernel's own perf clock.
  std::optional<Clock> clock() const;

  /// The recorder was woken after so many bytes of hardware trace; 0 if it left that to the kernel.
  std::uint32_t aux_watermark() const;
  /// The most bytes of hardware trace that a sample copies, for SampleField::aux.
  std::uint32_t aux_sample_size() const;
  Flags<AuxAction> aux_action() const;
  /// What the signal of AttrFlag::sigtrap passes to its handler as `si_perf_data`.
  std::uint64_t signal_data() const;

  /// The name that perf makes from an attr alone, such as `cycles:u` or `mem:0x404070:w`.
  std::string generic_name() const;

 private:
  template <class T>
  T member(std::size_t offset) const;

  std::vector<std::byte> bytes_;
  std::endian byte_order_;
};

}  // namespace perfmill
