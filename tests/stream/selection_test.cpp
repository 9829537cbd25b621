#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::uint64_t> times_of(const std::string& bytes, const Selection& selection, Order order = Order::time) {
  std::vector<std::uint64_t> times;
  const Pass pass(open_bytes(bytes), {.order = order, .selection = selection});
  for (const Sample& sample : pass.samples) times.push_back(*sample.time());
  std::ranges::sort(times);
  return times;
}

TEST(Selection, FollowsANameThroughForkExecAndReuseInAnyOrder) {
  RecordingBuilder builder;
  builder.event({.ids = {1}});
  // The samples come first in the file, as those of another CPU can.
  for (const std::uint64_t time : {25U, 35U, 45U, 55U}) add_sample(builder, 8, time);
  for (const std::uint64_t time : {5U, 15U}) add_sample(builder, 7, time);
  add_sample(builder, 0, 60);
  add_comm(builder, 7, "sh", 10);
  add_fork(builder, 8, 7, 20);
  add_comm(builder, 8, "ls", 30);
  add_fork(builder, 8, 9, 40);
  add_fork(builder, 8, 7, 50);
  const std::string bytes = builder.build();
  for (const Order order : {Order::file, Order::causal, Order::time}) {
    EXPECT_THAT(times_of(bytes, {.comms = {"sh"}}, order), ElementsAre(15, 25, 55));
    EXPECT_THAT(times_of(bytes, {.comms = {"ls", "swapper"}}, order), ElementsAre(35, 60));
  }
  EXPECT_EQ(Pass(open_bytes(bytes), {.selection = {.pids = {99}}}).records.size(), 5U);
}

TEST(Selection, NeedsEveryMemberToMatchAndTheFieldToBeThere) {
  RecordingBuilder builder;
  builder.event({.name = "cycles:u", .ids = {1}});
  builder.event({.name = "faults", .sample_type = kUsualFields & ~std::uint64_t{PERF_SAMPLE_CPU}, .ids = {2}});
  for (std::uint32_t i = 1; i <= 6; ++i) add_sample(builder, i <= 3 ? 7 : 8, i, i % 2);
  builder.sample(1, {.pid = 7, .tid = 7, .time = 9});
  const std::string bytes = builder.build();
  EXPECT_THAT(times_of(bytes, {.cpus = CpuSet::parse("0")}), ElementsAre(2, 4, 6));
  EXPECT_THAT(times_of(bytes, {.time = {2, 5}, .cpus = CpuSet::parse("1")}), ElementsAre(3, 5));
  EXPECT_THAT(times_of(bytes, {.tids = {7}, .events = {"cycles"}}), ElementsAre(1, 2, 3));
  EXPECT_THAT(times_of(bytes, {.events = {"faults"}}), ElementsAre(9));
}

TEST(Selection, SaysWhatCannotBeSelected) {
  const auto complaint = [](const std::vector<std::string>& arguments, int status, const std::string& input = "") {
    const Outcome outcome = run_perfmill(arguments, input);
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.out, "");
    return outcome.err;
  };
  const std::string mixed = recording_path("x86_64-mixed.data");
  const std::string pipe = read_file(recording_path("x86_64-pipe.data"));
  EXPECT_THAT(complaint({"stats", mixed, "--event", "sched"}, 1), HasSubstr(", sched:sched_switch, "));
  EXPECT_THAT(complaint({"stats", recording_path("x86_64-no-time.data"), "--time", "1,"}, 1), HasSubstr("by time"));
  EXPECT_THAT(complaint({"stats", recording_path("x86_64-fork-exec.data"), "-C", "0"}, 1), HasSubstr("--sample-cpu"));
  EXPECT_THAT(complaint({"dump", "-", "--comm", "life"}, 1, pipe), HasSubstr("causal"));
  EXPECT_THAT(complaint({"stats", mixed, "--pid", "1,,2"}, 2), HasSubstr("empty item"));
  EXPECT_THAT(complaint({"stats", mixed, "-C", "3-1"}, 2), HasSubstr("not a list of CPUs"));
}

TEST(Selection, LeavesTheDropRateThatOfTheWholeRecording) {
  RecordingBuilder builder;
  builder.event({.ids = {1}});
  for (std::int32_t pid = 1; pid <= 3; ++pid) add_sample(builder, pid, 10);
  builder.kernel_record(PERF_RECORD_LOST, builder.encoder().u64(1).u64(1), {.time = 20});
  const auto json = nlohmann::json::parse(run_perfmill({"stats", "--json", "--pid", "2", "-"}, builder.build()).out);
  EXPECT_EQ(json["events"][0]["samples"], 1);
  EXPECT_EQ(json["events"][0]["unselected"], 2);
  EXPECT_EQ(json["events"][0]["drop_rate"], 0.25);
}

TEST(Selection, KeepsTheLossOfItsCpusInATrace) {
  RecordingBuilder builder;
  builder.event({.ids = {1}});
  for (std::uint32_t cpu = 0; cpu < 2; ++cpu) {
    add_sample(builder, 7, 10, cpu);
    builder.kernel_record(PERF_RECORD_LOST, builder.encoder().u64(1).u64(100 + cpu), {.time = 21, .cpu = cpu});
    add_sample(builder, 7, 20, cpu);
  }
  const TempDir dir;
  run_perfmill({"convert", "-", "-C", "1", "--to-ctf", dir / "trace"}, builder.build());
  const Outcome read = run({"babeltrace2", dir / "trace"});
  EXPECT_EQ(lines_of(read.out).size(), 2U);
  EXPECT_THAT(lines_of(read.err), ElementsAre(HasSubstr("discarded 101 events")));
}

}  // namespace
}  // namespace perfmill::test
