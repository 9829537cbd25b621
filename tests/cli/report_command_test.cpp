#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

Outcome report(const RecordingBuilder& builder, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"report", "-"});
  return run_perfmill(arguments, builder.build());
}

json rows_of(const Outcome& outcome) { return json::parse(outcome.out).at("events").at(0).at("rows"); }

/// Thread N has the Nth name, and is sampled once.
RecordingBuilder named_threads(const std::vector<std::string>& names) {
  RecordingBuilder builder;
  builder.event({.name = "cycles", .ids = {1}});
  for (std::int32_t pid = 1; const std::string& name : names) {
    add_comm(builder, pid, name, 1);
    add_sample(builder, pid++, 2);
  }
  return builder;
}

TEST(ReportCommand, CsvCellsStayText) {
  const std::vector<std::pair<std::string, std::string>> cells{
      {"=1+1", "'=1+1"}, {"+x", "'+x"},   {"-x", "'-x"}, {"@SUM(A1)", "'@SUM(A1)"},  {" =1", "' =1"},
      {"'x", "''x"},     {"1e5", "'1e5"}, {"7z", "7z"},  {"\t=a\n", "\\x09=a\\x0a"}, {"a\",=b", "a\"\",=b"}};
  for (const auto& [name, cell] : cells) {
    EXPECT_EQ(report(named_threads({name}), {"--csv", "--sort", "comm"}).out,
              "event,comm,self_share,self_period,self_samples,total_share,total_period,total_samples\n\"cycles\",\"" +
                  cell + "\",1,1,1,,,\n");
  }
}

TEST(ReportCommand, SaysWhatItsLimitLeftOut) {
  const RecordingBuilder builder = named_threads(std::vector<std::string>(40, "w"));
  EXPECT_THAT(report(builder, {"--sort", "pid"}).out, HasSubstr("Left out: 10 rows with 25.00% self"));
  EXPECT_EQ(lines_of(report(builder, {"--sort", "pid", "--limit", "0"}).out).size(), 42U);
  EXPECT_EQ(rows_of(report(builder, {"--sort", "pid", "--json"})).size(), 40U);
  EXPECT_THAT(report(builder, {"--sort", "pid", "--json", "--limit", "1"}).out, HasSubstr("\"rows_left_out\": 39"));
  EXPECT_EQ(report(builder, {"--pid", "99"}).out, "No samples.\n");
}

TEST(ReportCommand, CountsBranchesAndTheirMisses) {
  constexpr std::uint64_t kMissed = 1;
  constexpr std::uint64_t kPredicted = 2;
  constexpr std::uint64_t kCycle = 16;
  RecordingBuilder builder;
  builder.event({.name = "cycles", .sample_type = kUsualFields | PERF_SAMPLE_BRANCH_STACK, .ids = {1}});
  const BranchSpec loop{0x20, 0x10, kPredicted + 5 * kCycle};
  builder.sample(0, {.time = 1, .branches = {loop, {0x30, 0x40, kMissed}, loop, {}}});
  builder.sample(0, {.time = 2, .branches = {loop}});

  const json rows = rows_of(report(builder, {"--branches", "--json"}));
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0].at("from_address"), "0x20");
  EXPECT_EQ(rows[0].at("to_address"), "0x10");
  EXPECT_EQ(rows[0].at("share"), 0.75);
  EXPECT_EQ(rows[0].at("cycles"), 15);
  EXPECT_EQ(rows[1].at("mispredicted"), 1);
  EXPECT_EQ(rows[1].at("cycles"), nullptr);
  EXPECT_THAT(report(builder, {"--branches"}).out, HasSubstr("1 mispredicted, which is 25.00%"));
}

TEST(ReportCommand, GivesLatencyPercentilesByLevel) {
  RecordingBuilder builder;
  builder.event({.name = "mem", .sample_type = kUsualFields | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC, .ids = {1}});
  const std::uint64_t load = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT);
  for (std::uint64_t latency = 1; latency <= 200; ++latency) {
    // The older and the newer way to say the same.
    const std::uint64_t level = latency % 2 != 0 ? PERF_MEM_S(LVL, L2) : PERF_MEM_S(LVLNUM, L2);
    builder.sample(0, {.ip = latency % 7, .time = latency, .weight = latency, .data_src = load | level});
  }
  builder.sample(0, {.time = 300, .data_src = PERF_MEM_S(OP, STORE) | PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, MISS)});

  json rows = rows_of(report(builder, {"--memory", "--json"}));
  ASSERT_EQ(rows.size(), 2U);
  rows[0].erase("share");
  EXPECT_EQ(rows[0], json::parse(R"({"operation": "load", "level": "l2 hit", "samples": 200, "latency_share": 1,
      "latency_samples": 200, "latency_sum": 20100, "latency_p50": 100, "latency_p90": 180, "latency_p99": 198,
      "latency_max": 200})"));
  EXPECT_EQ(rows[1].at("operation"), "store");
  EXPECT_EQ(rows[1].at("level"), "l1 miss");
  EXPECT_EQ(rows[1].at("latency_p50"), nullptr);
}

TEST(ReportCommand, SaysWhyItCannot) {
  const auto expect_refusal = [](const std::vector<std::string>& arguments, int status, const std::string& cause) {
    const Outcome outcome = report(named_threads({"w"}), arguments);
    EXPECT_EQ(outcome.status, status);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  };
  expect_refusal({"--sort", "size"}, 2, "'size' is none of");
  expect_refusal({"--json", "--csv"}, 2, "exclude each other");
  expect_refusal({"--branches", "--memory"}, 2, "exclude each other");
  expect_refusal({"--limit", "-1"}, 2, "not a number of rows");
  expect_refusal({"--branches"}, 1, "record with -b");
  expect_refusal({"--memory"}, 1, "perf mem record");
  expect_refusal({"--function", "f"}, 1, "no sample is in a function named 'f'");
}

TEST(DiffCommand, FindsNoChangeFromARecordingToItself) {
  const std::string path = recording_path("x86_64-mixed.data");
  const Outcome outcome = run_perfmill({"diff", "--json", path, path});
  const json events = json::parse(outcome.out).at("events");
  ASSERT_EQ(events.size(), 4U);
  EXPECT_EQ(events[0].at("before_samples"), 70);
  for (const json& row : events[0].at("rows")) EXPECT_EQ(row.at("self_change"), 0);
  EXPECT_THAT(run_perfmill({"diff", path, path}).out, HasSubstr("No row changed"));
  EXPECT_EQ(run_perfmill({"diff", path}).status, 2);
  EXPECT_EQ(run_perfmill({"diff", "-", "-"}).status, 2);
}

TEST(DiffCommand, TellsWhichRecordingIsDamagedOrLostSamples) {
  const std::string whole = recording_path("x86_64-callgraph-fp.data");
  const std::string cut = recording_path("x86_64-cut-in-half.data");
  const Outcome outcome = run_perfmill({"diff", whole, cut});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, HasSubstr(cut + ": at offset"));
  const std::string lossy = recording_path("x86_64-lost-sideband.data");
  EXPECT_THAT(run_perfmill({"diff", whole, lossy}).err, HasSubstr(lossy + ": the recording says that it lost"));
}

}  // namespace
}  // namespace perfmill::test
