#pragma once

#include <cstdint>
#include <string_view>

#include "perfmill/flags.hpp"

namespace perfmill {

/// Values above these are the numbers that the recording machine gave to its other PMUs.
enum class EventType : std::uint32_t { hardware, software, tracepoint, hardware_cache, raw, breakpoint };

enum class HardwareEvent : std::uint32_t {
  cycles,
  instructions,
  cache_references,
  cache_misses,
  branches,
  branch_misses,
  bus_cycles,
  stalled_cycles_frontend,
  stalled_cycles_backend,
  ref_cycles,
};

enum class SoftwareEvent : std::uint64_t {
  cpu_clock,
  task_clock,
  page_faults,
  context_switches,
  cpu_migrations,
  minor_faults,
  major_faults,
  alignment_faults,
  emulation_faults,
  dummy,  ///< Counts nothing; it is there to ask for side-band records.
  bpf_output,
  cgroup_switches,
};

enum class Cache : std::uint8_t { l1_data, l1_instruction, last_level, data_tlb, instruction_tlb, branch, node };
enum class CacheOperation : std::uint8_t { read, write, prefetch };
enum class CacheResult : std::uint8_t { access, miss };

struct CacheEvent {
  Cache cache{};
  CacheOperation operation{};
  CacheResult result{};
};

enum class BreakpointOperation : std::uint32_t { read = 1, write = 2, execute = 4 };

struct Breakpoint {
  Flags<BreakpointOperation> operations;
  std::uint64_t address = 0;
  std::uint64_t length = 0;
};

/// The one-bit switches of perf_event_attr. The two bits of precision are Attr::precision().
enum class AttrFlag : std::uint64_t {
  disabled = 1ULL << 0,
  inherit = 1ULL << 1,
  pinned = 1ULL << 2,
  exclusive = 1ULL << 3,
  exclude_user = 1ULL << 4,
  exclude_kernel = 1ULL << 5,
  exclude_hv = 1ULL << 6,
  exclude_idle = 1ULL << 7,
  mmap = 1ULL << 8,
  comm = 1ULL << 9,
  freq = 1ULL << 10,
  inherit_stat = 1ULL << 11,
  enable_on_exec = 1ULL << 12,
  task = 1ULL << 13,
  watermark = 1ULL << 14,
  mmap_data = 1ULL << 17,
  sample_id_all = 1ULL << 18,
  exclude_host = 1ULL << 19,
  exclude_guest = 1ULL << 20,
  exclude_callchain_kernel = 1ULL << 21,
  exclude_callchain_user = 1ULL << 22,
  mmap2 = 1ULL << 23,
  comm_exec = 1ULL << 24,
  use_clockid = 1ULL << 25,
  context_switch = 1ULL << 26,
  write_backward = 1ULL << 27,
  namespaces = 1ULL << 28,
  ksymbol = 1ULL << 29,
  bpf_event = 1ULL << 30,
  aux_output = 1ULL << 31,
  cgroup = 1ULL << 32,
  text_poke = 1ULL << 33,
  build_id = 1ULL << 34,
  inherit_thread = 1ULL << 35,
  remove_on_exec = 1ULL << 36,
  sigtrap = 1ULL << 37,
  defer_callchain = 1ULL << 38,
  defer_output = 1ULL << 39,
};

/// What an event's samples hold.
enum class SampleField : std::uint64_t {
  ip = 1ULL << 0,
  tid = 1ULL << 1,
  time = 1ULL << 2,
  addr = 1ULL << 3,
  read = 1ULL << 4,
  callchain = 1ULL << 5,
  id = 1ULL << 6,
  cpu = 1ULL << 7,
  period = 1ULL << 8,
  stream_id = 1ULL << 9,
  raw = 1ULL << 10,
  branch_stack = 1ULL << 11,
  regs_user = 1ULL << 12,
  stack_user = 1ULL << 13,
  weight = 1ULL << 14,
  data_src = 1ULL << 15,
  identifier = 1ULL << 16,
  transaction = 1ULL << 17,
  regs_intr = 1ULL << 18,
  phys_addr = 1ULL << 19,
  aux = 1ULL << 20,
  cgroup = 1ULL << 21,
  data_page_size = 1ULL << 22,
  code_page_size = 1ULL << 23,
  weight_struct = 1ULL << 24,
};

/// What comes with a counter's value.
enum class ReadField : std::uint64_t { time_enabled = 1, time_running = 2, id = 4, group = 8, lost = 16 };

/// Which branches are recorded, and what is kept of each.
enum class BranchFilter : std::uint64_t {
  user = 1ULL << 0,
  kernel = 1ULL << 1,
  hv = 1ULL << 2,
  any = 1ULL << 3,
  any_call = 1ULL << 4,
  any_return = 1ULL << 5,
  ind_call = 1ULL << 6,
  abort_tx = 1ULL << 7,
  in_tx = 1ULL << 8,
  no_tx = 1ULL << 9,
  cond = 1ULL << 10,
  call_stack = 1ULL << 11,
  ind_jump = 1ULL << 12,
  call = 1ULL << 13,
  no_flags = 1ULL << 14,
  no_cycles = 1ULL << 15,
  type_save = 1ULL << 16,
  hw_index = 1ULL << 17,
  priv_save = 1ULL << 18,
  counters = 1ULL << 19,
};

enum class AuxAction : std::uint32_t { start_paused = 1, pause = 2, resume = 4 };

/// Linux's clock ids.
enum class Clock : std::int32_t {
  realtime = 0,
  monotonic = 1,
  monotonic_raw = 4,
  realtime_coarse = 5,
  monotonic_coarse = 6,
  boottime = 7,
  tai = 11,
};

std::string_view name_of(EventType);
std::string_view name_of(HardwareEvent);
std::string_view name_of(SoftwareEvent);
std::string_view name_of(Cache);
std::string_view name_of(CacheOperation);
std::string_view name_of(CacheResult);
std::string_view name_of(BreakpointOperation);
std::string_view name_of(AttrFlag);
std::string_view name_of(SampleField);
std::string_view name_of(ReadField);
std::string_view name_of(BranchFilter);
std::string_view name_of(AuxAction);
std::string_view name_of(Clock);

}  // namespace perfmill
