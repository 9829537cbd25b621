#include "format/names/name_table.hpp"
#include "perfmill/damage.hpp"
#include "perfmill/error.hpp"
#include "perfmill/metadata.hpp"
#include "perfmill/opening.hpp"
#include "perfmill/simpleperf_metadata.hpp"

namespace perfmill {

using format::name_in_sequence;

std::string_view name_of(Feature value) {
  if (value == Feature::perfmill_provenance) return "PERFMILL_PROVENANCE";
  if (value == Feature::perfmill_names) return "PERFMILL_NAMES";
  if (value < Feature::simpleperf_file) {
    return name_in_sequence(
        value, {"TRACING_DATA",  "BUILD_ID",        "HOSTNAME",     "OSRELEASE",    "VERSION",    "ARCH",
                "NRCPUS",        "CPUDESC",         "CPUID",        "TOTAL_MEM",    "CMDLINE",    "EVENT_DESC",
                "CPU_TOPOLOGY",  "NUMA_TOPOLOGY",   "BRANCH_STACK", "PMU_MAPPINGS", "GROUP_DESC", "AUXTRACE",
                "STAT",          "CACHE",           "SAMPLE_TIME",  "MEM_TOPOLOGY", "CLOCKID",    "DIR_FORMAT",
                "BPF_PROG_INFO", "BPF_BTF",         "COMPRESSED",   "CPU_PMU_CAPS", "CLOCK_DATA", "HYBRID_TOPOLOGY",
                "PMU_CAPS",      "CPU_DOMAIN_INFO", "E_MACHINE",    "CLN_SIZE"},
        Feature::tracing_data);
  }
  return name_in_sequence(
      value,
      {"SIMPLEPERF_FILE", "SIMPLEPERF_META_INFO", "SIMPLEPERF_DEBUG_UNWIND", "SIMPLEPERF_DEBUG_UNWIND_FILE",
       "SIMPLEPERF_FILE2", "SIMPLEPERF_ETM_BRANCH_LIST", "SIMPLEPERF_INIT_MAP"},
      Feature::simpleperf_file);
}

std::string_view name_of(CompressionMethod value) { return name_in_sequence(value, {"none", "zstd"}); }

std::string_view name_of(Container value) { return name_in_sequence(value, {"file", "pipe", "directory"}); }

std::string_view name_of(Packing value) { return name_in_sequence(value, {"none", "gzip", "xz", "zstd"}); }

std::string_view name_of(ReadProgress::Stage value) {
  return name_in_sequence(value, {"copying", "indexing", "reading"});
}

std::string_view name_of(ErrorCode value) {
  return name_in_sequence(
      value, {"io", "not_a_recording", "damaged", "limit", "unsupported", "exists", "invalid_argument", "cancelled"});
}

std::string_view name_of(DamageKind value) {
  return name_in_sequence(
      value, {"unfinished", "truncated", "zeroed", "text", "garbage", "compression", "feature", "missing_file"});
}

std::string_view name_of(SimpleperfFileKind value) {
  return name_in_sequence(value, {"kernel", "module", "elf", "dex", "symbol_map", "unknown"});
}

}  // namespace perfmill
