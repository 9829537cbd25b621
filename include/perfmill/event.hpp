#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "perfmill/attr.hpp"

namespace perfmill {

class CpuSet;
class TracepointFormat;

namespace detail {
struct EventData;
}

/// One opening of an event, for one CPU or thread. The rest is known only where the recording has an ID_INDEX.
struct Descriptor {
  std::uint64_t id = 0;                 ///< As in Record::id().
  std::optional<std::uint64_t> buffer;  ///< The number of the ring buffer that it writes to.
  std::optional<std::uint32_t> cpu;     ///< Also empty for any CPU, as `tid` is for any thread.
  std::optional<std::int32_t> tid;
};

/// Something that was sampled or counted. A cheap handle to unchanging data, valid as long as the Recording or any of
/// its batches. When a stream describes an event anew, later records get a new handle with the same index().
class Event {
 public:
  Event(const detail::EventData& data, std::size_t index) : data_(&data), index_(index) {}

  /// Its place in Recording::events().
  std::size_t index() const { return index_; }
  /// As recorded, or else `system:name` of the tracepoint, or else Attr::generic_name().
  std::string_view name() const;
  /// False where name() had to be derived.
  bool has_recorded_name() const;
  /// It is not stored: its samples are made of a hardware trace. Such events come last in Recording::events().
  bool is_decoded() const;
  /// What the kernel was asked for.
  const Attr& attr() const;
  /// In the recording's order.
  std::span<const Descriptor> descriptors() const;
  /// Null if the id is not this event's.
  const Descriptor* descriptor(std::uint64_t id) const;
  /// Empty where the recording does not name its PMUs.
  std::string_view pmu_name() const;
  /// The index of its group's leader, which may be itself; empty outside a group.
  std::optional<std::size_t> group_leader() const;
  /// Null unless it is a tracepoint whose format is at hand.
  const TracepointFormat* tracepoint() const;

  /// A count times scale() is in this unit, such as `msec` or `Joules`.
  std::string_view unit() const;
  std::optional<double> scale() const;
  /// Null unless the recording ties the event to certain CPUs.
  const CpuSet* cpus() const;

 private:
  const detail::EventData* data_;
  std::size_t index_;
};

}  // namespace perfmill
