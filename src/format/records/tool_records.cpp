#include "perfmill/tool_records.hpp"

#include <algorithm>
#include <bit>

#include "format/names/name_table.hpp"
#include "format/records/cpu_map.hpp"
#include "format/records/tool_layout.hpp"

namespace perfmill {
namespace {

/// perf writes -1 for "any" and "none". A 32-bit perf does not always widen it, so only the low half counts.
template <class T>
std::optional<T> unless_any(std::uint64_t value) {
  return static_cast<std::int32_t>(value) == -1 ? std::nullopt : std::optional(static_cast<T>(value));
}

std::string_view text_of_at_most(std::size_t size, Bytes bytes) {
  return detail::up_to_nul(bytes.first(std::min(size, bytes.size())));
}

constexpr std::size_t kAuxtraceGuestAt = 112;

}  // namespace

Attr HeaderAttr::attr() const {
  return {rest(8).first(format::stored_attr_size(at<std::uint32_t>(12))), record().byte_order()};
}

Words HeaderAttr::ids() const {
  const std::size_t offset = 8 + format::stored_attr_size(at<std::uint32_t>(12));
  return words(offset, rest(offset).size() / 8);
}

Bytes HeaderTracingData::payload() const {
  return rest(format::tracing_blob_at(record().type(), at<std::uint16_t>(6))).first(at<std::uint32_t>(8));
}

Bytes HeaderBuildId::build_id() const {
  constexpr std::uint8_t kRoom = 20;
  const bool has_size = misc_bit(15);
  return rest(12).first(has_size ? std::min(at<std::uint8_t>(32), kRoom) : kRoom);
}

IdIndex::Entry IdIndex::operator[](std::size_t index) const {
  const Words fields = words(format::kIdIndexTable.entry_at(index), 4);
  Entry entry{fields[0], fields[1], unless_any<std::uint32_t>(fields[2]), unless_any<std::int32_t>(fields[3])};

  // A second table follows if any descriptor is a guest's. The host's have machine 0 there.
  const std::size_t guests_at = format::kIdIndexTable.entry_at(size());
  if (rest(guests_at).size() < 16 * size()) return entry;
  if (const Words guest = words(guests_at + 16 * index, 2); guest[0] != 0) {
    entry.machine_pid = unless_any<std::int32_t>(guest[0]);
    entry.virtual_cpu = unless_any<std::uint32_t>(guest[1]);
  }
  return entry;
}

std::optional<std::string_view> EventUpdate::unit() const {
  return kind() == Kind::unit ? std::optional(text(24)) : std::nullopt;
}

std::optional<double> EventUpdate::scale() const {
  return kind() == Kind::scale ? std::optional(std::bit_cast<double>(at<std::uint64_t>(24))) : std::nullopt;
}

std::optional<std::string_view> EventUpdate::name() const {
  return kind() == Kind::name ? std::optional(text(24)) : std::nullopt;
}

std::optional<CpuSet> EventUpdate::cpus() const {
  if (kind() != Kind::cpus) return std::nullopt;
  auto map = format::parse_cpu_map({value(), swapped()});
  if (!map || map->cpus.empty()) return std::nullopt;
  return std::move(map->cpus);
}

bool EventUpdate::includes_any_cpu() const {
  if (kind() != Kind::cpus) return false;
  const auto map = format::parse_cpu_map({value(), swapped()});
  return map && map->includes_any;
}

std::optional<std::int32_t> Auxtrace::tid() const { return unless_any<std::int32_t>(at<std::uint32_t>(36)); }
std::optional<std::uint32_t> Auxtrace::cpu() const { return unless_any<std::uint32_t>(at<std::uint32_t>(40)); }

std::optional<std::uint32_t> AuxtraceError::cpu() const { return unless_any<std::uint32_t>(at<std::uint32_t>(16)); }

std::optional<std::uint64_t> AuxtraceError::time() const {
  return version() >= 1 ? std::optional(at<std::uint64_t>(40)) : std::nullopt;
}

std::string_view AuxtraceError::message() const {
  return text_of_at_most(64, rest(format::auxtrace_message_at(version())));
}

std::optional<std::int32_t> AuxtraceError::machine_pid() const {
  if (version() < 2 || record().bytes().size() < kAuxtraceGuestAt + 8) return std::nullopt;
  return at<std::int32_t>(kAuxtraceGuestAt);
}

std::optional<std::uint32_t> AuxtraceError::virtual_cpu() const {
  return machine_pid() ? unless_any<std::uint32_t>(at<std::uint32_t>(kAuxtraceGuestAt + 4)) : std::nullopt;
}

std::optional<TimeConv::Extension> TimeConv::extension() const {
  if (record().bytes().size() < 50) return std::nullopt;
  return Extension{at<std::uint64_t>(32), at<std::uint64_t>(40), at<std::uint8_t>(48) != 0, at<std::uint8_t>(49) != 0};
}

Bytes Compressed::payload() const {
  return record().type() == RecordType::compressed ? rest(8) : rest(16).first(at<std::uint64_t>(8));
}

BpfMetadata::Entry BpfMetadata::operator[](std::size_t index) const {
  const std::size_t offset = format::kBpfMetadataTable.entry_at(index);
  return {text_of_at_most(64, rest(offset)), text_of_at_most(256, rest(offset + 64))};
}

std::string_view name_of(EventUpdate::Kind value) {
  return format::name_in_sequence(value, {"unit", "scale", "name", "cpus"});
}

std::string_view name_of(AuxtraceKind value) {
  return format::name_in_sequence(
      value, {"unknown", "intel_pt", "intel_bts", "coresight", "arm_spe", "s390_cpumsf", "hisilicon_ptt", "vpa_dtl"});
}

std::string_view name_of(AuxtraceErrorKind value) {
  return format::name_in_sequence(value, {"instruction_trace"}, AuxtraceErrorKind::instruction_trace);
}

}  // namespace perfmill
