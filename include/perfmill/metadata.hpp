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

/// A section of metadata: perf's HEADER_* numbers, then simpleperf's and perfmill's own. Others may occur.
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
  perfmill_names = 251,  ///< What pack() adds.
};

std::string_view name_of(Feature);

/// Which build of a binary was running.
struct BuildIdEntry {
  std::string path;                 ///< As on the recording machine, or a name such as `[kernel.kallsyms]`.
  std::vector<std::byte> build_id;  ///< At most 20 bytes.
  /// False where the producer did not say how long the id is, so that a short one is padded to 20 bytes with zeros.
  bool has_exact_size = false;
  CpuMode cpu_mode{};  ///< Whether it is kernel or user code, and the host's or a guest's.
  /// -1 for the host, or else the process that runs a guest. Empty in the oldest recordings.
  std::optional<std::int32_t> machine_pid;
};

/// An entry of Feature::event_desc. Recording::events() is the usual way to an event's name, ids and attr.
struct EventDescription {
  std::string name;
  std::vector<std::uint64_t> ids;  ///< The Descriptor::id of each of its descriptors.
  std::vector<std::byte> attr;     ///< As stored; Attr reads it.
};

/// Events that were counted together, as `-e '{a,b}'` asks.
struct EventGroup {
  std::string name;          ///< `{anon_group}` if it was given none.
  std::uint32_t leader = 0;  ///< An index into Recording::events(). The other members follow it.
  std::uint32_t size = 0;    ///< Counting the leader.
};

/// One instant on two clocks, for turning the records' times into dates.
struct ClockData {
  Clock clock{};               ///< That of the records.
  std::uint64_t wall_ns = 0;   ///< Since the Unix epoch.
  std::uint64_t clock_ns = 0;  ///< On `clock`.
};

/// The times of the first and the last sample, as the recorder noted them.
struct SampleTimes {
  std::uint64_t first_ns = 0;
  std::uint64_t last_ns = 0;
};

/// Where an AUXTRACE record is in the file.
struct AuxtraceIndexEntry {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// How the payloads of Compressed records are packed.
enum class CompressionMethod : std::uint32_t { none, zstd };

std::string_view name_of(CompressionMethod);

/// The settings of `perf record -z`.
struct Compression {
  std::uint32_t version = 0;  ///< Of this section's format.
  CompressionMethod method{};
  std::uint32_t level = 0;
  std::uint32_t ratio = 0;             ///< Original size / compressed size, as a whole number.
  std::uint32_t ring_buffer_size = 0;  ///< In bytes.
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

/// What a recording says of itself. What it does not say is empty, and so is a section that is damaged or of an unknown
/// version; a recorder that was killed leaves none in a file. It owns all that it holds, so a copy outlives the
/// Recording.
struct Metadata {
  // The machine.
  std::optional<std::string> hostname;
  std::optional<std::string> os_release;        ///< The kernel's, as from `uname -r`.
  std::optional<std::string> arch;              ///< As from `uname -m`.
  std::optional<ElfMachine> elf_machine;        ///< Only from recent versions of perf.
  std::optional<std::string> cpu_description;   ///< The model's name.
  std::optional<std::string> cpuid;             ///< The model's numbers, in a form that depends on the architecture.
  std::optional<std::uint32_t> cpus_available;  ///< Counting those that are offline.
  std::optional<std::uint32_t> cpus_online;
  std::optional<std::uint64_t> total_memory_kib;
  std::optional<std::uint32_t> cache_line_size;  ///< In bytes. Only from recent versions of perf.
  std::optional<CpuTopology> cpu_topology;
  std::vector<CoreKind> core_kinds;  ///< Only of a hybrid CPU, and not in pipe mode.
  std::vector<CpuCache> caches;      ///< Not in pipe mode.
  std::vector<NumaNode> numa_nodes;
  std::optional<MemoryTopology> memory_topology;
  std::optional<SchedulerDomains> scheduler_domains;
  std::map<std::uint32_t, std::string> pmu_names;           ///< By Attr::pmu_type().
  PmuCapabilities cpu_pmu_capabilities;                     ///< Of the PMU named `cpu`.
  std::map<std::string, PmuCapabilities> pmu_capabilities;  ///< Of the others, by name.

  // The run.
  std::optional<std::string> perf_version;
  std::vector<std::string> command_line;  ///< The recorder's own. hiperf gives the whole line as one item.
  std::vector<EventDescription> event_descriptions;
  std::vector<EventGroup> groups;
  std::optional<SampleTimes> sample_times;           ///< Only if perf read its output back at the end.
  std::optional<std::uint64_t> clock_resolution_ns;  ///< Only with `perf record -k`.
  std::optional<ClockData> clock_data;               ///< Only with `perf record -k`.
  std::optional<Compression> compression;
  std::optional<std::uint64_t> directory_version;  ///< Of the layout that `perf record --threads` writes.
  std::vector<AuxtraceIndexEntry> auxtrace_index;  ///< Only with a hardware trace, and not in pipe mode.
  std::optional<Provenance> provenance;

  // What gives addresses and payloads their meaning.
  /// Usually of the sampled binaries, and none with `perf record -z` or `-B`, or where Mmap::build_id() has them, as
  /// it does by default from perf 7.2.
  std::vector<BuildIdEntry> build_ids;
  std::optional<TracingData> tracing_data;
  std::vector<BpfProgram> bpf_programs;
  std::vector<Btf> btfs;

  /// simpleperf's notes on the device and the run, by keys such as `simpleperf_version` and `event_type_info`.
  std::map<std::string, std::string> simpleperf_info;
  std::vector<SimpleperfFile> simpleperf_files;
  std::vector<SimpleperfUnwindFile> simpleperf_unwind_files;

  /// Every section as it is stored, in the producer's byte order: the unknown ones too, but not the damaged ones.
  std::map<Feature, std::vector<std::byte>> sections;

  /// Whether `sections` has it. Feature::branch_stack and Feature::stat say all by being there.
  bool has(Feature feature) const { return sections.contains(feature); }
};

}  // namespace perfmill
