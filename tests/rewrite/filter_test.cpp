#include "perfmill/filter.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "perfmill/kernel_records.hpp"
#include "perfmill/metadata.hpp"
#include "perfmill/statistics.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using Flags = std::vector<std::string>;

std::string seconds(std::uint64_t time) {
  return std::to_string(time / 1'000'000'000) + "." + std::to_string(1'000'000'000 + time % 1'000'000'000).substr(1);
}

std::string script(const std::string& path, Flags flags) {
  flags.insert(flags.begin(), {"perf", "script", "--ns", "-F", "comm,pid,tid,time,period,event,ip,dso", "-i", path});
  return run(flags).out;
}

/// All that expansion gives a sample.
std::vector<std::string> expanded(const Recording& recording, const Selection& selection) {
  std::vector<std::string> all;
  const Pass pass(recording, {.expand_samples = true, .selection = selection});
  for (const Sample& sample : pass.samples) {
    all.push_back(std::string(sample.event().name()) + " " + std::to_string(*sample.time()) + " " +
                  std::to_string(sample.period()) + testing::PrintToString(to_vector(sample.callchain())));
  }
  return all;
}

class Filter : public testing::Test {
 protected:
  Recording filtered(const Recording& recording, const Selection& selection) const {
    filter(recording, out_, {.selection = selection, .write = {.replace = true}});
    return Recording::open(out_);
  }

  void expect_as_perf_selects(const std::string& path, const Flags& flags) const {
    SCOPED_TRACE(path + " " + testing::PrintToString(flags));
    Flags command{"filter", "-f", "-z", "-i", path, "-o", out_};
    command.insert(command.end(), flags.begin(), flags.end());
    ASSERT_EQ(run_perfmill(command).status, 0);
    const std::string expected = script(path, flags);
    EXPECT_NE(expected, "");
    EXPECT_EQ(script(out_, {}), expected);
  }

  TempDir dir_;
  std::string out_ = dir_ / "out.data";
};

TEST_F(Filter, GivesPerfWhatItSelectsItself) {
  for (const char* name : {"x86_64-mixed-perf61.data", "x86_64-zstd-perf61.data", "s390x-mixed-perf61.data"}) {
    const Pass pass(open_bundled(name), {});
    const Sample& early = pass.samples[pass.samples.size() / 2];
    const Sample& late = pass.samples[pass.samples.size() * 7 / 8];
    const std::string path = recording_path(name);
    expect_as_perf_selects(path, {"--time", seconds(*early.time()) + "," + seconds(*late.time())});
    expect_as_perf_selects(path, {"--pid", std::to_string(*early.pid())});
    expect_as_perf_selects(path, {"--tid", std::to_string(*late.tid())});
  }
  expect_as_perf_selects(recording_path("x86_64-zstd-perf61.data"), {"--comms", "life"});
}

TEST_F(Filter, KeepsThePeriodsOfGroupReadsAsPerfCountsThem) {
  RecordingBuilder builder;
  const EventSpec leader{.sample_type = kUsualFields | PERF_SAMPLE_READ,
                         .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED};
  for (const std::uint64_t id : {1U, 2U}) {
    EventSpec event = leader;
    event.name = "counter" + std::to_string(id);
    event.config = id;
    event.ids = {id};
    builder.event(event);
  }
  for (std::uint32_t i = 1; i <= 6; ++i) {
    const std::int32_t pid = i % 2 == 0 ? 7 : 8;
    builder.sample(0, {.pid = pid, .tid = pid, .time = i, .cpu = i / 4, .counters = {{100 * i * i, 1}, {i / 3, 2}}});
  }
  constexpr unsigned kCpuCounts = 7;  // perf needs the feature for -C.
  builder.feature(kCpuCounts, builder.encoder().u32(2).u32(2));
  const std::string path = dir_.write("group.data", builder.build());
  expect_as_perf_selects(path, {"--pid", "7"});
  expect_as_perf_selects(path, {"-C", "1"});
}

TEST_F(Filter, LeavesSamplesAsTheyExpandInTheOriginal) {
  for (const char* name : {"x86_64-group-leader.data", "x86_64-callgraph-defer.data", "x86_64-off-cpu.data",
                           "x86_64-pipe-zstd.data", "x86_64-threads.data"}) {
    const Recording original = open_bundled(name);
    const Pass pass(original, {.expand_samples = true});
    const Sample& sample = pass.samples[pass.samples.size() / 2];
    for (const Selection& selection :
         {Selection{.time = {sample.time(), {}}}, Selection{.time = {{}, sample.time()}},
          Selection{.tids = {*sample.tid()}}, Selection{.events = {std::string(original.events().back().name())}}}) {
      EXPECT_EQ(expanded(filtered(original, selection), {}), expanded(original, selection)) << name;
    }
  }
}

TEST_F(Filter, KeepsOnlyTheNamesThatItsSamplesDependOn) {
  RecordingBuilder builder;
  builder.event({.ids = {1}});
  add_comm(builder, 8, "earlier-bearer", 1);
  add_comm(builder, 9, "stranger", 2);
  add_comm(builder, 7, "parent", 3);
  add_fork(builder, 8, 7, 4);
  add_comm(builder, 7, "parent-later", 5);
  add_comm(builder, 8, "child", 6);
  add_sample(builder, 8, 7);
  add_sample(builder, 9, 8);
  add_comm(builder, 8, "child-later", 9);
  const std::string bytes = builder.build();
  std::vector<std::string> names;
  const Pass pass(filtered(open_bytes(bytes), {.pids = {8}}));
  for (const Record& record : pass.records) {
    if (const auto comm = record.as<Comm>()) names.emplace_back(comm->name());
  }
  EXPECT_THAT(names, ElementsAre("parent", "child"));
}

TEST_F(Filter, LeavesOthersOutOfTheMetadataToo) {
  const Recording original = open_bundled("x86_64-mixed-perf61.data");
  const Metadata after = filtered(original, {.comms = {"nobody"}}).metadata();
  const Metadata& before = original.metadata();
  ASSERT_GT(before.build_ids.size(), 1U);
  ASSERT_EQ(after.build_ids.size(), 1U);
  EXPECT_EQ(after.build_ids[0].path, "[kernel.kallsyms]");
  EXPECT_EQ(after.build_ids[0].build_id,
            std::ranges::find(before.build_ids, "[kernel.kallsyms]", &BuildIdEntry::path)->build_id);
  EXPECT_TRUE(after.tracing_data->thread_names.empty());
  EXPECT_THAT(read_file(out_), Not(HasSubstr("libc.so")));
}

TEST_F(Filter, KeepsTheGapsThatTouchItsTimeAndCpus) {
  RecordingBuilder builder;
  builder.event({.read_format = kFormatLost, .ids = {1}});
  add_sample(builder, 7, 10);
  for (const std::uint64_t end : {100U, 200U, 300U}) {
    builder.kernel_record(PERF_RECORD_LOST, builder.encoder().u64(1).u64(end), {.time = end + 1});
    add_sample(builder, 7, end);
    add_sample(builder, 7, end + 20);
  }
  builder.id_index({{.id = 1, .cpu = 0}}).finished_round();
  builder.kernel_record(PERF_RECORD_LOST_SAMPLES, builder.encoder().u64(605), {});
  const std::string bytes = builder.build();
  const auto loss = [&](const Selection& selection) {
    return collect_statistics(filtered(open_bytes(bytes), selection)).loss;
  };
  EXPECT_EQ(loss({}).total, 605U);
  EXPECT_EQ(loss({.time = {110, 115}}).total, 0U);
  EXPECT_EQ(loss({.time = {110, 150}}).total, 200U);
  EXPECT_TRUE(loss({.time = {110, 150}}).is_exact);
  EXPECT_EQ(loss({.cpus = CpuSet::parse("1")}).total, 0U);
  // The last 5 show only in the totals.
  EXPECT_EQ(loss({.time = {310, {}}}).total, 605U);
  EXPECT_THAT(loss({.time = {310, {}}}).doubt, HasSubstr("filtered out"));
  EXPECT_THAT(loss({.pids = {7}}).doubt, HasSubstr("filtered out"));
}

TEST_F(Filter, TakesAPipe) {
  const std::string path = recording_path("x86_64-pipe-perf61.data");
  EXPECT_EQ(run_perfmill({"filter", "-", "-o", out_, "--comm", "life"}, read_file(path)).status, 0);
  const std::vector<std::string> expected = expanded(Recording::open(path), {.comms = {"life"}});
  EXPECT_FALSE(expected.empty());
  EXPECT_EQ(expanded(Recording::open(out_), {}), expected);
}

}  // namespace
}  // namespace perfmill::test
