#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/attr_types.hpp"
#include "perfmill/bpf_program.hpp"
#include "perfmill/bytes.hpp"
#include "perfmill/record_type.hpp"
#include "perfmill/simpleperf_metadata.hpp"
#include "perfmill/topology.hpp"
#include "perfmill/tracing_data.hpp"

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
  perfmill_provenance = 250,
};

std::string_view name_of(Feature);

/// Which build of a binary was running.
struct BuildIdEntry {
  std::string path;
  std::vector<std::byte> id;
  /// False where the producer did not say how long the id is, so that a short one is padded to 20 bytes with zeros.
  bool has_exact_size = false;
  CpuMode cpu_mode{};
  std::optional<std::int32_t> machine_pid;  ///< -1 for the host, or else the process that runs a guest.
};

struct EventDescription {
  std::string name;
  std::vector<std::uint64_t> ids;
  std::vector<std::byte> attr;  ///< As stored; Attr reads it.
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

struct SampleTimes {
  std::uint64_t first_ns = 0;
  std::uint64_t last_ns = 0;
};

/// Where an AUXTRACE record is in the file.
struct AuxtraceIndexEntry {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

enum class CompressionMethod : std::uint32_t { none, zstd };

std::string_view name_of(CompressionMethod);

/// The settings of `perf record -z`.
struct Compression {
  std::uint32_t version = 0;
  CompressionMethod method{};
  std::uint32_t level = 0;
  std::uint32_t ratio = 0;
  std::uint32_t ring_buffer_size = 0;
};

/// The `e_machine` and `e_flags` of an ELF header.
struct ElfMachine {
  std::uint32_t machine = 0;
  std::uint32_t flags = 0;
};

/// What a file that perfmill wrote remembers of the recording that it was made from.
struct Provenance {
  std::string doubt;               ///< The original's Loss::doubt.
  std::vector<std::string> notes;  ///< The original's damage, and what was changed; the oldest first.
};

/// Values by name, such as `branches` and `32`.
using PmuCapabilities = std::map<std::string, std::string>;

/// What a recording says of itself. What it does not say is empty.
struct Metadata {
  // The machine.
  std::optional<std::string> hostname;
  std::optional<std::string> os_release;
  std::optional<std::string> arch;
  std::optional<ElfMachine> elf_machine;
  std::optional<std::string> cpu_description;
  std::optional<std::string> cpuid;
  std::optional<std::uint32_t> cpus_available;
  std::optional<std::uint32_t> cpus_online;
  std::optional<std::uint64_t> total_memory_kib;
  std::optional<std::uint32_t> cache_line_size;
  std::optional<CpuTopology> cpu_topology;
  std::vector<CoreKind> core_kinds;  ///< Only of a hybrid CPU.
  std::vector<CpuCache> caches;
  std::vector<NumaNode> numa_nodes;
  std::optional<MemoryTopology> memory_topology;
  std::optional<SchedulerDomains> scheduler_domains;
  std::map<std::uint32_t, std::string> pmu_names;           ///< By Attr::pmu_type().
  PmuCapabilities cpu_pmu_capabilities;                     ///< Of the PMU named `cpu`.
  std::map<std::string, PmuCapabilities> pmu_capabilities;  ///< Of the others, by name.

  // The run.
  std::optional<std::string> perf_version;
  std::vector<std::string> command_line;  ///< hiperf gives the whole line as one item.
  std::vector<EventDescription> event_descriptions;
  std::vector<EventGroup> groups;
  std::optional<SampleTimes> sample_times;
  std::optional<std::uint64_t> clock_resolution_ns;
  std::optional<ClockData> clock_data;
  std::optional<Compression> compression;
  std::optional<std::uint64_t> directory_version;
  std::vector<AuxtraceIndexEntry> auxtrace_index;
  std::optional<Provenance> provenance;

  // What gives addresses and payloads their meaning.
  std::vector<BuildIdEntry> build_ids;
  std::optional<TracingData> tracing_data;
  std::vector<BpfProgram> bpf_programs;
  std::vector<Btf> btfs;

  std::map<std::string, std::string> simpleperf_info;
  std::vector<SimpleperfFile> simpleperf_files;
  std::vector<SimpleperfUnwindFile> simpleperf_unwind_files;

  /// Every section as it is stored, the unknown ones too.
  std::map<Feature, std::vector<std::byte>> sections;

  /// Feature::branch_stack and Feature::stat say all by being there.
  bool has(Feature feature) const { return sections.contains(feature); }
};

}  // namespace perfmill
