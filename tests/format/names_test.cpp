#include <gmock/gmock.h>

#include <linux/perf_event.h>

#include "perfmill/branch.hpp"
#include "perfmill/data_source.hpp"
#include "perfmill/metadata.hpp"
#include "perfmill/sample.hpp"

namespace perfmill::test {
namespace {

// The tables go by position, so a name that is missing shifts the last one.
TEST(Names, MatchTheKernelsNumbers) {
  EXPECT_EQ(name_of(RecordType{PERF_RECORD_MMAP}), "MMAP");
  EXPECT_EQ(name_of(RecordType{PERF_RECORD_SWITCH_CPU_WIDE}), "SWITCH_CPU_WIDE");
  EXPECT_EQ(name_of(HardwareEvent{PERF_COUNT_HW_REF_CPU_CYCLES}), "ref-cycles");
  EXPECT_EQ(name_of(SoftwareEvent{PERF_COUNT_SW_BPF_OUTPUT}), "bpf-output");
  EXPECT_EQ(name_of(SampleField{PERF_SAMPLE_WEIGHT_STRUCT}), "weight_struct");
  EXPECT_EQ(name_of(BranchFilter{PERF_SAMPLE_BRANCH_HW_INDEX}), "hw_index");
  EXPECT_EQ(name_of(MemoryLevel{PERF_MEM_LVL_UNC}), "uncached");
  EXPECT_EQ(name_of(CallchainMarker{PERF_CONTEXT_GUEST_USER}), "guest_user");
  EXPECT_EQ(name_of(Clock{CLOCK_TAI}), "tai");
}

TEST(Names, ContinueAfterGaps) {
  EXPECT_EQ(name_of(RecordType::callchain_deferred), "CALLCHAIN_DEFERRED");
  EXPECT_EQ(name_of(RecordType::header_attr), "ATTR");
  EXPECT_EQ(name_of(RecordType::schedstat_domain), "SCHEDSTAT_DOMAIN");
  EXPECT_EQ(name_of(RecordType::simpleperf_debug), "SIMPLEPERF_DEBUG");
  EXPECT_EQ(name_of(Feature::cln_size), "CLN_SIZE");
  EXPECT_EQ(name_of(Feature::simpleperf_init_map), "SIMPLEPERF_INIT_MAP");
  EXPECT_EQ(name_of(AttrFlag::defer_output), "defer_output");
  EXPECT_EQ(name_of(BranchType::arch_5), "arch_5");
}

TEST(Names, AreEmptyForUnknownValues) {
  for (const std::uint32_t type : {0U, 23U, 63U, 87U, 32768U, ~0U}) EXPECT_EQ(name_of(RecordType{type}), "") << type;
  EXPECT_EQ(name_of(Clock{-1}), "");
  EXPECT_EQ(name_of(SampleField{3}), "");
  EXPECT_EQ(to_string(Flags<ReadField>(4 | 64)), "id|unknown(64)");
}

}  // namespace
}  // namespace perfmill::test
