#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <random>

#include "export/ctf_trace.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

constexpr std::uint64_t kId = 7;

RecordingBuilder cycles(const BuilderOptions& options = {}) {
  RecordingBuilder builder(options);
  builder.event({.name = "cycles", .read_format = PERF_FORMAT_ID | kFormatLost, .ids = {kId}});
  return builder;
}

void add_lost(RecordingBuilder& builder, std::uint64_t count, std::uint64_t time, std::uint32_t cpu = 0) {
  builder.kernel_record(PERF_RECORD_LOST, builder.encoder().u64(kId).u64(count),
                        {.pid = 1, .tid = 1, .time = time, .cpu = cpu});
}

void add_clock_data(RecordingBuilder& builder, std::uint64_t wall_ns, std::uint64_t clock_ns) {
  builder.feature(29, builder.encoder().u32(1).u32(CLOCK_MONOTONIC).u64(wall_ns).u64(clock_ns));
}

TEST(CtfStreams, EachCpuHasAStream) {
  const TempDir trace;
  const CtfSummary summary =
      convert(cycles().sample(0, {.time = 20, .cpu = 5}).sample(0, {.time = 10, .cpu = 2}), trace.path());
  EXPECT_THAT(list_directory(trace.path()), ElementsAre("metadata", "perf_stream_2", "perf_stream_5"));
  EXPECT_EQ(summary.samples, 2);
  EXPECT_EQ(summary.streams, 2);

  const auto files = files_below(trace.path());
  std::uint64_t bytes = 0;
  for (const auto& [name, contents] : files) bytes += contents.size();
  EXPECT_EQ(summary.bytes, bytes);

  const Trace read = read_trace(trace.path());
  ASSERT_THAT(read.times(), ElementsAre(10, 20));
  EXPECT_THAT(read.events[0].fields, StartsWith("{ cpu_id = 2 }"));
  EXPECT_THAT(read.events[1].fields, StartsWith("{ cpu_id = 5 }"));
}

TEST(CtfStreams, NoCpuAndNoTimeAreNotInvented) {
  RecordingBuilder builder;
  builder.event({.name = "cycles", .sample_type = PERF_SAMPLE_IP}).sample(0, {.ip = 1}).sample(0, {.ip = 2});
  const Trace trace = convert_and_read(builder);
  ASSERT_THAT(trace.times(), ElementsAre(0, 0));
  EXPECT_THAT(trace.events[1].fields, StartsWith("{ perf_ip = 0x2,"));
}

TEST(CtfStreams, AnImpossibleCpuIsKeptInAField) {
  const Trace trace = convert_and_read(cycles().sample(0, {.time = 1, .cpu = 1'000'000}));
  EXPECT_THAT(trace.events.at(0).fields, StartsWith("{ perf_ip"));
  EXPECT_THAT(trace.events.at(0).fields, HasSubstr("perf_recorded_cpu = 1000000"));
}

TEST(CtfStreams, ARecordingWithoutSamplesIsAnEmptyTrace) { EXPECT_THAT(convert_and_read(cycles()).events, IsEmpty()); }

TEST(CtfStreams, EventsThatGoBackwardsKeepTheirTimeAndShareAnExtraStream) {
  RecordingBuilder builder = cycles();
  builder.event({.name = "untimed", .sample_type = kUsualFields & ~std::uint64_t{PERF_SAMPLE_TIME}, .ids = {8}});
  for (std::uint64_t time = 1; time <= 3; ++time) builder.sample(0, {.time = time, .cpu = 1}).sample(1, {.cpu = 1});
  const TempDir trace;
  convert(builder, trace.path());
  EXPECT_THAT(list_directory(trace.path()), ElementsAre("metadata", "perf_stream_1", "perf_stream_1_1"));
  const Trace read = read_trace(trace.path());
  ASSERT_THAT(read.times(), ElementsAre(0, 0, 0, 1, 2, 3));
  EXPECT_THAT(read.events[0].fields, StartsWith("{ cpu_id = 1 }"));
}

TEST(CtfStreams, AreTheSameForAnyThreadsAndAnyContainer) {
  std::vector<std::map<std::string, std::string>> traces;
  for (const unsigned threads : {1U, 2U, 5U}) {
    RecordingBuilder builder = cycles({.zstd = threads == 5 ? Zstd::compressed2 : Zstd::none, .zstd_piece = 50'000});
    std::mt19937 random(1);
    for (std::uint64_t time = 1; time <= 60'000; ++time) {
      const auto cpu = static_cast<std::uint32_t>(random() % 3);
      if (time % 25'000 == 0) add_lost(builder, 2, 10 * time + 1, cpu);
      builder.sample(0, {.ip = random(), .time = 10 * time, .cpu = cpu});
    }
    const TempDir trace;
    convert(builder, trace.path(), {.all_records = true, .threads = threads});
    traces.push_back(files_below(trace.path()));
    if (threads == 1) {
      EXPECT_EQ(read_trace(trace.path()).events.size(), 60'002);
    }
  }
  EXPECT_TRUE(traces[0] == traces[1]);
  EXPECT_TRUE(traces[0] == traces[2]);
}

TEST(CtfStreams, AThousandCpusNeedFewDescriptors) {
  RecordingBuilder builder = cycles();
  for (std::uint32_t step = 0; step < 3 * 1024; ++step) builder.sample(0, {.time = step + 1U, .cpu = step % 1024});
  const TempDir directory;
  const Outcome outcome = run({"sh", "-c", "ulimit -n 256; exec \"$@\"", "sh", program_path("perfmill"), "convert",
                               "--to-ctf", directory / "trace", directory.write("in", builder.build())});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(list_directory(directory / "trace").size(), 1024 + 1);
  const Trace trace = read_trace(directory / "trace");
  ASSERT_EQ(trace.events.size(), 3 * 1024);
  EXPECT_THAT(trace.events.back().fields, StartsWith("{ cpu_id = 1023 }"));
}

TEST(CtfClock, ATimeTooLargeForReadersIsKeptInAField) {
  const Trace trace = convert_and_read(cycles().sample(0, {.time = 50}).sample(0, {.time = 0xffffffff00000000}));
  ASSERT_THAT(trace.times(), ElementsAre(50, 50));
  EXPECT_EQ(trace.events[1].name, "cycles");
  EXPECT_THAT(trace.events[1].fields, HasSubstr("perf_recorded_time = 18446744069414584320"));
}

TEST(CtfClock, TimeOfDayShiftsTheClockAndItsLimit) {
  RecordingBuilder builder = cycles().sample(0, {.time = 150}).sample(0, {.time = 8'000'000'000'000'000'000});
  add_clock_data(builder, 1'700'000'000'000'000'000, 100);
  const Trace trace = convert_and_read(builder, {.time_of_day = true});
  ASSERT_THAT(trace.times(), ElementsAre(1'700'000'000'000'000'050, 1'700'000'000'000'000'050));
  EXPECT_THAT(trace.events[1].fields, HasSubstr("perf_recorded_time = 8000000000000000000"));
}

TEST(CtfClock, TheOffsetMayBeNegative) {
  RecordingBuilder builder = cycles().sample(0, {.time = 37'000'000'900});
  add_clock_data(builder, 100, 37'000'000'400);
  EXPECT_THAT(convert_and_read(builder, {.time_of_day = true}).times(), ElementsAre(600));
}

TEST(CtfClock, TimeOfDayNeedsClockData) {
  const TempDir directory;
  EXPECT_THROW(convert(cycles(), directory / "trace", {.time_of_day = true}), Error);
  EXPECT_THAT(list_directory(directory.path()), IsEmpty());
}

TEST(CtfLoss, AGapEndsAtTheSampleBehindTheLostRecord) {
  for (const std::uint64_t lost_time : {499U, 500U, 505U}) {
    RecordingBuilder builder = cycles().sample(0, {.time = 100, .cpu = 1}).sample(0, {.time = 300, .cpu = 0});
    add_lost(builder, 42, lost_time, 1);
    builder.sample(0, {.time = 500, .cpu = 1}).sample(0, {.time = 600, .cpu = 1});
    EXPECT_THAT(convert_and_read(builder).gaps,
                ElementsAre(TraceGap{42, 100, std::min<std::uint64_t>(lost_time, 500), "perf_stream_1"}));
  }
}

TEST(CtfLoss, LossBeforeAStreamsFirstEventHasItsCount) {
  RecordingBuilder builder = cycles().sample(0, {.time = 100});
  add_lost(builder, 9, 205, 3);
  builder.sample(0, {.time = 200, .cpu = 3});
  EXPECT_THAT(convert_and_read(builder).gaps, ElementsAre(TraceGap{9, 100, 200, "perf_stream_3"}));
}

void add_hardware_loss(RecordingBuilder& builder, std::uint64_t count, std::uint64_t time) {
  builder.kernel_record(PERF_RECORD_LOST_SAMPLES, builder.encoder().u64(count), {.pid = 1, .tid = 1, .time = time});
}

TEST(CtfLoss, LossesWithNoEventBetweenThemShareAGap) {
  RecordingBuilder builder = cycles().sample(0, {.time = 100}).sample(0, {.time = 150});
  add_hardware_loss(builder, 4, 200);
  add_hardware_loss(builder, 5, 300);
  builder.sample(0, {.time = 400});
  add_hardware_loss(builder, 6, 500);
  const Trace trace = convert_and_read(builder);
  EXPECT_THAT(trace.times(), ElementsAre(100, 150, 400));
  EXPECT_THAT(trace.gaps, ElementsAre(TraceGap{9, 150, 300, "perf_stream_0"}, TraceGap{6, 300, 500, "perf_stream_0"}));
}

TEST(CtfLoss, ACpuWithoutEventsGetsOneToHoldItsLoss) {
  RecordingBuilder builder = cycles().sample(0, {.time = 100});
  add_lost(builder, 9, 205, 3);
  const Trace bare = convert_and_read(builder);
  EXPECT_THAT(bare.gaps, ElementsAre(TraceGap{9, 100, 205, "perf_stream_3"}));
  ASSERT_EQ(bare.events.size(), 2);
  EXPECT_EQ(bare.events[1].name, "perf_loss");
  EXPECT_EQ(bare.events[1].fields, "{ cpu_id = 3 }, { count = 9 }");
}

TEST(CtfLoss, LossGoesWithTheSamplesIfTheyHaveNoCpu) {
  RecordingBuilder builder;
  builder.event({.name = "cycles", .sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME, .ids = {kId, kId + 1}});
  builder.id_index({{.id = kId, .cpu = 2}, {.id = kId + 1, .buffer = 1, .cpu = 3}}).sample(0, {.time = 100});
  add_lost(builder, 9, 205);
  builder.sample(0, {.time = 200});
  const Trace trace = convert_and_read(builder);
  EXPECT_THAT(trace.times(), ElementsAre(100, 200));
  EXPECT_THAT(trace.gaps, ElementsAre(TraceGap{9, 200, 205, "perf_stream_nocpu"}));
}

TEST(CtfLoss, AnyOrderOfEventsAndLossesReadsWhole) {
  constexpr unsigned kSteps = 4;
  enum Step : std::uint8_t { selected, left_out, lost, kKinds };
  // Each CPU has another of the 81 orders.
  RecordingBuilder builder = cycles();
  std::uint64_t time = 0;
  std::array<std::uint64_t, kKinds> counts{};
  for (std::uint32_t cpu = 0; cpu < 81; ++cpu) {
    for (unsigned step = 0, rest = cpu; step < kSteps; ++step, rest /= kKinds) {
      const unsigned kind = rest % kKinds;
      ++counts[kind];
      time += 10;
      if (kind == lost) {
        add_lost(builder, 1, time + (step % 2 == 0 ? 15 : 0), cpu);  // Later than its follower, or earlier.
      } else {
        builder.sample(0, {.pid = 1, .tid = kind == selected ? 1 : 2, .time = time, .cpu = cpu});
      }
    }
  }
  const auto check = [&](const CtfOptions& options, std::uint64_t samples) {
    const Trace trace = convert_and_read(builder, options);
    EXPECT_EQ(std::ranges::count(trace.events, "cycles", &TraceEvent::name), samples);
    EXPECT_EQ(trace.discarded(), counts[lost]);
  };
  check({}, counts[selected] + counts[left_out]);
  check({.all_records = true}, counts[selected] + counts[left_out]);
  check({.raw = true}, counts[selected] + counts[left_out]);
  check({.selection = {.tids = {1}}}, counts[selected]);
}

TEST(CtfLoss, AGapTakesAnEventThatIsAlreadyOnDisk) {
  RecordingBuilder builder = cycles();
  constexpr std::uint64_t kSamples = 3000;
  for (std::uint64_t time = 1; time <= kSamples; ++time) builder.sample(0, {.time = time});
  add_hardware_loss(builder, 4, kSamples + 5);
  const Trace trace = convert_and_read(builder);
  ASSERT_EQ(trace.events.size(), kSamples);
  EXPECT_EQ(trace.events.back().time, kSamples);
  EXPECT_THAT(trace.gaps, ElementsAre(TraceGap{4, kSamples, kSamples + 5, "perf_stream_0"}));
}

TEST(CtfLoss, HardwareLossCountsAndFilteringDoesNot) {
  RecordingBuilder builder = cycles().sample(0, {.time = 100});
  builder.kernel_record(PERF_RECORD_LOST_SAMPLES, builder.encoder().u64(4), {.pid = 1, .tid = 1, .time = 200});
  builder.kernel_record(PERF_RECORD_LOST_SAMPLES, builder.encoder().u64(1000), {}, 1U << 15U);
  EXPECT_THAT(convert_and_read(builder).gaps, ElementsAre(TraceGap{4, 100, 200, "perf_stream_0"}));
}

TEST(CtfLoss, ExitTotalsAddOnlyWhatNoLostRecordTold) {
  RecordingBuilder builder = cycles().id_index({{.id = kId, .cpu = 2}}).sample(0, {.time = 100, .cpu = 2});
  add_lost(builder, 30, 205, 2);
  builder.sample(0, {.time = 200, .cpu = 2}).sample(0, {.time = 300, .cpu = 2}).finished_round();
  builder.kernel_record(PERF_RECORD_LOST_SAMPLES, builder.encoder().u64(37), {});
  EXPECT_THAT(convert_and_read(builder).gaps,
              ElementsAre(TraceGap{30, 100, 200, "perf_stream_2"}, TraceGap{7, 300, 300, "perf_stream_2"}));
}

TEST(CtfLoss, KeptAndDiscardedAddUpToWhatTheWorkloadDid) {
  for (const auto& [name, calls] : {std::pair{"x86_64-lost.data", 8000U},
                                    {"x86_64-lost-perf61.data", 8000U},
                                    {"s390x-lost.data", 4000U},
                                    {"armhf-lost.data", 3000U}}) {
    const Trace trace = convert_and_read(name);
    EXPECT_GT(trace.discarded(), 0) << name;
    EXPECT_EQ(trace.events.size() + trace.discarded(), calls) << name;
  }
}

TEST(CtfLoss, ATimeRangeSelectsSamplesAndLoss) {
  RecordingBuilder builder = cycles();
  for (const std::uint64_t time : {100U, 200U, 300U, 400U}) {
    add_lost(builder, time / 100, time + 5);
    builder.sample(0, {.time = time});
  }
  const Trace trace = convert_and_read(builder, {.selection = {.time = {200, 300}}});
  EXPECT_THAT(trace.times(), ElementsAre(200, 300));
  EXPECT_EQ(trace.discarded(), 2 + 3);
}

}  // namespace
}  // namespace perfmill::test
