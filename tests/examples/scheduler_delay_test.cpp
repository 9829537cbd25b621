#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;
using testing::Pair;

struct Row {
  std::uint64_t delays = 0;
  std::uint64_t mean = 0;
  std::uint64_t longest = 0;
};

Outcome scheduler_delay(const std::string& path) { return run({program_path("examples/scheduler_delay"), path}); }

std::map<int, Row> delay_rows(const Outcome& outcome) {
  std::map<int, Row> rows;
  for (const std::string& line : lines_of(outcome.out)) {
    int tid = 0;
    Row row;
    if (std::istringstream(line) >> tid >> row.delays >> row.mean >> row.longest) rows[tid] = row;
  }
  return rows;
}

/// A recording of wake-ups and switches, with only the fields that matter.
class Schedule {
 public:
  static constexpr std::uint32_t kAsleep = 1;
  static constexpr std::uint32_t kPreempted = 0x100;

  Schedule() {
    const std::vector<std::string> names = {"sched_switch", "sched_waking", "sched_wakeup"};
    const std::string switch_fields = field("int prev_pid", 8) + field("int prev_state", 12) +
                                      field("int next_pid", 16) + field("char prev_comm[4]", 20) +
                                      field("char next_comm[4]", 24);
    std::vector<TracepointSpec> formats;
    for (std::uint64_t id = 1; const std::string& name : names) {
      builder_.event({.name = "sched:" + name,
                      .type = PERF_TYPE_TRACEPOINT,
                      .config = id,
                      .sample_type = kUsualFields | PERF_SAMPLE_RAW,
                      .ids = {id}});
      formats.push_back({"sched", "name: " + name + "\nID: " + std::to_string(id) + "\nformat:\n" +
                                      (id == 1 ? switch_fields : field("int pid", 8))});
      ++id;
    }
    builder_.tracing_data(formats);
  }

  void change(std::uint64_t time, std::uint32_t from, std::uint32_t state, std::uint32_t to) {
    add(0, time, Encoder().u64(1).u32(from).u32(state).u32(to).cstr("job").cstr("job"));
  }
  void waking(std::uint64_t time, std::uint32_t tid) { add(1, time, Encoder().u64(2).u32(tid)); }
  void wakeup(std::uint64_t time, std::uint32_t tid) { add(2, time, Encoder().u64(3).u32(tid)); }
  void lose(std::uint64_t time, std::uint64_t count) {
    builder_.kernel_record(PERF_RECORD_LOST, Encoder().u64(1).u64(count), {.time = time});
  }

  Outcome measure() const { return scheduler_delay(TempDir().write("perf.data", builder_.build())); }

 private:
  static std::string field(const std::string& declaration, int offset) {
    return "\tfield:" + declaration + ";\toffset:" + std::to_string(offset) + ";\tsize:4;\tsigned:1;\n";
  }
  void add(std::size_t event, std::uint64_t time, const Encoder& payload) {
    builder_.sample(event, {.time = time, .raw = payload.data()});
  }

  RecordingBuilder builder_;
};

// The values are those of `perf sched latency -p` of perf 7.2, in microseconds.
TEST(SchedulerDelay, AgreesWithPerfSchedLatency) {
  const std::map<int, Row> expected = {
      {11, {2, 166, 267}},      {15, {21, 1488, 4162}}, {18, {1, 41, 41}},     {24, {1, 22, 22}},
      {30, {1, 30, 30}},        {36, {1, 47, 47}},      {37, {1, 207, 207}},   {60, {1, 200, 200}},
      {132, {1, 111, 111}},     {137, {1, 73, 73}},     {247, {2, 207, 235}},  {249, {4, 1124, 2349}},
      {251, {1, 10918, 10918}}, {252, {6, 1038, 5546}}, {253, {7, 294, 1002}}, {254, {2, 1259, 1494}}};
  const Outcome outcome = scheduler_delay(recording_path("x86_64-sched.data"));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  std::map<int, Row> rows = delay_rows(outcome);
  EXPECT_EQ(rows.size(), expected.size());
  for (const auto& [tid, row] : expected) {
    const auto& [delays, mean, longest] = rows[tid];
    EXPECT_THAT((Row{delays, (mean + 500) / 1000, (longest + 500) / 1000}),
                FieldsAre(row.delays, row.mean, row.longest))
        << "thread " << tid;
  }
}

TEST(SchedulerDelay, MeasuresFromTheFirstWakeUpOrFromAPreemption) {
  Schedule schedule;
  schedule.waking(100, 1);
  schedule.wakeup(105, 1);
  schedule.change(110, 0, 0, 1);
  schedule.waking(120, 1);  // It runs already.
  schedule.wakeup(190, 2);
  schedule.change(200, 1, Schedule::kPreempted, 2);
  schedule.change(250, 2, Schedule::kAsleep, 1);
  schedule.change(300, 1, 0, 2);  // Its wake-up is not in the recording.
  schedule.change(330, 2, Schedule::kAsleep, 1);
  schedule.change(400, 1, Schedule::kAsleep, 0);
  EXPECT_THAT(delay_rows(schedule.measure()),
              ElementsAre(Pair(1, FieldsAre(3, 30, 50)), Pair(2, FieldsAre(1, 10, 10))));
}

TEST(SchedulerDelay, MeasuresNoWaitAcrossALoss) {
  Schedule schedule;
  schedule.waking(100, 1);
  schedule.lose(5000, 12);
  schedule.change(5010, 0, 0, 1);
  schedule.waking(5020, 2);
  schedule.change(5027, 1, Schedule::kAsleep, 2);
  const Outcome outcome = schedule.measure();
  EXPECT_THAT(delay_rows(outcome), ElementsAre(Pair(2, FieldsAre(1, 7, 7))));
  EXPECT_THAT(outcome.err, HasSubstr("12 records were lost"));
}

TEST(SchedulerDelay, SaysHowToRecord) {
  const Outcome outcome = scheduler_delay(recording_path("x86_64-lost.data"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("perf sched record"));
}

}  // namespace
}  // namespace perfmill::test
