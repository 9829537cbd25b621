#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/attr_types.hpp"
#include "perfmill/bytes.hpp"
#include "perfmill/tracepoint.hpp"

namespace perfmill {

enum class Feature : std::uint32_t {
  tracing_data = 1,
  build_id,
  hostname,
  os_release,
  version,
  arch,
  nr_cpus,
  cpu_desc,
  cpuid,
  total_mem,
  cmdline,
  event_desc,
  cpu_topology,
  numa_topology,
  branch_stack,
  pmu_mappings,
  group_desc,
  auxtrace,
  stat,
  cache,
  sample_time,
  mem_topology,
  clockid,
  dir_format,
  bpf_prog_info,
  bpf_btf,
  compressed,
  cpu_pmu_caps,
  clock_data,
  hybrid_topology,
  pmu_caps,
  cpu_domain_info,
  e_machine,
  cln_size,
  simpleperf_file = 128,
  simpleperf_meta_info,
  simpleperf_debug_unwind,
  simpleperf_debug_unwind_file,
  simpleperf_file2,
  simpleperf_etm_branch_list,
  simpleperf_init_map,
};

std::string_view name_of(Feature);

struct EventDescription {
  std::string name;
  std::vector<std::uint64_t> ids;
};

struct EventGroup {
  std::string name;
  std::uint32_t leader = 0;  ///< An index into Recording::events(). The other members follow it.
  std::uint32_t size = 0;    ///< Counting the leader.
};

/// One instant on two clocks.
struct ClockData {
  Clock clock{};
  std::uint64_t wall_ns = 0;
  std::uint64_t clock_ns = 0;
};

struct TracingData {
  std::vector<std::shared_ptr<const TracepointFormat>> formats;
};

/// What a recording says of itself. What it does not say is empty.
struct Metadata {
  std::optional<std::string> hostname;
  std::optional<std::string> os_release;
  std::optional<std::string> perf_version;
  std::optional<std::string> arch;
  std::optional<std::uint32_t> cpus_available;
  std::optional<std::uint32_t> cpus_online;
  std::vector<std::string> command_line;
  std::vector<EventDescription> event_descriptions;
  std::vector<EventGroup> groups;
  std::map<std::uint32_t, std::string> pmu_names;  ///< By Attr::pmu_type().
  std::optional<ClockData> clock_data;
  std::optional<TracingData> tracing_data;
  std::map<std::string, std::string> simpleperf_info;

  /// Every section as it is stored, the unknown ones too.
  std::map<Feature, std::vector<std::byte>> sections;

  bool has(Feature feature) const { return sections.contains(feature); }
};

}  // namespace perfmill
