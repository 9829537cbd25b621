// Arm SPE, on the written recordings in spe_data, and against what perf 7.2 printed of them.
#include <gmock/gmock.h>

#include <sstream>

#include "perfmill/perfmill.hpp"
#include "stream/stored_events.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string spe_path(const std::string& name) { return recording_path("../spe_data/" + name); }
std::string spe_text(const std::string& name) { return run({"gzip", "-dc", spe_path(name + ".txt.gz")}).out; }

TEST(ArmSpe, ScriptEqualsPerf) {
  const std::vector<std::string> cases = lines_of(read_file(spe_path("cases.txt")));
  ASSERT_FALSE(cases.empty());
  for (const std::string& line : cases) {
    std::istringstream words(line);
    std::string name;
    std::string recording;
    words >> name >> recording;
    std::vector<std::string> command{"script", "-i", spe_path(recording)};
    for (std::string word; words >> word;) command.push_back(word);
    const std::string expected = spe_text(name);
    ASSERT_FALSE(expected.empty()) << name;
    EXPECT_EQ(run_perfmill(command).out, expected) << name;
  }
}

TEST(ArmSpe, IsTheSameFromAPipe) {
  EXPECT_EQ(run_perfmill({"script", "-i", "-"}, read_file(spe_path("context-pipe.data"))).out, spe_text("default"));
}

TEST(ArmSpe, IsTheSameInSmallSlicesAndOnSeveralThreads) {
  const auto samples = [](const ReadOptions& options) {
    std::vector<std::string> all;
    for (const Record& record : Recording::open(spe_path("context.data")).records(options)) {
      if (!record.is<Sample>()) continue;
      all.push_back(std::string(record.event()->name()).append(detail::as_text(record.bytes())));
    }
    return all;
  };
  const std::vector<std::string> whole = samples({.expand_samples = true});
  EXPECT_EQ(whole.size(), lines_of(spe_text("default")).size());
  EXPECT_EQ(samples({.expand_samples = true, .memory_budget = 512, .threads = 3}), whole);
}

TEST(ArmSpe, StepsOverUnknownPacketsAndCountsCutRecordsAsLoss) {
  const Recording recording = Recording::open(spe_path("faulty.data"), {.itrace = "M"});
  std::vector<std::uint64_t> latencies;
  std::uint64_t lost = 0;
  for (const Record& record : recording.records({.expand_samples = true})) {
    if (const auto sample = record.as<Sample>()) latencies.push_back(sample->weight()->value);
    if (const auto loss = record.as<LostSamples>()) lost += loss->count();
  }
  EXPECT_THAT(latencies, ElementsAre(1, 3, 5, 7));
  EXPECT_EQ(lost, 3U);

  const std::string said = run_perfmill({"report", spe_path("faulty.data")}).err;
  EXPECT_THAT(said, HasSubstr("lost 3 records"));
  EXPECT_THAT(said, HasSubstr("cut short 1 time"));
  EXPECT_THAT(said, HasSubstr("collided and were dropped in 1 piece"));
  EXPECT_THAT(run_perfmill({"doctor", spe_path("faulty.data")}).out,
              testing::AllOf(HasSubstr("only a part of 3 records"), Not(HasSubstr("PMU dropped"))));
}

TEST(ArmSpe, LeavesWhatIsStoredAsItIs) {
  const Recording recording = Recording::open(spe_path("context.data"));
  EXPECT_EQ(stream::stored_events(recording).size(), 1U);
  EXPECT_EQ(recording.events().size(), 11U);
  EXPECT_EQ(collect_statistics(recording).events.size(), 1U);
  for (const std::string command : {"dump", "stats", "info"}) {
    const Outcome outcome = run_perfmill({command, spe_path("context.data")});
    EXPECT_EQ(outcome.out, run_perfmill({command, spe_path("context.data"), "--no-itrace"}).out) << command;
    EXPECT_THAT(outcome.out + outcome.err, Not(testing::AnyOf(HasSubstr("l1d-miss"), HasSubstr("not decoded"))));
  }
}

TEST(ArmSpe, SurvivesPackAndRepairButIsNotCut) {
  const TempDir directory;
  for (const std::string command : {"pack", "repair"}) {
    const std::string copy = directory.path() + "/" + command;
    ASSERT_EQ(run_perfmill({command, spe_path("context.data"), "-o", copy}).status, 0);
    EXPECT_EQ(run_perfmill({"script", copy}).out, spe_text("default")) << command;
    EXPECT_EQ(stream::stored_events(Recording::open(copy)).size(), 1U);
  }
  const Outcome cut = run_perfmill({"filter", spe_path("context.data"), "-C", "0", "-o", directory.path() + "/cut"});
  EXPECT_EQ(cut.status, 1);
  EXPECT_THAT(cut.err, HasSubstr("holds a hardware trace"));
}

TEST(ArmSpe, SelectsDecodedEventsByName) {
  std::string expected;
  for (const std::string& line : lines_of(spe_text("default"))) {
    if (line.find(" llc-miss: ") != std::string::npos) expected += line + "\n";
  }
  EXPECT_EQ(run_perfmill({"script", spe_path("context.data"), "--event", "llc-miss"}).out, expected);
}

TEST(ArmSpe, CountsEachAccessOnceInTheMemoryReport) {
  const auto is_access = [](const std::string& line) { return line.find(" memory: ") != std::string::npos; };
  const std::string count = std::to_string(std::ranges::count_if(lines_of(spe_text("default")), is_access));
  const std::string report = run_perfmill({"report", "--memory", spe_path("context.data")}).out;
  EXPECT_THAT(report, HasSubstr("memory: " + count + " samples"));
  EXPECT_THAT(report, Not(HasSubstr("l1d-miss")));
}

TEST(ArmSpe, GivesNoLevelToWhatIsNeitherLoadNorStore) {
  const Profile profile = build_profile(Recording::open(spe_path("context.data"), {.itrace = "M"}), {.accesses = true});
  std::uint64_t others = 0;
  for (const Profile::Access& access : profile.accesses) {
    const auto operation = access.source.operation();
    if (operation.has(MemoryOperation::load) || operation.has(MemoryOperation::store)) continue;
    others += access.samples;
    EXPECT_TRUE(access.source.level().empty());
  }
  EXPECT_NE(others, 0U);
}

// The file has 2 pieces of 60 records on each of 4 CPUs.
TEST(ArmSpe, GivesGoASampleForEachRecord) {
  const TempDir directory;
  ASSERT_EQ(run_perfmill({"convert", spe_path("context.data"), "--to-pprof", directory / "out"}).status, 0);
  const std::string top =
      run({"go", "tool", "pprof", "-top", "-symbolize=none", "-sample_index=samples", directory / "out"}).out;
  EXPECT_THAT(top, HasSubstr(" of 480 total"));
}

TEST(ArmSpe, GivesTheTablesARowForEachSample) {
  ArrowArrayStream stream{};
  Tables(Recording::open(spe_path("context.data"))).export_stream({}, &stream);
  std::int64_t rows = 0;
  for (ArrowArray array{}; stream.get_next(&stream, &array) == 0 && array.release != nullptr; array.release(&array))
    rows += array.length;
  stream.release(&stream);
  EXPECT_EQ(rows, std::ssize(lines_of(spe_text("default"))));
}

TEST(ArmSpe, RefusesLettersWithoutMeaning) {
  EXPECT_THAT(run_perfmill({"script", "--itrace=i10us"}).err, HasSubstr("counts records"));
  EXPECT_THAT(run_perfmill({"report", "--itrace=g"}).err, HasSubstr("'g' means nothing"));
  EXPECT_THAT(run_perfmill({"script", "--itrace=cr"}).err, HasSubstr("Intel PT and CoreSight, `perf inject --itrace`"));
  EXPECT_THROW(Recording::open(spe_path("context.data"), {.itrace = "x"}), Error);
}

TEST(HardwareTraces, ThatAreNotDecodedAreToldOfByEveryCommand) {
  const TempDir directory;
  const std::string input = spe_path("coresight.data");
  const std::string output = directory.path() + "/";
  for (std::vector<std::string> command : {std::vector<std::string>{"info"},
                                           {"stats"},
                                           {"dump"},
                                           {"script"},
                                           {"report"},
                                           {"report", "-i", spe_path("context.data")},
                                           {"annotate"},
                                           {"doctor"},
                                           {"latency"},
                                           {"diff", input},
                                           {"flamegraph", "-o", "-"},
                                           {"convert", "--to-folded", "-"},
                                           {"pack", "-o", output + "packed"},
                                           {"repair", "-o", output + "repaired"},
                                           {"filter", "-C", "0", "-o", output + "cut"}}) {
    command.push_back(input);
    EXPECT_THAT(run_perfmill(command).err,
                HasSubstr("(CoreSight), which is not decoded; `perf inject --itrace` makes a file"))
        << command.front();
  }
  EXPECT_THAT(run_perfmill({"script", input, "--no-itrace"}).err, Not(HasSubstr("not decoded")));
}

}  // namespace
}  // namespace perfmill::test
