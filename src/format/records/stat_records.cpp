#include "perfmill/stat_records.hpp"

#include "format/cursor.hpp"
#include "format/names/name_table.hpp"
#include "format/records/cpu_map.hpp"
#include "format/records/tool_layout.hpp"

namespace perfmill {

ThreadMap::Entry ThreadMap::operator[](std::size_t index) const {
  const std::size_t offset = format::kThreadMapTable.entry_at(index);
  return {at<std::int64_t>(offset), detail::up_to_nul(rest(offset + 8).first(16))};
}

std::optional<CpuSet> CpuMap::cpus() const {
  auto map = format::parse_cpu_map({rest(8), swapped()});
  return map ? std::optional(std::move(map->cpus)) : std::nullopt;
}

bool CpuMap::includes_any_cpu() const {
  const auto map = format::parse_cpu_map({rest(8), swapped()});
  return map && map->includes_any;
}

std::optional<SchedstatCpu::Counts> SchedstatCpu::counts() const {
  if (!format::is_known_schedstat(version())) return std::nullopt;
  format::Cursor in(payload(), swapped());
  return Counts{in.u32(), in.u32(), in.u32(), in.u32(), in.u32(), in.u32(), in.u64(), in.u64(), in.u64()};
}

std::vector<std::uint32_t> SchedstatDomain::columns() const {
  std::vector<std::uint32_t> columns(format::schedstat_domain_columns(version()));
  format::Cursor in(payload(), swapped());
  for (std::uint32_t& column : columns) column = in.u32();
  return columns;
}

std::string_view name_of(StatConfig::Term value) {
  return format::name_in_sequence(value, {"aggregation_mode", "interval", "scale", "aggregation_level"});
}

std::string_view name_of(StatRound::Kind value) { return format::name_in_sequence(value, {"interval", "final"}); }

}  // namespace perfmill
