#include "perfmill/borrowing.hpp"

#include <gmock/gmock.h>

#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;

std::string format_of(const std::string& name, int id, int size) {
  return "name: " + name + "\nID: " + std::to_string(id) +
         "\nformat:\n\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n"
         "\tfield:char text[" +
         std::to_string(size) + "];\toffset:8;\tsize:" + std::to_string(size) + ";\tsigned:0;\n\nprint fmt: \"\"\n";
}

class BorrowingFromTracefs : public testing::Test {
 protected:
  void add_format(const std::string& name, int id, int size) const {
    run({"mkdir", "-p", dir_ / ("events/demo/" + name)});
    dir_.write("events/demo/" + name + "/format", format_of(name, id, size));
  }

  /// For tracepoint 5, with a payload of 32 bytes.
  Outcome dump(char type = 5, const std::string& name = "") const {
    RecordingBuilder builder({.pipe = true});
    builder.event({.name = name,
                   .type = PERF_TYPE_TRACEPOINT,
                   .config = 5,
                   .sample_type = kUsualFields | PERF_SAMPLE_RAW,
                   .ids = {1}});
    builder.sample(0, {.time = 1, .raw = type + std::string(7, '\0') + "hello" + std::string(19, '\0')});
    return run_perfmill({"dump", "--json", "-", "--tracefs", dir_.path()}, builder.build());
  }

  static void expect_refusal(const Outcome& outcome, const std::string& reason) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  }

  TempDir dir_;
};

TEST_F(BorrowingFromTracefs, TakesAFormatThatFits) {
  add_format("other", 6, 24);
  EXPECT_THAT(dump().err, HasSubstr("still has no format"));
  add_format("greet", 5, 24);
  const Outcome outcome = dump();
  EXPECT_THAT(outcome.out, HasSubstr(R"("text":"hello")"));
  EXPECT_THAT(outcome.out, HasSubstr("demo:greet"));
  EXPECT_THAT(outcome.err, HasSubstr("nothing shows whether"));
}

TEST_F(BorrowingFromTracefs, RefusesOneThatDoesNot) {
  add_format("greet", 5, 64);
  expect_refusal(dump(), "do not hold the field text");
  add_format("greet", 5, 8);
  expect_refusal(dump(), "where the format has 16");
  add_format("greet", 5, 24);
  expect_refusal(dump(9), "is of tracepoint 9, not 5");
  expect_refusal(dump(5, "demo:part"), "the ID of demo:part is that of demo:greet");
  add_format("twin", 5, 24);
  expect_refusal(dump(), "have the same ID");
}

TEST(Borrowing, NamesAKilledRecordingAfterOneOfTheSameCommand) {
  const Recording recording =
      Recording::open(recording_path("x86_64-killed-tracepoints.data"), {.like = recording_path("x86_64-pipe.data")});
  EXPECT_EQ(recording.events()[0].name(), "sched:sched_switch");
  EXPECT_EQ(recording.events()[2].name(), "cpu-clock/call-graph=fp,period=2000000/");
  EXPECT_TRUE(recording.borrowing().missing.empty());
  EXPECT_THAT(recording.borrowing().lenders.at(0).agrees_in, testing::Contains("kernel build id"));
  const Pass pass(recording, {.selection = {.events = {"sched:sched_switch"}}});
  ASSERT_FALSE(pass.samples.empty());
  for (const Sample& sample : pass.samples) EXPECT_EQ(sample.field("prev_pid")->as_signed(), *sample.tid());
}

TEST(Borrowing, TakesOneBadPayloadForDamage) {
  const TempDir dir;
  const OpenOptions options{.like = recording_path("x86_64-pipe.data")};
  std::string bytes = read_file(recording_path("x86_64-killed-tracepoints.data"));
  const Pass pass(open_bytes(bytes));
  const Sample& sample = *std::ranges::find_if(pass.samples, [](const Sample& one) { return !one.raw().empty(); });
  bytes[sample.record().offset() + (sample.raw().data() - sample.record().bytes().data())] ^= 0x55;
  EXPECT_EQ(Recording::open(dir.write("perf.data", bytes), options).borrowing().payloads_unfit, 1U);
}

TEST(Borrowing, ReplacesThePlaceholdersOfARepairButNeverTheLender) {
  const TempDir dir;
  const std::string lender = dir.write("lender.data", read_file(recording_path("x86_64-pipe.data")));
  run_perfmill({"repair", recording_path("x86_64-killed-tracepoints.data"), "-o", dir / "bare.data"});
  run_perfmill({"repair", dir / "bare.data", "--like", lender, "-o", dir / "whole.data"});
  const Recording whole = Recording::open(dir / "whole.data");
  EXPECT_EQ(whole.events()[0].name(), "sched:sched_switch");
  EXPECT_EQ(whole.events()[0].tracepoint()->name(), "sched_switch");
  EXPECT_THAT(run_perfmill({"repair", dir / "bare.data", "--like", lender, "-f", "-o", lender}).err,
              HasSubstr("would overwrite"));
}

TEST(Borrowing, FillsOnlyWhatIsMissingAndOnlyForEqualAttrs) {
  const TempDir dir;
  const auto build = [](const std::string& first_name, const std::string& second_name, std::uint64_t period) {
    RecordingBuilder builder;
    builder.event({.name = first_name, .ids = {1}})
        .event({.name = second_name, .config = 1, .period = period, .ids = {2}});
    return builder.sample(0, {}).build();
  };
  const OpenOptions options{.like = dir.write("other.data", build("a", "b", 10))};
  const Recording nameless = Recording::open(dir.write("nameless.data", build("", "", 20)), options);
  EXPECT_EQ(nameless.events()[0].name(), "a");
  EXPECT_FALSE(nameless.events()[1].has_recorded_name());
  EXPECT_EQ(nameless.borrowing().missing.size(), 1U);
  EXPECT_EQ(Recording::open(dir.write("named.data", build("x", "y", 10)), options).events()[0].name(), "x");
}

TEST(Borrowing, RefusesAnotherMachineAndSuggestsItself) {
  const std::string killed = recording_path("x86_64-killed-tracepoints.data");
  EXPECT_THAT(run_perfmill({"info", killed, "--like", recording_path("s390x-pipe.data")}).err, HasSubstr("big-endian"));
  EXPECT_THAT(run_perfmill({"info", killed, "--like", recording_path("arm64-mixed.data")}).err,
              HasSubstr("not of the same boot"));
  EXPECT_THAT(run_perfmill({"stats", killed}).err, HasSubstr("--like"));
}

}  // namespace
}  // namespace perfmill::test
