#include "format/features/features.hpp"

#include <iterator>
#include <utility>

#include "format/features/packed_names.hpp"
#include "format/features/sections.hpp"

namespace perfmill::format {
namespace {

template <class Member, class Value>
void set(Member& member, Value&& value) {
  member = std::forward<Value>(value);
}

template <class T>
void append(std::vector<T>& all, std::vector<T> more) {
  all.insert(all.end(), std::make_move_iterator(more.begin()), std::make_move_iterator(more.end()));
}

/// Merges tracing data: a pipe sends more for each new tracepoint, and earlier events still need their formats.
void add_tracing_data(Metadata& metadata, std::optional<TracingData> more) {
  if (!more) return;
  if (!metadata.tracing_data) return set(metadata.tracing_data, std::move(more));
  TracingData& all = *metadata.tracing_data;
  append(all.formats, std::move(more->formats));
  append(all.unreadable_formats, std::move(more->unreadable_formats));
  all.printk_formats.merge(more->printk_formats);
  all.thread_names.merge(more->thread_names);
  if (all.kallsyms.empty()) all.kallsyms = std::move(more->kallsyms);
}

void add_cpu_counts(Metadata& metadata, Cursor cursor) {
  const std::uint32_t available = cursor.u32();
  const std::uint32_t online = cursor.u32();
  if (available == 0) return set(metadata.cpus_online, online);  // hiperf does not count them.
  // CPU_TOPOLOGY needs the CPU count to be parsed in full, so one that came before NRCPUS is parsed again.
  if (metadata.cpu_topology && !metadata.cpus_available) {
    const Bytes section = metadata.sections.at(Feature::cpu_topology);
    if (!section.empty()) metadata.cpu_topology = parse_cpu_topology({section, cursor.swapped()}, available);
  }
  metadata.cpus_available = available;
  metadata.cpus_online = online;
}

/// Each case parses its whole section before changing `metadata`, so a malformed section changes nothing.
void add_typed_form(Metadata& metadata, Feature feature, Cursor cursor) {
  switch (feature) {
    case Feature::tracing_data:
      return add_tracing_data(metadata, parse_tracing_data(cursor.rest()));
    case Feature::build_id:
      return append(metadata.build_ids, parse_build_ids(cursor));
    case Feature::nr_cpus:
      return add_cpu_counts(metadata, cursor);
    case Feature::hostname:
      return set(metadata.hostname, cursor.string());
    case Feature::os_release:
      return set(metadata.os_release, cursor.string());
    case Feature::version:
      return set(metadata.perf_version, cursor.string());
    case Feature::arch:
      return set(metadata.arch, cursor.string());
    case Feature::cpu_desc:
      return set(metadata.cpu_description, cursor.string());
    case Feature::cpuid:
      return set(metadata.cpuid, cursor.string());
    case Feature::total_mem:
      return set(metadata.total_memory_kib, cursor.u64());
    case Feature::cmdline:
      return set(metadata.command_line, parse_command_line(cursor));
    case Feature::event_desc:
      return set(metadata.event_descriptions, parse_event_descriptions(cursor));
    case Feature::cpu_topology:
      return set(metadata.cpu_topology, parse_cpu_topology(cursor, metadata.cpus_available));
    case Feature::numa_topology:
      return set(metadata.numa_nodes, parse_numa_nodes(cursor));
    case Feature::pmu_mappings:
      return set(metadata.pmu_names, parse_pmu_names(cursor));
    case Feature::group_desc:
      return set(metadata.groups, parse_groups(cursor));
    case Feature::auxtrace:
      return set(metadata.auxtrace_index, parse_auxtrace_index(cursor));
    case Feature::cache:
      return set(metadata.caches, parse_caches(cursor));
    case Feature::sample_time:
      return set(metadata.sample_times, parse_sample_times(cursor));
    case Feature::mem_topology:
      return set(metadata.memory_topology, parse_memory_topology(cursor));
    case Feature::clockid:
      return set(metadata.clock_resolution_ns, cursor.u64());
    case Feature::dir_format:
      return set(metadata.directory_version, cursor.u64());
    case Feature::bpf_prog_info:
      return set(metadata.bpf_programs, parse_bpf_programs(cursor));
    case Feature::bpf_btf:
      return set(metadata.btfs, parse_btfs(cursor));
    case Feature::compressed:
      return set(metadata.compression, parse_compression(cursor));
    case Feature::cpu_pmu_caps:
      return set(metadata.cpu_pmu_capabilities, parse_cpu_pmu_capabilities(cursor));
    case Feature::clock_data:
      return set(metadata.clock_data, parse_clock_data(cursor));
    case Feature::hybrid_topology:
      return set(metadata.core_kinds, parse_core_kinds(cursor));
    case Feature::pmu_caps:
      return set(metadata.pmu_capabilities, parse_pmu_capabilities(cursor));
    case Feature::cpu_domain_info:
      return set(metadata.scheduler_domains, parse_scheduler_domains(cursor));
    case Feature::e_machine:
      return set(metadata.elf_machine, ElfMachine{.machine = cursor.u32(), .flags = cursor.u32()});
    case Feature::cln_size:
      return set(metadata.cache_line_size, parse_cache_line_size(cursor));
    case Feature::simpleperf_file:
      return set(metadata.simpleperf_files, parse_simpleperf_files(cursor));
    case Feature::simpleperf_meta_info:
      return set(metadata.simpleperf_info, parse_simpleperf_info(cursor));
    case Feature::simpleperf_debug_unwind:
      return set(metadata.simpleperf_unwind_files, parse_simpleperf_unwind_files(cursor.rest()));
    case Feature::simpleperf_file2:
      return set(metadata.simpleperf_files, parse_simpleperf_files2(cursor));
    case Feature::perfmill_provenance:
      return set(metadata.provenance, parse_provenance(cursor));
    case Feature::perfmill_names:
      return check_packed_names(cursor);
    default:
      return;
  }
}

}  // namespace

void add_feature(Metadata& metadata, Feature feature, Bytes body, bool swapped) {
  try {
    // Producers leave a section empty when they find nothing to say.
    if (!body.empty()) add_typed_form(metadata, feature, {body, swapped});
  } catch (const Error& error) {
    // A number beyond a limit counts as damage here, so that only this section is lost.
    throw Error(ErrorCode::damaged, error.what());
  }
  metadata.sections[feature] = copy_of(body);
}

void add_build_id(Metadata& metadata, Bytes record, bool swapped) {
  append(metadata.build_ids, parse_build_ids({record, swapped}));
}

}  // namespace perfmill::format
