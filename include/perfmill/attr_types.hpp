#pragma once

#include <cstdint>
#include <string_view>

#include "perfmill/flags.hpp"

namespace perfmill {

/// The kind of an event, which decides what its config means. Values above these are the numbers that the recording
/// machine gave to its other PMUs; see Metadata::pmu_names.
enum class EventType : std::uint32_t { hardware, software, tracepoint, hardware_cache, raw, breakpoint };

/// PERF_COUNT_HW_*: events that the kernel maps to each CPU's own.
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
  ref_cycles,  ///< At a fixed rate, whatever the CPU's frequency.
};

/// PERF_COUNT_SW_*: events that the kernel counts without a PMU.
enum class SoftwareEvent : std::uint64_t {
  cpu_clock,  ///< Counts nanoseconds, as does task_clock.
  task_clock,
  page_faults,
  context_switches,
  cpu_migrations,
  minor_faults,
  major_faults,
  alignment_faults,
  emulation_faults,
  dummy,       ///< Counts nothing; it is there to ask for side-band records.
  bpf_output,  ///< Its samples carry what a BPF program wrote, as their raw bytes.
  cgroup_switches,
};

/// What a CacheEvent watches. `branch` is the branch predictor, and `node` the memory of the local NUMA node.
enum class Cache : std::uint8_t { l1_data, l1_instruction, last_level, data_tlb, instruction_tlb, branch, node };
/// Which operations on the cache are counted.
enum class CacheOperation : std::uint8_t { read, write, prefetch };
/// Whether all of those operations are counted, or only the ones that miss.
enum class CacheResult : std::uint8_t { access, miss };

/// The config of an EventType::hardware_cache event, such as `L1-dcache-load-misses`.
struct CacheEvent {
  Cache cache{};
  CacheOperation operation{};
  CacheResult result{};
};

/// An access that sets off a breakpoint.
enum class BreakpointOperation : std::uint32_t { read = 1, write = 2, execute = 4 };

/// The memory that a `mem:` event watches.
struct Breakpoint {
  Flags<BreakpointOperation> operations;
  std::uint64_t address = 0;
  std::uint64_t length = 0;  ///< In bytes.
};

/// The one-bit switches of perf_event_attr. The two bits of precision are Attr::precision().
enum class AttrFlag : std::uint64_t {
  disabled = 1ULL << 0,   ///< It was opened stopped, to be started later.
  inherit = 1ULL << 1,    ///< It follows new threads and child processes.
  pinned = 1ULL << 2,     ///< It is never multiplexed off its PMU.
  exclusive = 1ULL << 3,  ///< Its group does not share the PMU.
  exclude_user = 1ULL << 4,
  exclude_kernel = 1ULL << 5,
  exclude_hv = 1ULL << 6,
  exclude_idle = 1ULL << 7,
  mmap = 1ULL << 8,           ///< Asks for Mmap records of executable mappings.
  comm = 1ULL << 9,           ///< Asks for Comm records.
  freq = 1ULL << 10,          ///< It has Attr::frequency() rather than Attr::period().
  inherit_stat = 1ULL << 11,  ///< Asks for Read records.
  enable_on_exec = 1ULL << 12,
  task = 1ULL << 13,           ///< Asks for Fork and Exit records.
  watermark = 1ULL << 14,      ///< It has Attr::wakeup_bytes() rather than Attr::wakeup_events().
  mmap_data = 1ULL << 17,      ///< Asks for Mmap records of mappings that are not executable.
  sample_id_all = 1ULL << 18,  ///< Kernel records other than samples end in a trailer; see Record::time().
  exclude_host = 1ULL << 19,
  exclude_guest = 1ULL << 20,
  exclude_callchain_kernel = 1ULL << 21,
  exclude_callchain_user = 1ULL << 22,
  mmap2 = 1ULL << 23,           ///< Mmap records are MMAP2.
  comm_exec = 1ULL << 24,       ///< The kernel supports Comm::is_exec().
  use_clockid = 1ULL << 25,     ///< It has Attr::clock().
  context_switch = 1ULL << 26,  ///< Asks for Switch records.
  write_backward = 1ULL << 27,  ///< Its buffer is written newest first: `perf record --overwrite`.
  namespaces = 1ULL << 28,      ///< Asks for Namespaces records.
  ksymbol = 1ULL << 29,         ///< Asks for Ksymbol records.
  bpf_event = 1ULL << 30,       ///< Asks for BpfEvent records.
  aux_output = 1ULL << 31,      ///< Its samples go into its group's hardware trace.
  cgroup = 1ULL << 32,          ///< Asks for Cgroup records.
  text_poke = 1ULL << 33,       ///< Asks for TextPoke records.
  build_id = 1ULL << 34,        ///< MMAP2 records hold a build id where the kernel finds one.
  inherit_thread = 1ULL << 35,  ///< Limits `inherit` to threads.
  remove_on_exec = 1ULL << 36,
  sigtrap = 1ULL << 37,          ///< An overflow sends SIGTRAP to the thread.
  defer_callchain = 1ULL << 38,  ///< A sample's user frames may come later, in a DeferredCallchain.
  defer_output = 1ULL << 39,     ///< Asks for DeferredCallchain records.
};

/// PERF_SAMPLE_*: what an event's samples hold. The options are those of `perf record` that ask for a field.
enum class SampleField : std::uint64_t {
  ip = 1ULL << 0,
  tid = 1ULL << 1,  ///< The process's id and the thread's.
  time = 1ULL << 2,
  addr = 1ULL << 3,       ///< `-d`
  read = 1ULL << 4,       ///< The event modifier `:S`.
  callchain = 1ULL << 5,  ///< `-g` or `--call-graph`
  id = 1ULL << 6,
  cpu = 1ULL << 7,  ///< `--sample-cpu`, `-a` or `-C`
  period = 1ULL << 8,
  stream_id = 1ULL << 9,
  raw = 1ULL << 10,             ///< `-R`; tracepoints have it anyway.
  branch_stack = 1ULL << 11,    ///< `-b`, `-j` or `--call-graph lbr`
  regs_user = 1ULL << 12,       ///< `--user-regs` or `--call-graph dwarf`
  stack_user = 1ULL << 13,      ///< `--call-graph dwarf`
  weight = 1ULL << 14,          ///< `-W`
  data_src = 1ULL << 15,        ///< `-d`
  identifier = 1ULL << 16,      ///< `--sample-identifier`: the same value as `id`, at a fixed place.
  transaction = 1ULL << 17,     ///< `--transaction`
  regs_intr = 1ULL << 18,       ///< `-I`
  phys_addr = 1ULL << 19,       ///< `--phys-data`
  aux = 1ULL << 20,             ///< `--aux-sample`
  cgroup = 1ULL << 21,          ///< `--all-cgroups`
  data_page_size = 1ULL << 22,  ///< `--data-page-size`
  code_page_size = 1ULL << 23,  ///< `--code-page-size`
  weight_struct = 1ULL << 24,   ///< `-W`, in place of `weight` where the CPU gives up to three values.
};

/// What comes with a counter's value.
enum class ReadField : std::uint64_t { time_enabled = 1, time_running = 2, id = 4, group = 8, lost = 16 };

/// PERF_SAMPLE_BRANCH_*, as `perf record -j` sets them: which branches are recorded, and what is kept of each.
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
  call_stack = 1ULL << 11,  ///< The calls that have not returned, rather than the latest branches.
  ind_jump = 1ULL << 12,
  call = 1ULL << 13,  ///< Direct calls only.
  no_flags = 1ULL << 14,
  no_cycles = 1ULL << 15,
  type_save = 1ULL << 16,
  hw_index = 1ULL << 17,  ///< Keeps the hardware's index of the newest branch.
  priv_save = 1ULL << 18,
  counters = 1ULL << 19,  ///< Keeps how often the group's events occurred between branches.
};

/// Whether a hardware trace starts paused, and whether an event's overflow pauses or resumes its group's trace.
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

/// Each is a constant string, and empty for a value that has no name here.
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
