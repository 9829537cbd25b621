#include "perfmill/cache_lines.hpp"

#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;

class CacheLines : public testing::Test {
 protected:
  static constexpr std::uint64_t kLoad = PERF_MEM_OP_LOAD;
  static constexpr std::uint64_t kStore = PERF_MEM_OP_STORE;
  static constexpr std::uint64_t kContended = kLoad | std::uint64_t{PERF_MEM_SNOOP_HITM} << PERF_MEM_SNOOP_SHIFT;

  CacheLines() {
    constexpr std::uint64_t kFields = kUsualFields | PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC | PERF_SAMPLE_WEIGHT;
    builder.event({.name = "mem-loads", .sample_type = kFields, .ids = {1}});
    builder.event({.name = "mem-stores", .sample_type = kFields, .ids = {2}});
  }

  /// Thread N runs on CPU N, unless another is given.
  void touch(std::int32_t tid, std::uint64_t address, std::uint64_t source, std::int32_t pid = 1,
             std::optional<std::uint32_t> cpu = {}) {
    SampleSpec sample{.ip = 0x10, .pid = pid, .tid = tid, .time = ++time_, .addr = address, .cpu = cpu.value_or(tid)};
    sample.weight = source == kContended ? 200 : 0;
    sample.data_src = source;
    builder.sample(source == kStore ? 1 : 0, sample);
  }

  RecordingBuilder builder;

 private:
  std::uint64_t time_ = 0;
};

TEST_F(CacheLines, TellFalseSharingFromTrueAndFromNone) {
  for (const std::int32_t tid : {1, 2}) {
    touch(tid, 0x1000 + 8 * tid, kStore);  // Two counters side by side.
    touch(tid, 0x1000 + 8 * tid, kContended);
    touch(tid, 0x2000, tid == 1 ? kStore : kLoad);  // One flag.
    touch(tid, 0x3000, kLoad);                      // A constant.
    touch(tid, 0x4000 + 64 * tid, kStore);          // Padded counters.
  }
  touch(1, 0x5000, kStore);
  touch(3, 0x5000, kStore, 3);  // Another process's memory.

  const std::string bytes = builder.build();
  const SharedLines report = find_shared_lines(Recordings(open_bytes(bytes)));
  EXPECT_EQ(report.accesses, 12U);
  ASSERT_EQ(report.lines.size(), 2U);
  const SharedLine& counters = report.lines[0];
  EXPECT_EQ(std::tuple(counters.address, counters.is_false_sharing, counters.counts.contended),
            std::tuple(0x1000, true, 2));
  ASSERT_EQ(counters.accesses.size(), 2U);
  EXPECT_EQ(counters.accesses[1].offset, 16U);
  EXPECT_THAT(counters.accesses[1].counts.tids, testing::ElementsAre(2));
  EXPECT_EQ(std::tuple(report.lines[1].address, report.lines[1].is_false_sharing), std::tuple(0x2000, false));

  EXPECT_THAT(run_perfmill({"report", "--memory", "-s", "cacheline", "-"}, bytes).out,
              HasSubstr("0x1000 of process 1: 2 loads (2 contended), 2 stores; likely false sharing"));
  EXPECT_THAT(run_perfmill({"report", "--memory", "-s", "cacheline", "--csv", "-"}, bytes).out,
              HasSubstr("0x1000,1,,true,16,,,,,,1,1,1,200,"));
}

TEST_F(CacheLines, NeedTwoThreadsOnTwoCpus) {
  for (const std::uint32_t number : {1, 2}) {
    touch(1, 0x1000, kStore, 1, number);                             // A thread that moves.
    touch(static_cast<std::int32_t>(number), 0x2000, kStore, 1, 1);  // Two that take turns.
    touch(0, 0xffff'8000'0000'3000, kStore, 0, number);              // Two idle threads.
  }
  const std::string bytes = builder.build();
  const SharedLines report = find_shared_lines(Recordings(open_bytes(bytes)));
  ASSERT_EQ(report.lines.size(), 1U);
  EXPECT_EQ(report.lines[0].address, 0xffff'8000'0000'3000);
}

TEST_F(CacheLines, AreWholeThoughTheirTouchesWaitInAFile) {
  constexpr std::uint64_t kLines = 135'000;
  for (const std::int32_t tid : {1, 2}) {
    touch(tid, 64 * 500, kContended);
    for (std::uint64_t line = 1; line <= kLines; ++line) touch(tid, 64 * line + 8 * tid, kStore);
  }
  touch(1, 64 * 500, kContended);
  touch(1, 64 * 900, kLoad);
  const std::string bytes = builder.build();
  const SharedLines report = find_shared_lines(Recordings(open_bytes(bytes)), {.limit = 3});
  EXPECT_EQ(report.accesses, 2 * kLines + 4);
  EXPECT_EQ(report.lines_left_out, kLines - 3);
  std::vector<std::array<std::uint64_t, 3>> found;
  for (const SharedLine& line : report.lines)
    found.push_back({line.address / 64, line.counts.loads, line.counts.stores});
  EXPECT_EQ(found, (decltype(found){{500, 3, 2}, {900, 1, 2}, {1, 0, 2}}));
}

TEST(CacheLinesOfArmSpe, CountAnAccessOnceWhateverItsEvents) {
  const auto accesses = [](const std::string& letters) {
    const Recording recording = Recording::open(recording_path("../spe_data/context.data"), {.itrace = letters});
    return find_shared_lines(Recordings(recording)).accesses;
  };
  ASSERT_NE(accesses("M"), 0U);
  EXPECT_EQ(accesses(""), accesses("M"));
  EXPECT_LT(accesses("fmt"), accesses("M"));
}

}  // namespace
}  // namespace perfmill::test
