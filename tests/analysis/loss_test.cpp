#include <gmock/gmock.h>

#include "perfmill/statistics.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Statistics statistics_of(std::string_view name) { return collect_statistics(open_bundled(name)); }

Statistics statistics_of(const RecordingBuilder& builder) {
  const std::string bytes = builder.build();
  return collect_statistics(open_bytes(bytes));
}

void add_lost(RecordingBuilder& builder, std::uint64_t id, std::uint64_t count, const TrailerSpec& trailer) {
  builder.kernel_record(PERF_RECORD_LOST, builder.encoder().u64(id).u64(count), trailer);
}

void add_lost_samples(RecordingBuilder& builder, std::uint64_t count, const TrailerSpec& trailer) {
  builder.kernel_record(PERF_RECORD_LOST_SAMPLES, builder.encoder().u64(count), trailer);
}

// The workloads of these recordings made a known number of system calls (see INDEX.tsv).
TEST(Loss, KeptAndLostAddUpToTheCallsThatWereMade) {
  const std::vector<std::pair<std::string, std::vector<std::uint64_t>>> calls{
      {"armhf-lost.data", {3000}},
      {"s390x-lost.data", {3000, 1000}},
      {"x86_64-lost.data", {6000, 2000}},
      {"x86_64-lost-perf61.data", {6000, 2000}},
      {"x86_64-zstd-big.data", {30000, 10000}},
      {"x86_64-zstd-big-perf61.data", {30000, 10000}},
  };
  for (const auto& [name, made] : calls) {
    const Statistics statistics = statistics_of(name);
    std::vector<std::uint64_t> accounted;
    for (const EventStatistics& event : statistics.events) accounted.push_back(event.samples + event.lost.value());
    EXPECT_EQ(accounted, made) << name;
    EXPECT_TRUE(statistics.loss.is_exact) << name;
  }
}

TEST(Loss, SaysWhereAndWhenAsPerfScriptDoes) {
  const Loss loss = statistics_of("x86_64-lost.data").loss;
  EXPECT_EQ(loss.total, 6695U);
  ASSERT_EQ(loss.cpus.size(), 2U);
  const auto summary = [](const CpuLoss& cpu) {
    return std::tuple(cpu.cpu.value(), cpu.lost, cpu.spans.size(), cpu.spans.back().end.value());
  };
  EXPECT_EQ(summary(loss.cpus[0]), std::tuple(0U, 3262U, 14U, 13552815011U));
  EXPECT_EQ(summary(loss.cpus[1]), std::tuple(3U, 3433U, 11U, 13547304376U));
}

TEST(Loss, AtTheVeryEndShowsInExitTotalsAlone) {
  const Statistics statistics = statistics_of("x86_64-lost-at-end.data");
  EXPECT_EQ(statistics.loss.in_buffers, 0U);
  EXPECT_EQ(statistics.loss.total, 3969U);
  ASSERT_EQ(statistics.loss.cpus.size(), 1U);
  EXPECT_EQ(statistics.loss.cpus[0].cpu, 2U);  // The workload ran under `taskset 4`.
  EXPECT_EQ(statistics.loss.cpus[0].at_end, 3969U);
  EXPECT_TRUE(statistics.events[0].lost_includes_side_band);
  EXPECT_FALSE(statistics.events[1].lost_includes_side_band);
}

TEST(Loss, AFilterIsNoLoss) {
  const Statistics statistics = statistics_of("x86_64-bpf-filter.data");
  EXPECT_EQ(statistics.events[0].filtered, 105U);  // From `perf report --stats`.
  EXPECT_EQ(statistics.events[0].drop_rate(), 0.0);
  EXPECT_EQ(statistics.loss.total, 0U);
}

TEST(Loss, IsNotCreditedToTheIdOfALostRecord) {
  RecordingBuilder builder;
  builder.event({.ids = {1}}).event({.ids = {2}}).sample(0, {.time = 10, .cpu = 1});
  add_lost(builder, 1, 40, {.time = 31, .cpu = 1});
  const Statistics statistics = statistics_of(builder.sample(0, {.time = 30, .cpu = 1}));
  EXPECT_FALSE(statistics.events[0].lost);
  EXPECT_FALSE(statistics.events[1].lost);
  EXPECT_EQ(statistics.loss.unattributed, 40U);
  EXPECT_FALSE(statistics.loss.is_exact);
  const LossSpan span = statistics.loss.cpus.at(0).spans.at(0);
  EXPECT_EQ(std::tuple(span.begin, span.end, span.count), std::tuple(10U, 31U, 40U));
}

TEST(Loss, BelongsToTheOnlyEventOfItsBuffer) {
  RecordingBuilder builder;
  builder.event({.ids = {1}}).event({.ids = {2}}).id_index({{1, 0, 0}, {2, 1, 1}});
  add_lost(builder, 2, 40, {.event = 1, .time = 5, .cpu = 1});
  const Statistics statistics = statistics_of(builder);
  EXPECT_EQ(statistics.events[0].lost, 0U);
  EXPECT_EQ(statistics.events[1].lost, 40U);
}

TEST(Loss, InHardwareIsAddedToTheLargerOfTheOtherTwo) {
  RecordingBuilder builder;
  builder.event({.read_format = kFormatLost, .ids = {1}}).event({.read_format = kFormatLost, .ids = {2}});
  add_lost(builder, 1, 40, {.pid = 9, .tid = 9, .time = 5});
  add_lost_samples(builder, 3, {.event = 1, .pid = 9, .tid = 9, .time = 6});
  add_lost_samples(builder, 30, {.event = 0});
  add_lost_samples(builder, 20, {.event = 1});
  const Statistics statistics = statistics_of(builder);
  EXPECT_EQ(statistics.loss.total, 53U);
  EXPECT_EQ(statistics.events[0].lost, 30U);
  EXPECT_EQ(statistics.events[1].lost, 23U);
}

TEST(Loss, WithoutTimesIsToldApartByPosition) {
  RecordingBuilder builder;
  builder.event({.sample_type = PERF_SAMPLE_IP, .read_format = kFormatLost}).sample(0, {});
  add_lost_samples(builder, 3, {});
  add_lost(builder, 0, 40, {});
  builder.finished_round();
  add_lost_samples(builder, 25, {});
  add_lost_samples(builder, 15, {});
  EXPECT_EQ(statistics_of(builder).loss.total, 43U);
}

TEST(Loss, IsNotExactWhereMoreMayBeMissing) {
  EXPECT_THAT(statistics_of("x86_64-killed.data").loss.doubt, HasSubstr("unfinished"));
  EXPECT_THAT(statistics_of("x86_64-overwrite.data").loss.doubt, HasSubstr("--overwrite"));
  EXPECT_THAT(statistics_of("x86_64-switch-output-1.data").loss.doubt, HasSubstr("--switch-output"));
  EXPECT_FALSE(statistics_of("x86_64-killed-pipe.data").loss.is_exact);
  EXPECT_TRUE(statistics_of("x86_64-pipe.data").loss.is_exact);
}

TEST(Loss, ThrottledTimeIsSummedOverCpus) {
  RecordingBuilder builder;
  builder.event({.ids = {1, 2}});
  const auto add = [&](std::uint32_t type, std::uint64_t time, std::uint64_t id) {
    builder.kernel_record(type, builder.encoder().u64(time).u64(id).u64(id), {.time = time, .id = id});
  };
  add(PERF_RECORD_THROTTLE, 100, 1);
  add(PERF_RECORD_THROTTLE, 110, 2);
  add(PERF_RECORD_UNTHROTTLE, 150, 1);
  add(PERF_RECORD_UNTHROTTLE, 117, 2);
  add(PERF_RECORD_THROTTLE, 200, 1);
  const EventStatistics event = statistics_of(builder).events.at(0);
  EXPECT_EQ(event.throttles, 3U);
  EXPECT_EQ(event.throttled_ns, 57U);
}

TEST(Loss, CountsTruncatedAuxRecords) {
  RecordingBuilder builder;
  builder.event({});
  for (const std::uint64_t flags : {0, 1, 1 | 4, 8}) {
    builder.kernel_record(PERF_RECORD_AUX, builder.encoder().u64(0).u64(64).u64(flags), {.time = 1});
  }
  const AuxLoss aux = statistics_of(builder).loss.aux;
  EXPECT_THAT((std::vector{aux.records, aux.truncated, aux.partial, aux.collisions}), ElementsAre(4, 2, 1, 1));
}

TEST(Loss, ManyGapsAreJoinedAndNoneIsDropped) {
  RecordingBuilder builder;
  builder.event({});
  for (std::uint64_t time = 1; time <= 10'000; ++time) add_lost(builder, 0, 2, {.time = time});
  const CpuLoss cpu = statistics_of(builder).loss.cpus.at(0);
  EXPECT_LE(cpu.spans.size(), 4096U);
  std::uint64_t sum = 0;
  for (const LossSpan& span : cpu.spans) sum += span.count;
  EXPECT_EQ(sum, 20'000U);
}

TEST(Attribution, SamplesOfNoKnownEventAreCountedApart) {
  const Statistics statistics = statistics_of("x86_64-unknown-id.data");
  EXPECT_EQ(statistics.unattributed_samples, 3U);
  EXPECT_TRUE(statistics.is_complete);
}

TEST(Attribution, ASampleWithId0IsNotTheFirstEvents) {
  RecordingBuilder builder;
  builder.event({.ids = {1}}).event({.ids = {2}}).sample(1, {.time = 1, .id = 0}).sample(1, {.time = 2});
  const Statistics statistics = statistics_of(builder);
  EXPECT_EQ(statistics.events[0].samples, 0U);
  EXPECT_EQ(statistics.unattributed_samples, 1U);
}

TEST(LossText, SpellsOutControlCharactersInAnInheritedDoubt) {
  for (const std::uint64_t total : {0, 5}) {
    Statistics statistics;
    statistics.loss.total = total;
    statistics.loss.is_exact = false;
    statistics.loss.doubt = "\x1b[2J";
    std::string text;
    write_statistics(statistics, TextFormat::readable, [&](std::string_view piece) { text += piece; });
    EXPECT_THAT(text, testing::ContainsRegex(R"(\\x1[bB]\[2J)"));
  }
}

TEST(Attribution, WorksWithoutIdentifier) {
  const auto counts = [](std::string_view name) {
    std::vector<std::uint64_t> samples;
    for (const EventStatistics& event : statistics_of(name).events) samples.push_back(event.samples);
    return samples;
  };
  EXPECT_EQ(counts("x86_64-no-identifier.data"), counts("x86_64-mixed-perf61.data"));
}

}  // namespace
}  // namespace perfmill::test
