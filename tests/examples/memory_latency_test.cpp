#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

Outcome memory_latency(const std::string& path) { return run({program_path("examples/memory_latency"), path}); }

TEST(MemoryLatency, CountsByLevelAndPowerOfTwo) {
  RecordingBuilder builder;
  builder.event({.name = "mem", .sample_type = kUsualFields | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC, .ids = {1}});
  builder.event({.name = "cycles", .ids = {2}}).sample(1, {});
  const std::uint64_t load = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT);
  for (std::uint64_t latency = 7; latency <= 19; ++latency) {
    const std::uint64_t level = latency % 2 != 0 ? PERF_MEM_S(LVL, L2) : PERF_MEM_S(LVLNUM, L2);
    builder.sample(0, {.weight = latency, .data_src = load | level});
  }
  builder.sample(0, {.data_src = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, MISS)});
  builder.sample(0, {.weight = 1, .data_src = PERF_MEM_S(OP, NA) | PERF_MEM_S(LVL, NA)});

  const TempDir directory;
  const Outcome outcome = memory_latency(directory.write("perf.data", builder.build()));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out,
            "access, unknown level: 1\n"
            "          1..1        1 ########################################\n"
            "load, l2 hit: 13\n"
            "          4..7        1 ####\n"
            "         8..15        8 #########################\n"
            "        16..31        4 #############\n"
            "store, l1 miss: 1\n"
            "  not measured        1 ########################################\n");
}

TEST(MemoryLatency, SaysHowToRecord) {
  const Outcome outcome = memory_latency(recording_path("x86_64-mixed.data"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("perf mem record"));
}

}  // namespace
}  // namespace perfmill::test
