#pragma once

#include <optional>
#include <type_traits>
#include <vector>

#include "format/cursor.hpp"
#include "perfmill/metadata.hpp"

// A parser for each feature section that is more than a value or two. All throw Error if it is malformed, and give
// an empty result for a version that they do not know.
namespace perfmill::format {

/// A count, and so many items of at least `item_size` bytes each.
template <class Count = std::uint32_t, class Read>
auto read_list(Cursor& cursor, std::size_t item_size, Read read) {
  std::vector<std::invoke_result_t<Read, Cursor&>> items;
  for (std::size_t left = cursor.count<Count>(item_size); left > 0; --left) items.push_back(read(cursor));
  return items;
}

inline std::string read_string(Cursor& cursor) { return std::string(cursor.string()); }

inline std::vector<std::byte> copy_of(Bytes bytes) { return {bytes.begin(), bytes.end()}; }

/// Whether more is left than the padding that brings a section in a pipe to a multiple of 8 bytes.
inline bool has_more(const Cursor& cursor) { return cursor.remaining() >= 8; }

// run.cpp
std::vector<std::string> parse_command_line(Cursor cursor);
std::vector<EventDescription> parse_event_descriptions(Cursor cursor);
std::vector<EventGroup> parse_groups(Cursor cursor);
std::optional<SampleTimes> parse_sample_times(Cursor cursor);
std::optional<ClockData> parse_clock_data(Cursor cursor);
Compression parse_compression(Cursor cursor);
std::vector<AuxtraceIndexEntry> parse_auxtrace_index(Cursor cursor);
Provenance parse_provenance(Cursor cursor);

// machine.cpp
/// Without the number of CPUs, only the packages and cores can be read.
CpuTopology parse_cpu_topology(Cursor cursor, std::optional<std::uint32_t> cpus_available);
std::vector<CoreKind> parse_core_kinds(Cursor cursor);
std::vector<CpuCache> parse_caches(Cursor cursor);
std::optional<std::uint32_t> parse_cache_line_size(Cursor cursor);
std::vector<NumaNode> parse_numa_nodes(Cursor cursor);
std::optional<MemoryTopology> parse_memory_topology(Cursor cursor);
SchedulerDomains parse_scheduler_domains(Cursor cursor);
std::map<std::uint32_t, std::string> parse_pmu_names(Cursor cursor);
PmuCapabilities parse_cpu_pmu_capabilities(Cursor cursor);
std::map<std::string, PmuCapabilities> parse_pmu_capabilities(Cursor cursor);

// build_ids.cpp
std::vector<BuildIdEntry> parse_build_ids(Cursor cursor);

// tracing_data.cpp
std::optional<TracingData> parse_tracing_data(Bytes blob);
/// From the text of tracefs's `header_page`.
std::optional<unsigned> kernel_long_size(std::string_view header_page);

// bpf.cpp
std::vector<BpfProgram> parse_bpf_programs(Cursor cursor);
std::vector<Btf> parse_btfs(Cursor cursor);

// simpleperf.cpp
std::map<std::string, std::string> parse_simpleperf_info(Cursor cursor);
std::vector<SimpleperfFile> parse_simpleperf_files(Cursor cursor);
std::vector<SimpleperfFile> parse_simpleperf_files2(Cursor cursor);
std::vector<SimpleperfUnwindFile> parse_simpleperf_unwind_files(Bytes message);

}  // namespace perfmill::format
