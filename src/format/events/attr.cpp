#include "perfmill/attr.hpp"

#include <array>

#include "base/hex.hpp"

namespace perfmill {
namespace {

/// Empty if the config names no cache event.
std::string cache_name(CacheEvent event) {
  constexpr std::array kCaches{"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"};
  constexpr std::array kAccesses{"-loads", "-stores", "-prefetches"};
  constexpr std::array kMisses{"-load-misses", "-store-misses", "-prefetch-misses"};
  const auto cache = static_cast<std::size_t>(event.cache);
  const auto operation = static_cast<std::size_t>(event.operation);
  if (cache >= kCaches.size() || operation >= kAccesses.size() || event.result > CacheResult::miss) return {};
  return std::string(kCaches[cache]) + (event.result == CacheResult::miss ? kMisses : kAccesses)[operation];
}

std::string breakpoint_name(const Breakpoint& breakpoint) {
  std::string name = "mem:" + base::hex_number(breakpoint.address) + ":";
  if (breakpoint.operations.has(BreakpointOperation::read)) name += 'r';
  if (breakpoint.operations.has(BreakpointOperation::write)) name += 'w';
  if (breakpoint.operations.has(BreakpointOperation::execute)) name += 'x';
  return name;
}

std::string base_name(const Attr& attr) {
  if (const auto hardware = attr.hardware()) return std::string(name_of(*hardware));
  if (const auto software = attr.software()) return std::string(name_of(*software));
  if (const auto cache = attr.cache()) return cache_name(*cache);
  if (const auto raw = attr.raw()) return "raw " + base::hex_number(*raw);
  if (const auto breakpoint = attr.breakpoint()) return breakpoint_name(*breakpoint);
  return {};
}

std::string modifiers(const Attr& attr) {
  const Flags<AttrFlag> flags = attr.flags();
  std::string letters;
  if (flags.has(AttrFlag::exclude_kernel) || flags.has(AttrFlag::exclude_user) || flags.has(AttrFlag::exclude_hv)) {
    if (!flags.has(AttrFlag::exclude_kernel)) letters += 'k';
    if (!flags.has(AttrFlag::exclude_user)) letters += 'u';
    if (!flags.has(AttrFlag::exclude_hv)) letters += 'h';
  }
  letters.append(attr.precision(), 'p');
  if (flags.has(AttrFlag::exclude_host) != flags.has(AttrFlag::exclude_guest)) {
    letters += flags.has(AttrFlag::exclude_guest) ? 'H' : 'G';
  }
  return letters.empty() ? letters : ":" + letters;
}

// Offsets in perf_event_attr.
constexpr std::size_t kType = 0;
constexpr std::size_t kConfig = 8;
constexpr std::size_t kPeriodOrFrequency = 16;
constexpr std::size_t kSampleType = 24;
constexpr std::size_t kReadFormat = 32;
constexpr std::size_t kFlags = 40;
constexpr std::size_t kWakeup = 48;
constexpr std::size_t kBreakpointType = 52;
constexpr std::size_t kConfig1 = 56;
constexpr std::size_t kConfig2 = 64;
constexpr std::size_t kBranchSampleType = 72;
constexpr std::size_t kUserRegisters = 80;
constexpr std::size_t kUserStack = 88;
constexpr std::size_t kClock = 92;
constexpr std::size_t kInterruptRegisters = 96;
constexpr std::size_t kAuxWatermark = 104;
constexpr std::size_t kMaxStack = 108;
constexpr std::size_t kAuxSampleSize = 112;
constexpr std::size_t kAuxAction = 116;
constexpr std::size_t kSignalData = 120;
constexpr std::size_t kConfig3 = 128;
constexpr std::size_t kConfig4 = 136;

constexpr unsigned kPrecisionBit = 15;

/// Big-endian compilers allocate bit fields from the most significant bit down.
template <class T>
T one_bit_members(T word, std::endian byte_order) {
  if (byte_order == std::endian::little) return word;
  T mirrored = 0;
  for (std::size_t bit = 0; bit < 8 * sizeof(T); ++bit, word >>= 1) mirrored = mirrored << 1 | (word & 1U);
  return mirrored;
}

template <class T>
std::optional<T> value_if(bool condition, T value) {
  return condition ? std::optional(value) : std::nullopt;
}

}  // namespace

Attr::Attr(Bytes bytes, std::endian byte_order) : bytes_(bytes.begin(), bytes.end()), byte_order_(byte_order) {}

template <class T>
T Attr::member(std::size_t offset) const {
  return offset + sizeof(T) <= bytes_.size() ? detail::load<T>(&bytes_[offset], byte_order_ != std::endian::native) : 0;
}

EventType Attr::type() const { return EventType{member<std::uint32_t>(kType)}; }
std::uint64_t Attr::config() const { return member<std::uint64_t>(kConfig); }
std::uint64_t Attr::config1() const { return member<std::uint64_t>(kConfig1); }
std::uint64_t Attr::config2() const { return member<std::uint64_t>(kConfig2); }
std::uint64_t Attr::config3() const { return member<std::uint64_t>(kConfig3); }
std::uint64_t Attr::config4() const { return member<std::uint64_t>(kConfig4); }

std::optional<HardwareEvent> Attr::hardware() const {
  return value_if(type() == EventType::hardware, static_cast<HardwareEvent>(config() & 0xffffffffU));
}

std::optional<SoftwareEvent> Attr::software() const {
  return value_if(type() == EventType::software, SoftwareEvent{config()});
}

std::optional<std::uint64_t> Attr::tracepoint_id() const { return value_if(type() == EventType::tracepoint, config()); }

std::optional<CacheEvent> Attr::cache() const {
  return value_if(type() == EventType::hardware_cache,
                  CacheEvent{static_cast<Cache>(detail::bits(config(), 0, 8)),
                             static_cast<CacheOperation>(detail::bits(config(), 8, 8)),
                             static_cast<CacheResult>(detail::bits(config(), 16, 8))});
}

std::optional<std::uint64_t> Attr::raw() const { return value_if(type() == EventType::raw, config()); }

std::optional<Breakpoint> Attr::breakpoint() const {
  const Flags<BreakpointOperation> operations(member<std::uint32_t>(kBreakpointType));
  return value_if(type() == EventType::breakpoint, Breakpoint{operations, config1(), config2()});
}

std::uint32_t Attr::pmu_type() const {
  const auto core_kind = static_cast<std::uint32_t>(config() >> 32);
  return (hardware() || cache()) && core_kind != 0 ? core_kind : member<std::uint32_t>(kType);
}

std::optional<std::uint64_t> Attr::period() const {
  const auto value = member<std::uint64_t>(kPeriodOrFrequency);
  return value_if(value != 0 && !flags().has(AttrFlag::freq), value);
}

std::optional<std::uint64_t> Attr::frequency() const {
  const auto value = member<std::uint64_t>(kPeriodOrFrequency);
  return value_if(value != 0 && flags().has(AttrFlag::freq), value);
}

Flags<AttrFlag> Attr::flags() const {
  return Flags<AttrFlag>(one_bit_members(member<std::uint64_t>(kFlags), byte_order_) & ~(3ULL << kPrecisionBit));
}

unsigned Attr::precision() const {
  const bool swapped = byte_order_ != std::endian::native;
  return static_cast<unsigned>(detail::bitfield(member<std::uint64_t>(kFlags), kPrecisionBit, 2, swapped));
}

Flags<SampleField> Attr::sample_format() const { return Flags<SampleField>(member<std::uint64_t>(kSampleType)); }
Flags<ReadField> Attr::read_format() const { return Flags<ReadField>(member<std::uint64_t>(kReadFormat)); }
Flags<BranchFilter> Attr::branch_filter() const {
  return Flags<BranchFilter>(member<std::uint64_t>(kBranchSampleType));
}
std::uint64_t Attr::user_register_mask() const { return member<std::uint64_t>(kUserRegisters); }
std::uint64_t Attr::interrupt_register_mask() const { return member<std::uint64_t>(kInterruptRegisters); }
std::uint32_t Attr::user_stack_size() const { return member<std::uint32_t>(kUserStack); }

std::optional<std::uint16_t> Attr::max_stack() const {
  const auto depth = member<std::uint16_t>(kMaxStack);
  return value_if(depth != 0, depth);
}

std::optional<std::uint32_t> Attr::wakeup_events() const {
  const auto value = member<std::uint32_t>(kWakeup);
  return value_if(value != 0 && !flags().has(AttrFlag::watermark), value);
}

std::optional<std::uint32_t> Attr::wakeup_bytes() const {
  const auto value = member<std::uint32_t>(kWakeup);
  return value_if(value != 0 && flags().has(AttrFlag::watermark), value);
}

std::optional<Clock> Attr::clock() const {
  return value_if(flags().has(AttrFlag::use_clockid), Clock{member<std::int32_t>(kClock)});
}

std::uint32_t Attr::aux_watermark() const { return member<std::uint32_t>(kAuxWatermark); }
std::uint32_t Attr::aux_sample_size() const { return member<std::uint32_t>(kAuxSampleSize); }
Flags<AuxAction> Attr::aux_action() const {
  return Flags<AuxAction>(one_bit_members(member<std::uint32_t>(kAuxAction), byte_order_));
}
std::uint64_t Attr::signal_data() const { return member<std::uint64_t>(kSignalData); }

std::string Attr::generic_name() const {
  if (const auto id = tracepoint_id()) return "tracepoint:" + std::to_string(*id);
  const std::string name = base_name(*this);
  if (!name.empty()) return name + modifiers(*this);
  return "unknown event PMU=" + std::to_string(static_cast<std::uint32_t>(type())) +
         " config=" + base::hex_number(config());
}

}  // namespace perfmill
