#include <gmock/gmock.h>

#include "perfmill/filter.hpp"
#include "perfmill/profile.hpp"
#include "perfmill/statistics.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Selection at_times(std::string_view text) {
  Selection selection;
  selection.add_times(text);
  return selection;
}

/// A sample at each tenth of the time from 1,000 to 2,000 ns, and no header that says so.
std::string eleven_samples(bool is_pipe = false) {
  RecordingBuilder builder({.pipe = is_pipe});
  builder.event({.ids = {1}});
  for (std::uint64_t time = 1000; time <= 2000; time += 100) add_sample(builder, 7, time);
  return builder.build();
}

std::vector<std::uint64_t> times_taken(const Selection& selection) {
  const std::string bytes = eleven_samples();
  std::vector<std::uint64_t> times;
  const Pass pass(open_bytes(bytes), {.selection = selection});
  for (const Sample& sample : pass.samples) times.push_back(sample.time().value_or(0));
  return times;
}

Statistics after_filter(const RecordingBuilder& builder, const Selection& selection) {
  const TempDir dir;
  const std::string bytes = builder.build();
  filter(open_bytes(bytes), dir / "out", {.selection = selection});
  return collect_statistics(Recording::open(dir / "out"));
}

TEST(TimeSelection, GivesASampleOnABorderToTheLaterPart) {
  EXPECT_THAT(times_taken(at_times("20%")), ElementsAre(1000, 1100));
  EXPECT_THAT(times_taken(at_times("10%/2")), ElementsAre(1100));
  EXPECT_THAT(times_taken(at_times("10%/10")), ElementsAre(1900, 2000));
  EXPECT_THAT(times_taken(at_times("0.1%/1000")), ElementsAre(2000));
  EXPECT_THAT(times_taken(at_times("30%-40%,0%-10%")), ElementsAre(1000, 1300));
  EXPECT_THAT(times_taken(at_times("50%-50%")), ElementsAre());
}

TEST(TimeSelection, JoinsRangesOfAnyFormWithinTheOuterOne) {
  Selection selection = at_times("0.0000019, ,0.0000011  0%-30%");
  EXPECT_THAT(times_taken(selection), ElementsAre(1000, 1100, 1200, 1900, 2000));
  selection.time = {1200, 1900};
  EXPECT_THAT(times_taken(selection), ElementsAre(1200, 1900));
  EXPECT_THAT(times_taken(at_times("10%/1,10%/3,10%/5,10%/7,10%/9")), ElementsAre(1000, 1200, 1400, 1600, 1800));
}

TEST(TimeSelection, RefusesWhatIsNoRange) {
  for (const char* const text :
       {"10%/0", "10%/11", "20%-10%", "0%-101%", "10%-20", "-5%", "nan%", "10%/", "10%/1.5", "%", "1,2,3", "1,10%"}) {
    EXPECT_THROW(at_times(text), Error) << text;
  }
  EXPECT_THROW(times_taken({.time_percentages = {{-1, 5}}}), Error);
}

TEST(TimeSelection, RefusesPercentagesOfAPipeUnlessItIsCopied) {
  const Outcome refused = run_perfmill({"script", "--time", "50%", "-"}, eleven_samples(true));
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("a pipe does not tell"));
  EXPECT_THAT(run_perfmill({"filter", "--time", "50%", "-o", "-", "-"}, eleven_samples(true)).err,
              HasSubstr("kept 5 of 11"));
}

TEST(TimeSelection, TakesTheSamplesThatPerfTakes) {
  const std::string path = recording_path("x86_64-mixed-perf61.data");
  for (const std::string times : {"10%/2", "0%-10%,30%-40%", "10%/1,10%/2", "50%", "12.5%-100%"}) {
    const Outcome perfs = run({"perf", "script", "-f", "-G", "--ns", "-F", "time", "--time", times, "-i", path});
    EXPECT_NE(perfs.out, "") << times << perfs.err;
    EXPECT_EQ(run_perfmill({"script", "-G", "--ns", "-F", "time", "--time", times, path}).out, perfs.out) << times;
  }
}

TEST(TimeSelection, FilterKeepsTheGapsThatTouchAnyRange) {
  RecordingBuilder builder;
  builder.event({.read_format = kFormatLost, .ids = {1}});
  add_sample(builder, 7, 10);
  for (const std::uint64_t end : {100U, 200U, 300U, 400U}) {
    builder.kernel_record(PERF_RECORD_LOST, builder.encoder().u64(1).u64(end), {.time = end + 1});
    add_sample(builder, 7, end);
    add_sample(builder, 7, end + 20);
  }
  builder.id_index({{.id = 1, .cpu = 0}}).finished_round();
  builder.kernel_record(PERF_RECORD_LOST_SAMPLES, builder.encoder().u64(1005), {});
  EXPECT_EQ(after_filter(builder, {.time_ranges = {{110, 150}, {330, 340}}}).loss.total, 200U + 400U);
  EXPECT_EQ(after_filter(builder, {.time_ranges = {{110, 115}, {310, 315}}}).loss.total, 0U);
  EXPECT_EQ(after_filter(builder, at_times("50%/1,50%/2")).loss.total, 1005U);
}

TEST(TimeSelection, FilterDoesNotJoinTheThrottlingsOfTwoRanges) {
  RecordingBuilder builder;
  builder.event({.ids = {1}});
  for (const std::uint64_t time : {110U, 290U}) {
    builder.kernel_record(PERF_RECORD_THROTTLE, builder.encoder().u64(time).u64(1).u64(1), {.time = time});
    builder.kernel_record(PERF_RECORD_UNTHROTTLE, builder.encoder().u64(time + 20).u64(1).u64(1), {.time = time + 20});
  }
  EXPECT_EQ(after_filter(builder, {.time_ranges = {{100, 120}, {300, 320}}}).events.at(0).throttled_ns, 20U);
}

TEST(TimeSelection, FilterDoesNotJoinTheWaitsOfTwoRanges) {
  RecordingBuilder builder;
  builder.event({.ids = {1}});
  for (const std::uint64_t time : {110U, 290U}) {
    builder.kernel_record(PERF_RECORD_SWITCH, builder.encoder(), {.pid = 7, .tid = 7, .time = time},
                          PERF_RECORD_MISC_SWITCH_OUT);
    builder.kernel_record(PERF_RECORD_SWITCH, builder.encoder(), {.pid = 7, .tid = 7, .time = time + 20});
  }
  const TempDir dir;
  const std::string bytes = builder.build();
  filter(open_bytes(bytes), dir / "out", {.selection = {.time_ranges = {{100, 120}, {300, 320}}}});
  EXPECT_EQ(build_profile(Recording::open(dir / "out"), {.off_cpu = true}).entries.at(0).period, 20U);
}

TEST(TimeSelection, CountsOnlyThePartsOfAWaitInTheRanges) {
  RecordingBuilder builder;
  builder.event({.ids = {1}});
  builder.kernel_record(PERF_RECORD_SWITCH, builder.encoder(), {.pid = 7, .tid = 7, .time = 100},
                        PERF_RECORD_MISC_SWITCH_OUT);
  builder.kernel_record(PERF_RECORD_SWITCH, builder.encoder(), {.pid = 7, .tid = 7, .time = 500});
  const std::string bytes = builder.build();
  const Profile profile = build_profile(
      open_bytes(bytes), {.selection = {.time_ranges = {{50, 110}, {200, 230}, {450, 600}}}, .off_cpu = true});
  ASSERT_EQ(profile.entries.size(), 1U);
  EXPECT_EQ(profile.entries[0].period, 10U + 30U + 50U);
  EXPECT_EQ(profile.entries[0].samples, 1U);
}

}  // namespace
}  // namespace perfmill::test
