#include "format/names/name_table.hpp"
#include "perfmill/attr_types.hpp"
#include "perfmill/tracepoint.hpp"

namespace perfmill {

using format::name_in_sequence;
using format::name_of_bit;

std::string_view name_of(EventType value) {
  return name_in_sequence(value, {"hardware", "software", "tracepoint", "hardware_cache", "raw", "breakpoint"});
}

std::string_view name_of(HardwareEvent value) {
  return name_in_sequence(
      value, {"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses", "bus-cycles",
              "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"});
}

std::string_view name_of(SoftwareEvent value) {
  return name_in_sequence(
      value, {"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations", "minor-faults",
              "major-faults", "alignment-faults", "emulation-faults", "dummy", "bpf-output", "cgroup-switches"});
}

std::string_view name_of(Cache value) {
  return name_in_sequence(value,
                          {"l1_data", "l1_instruction", "last_level", "data_tlb", "instruction_tlb", "branch", "node"});
}

std::string_view name_of(CacheOperation value) { return name_in_sequence(value, {"read", "write", "prefetch"}); }

std::string_view name_of(CacheResult value) { return name_in_sequence(value, {"access", "miss"}); }

std::string_view name_of(BreakpointOperation value) { return name_of_bit(value, {"read", "write", "execute"}); }

std::string_view name_of(AttrFlag value) {
  return name_of_bit(value, {"disabled",
                             "inherit",
                             "pinned",
                             "exclusive",
                             "exclude_user",
                             "exclude_kernel",
                             "exclude_hv",
                             "exclude_idle",
                             "mmap",
                             "comm",
                             "freq",
                             "inherit_stat",
                             "enable_on_exec",
                             "task",
                             "watermark",
                             "",
                             "",
                             "mmap_data",
                             "sample_id_all",
                             "exclude_host",
                             "exclude_guest",
                             "exclude_callchain_kernel",
                             "exclude_callchain_user",
                             "mmap2",
                             "comm_exec",
                             "use_clockid",
                             "context_switch",
                             "write_backward",
                             "namespaces",
                             "ksymbol",
                             "bpf_event",
                             "aux_output",
                             "cgroup",
                             "text_poke",
                             "build_id",
                             "inherit_thread",
                             "remove_on_exec",
                             "sigtrap",
                             "defer_callchain",
                             "defer_output"});
}

std::string_view name_of(SampleField value) {
  return name_of_bit(value, {"ip",
                             "tid",
                             "time",
                             "addr",
                             "read",
                             "callchain",
                             "id",
                             "cpu",
                             "period",
                             "stream_id",
                             "raw",
                             "branch_stack",
                             "regs_user",
                             "stack_user",
                             "weight",
                             "data_src",
                             "identifier",
                             "transaction",
                             "regs_intr",
                             "phys_addr",
                             "aux",
                             "cgroup",
                             "data_page_size",
                             "code_page_size",
                             "weight_struct"});
}

std::string_view name_of(ReadField value) {
  return name_of_bit(value, {"time_enabled", "time_running", "id", "group", "lost"});
}

std::string_view name_of(BranchFilter value) {
  return name_of_bit(value, {"user",     "kernel",    "hv",        "any",      "any_call",   "any_return", "ind_call",
                             "abort_tx", "in_tx",     "no_tx",     "cond",     "call_stack", "ind_jump",   "call",
                             "no_flags", "no_cycles", "type_save", "hw_index", "priv_save",  "counters"});
}

std::string_view name_of(AuxAction value) { return name_of_bit(value, {"start_paused", "pause", "resume"}); }

std::string_view name_of(Clock value) {
  return name_in_sequence(value, {"realtime", "monotonic", "", "", "monotonic_raw", "realtime_coarse",
                                  "monotonic_coarse", "boottime", "", "", "", "tai"});
}

std::string_view name_of(TracepointField::Kind value) {
  return name_in_sequence(value, {"integer", "string", "array", "strings"});
}

std::string_view name_of(TracepointField::Location value) {
  return name_in_sequence(value, {"fixed", "data_loc", "rel_loc", "rest"});
}

}  // namespace perfmill
