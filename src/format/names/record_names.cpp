#include "format/names/name_table.hpp"
#include "perfmill/kernel_records.hpp"
#include "perfmill/record_type.hpp"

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

}  // namespace perfmill
