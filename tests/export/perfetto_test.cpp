#include <gmock/gmock.h>

#include <filesystem>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;

/// A query, and its answer as perfetto_sql.js prints it.
using SqlAnswers = std::vector<std::pair<std::string, std::string>>;

Outcome to_perfetto(std::vector<std::string> arguments, std::string_view input = {}) {
  arguments.insert(arguments.begin(), {"convert", "--to-perfetto", "-"});
  return run_perfmill(arguments, input);
}

std::string perfetto_trace_of(const char* name, std::vector<std::string> arguments = {}) {
  arguments.insert(arguments.end(), {"--symfs", recording_path("../symbols_data/x86_64"), recording_path(name)});
  const Outcome outcome = to_perfetto(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return outcome.out;
}

/// `complaints` are those that Perfetto should have of the import.
void expect_in_perfetto(const std::string& trace, SqlAnswers answers, const std::string& complaints = "") {
  answers.emplace_back(
      "select name, idx from stats where value > 0 and (severity != 'info' or name like '%mismatched%')", complaints);
  const TempDir directory;
  std::vector<std::string> command{"node", recording_path("../export/perfetto_sql.js"),
                                   directory.write("trace.pftrace", trace)};
  for (const auto& answer : answers) command.push_back("include perfetto module slices.with_context; " + answer.first);
  const Outcome outcome = run(command);
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<std::string> lines = lines_of(outcome.out);
  ASSERT_EQ(lines.size(), answers.size()) << outcome.out;
  for (std::size_t i = 0; i < lines.size(); ++i) EXPECT_EQ(lines[i], answers[i].second) << answers[i].first;
}

/// Each event's name, samples and sum of periods.
constexpr const char* kEventSumsSql =
    "select name, sum(n), sum(total) from (select t.name, count(*) n, max(value) total from counter "
    "join counter_track t on t.id = track_id group by t.id) group by name";

std::string argument_sql(const std::string& name) { return "extract_arg(arg_set_id, 'debug." + name + "')"; }

// The values in these tests are from `perf script`, where no other source is named.
TEST(Perfetto, HasEachEventsSamplesAndPeriods) {
  expect_in_perfetto(
      perfetto_trace_of("x86_64-mixed.data"),
      {{kEventSumsSql,
        "cpu-clock/call-graph=fp,period=2000000/,70,140000000;mem:0x404070,13,13;page-faults/period=5/,17,85"},
       {"select count(callsite_id) n from perf_sample group by perf_session_id order by n", "13;17;70"},
       {"select name, count(*) from slice group by name", "sched:sched_switch,20"},
       {"select tid, t.name, p.name from thread t join process p using (upid) where pid = 158 order by tid",
        "158,spin-nopie,spin-nopie;160,worker-1,spin-nopie;161,worker-2,spin-nopie"}});
}

TEST(Perfetto, HasTheCountersOfAGroupAndNoRunsWithoutSwitches) {
  expect_in_perfetto(perfetto_trace_of("x86_64-group-leader.data"),
                     {{kEventSumsSql, "context-switches,14,15;cpu-clock,109,127122006;page-faults,42,92"},
                      {"select count(*) from sched", "0"}});
}

// From `perf stat report`.
TEST(Perfetto, HasTheCountsOfPerfStat) {
  expect_in_perfetto(perfetto_trace_of("x86_64-stat-perf61.data"),
                     {{"select name, ts, value from counter join counter_track t on t.id = track_id "
                       "where name != 'task-clock' order by name",
                       "context-switches,57845413,12;page-faults,57845413,92"}});
}

TEST(Perfetto, HasInlinedFramesAndBuildIds) {
  expect_in_perfetto(
      perfetto_trace_of("x86_64-cxx-inline.data"),
      {{"select count(*), m.name, build_id from perf_sample s join stack_profile_callsite c on c.id = callsite_id "
        "join stack_profile_frame f on f.id = frame_id join stack_profile_mapping m on m.id = mapping "
        "where f.name glob '*::at(int) const'",
        "82,/opt/w/tmpl,8c8f1db01764d241774bd4a974379eb74b1783bf"}});
}

// `perf sched timehist -s` agrees on thread 15.
TEST(Perfetto, HasTheScheduleOfAWholeSystem) {
  const std::string runs = "select count(*), sum(dur) from sched join thread using (utid) where ";
  expect_in_perfetto(perfetto_trace_of("x86_64-sched.data"),
                     {{runs + "tid = 15", "21,2174697"},
                      // In the run that is left out, an exec changed the thread's id, so no two switches agree on it.
                      {runs + "tid != 0 and ts + dur != 23832637273", "51,173209871"},
                      {"select count(*) from sched where end_state = 'Z'", "5"},
                      {"select count(*) from sched where end_state = 'I'", "26"},
                      {"select name from process where pid = 253", "spin"}});
}

TEST(Perfetto, HasThreadStatesFromSwitchRecordsAlone) {
  expect_in_perfetto(
      perfetto_trace_of("x86_64-sideband.data"),
      {{"select state, count(*), sum(dur) from thread_state where state in ('R', 'S') group by state",
        "R,3,1264552;S,3,102460572"},
       {"select category, count(*), sum(dur) from slice group by category", "blocked,3,102460572;runnable,3,1264552"}});
}

TEST(Perfetto, HasWakersAndTheStacksOfSchedulerEvents) {
  RecordingBuilder builder;
  constexpr std::uint64_t kContextSwitch = 1 << 26;
  constexpr std::uint64_t kFields = kUsualFields | PERF_SAMPLE_CALLCHAIN;
  builder.event({.name = "context-switches",
                 .type = PERF_TYPE_SOFTWARE,
                 .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
                 .period = 1,
                 .sample_type = kFields,
                 .flags = kAttrSampleIdAll | kContextSwitch,
                 .ids = {1}});
  builder.event({.name = "sched:sched_waking",
                 .type = PERF_TYPE_TRACEPOINT,
                 .config = 9,
                 .period = 1,
                 .sample_type = kFields | PERF_SAMPLE_RAW,
                 .ids = {2}});
  builder.tracing_data({{"sched",
                         "name: sched_waking\nID: 9\nformat:\n"
                         "\tfield:int common_pid;\toffset:0;\tsize:4;\tsigned:1;\n\n"
                         "\tfield:int pid;\toffset:4;\tsize:4;\tsigned:1;\n\nprint fmt: \"\"\n"}});
  builder.kernel_record(PERF_RECORD_MMAP, builder.encoder().u32(7).u32(7).u64(0x1000).u64(0x1000).u64(0).cstr("//anon"),
                        {.pid = 7, .tid = 7, .time = 1}, PERF_RECORD_MISC_USER);
  add_comm(builder, 7, "a b\xff", 2);
  const auto record_switch = [&](std::uint64_t time, std::uint16_t misc) {
    builder.kernel_record(PERF_RECORD_SWITCH, builder.encoder(), {.pid = 7, .tid = 7, .time = time}, misc);
  };
  const auto leave = [&](std::uint64_t time, std::uint16_t misc) {
    builder.sample(0,
                   {.ip = 0x1110, .pid = 7, .tid = 7, .time = time, .callchain = {PERF_CONTEXT_USER, 0x1110, 0x1010}});
    record_switch(time + 1, PERF_RECORD_MISC_SWITCH_OUT | misc);
  };
  record_switch(100, 0);
  leave(200, 0);
  builder.sample(1, {.ip = 0x1210,
                     .pid = 7,
                     .tid = 8,
                     .time = 500,
                     .cpu = 1,
                     .callchain = {PERF_CONTEXT_USER, 0x1210, 0x1010},
                     .raw = std::string("\10\0\0\0\7\0\0\0", 8)});
  record_switch(550, 0);
  leave(700, PERF_RECORD_MISC_SWITCH_OUT_PREEMPT);
  record_switch(720, 0);
  leave(800, 0);
  const TempDir root;
  std::filesystem::create_directory(root / "tmp");
  root.write("tmp/perf-7.map", "1000 100 main\n1100 100 sleeper\n1200 100 waker\n");

  expect_in_perfetto(
      to_perfetto({"--symfs", root.path(), root.write("perf.data", builder.build())}).out,
      {{"select ts, dur, state, tid from thread_state left join thread w on w.utid = waker_utid order by ts",
        "100,100,Running,NULL;200,300,S,NULL;500,50,R,8;550,150,Running,NULL;700,20,R,NULL;720,80,Running,NULL;"
        "800,-1,S,NULL"},
       {"select process_name, name, ts, dur, " + argument_sql("stack") + ", " + argument_sql("waker_stack") +
            " from thread_slice where category = 'blocked'",
        "a b\\xff,sleeper,200,300,sleeper|main,waker|main"},
       {"select depth, f.name from stack_profile_callsite c join stack_profile_frame f on f.id = frame_id "
        "where c.id = (select callsite_id from perf_sample where ts = 500)",
        "1,waker"}});
}

TEST(Perfetto, HasSystemCallsAsSlicesAndOtherTracepointsWithFields) {
  const std::string calls = "select count(*) from slice where name glob 'raw_syscalls:*'";
  expect_in_perfetto(perfetto_trace_of("x86_64-tp-wide.data"),
                     {{calls, "0"},
                      {"select " + argument_sql("error") +
                           " e, count(*) from slice where category = 'syscall' and name = 'openat' group by e",
                       "NULL,5;ENOENT,5"},
                      {"select count(*) from slice where name = 'syscalls:sys_enter_write'", "2"},
                      {"select tid, " + argument_sql("filename") + ", " + argument_sql("perf_cpu") +
                           " from thread_slice where name = 'sched:sched_process_exec' order by ts limit 1",
                       "266,/opt/w/life,3"}});
  expect_in_perfetto(perfetto_trace_of("x86_64-tp-wide.data", {"--all"}),
                     {{calls, "196"},
                      {"select printf('%x', " + argument_sql("args[1]") + ") from slice where " + argument_sql("id") +
                           " = 257 and name = 'raw_syscalls:sys_enter' order by ts limit 1",
                       "7f26a690f387"}});
}

TEST(Perfetto, KeepsTheLengthsOfNestedSpans) {
  expect_in_perfetto(perfetto_trace_of("x86_64-probes.data"),
                     {{"select count(*), sum(dur) from slice where category = 'probe'", "11,17725006"}});
}

TEST(Perfetto, ShowsLoss) {
  expect_in_perfetto(
      perfetto_trace_of("x86_64-lost.data"),
      {{"select count(*), sum(" + argument_sql("records") + ") from slice where category = 'loss'", "25,6695"},
       {"select count(*) from slice where category = 'tracepoint'", "1305"}},
      "ftrace_cpu_has_data_loss,0;ftrace_cpu_has_data_loss,3");
}

TEST(Perfetto, SelectsFromACompressedPipe) {
  const Outcome outcome = to_perfetto({"-i", "-", "--event", "sched:sched_process_exec", "--event", "cpu-clock"},
                                      read_file(recording_path("x86_64-pipe-zstd.data")));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  expect_in_perfetto(outcome.out, {{kEventSumsSql, "cpu-clock/call-graph=fp,period=2000000/,126,252000000"},
                                   {"select name, count(*) from slice group by name", "sched:sched_process_exec,3"}});
}

TEST(Perfetto, IsTheSameForAnyNumberOfThreads) {
  for (const char* name : {"x86_64-zstd-big.data", "x86_64-tp-wide.data"})
    EXPECT_TRUE(perfetto_trace_of(name, {"-j1"}) == perfetto_trace_of(name, {"-j3"})) << name;
}

TEST(Perfetto, TellsOfSamplesWithoutATime) {
  const Outcome refused = to_perfetto({recording_path("x86_64-no-time.data")});
  EXPECT_EQ(refused.status, 1);
  EXPECT_THAT(refused.err, HasSubstr("needs times"));
  EXPECT_THAT(to_perfetto({recording_path("x86_64-off-cpu.data")}).err, HasSubstr("6 samples without a time"));
}

}  // namespace
}  // namespace perfmill::test
