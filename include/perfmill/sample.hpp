#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>

#include "perfmill/branch.hpp"
#include "perfmill/counters.hpp"
#include "perfmill/data_source.hpp"
#include "perfmill/record.hpp"
#include "perfmill/tracepoint.hpp"

namespace perfmill {

/// An entry of a callchain that is no address, but says whose the addresses after it are.
enum class CallchainMarker : std::uint64_t {
  hypervisor = -32ULL,
  kernel = -128ULL,
  user = -512ULL,
  user_deferred = -640ULL,  ///< A cookie follows, which a DeferredCallchain record redeems.
  guest = -2048ULL,
  guest_kernel = -2176ULL,
  guest_user = -2560ULL,
};
constexpr bool is_callchain_marker(std::uint64_t entry) { return entry >= -4095ULL; }

/// `none`: there were no registers to take, as for the user side of a kernel thread.
enum class RegisterAbi : std::uint64_t { none, bits32, bits64 };

/// What kind of hardware transaction aborted, and why.
enum class TransactionFlag : std::uint32_t {
  elision = 1,
  transaction = 2,
  sync = 4,
  async = 8,
  retry = 16,
  conflict = 32,
  capacity_write = 64,
  capacity_read = 128,
};

std::string_view name_of(CallchainMarker);
std::string_view name_of(RegisterAbi);
std::string_view name_of(TransactionFlag);

/// A view that lives as long as the sample.
struct Registers {
  RegisterAbi abi = RegisterAbi::none;
  std::uint64_t mask = 0;  ///< A bit for each of the values, by the architecture's perf register numbers.
  Words values;

  /// Empty if that register was not sampled.
  std::optional<std::uint64_t> get(unsigned number) const {
    if (number >= 64 || ((mask >> number) & 1U) == 0) return std::nullopt;
    return values[static_cast<std::size_t>(std::popcount(mask & ((std::uint64_t{1} << number) - 1)))];
  }
};

/// The dump of `perf record --call-graph dwarf`. It lives as long as the sample.
struct UserStack {
  Bytes bytes;                 ///< From the stack pointer upwards, as far as the kernel could copy.
  std::uint64_t capacity = 0;  ///< The room that the record has for it.
};

/// A cost that the hardware gives to the sample, usually cycles of latency.
struct Weight {
  std::uint64_t value = 0;
  std::optional<std::uint16_t> instruction_latency;  ///< With SampleField::weight_struct.
  std::optional<std::uint16_t> third;                ///< Likewise: retire latency on x86, pipeline latency on Power.
};

/// From `perf record --transaction`.
struct Transaction {
  std::uint64_t word = 0;

  Flags<TransactionFlag> flags() const { return Flags<TransactionFlag>(word & 0xffffffffU); }
  std::uint32_t abort_code() const { return static_cast<std::uint32_t>(word >> 32); }
};

/// A SAMPLE record of a known event. Each field is there if the event's sample format has its SampleField;
/// otherwise it is empty.
class Sample : public detail::View<RecordType::sample> {
  using Slot = detail::Slot;

 public:
  static bool accepts(const Record& record) {
    return frame_of(record).has(detail::RecordFrame::kSample) && record.event() != nullptr;
  }
  using View::View;

  const Event& event() const { return *layout().event; }
  /// The fields that it has. A derived sample can have more than its event's attr says.
  Flags<SampleField> format() const { return layout().sample_format; }

  /// The instruction pointer.
  std::optional<std::uint64_t> ip() const { return fixed<std::uint64_t>(Slot::ip); }
  /// The hardware vouches that ip() is the very instruction that caused the sample.
  bool is_exact_ip() const { return misc_bit(14); }
  std::optional<std::int32_t> pid() const { return fixed<std::int32_t>(Slot::tid); }
  std::optional<std::int32_t> tid() const { return fixed<std::int32_t>(Slot::tid, 4); }
  std::optional<std::uint64_t> time() const { return record().time(); }
  /// The address of the data that was touched.
  std::optional<std::uint64_t> addr() const { return fixed<std::uint64_t>(Slot::addr); }
  /// See Record::id().
  std::optional<std::uint64_t> id() const { return fixed<std::uint64_t>(Slot::id); }
  std::optional<std::uint64_t> stream_id() const { return fixed<std::uint64_t>(Slot::stream_id); }
  std::optional<std::uint32_t> cpu() const { return fixed<std::uint32_t>(Slot::cpu); }

  /// How many events the sample stands for: as recorded, or else the event's fixed period, or else 1.
  std::uint64_t period() const { return recorded_period().value_or(layout().default_period); }
  std::optional<std::uint64_t> recorded_period() const { return fixed<std::uint64_t>(Slot::period); }
  /// With `:S` on the event.
  Counters counters() const;

  /// Return addresses, innermost first, with CallchainMarker entries among them.
  Words callchain() const {
    const std::size_t offset = find(Slot::callchain);
    return offset != 0 ? words(offset + 8, at<std::uint64_t>(offset)) : Words();
  }
  /// A tracepoint's or BPF program's payload, with the padding that the kernel added.
  Bytes raw() const {
    const std::size_t offset = find(Slot::raw);
    return offset != 0 ? record().bytes().subspan(offset + 4, at<std::uint32_t>(offset)) : Bytes();
  }
  /// A tracepoint's field; empty if its format has none of that name, or if it lies outside the payload. Look it up
  /// once with TracepointFormat::find() where speed matters.
  std::optional<TracepointValue> field(std::string_view name) const;
  std::optional<TracepointValue> field(const TracepointField& field) const {
    return TracepointValue::read({}, field, raw(), swapped());
  }

  /// With `perf record -b`, `-j` or `--call-graph lbr`.
  BranchStack branches() const;
  /// As they were when the thread last left user space.
  std::optional<Registers> user_registers() const;
  /// As they were at the sample.
  std::optional<Registers> interrupt_registers() const;
  std::optional<UserStack> user_stack() const;
  /// These two come with `perf mem record`.
  std::optional<Weight> weight() const;
  std::optional<DataSource> data_source() const;
  std::optional<Transaction> transaction() const;
  /// The physical address of addr().
  std::optional<std::uint64_t> phys_addr() const { return word(Slot::phys_addr); }
  /// Cgroup::id().
  std::optional<std::uint64_t> cgroup() const { return word(Slot::cgroup); }
  /// In bytes, of the pages that addr() and ip() are in.
  std::optional<std::uint64_t> data_page_size() const { return word(Slot::data_page_size); }
  std::optional<std::uint64_t> code_page_size() const { return word(Slot::code_page_size); }
  /// A snapshot of the hardware trace.
  Bytes aux() const;

 private:
  const detail::Layout& layout() const { return *frame_of(record()).layout; }

  template <class T>
  std::optional<T> fixed(Slot slot, std::size_t skip = 0) const {
    const std::size_t offset = layout().in_sample(slot);
    return offset != 0 ? std::optional(at<T>(offset + skip)) : std::nullopt;
  }
  std::size_t find(Slot slot) const {
    const std::size_t offset = layout().in_sample(slot);
    if (offset != detail::Layout::kFloating) return offset;
    return detail::walk_to(layout(), frame_of(record()).data, swapped(), slot);
  }
  std::optional<std::uint64_t> word(Slot slot) const {
    const std::size_t offset = find(slot);
    return offset != 0 ? std::optional(at<std::uint64_t>(offset)) : std::nullopt;
  }
  std::optional<Registers> registers(Slot slot, std::uint64_t mask) const;
};

}  // namespace perfmill
