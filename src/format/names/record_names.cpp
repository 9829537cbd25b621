#include "format/names/name_table.hpp"
#include "perfmill/branch.hpp"
#include "perfmill/data_source.hpp"
#include "perfmill/kernel_records.hpp"
#include "perfmill/record_type.hpp"
#include "perfmill/sample.hpp"

namespace perfmill {

using format::name_in_sequence;
using format::name_of_bit;

std::string_view name_of(Protection value) { return name_of_bit(value, {"read", "write", "execute"}); }

std::string_view name_of(LostSamples::Cause value) {
  return name_in_sequence(value, {"hardware", "exit_total", "bpf_filter"});
}

std::string_view name_of(AuxFlag value) {
  return name_of_bit(value, {"truncated", "overwrite", "partial", "collision"});
}

std::string_view name_of(NamespaceKind value) {
  return name_in_sequence(value, {"net", "uts", "ipc", "pid", "user", "mnt", "cgroup"});
}

std::string_view name_of(KsymbolKind value) { return name_in_sequence(value, {"unknown", "bpf", "out_of_line"}); }

std::string_view name_of(BpfEventKind value) {
  return name_in_sequence(value, {"unknown", "program_load", "program_unload"});
}

std::string_view name_of(RecordType value) {
  if (value < RecordType::header_attr) {
    return name_in_sequence(value,
                            {"MMAP",
                             "LOST",
                             "COMM",
                             "EXIT",
                             "THROTTLE",
                             "UNTHROTTLE",
                             "FORK",
                             "READ",
                             "SAMPLE",
                             "MMAP2",
                             "AUX",
                             "ITRACE_START",
                             "LOST_SAMPLES",
                             "SWITCH",
                             "SWITCH_CPU_WIDE",
                             "NAMESPACES",
                             "KSYMBOL",
                             "BPF_EVENT",
                             "CGROUP",
                             "TEXT_POKE",
                             "AUX_OUTPUT_HW_ID",
                             "CALLCHAIN_DEFERRED"},
                            RecordType::mmap);
  }
  if (value < RecordType::simpleperf_kernel_symbol) {
    return name_in_sequence(
        value, {"ATTR",          "EVENT_TYPE",  "TRACING_DATA",   "BUILD_ID",      "FINISHED_ROUND",  "ID_INDEX",
                "AUXTRACE_INFO", "AUXTRACE",    "AUXTRACE_ERROR", "THREAD_MAP",    "CPU_MAP",         "STAT_CONFIG",
                "STAT",          "STAT_ROUND",  "EVENT_UPDATE",   "TIME_CONV",     "FEATURE",         "COMPRESSED",
                "FINISHED_INIT", "COMPRESSED2", "BPF_METADATA",   "SCHEDSTAT_CPU", "SCHEDSTAT_DOMAIN"},
        RecordType::header_attr);
  }
  return name_in_sequence(value,
                          {"SIMPLEPERF_KERNEL_SYMBOL", "SIMPLEPERF_DSO", "SIMPLEPERF_SYMBOL", "SIMPLEPERF_SPLIT",
                           "SIMPLEPERF_SPLIT_END", "SIMPLEPERF_EVENT_ID", "SIMPLEPERF_CALLCHAIN",
                           "SIMPLEPERF_UNWINDING_RESULT", "SIMPLEPERF_TRACING_DATA", "SIMPLEPERF_DEBUG"},
                          RecordType::simpleperf_kernel_symbol);
}

std::string_view name_of(CpuMode value) {
  return name_in_sequence(value, {"unknown", "kernel", "user", "hypervisor", "guest_kernel", "guest_user"});
}

std::string_view name_of(BranchType value) {
  return name_in_sequence(
      value, {"unknown",    "cond",       "uncond",     "ind",    "call",   "ind_call", "ret",    "syscall",
              "sysret",     "cond_call",  "cond_ret",   "eret",   "irq",    "serror",   "no_tx",  "",
              "fault_algn", "fault_data", "fault_inst", "arch_1", "arch_2", "arch_3",   "arch_4", "arch_5"});
}

std::string_view name_of(BranchSpeculation value) {
  return name_in_sequence(value, {"unknown", "spec_wrong_path", "non_spec_correct_path", "spec_correct_path"});
}

std::string_view name_of(BranchPrivilege value) {
  return name_in_sequence(value, {"unknown", "user", "kernel", "hypervisor"});
}

std::string_view name_of(MemoryOperation value) {
  return name_of_bit(value, {"not_available", "load", "store", "prefetch", "execute"});
}

std::string_view name_of(MemoryLevel value) {
  return name_of_bit(value,
                     {"not_available", "hit", "miss", "l1", "fill_buffer", "l2", "l3", "local_ram", "remote_ram_1_hop",
                      "remote_ram_2_hops", "remote_cache_1_hop", "remote_cache_2_hops", "io", "uncached"});
}

std::string_view name_of(MemoryLevelNumber value) {
  return name_in_sequence(
      value, {"unset", "l1", "l2", "l3", "l4", "l2_miss_buffer", "memory_side_cache", "l0", "uncached", "cxl", "io",
              "any_cache", "fill_buffer", "ram", "persistent_memory", "not_available"});
}

std::string_view name_of(Snoop value) {
  return name_of_bit(value, {"not_available", "none", "hit", "miss", "hit_modified", "forward", "peer"});
}

std::string_view name_of(MemoryLock value) { return name_of_bit(value, {"not_available", "locked"}); }

std::string_view name_of(Tlb value) {
  return name_of_bit(value, {"not_available", "hit", "miss", "l1", "l2", "walker", "fault"});
}

std::string_view name_of(MemoryBlock value) { return name_of_bit(value, {"not_available", "data", "address"}); }

std::string_view name_of(MemoryRegion value) {
  return name_in_sequence(value, {"none", "reserved", "local_shared_cache", "local_private_cache", "other_io",
                                  "other_shared_cache", "other_private_cache", "mmio"});
}

std::string_view name_of(CallchainMarker value) {
  switch (value) {
    case CallchainMarker::hypervisor:
      return "hypervisor";
    case CallchainMarker::kernel:
      return "kernel";
    case CallchainMarker::user:
      return "user";
    case CallchainMarker::user_deferred:
      return "user_deferred";
    case CallchainMarker::guest:
      return "guest";
    case CallchainMarker::guest_kernel:
      return "guest_kernel";
    case CallchainMarker::guest_user:
      return "guest_user";
  }
  return {};
}

std::string_view name_of(RegisterAbi value) { return name_in_sequence(value, {"none", "bits32", "bits64"}); }

std::string_view name_of(TransactionFlag value) {
  return name_of_bit(
      value, {"elision", "transaction", "sync", "async", "retry", "conflict", "capacity_write", "capacity_read"});
}

}  // namespace perfmill
