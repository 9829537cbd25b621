// The sums for bundled recordings are those of `perf script -F event,period,tid,ip` 7.2.

#include <gmock/gmock.h>

#include <map>

#include "support/reading.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;

constexpr ReadOptions kExpanded{.expand_samples = true};
constexpr auto kDeferred = static_cast<std::uint64_t>(CallchainMarker::user_deferred);

struct Sums {
  std::uint64_t samples = 0;
  std::uint64_t period = 0;
  std::int64_t tid = 0;
  bool operator==(const Sums&) const = default;
};

std::map<std::string, Sums> sums_by_event(const Pass& pass) {
  std::map<std::string, Sums> all;
  for (const Sample& sample : pass.samples) {
    Sums& sums = all[std::string(sample.event().name())];
    sums = {sums.samples + 1, sums.period + sample.period(), sums.tid + sample.tid().value()};
  }
  return all;
}

std::size_t frame_count(const Pass& pass) {
  std::size_t frames = 0;
  for (const Sample& sample : pass.samples) {
    for (const std::uint64_t entry : sample.callchain()) frames += is_callchain_marker(entry) ? 0 : 1;
  }
  return frames;
}

TEST(Expansion, GroupReadsBecomeSamplesOfEachCounterThatAdvanced) {
  auto sums = sums_by_event(Pass(open_bundled("x86_64-group-leader.data"), kExpanded));
  EXPECT_EQ(sums["cpu-clock"], (Sums{109, 127122006, 19291}));
  EXPECT_EQ(sums["page-faults"], (Sums{42, 92, 7424}));
  EXPECT_EQ(sums["context-switches"], (Sums{14, 15, 2486}));
}

TEST(Expansion, DeferredCallchainsAreMerged) {
  const Pass pass(open_bundled("x86_64-callgraph-defer.data"), kExpanded);
  EXPECT_EQ(sums_by_event(pass)["cpu-clock"], (Sums{136, 136000000, 50462}));
  EXPECT_EQ(frame_count(pass), 984U);
}

TEST(Expansion, OffCpuSamplesTakeTheirValuesFromThePayload) {
  const Pass pass(open_bundled("x86_64-off-cpu.data"), kExpanded);
  EXPECT_EQ(sums_by_event(pass)["offcpu-time"], (Sums{9, 333409144, 9464}));
  EXPECT_EQ(frame_count(pass), 205U);
}

TEST(Expansion, ACounterOfNoKnownEventIsNotCreditedToTheLeader) {
  RecordingBuilder builder;
  builder.event(
      {.sample_type = kUsualFields | PERF_SAMPLE_READ, .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID, .ids = {1}});
  const std::string bytes = builder.sample(0, {.time = 1, .counters = {{10, 1}, {20, 99}}}).build();
  const Pass pass(open_bytes(bytes), kExpanded);
  EXPECT_EQ(pass.records.size(), 2U);
  ASSERT_EQ(pass.samples.size(), 1U);
  EXPECT_EQ(pass.samples[0].period(), 10U);
}

TEST(Expansion, ACounterStartsAgainWithANewThreadOfTheSameId) {
  RecordingBuilder builder;
  builder.event({.sample_type = kUsualFields | PERF_SAMPLE_READ,
                 .read_format = PERF_FORMAT_ID,
                 .flags = kAttrInherit,
                 .ids = {1}});
  builder.sample(0, {.tid = 7, .time = 1, .counters = {{500, 1}}})
      .sample(0, {.tid = 7, .time = 2, .counters = {{20, 1}}});
  const std::string bytes = builder.build();
  EXPECT_EQ(Pass(open_bytes(bytes), kExpanded).samples.at(1).period(), 20U);
}

/// Thread 1 waits for its user frames while thread 2 takes `others` samples.
std::string slow_system_call(std::endian order, std::uint64_t others) {
  RecordingBuilder builder({.order = order});
  builder.event({.sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN, .flags = kAttrSampleIdAll | kAttrDeferCallchain});
  builder.sample(0, {.tid = 1, .time = 1, .callchain = {0xa, kDeferred, 41}});
  builder.sample(0, {.tid = 1, .time = 2, .callchain = {0xb, kDeferred, 42}});
  for (std::uint64_t i = 0; i < others; ++i) builder.sample(0, {.tid = 2, .time = 3 + i, .callchain = {0xc}});
  builder.kernel_record(22, builder.encoder().words({42, 2, 0xd, 0xe}), {.tid = 1, .time = 3 + others});
  return builder.build();
}

TEST(Expansion, AMergedSampleKeepsItsPlaceAndOneWithAnotherCookieStaysAsItIs) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const std::string bytes = slow_system_call(order, 10'000);
    const Pass pass(open_bytes(bytes), kExpanded);
    ASSERT_EQ(pass.samples.size(), 10'002U);
    EXPECT_THAT(to_vector(pass.samples[0].callchain()), ElementsAre(0xa, kDeferred, 41));
    EXPECT_THAT(to_vector(pass.samples[1].callchain()), ElementsAre(0xb, kDeferred, 0xd, 0xe));
    EXPECT_EQ(pass.late, 0U);
  }
}

TEST(Expansion, AboveTheBudgetAWaitingSampleComesLateButWhole) {
  const std::string bytes = slow_system_call(std::endian::little, 10'000);
  const Pass pass(open_bytes(bytes), {.expand_samples = true, .memory_budget = 4096});
  ASSERT_EQ(pass.samples.size(), 10'002U);
  EXPECT_THAT(to_vector(pass.samples.back().callchain()), ElementsAre(0xb, kDeferred, 0xd, 0xe));
  EXPECT_EQ(pass.late, 2U);
}

}  // namespace
}  // namespace perfmill::test
