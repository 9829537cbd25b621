#include <gmock/gmock.h>

#include <filesystem>

#include "perfmill/report.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/tasks.hpp"
#include "symbols/stack_support.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

std::string csv_of(const std::string& name, ProfileOptions options, const ReportOptions& report = {}) {
  const std::string root = bundled_root(name.substr(0, name.find('-')));
  if (std::filesystem::exists(root)) options.symbols.symfs = root;
  std::string text;
  write_report(report_costs(build_profile(open_bundled(name), options), report), {ReportFormat::csv},
               [&text](std::string_view piece) { text += piece; });
  return text;
}

TEST(Totals, CountASampleOnceAndKeepEventsApart) {
  RecordingBuilder builder;
  builder.event({.name = "cycles", .sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN, .ids = {1}});
  builder.event({.name = "instructions", .sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN, .ids = {2}});
  builder.event({.name = "without stacks", .sample_type = kUsualFields, .ids = {3}});
  // Nothing is mapped, so all three frames are of the one function without a name.
  for (std::uint64_t i = 0; i < 60'000; ++i) {
    builder.sample(i % 3, {.ip = 0x1000,
                           .time = 1000 + i,
                           .period = 10 + i % 3,
                           .callchain = {PERF_CONTEXT_USER, 0x1000, 0x2000 + i, 0x1000}});
  }
  const std::string bytes = builder.build();
  for (const unsigned threads : {1, 3}) {
    const Profile profile = build_profile(open_bytes(bytes), {.stacks = false, .totals = true, .threads = threads});
    EXPECT_THAT(profile.totals,
                ElementsAre(FieldsAre(0, "", "", 20'000, 200'000), FieldsAre(1, "", "", 20'000, 220'000)));
    EXPECT_EQ(profile.stacks.size(), 1U);
  }
}

// The reports from stacks are those that report_test.cpp holds against perf's.
TEST(Totals, GiveTheReportThatStacksGive) {
  for (const std::string& name : all_recordings()) {
    const std::string expected = csv_of(name, {});
    EXPECT_EQ(csv_of(name, {.stacks = false, .totals = true}), expected) << name;
    EXPECT_EQ(csv_of(name, {.totals = true}), expected) << name;
  }
}

TEST(Totals, SufficeOnlyForRowsByFunction) {
  using enum ReportKey;
  EXPECT_TRUE(totals_suffice({}));
  EXPECT_TRUE(totals_suffice({{symbol, dso}}));
  for (const ReportOptions& other : {ReportOptions{{dso}}, ReportOptions{{comm, symbol}},
                                     ReportOptions{{symbol, srcline}}, ReportOptions{.inline_frames = true}}) {
    EXPECT_FALSE(totals_suffice(other));
    EXPECT_EQ(csv_of("x86_64-callgraph-fp.data", {.stacks = false, .totals = true}, other),
              csv_of("x86_64-callgraph-fp.data", {.stacks = false}, other));
  }
}

// perf 7.2 gives `worker` 63.56% with its children.
TEST(Totals, AreInTheCommandsTable) {
  const Outcome outcome = run_perfmill(
      {"report", "--children", "--symfs", bundled_root("x86_64"), recording_path("x86_64-callgraph-fp.data")});
  EXPECT_THAT(outcome.out, testing::ContainsRegex("63\\.56%[^\n]* worker"));
}

}  // namespace
}  // namespace perfmill::test
