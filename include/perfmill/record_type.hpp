#pragma once

#include <cstdint>
#include <string_view>

#include "perfmill/flags.hpp"

namespace perfmill {

/// The number in a record's header. A record of a type that is not listed here is delivered too, with its bytes.
enum class RecordType : std::uint32_t {
  // The kernel's.
  mmap = 1,
  lost,
  comm,
  exit,
  throttle,
  unthrottle,
  fork,
  read,
  sample,
  mmap2,
  aux,
  itrace_start,
  lost_samples,
  context_switch,
  context_switch_cpu_wide,
  namespaces,
  ksymbol,
  bpf_event,
  cgroup,
  text_poke,
  aux_output_hw_id,
  callchain_deferred,

  // perf's own.
  header_attr = 64,
  header_event_type,
  header_tracing_data,
  header_build_id,
  finished_round,
  id_index,
  auxtrace_info,
  auxtrace,
  auxtrace_error,
  thread_map,
  cpu_map,
  stat_config,
  stat,
  stat_round,
  event_update,
  time_conv,
  header_feature,
  compressed,
  finished_init,
  compressed2,
  bpf_metadata,
  schedstat_cpu,
  schedstat_domain,

  // simpleperf's own.
  simpleperf_kernel_symbol = 32769,
  simpleperf_dso,
  simpleperf_symbol,
  simpleperf_split,
  simpleperf_split_end,
  simpleperf_event_id,
  simpleperf_callchain,
  simpleperf_unwinding_result,
  simpleperf_tracing_data,
  simpleperf_debug,
};

/// Whether the type is in the kernel's range, known or not. Only such records have a trailer.
constexpr bool is_kernel_type(RecordType type) { return type < RecordType::header_attr; }

/// What the CPU was running; for an Mmap or a build id, whose code it is.
enum class CpuMode : std::uint8_t { unknown, kernel, user, hypervisor, guest_kernel, guest_user };

/// perf's name, such as `MMAP2`, `SWITCH` or `ATTR`.
std::string_view name_of(RecordType);
std::string_view name_of(CpuMode);

}  // namespace perfmill
