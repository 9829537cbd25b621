// What can go wrong around a command while it runs.

#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <nlohmann/json.hpp>

#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::size_t kSamples = 60'000;
constexpr std::size_t kSampleSize = 56;

/// More than a pipe holds, and than is read ahead.
std::string long_recording(const BuilderOptions& options = {}) {
  RecordingBuilder builder(options);
  builder.event({.ids = {1}});
  for (std::size_t i = 0; i < kSamples; ++i) builder.sample(0, {.time = i + 1});
  return builder.build();
}

class Mishap : public testing::Test {
 protected:
  /// Runs in the test's directory, with the command as `$0`.
  Outcome shell(const std::string& script) const {
    return run({"bash", "-c", R"(cd "$1" && export TMPDIR=$1; )" + script, program_path("perfmill"), dir_.path()});
  }

  TempDir dir_;
};

TEST_F(Mishap, AFileThatShrinksGivesWhatIsLeft) {
  const std::string bytes = long_recording();
  for (const Order order : {Order::file, Order::causal, Order::time}) {
    const std::string path = dir_.write("perf.data", bytes);
    const Recording recording = Recording::open(path);
    Reader reader = recording.records(order);
    ASSERT_EQ(::truncate(path.c_str(), static_cast<off_t>(bytes.size() - 1000 * kSampleSize - 1)), 0);
    std::uint64_t count = 0;
    for (const Record& record : reader) ASSERT_EQ(record.time(), ++count);
    EXPECT_EQ(count, kSamples - 1001);
    EXPECT_EQ(recording.records_read(), count);
    ASSERT_EQ(recording.damage().size(), 1U);
    EXPECT_THAT(recording.damage()[0].message, HasSubstr("shrank"));
  }
}

TEST_F(Mishap, AFileThatShrinksUnderTheCommandIsStatus3) {
  dir_.write("perf.data", long_recording());
  const Outcome outcome = shell(R"("$0" dump -j 2 | { read -r; : >perf.data; cat >/dev/null; }; exit $PIPESTATUS)");
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(lines_of(outcome.err), ElementsAre(HasSubstr("shrank")));
}

TEST_F(Mishap, AClosedOutputEndsTheCommandQuietlyBySigpipe) {
  dir_.write("perf.data", long_recording());
  const Outcome outcome = shell(R"("$0" dump -j 4 | head -c 1; exit $PIPESTATUS)");
  EXPECT_EQ(outcome.status, 128 + SIGPIPE);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Mishap, AClosedOutputIsAQuietEndForEveryFormat) {
  dir_.write("perf.data", long_recording());
  for (const std::string command : {"convert --to-json -", "convert --to-folded -", "convert --to-pprof -",
                                    "flamegraph -o -", "filter -o -", "convert --to-json /dev/stdout"}) {
    const Outcome outcome = shell(R"(exec > >(:); wait $!; "$0" )" + command + " perf.data");
    EXPECT_EQ(outcome.status, 128 + SIGPIPE) << command;
    EXPECT_EQ(outcome.err, "") << command;
  }
}

TEST_F(Mishap, WhatFollowsARecordingIsTold) {
  const auto samples = [](bool pipe, std::uint64_t count) {
    RecordingBuilder builder({.pipe = pipe});
    builder.event({.name = "cycles", .ids = {1}});
    for (std::uint64_t time = 1; time <= count; ++time) builder.sample(0, {.time = time});
    return builder.build();
  };
  for (const bool first_is_pipe : {false, true}) {
    for (const std::string& rest : {samples(false, 5), samples(true, 5), std::string("the end\n")}) {
      const std::string first = samples(first_is_pipe, 3);
      dir_.write("joined", first + rest);
      for (const std::string input : {"joined", "<(cat joined)", "<(gzip <joined)"}) {
        const Outcome outcome = shell(R"("$0" script -F time )" + input);
        EXPECT_EQ(outcome.status, 3) << input;
        EXPECT_EQ(lines_of(outcome.out).size(), 3U) << input;
        EXPECT_THAT(outcome.err, HasSubstr("at offset " + std::to_string(first.size())));
        EXPECT_THAT(outcome.err, HasSubstr(rest.starts_with("PERF") ? "another recording follows" : "follow"));
        EXPECT_THAT(outcome.err, HasSubstr("skipped " + std::to_string(rest.size()) + " bytes"));
      }
    }
  }
}

class UnnamedInput : public Mishap {
 protected:
  UnnamedInput() {
    for (const auto& [name, time] : {std::pair{"perf.data", 1U}, {"fresh", 2U}}) {
      dir_.write(name,
                 RecordingBuilder({.pipe = true}).event({.ids = {1}}).sample(0, {.time = time * 1000ULL}).build());
    }
  }
  static constexpr const char* kOld = "0.000001";
  static constexpr const char* kFresh = "0.000002";
};

TEST_F(UnnamedInput, IsARecordingOnStandardInput) {
  for (const std::string feed :
       {"cat fresh |", "gzip <fresh |", "<fresh", "{ head -c 3 fresh; sleep 0.1; tail -c +4 fresh; } |"}) {
    const Outcome outcome = shell(feed + R"( "$0" script -F time)");
    EXPECT_THAT(outcome.out, HasSubstr(kFresh)) << feed;
    EXPECT_EQ(outcome.err, "") << feed;
  }
}

TEST_F(UnnamedInput, WaitsForARecorderThatIsSlowerThanAnIdlePipeMayBe) {
  dir_.write("perf", "sleep 1.5; cat fresh");
  const Outcome outcome = shell(R"(sh perf record -o - | cat | { "$0" script -F time; true; })");
  EXPECT_THAT(outcome.out, HasSubstr(kFresh));
  EXPECT_EQ(outcome.err, "");
}

TEST_F(UnnamedInput, LeavesOtherInputWhereItIs) {
  for (const std::string filter : {"cat", "gzip"}) {
    const Outcome outcome = shell("seq 5000 | " + filter + R"( | { "$0" script -F time; zcat -f | wc -l; })");
    EXPECT_THAT(lines_of(outcome.out), ElementsAre(HasSubstr(kOld), "5000")) << filter;
  }
}

TEST_F(UnnamedInput, SaysThatItReadsPerfDataIfThePipeBringsNone) {
  for (const std::string feed : {"false |", "echo text |", "mkfifo idle; exec <>idle;"}) {
    const Outcome outcome = shell(feed + R"( "$0" script -F time; true)");
    EXPECT_THAT(outcome.out, HasSubstr(kOld)) << feed;
    EXPECT_THAT(outcome.err, HasSubstr("reading perf.data")) << feed;
  }
}

TEST_F(UnnamedInput, IsNotTheBaselineOnStandardInput) {
  EXPECT_EQ(shell(R"(cat fresh | "$0" flamegraph --baseline - -o page)").status, 0);
}

TEST_F(Mishap, KallsymsMayComeFromAPipe) {
  const std::string data = recording_path("armhf-mixed.data");
  const std::string list = recording_path("../symbols_data/kernel/armhf.kallsyms");
  for (const std::string& command : {"script " + data, "diff " + data + " " + data}) {
    const std::string from_file = shell(R"("$0" )" + command + " --kallsyms " + list).out;
    EXPECT_NE(from_file, shell(R"("$0" )" + command).out);
    EXPECT_EQ(shell(R"("$0" )" + command + " --kallsyms <(cat " + list + ")").out, from_file);
  }
}

TEST_F(Mishap, AFileIsNoPlaceToLookForBinaries) {
  dir_.write("perf.data", long_recording());
  for (const std::string option : {"--debug-dir", "--symfs"}) {
    const Outcome outcome = shell(R"("$0" report )" + option + " perf.data");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("perf.data: it is not a directory"));
  }
}

TEST_F(Mishap, NoOutputReplacesAnInput) {
  const std::string recording = RecordingBuilder().event({.ids = {1}}).sample(0, {.time = 1}).build();
  dir_.write("perf.data", recording);
  const std::vector<std::array<std::string, 3>> inputs{{"--kallsyms list", "list", "ffff0000 T _text\n"},
                                                       {"--vmlinux kernel", "kernel", "any"},
                                                       {"--like other", "other", recording},
                                                       {"", "program", "\177ELF"},
                                                       {"", "perf-1.map", "1000 10 hot\n"}};
  for (const auto& [option, name, contents] : inputs) {
    dir_.write(name, contents);
    for (std::string command : {"convert --to-json", "convert --to-folded", "convert --to-pprof", "flamegraph -o"}) {
      command.append(" ./").append(name).append(" -f ").append(option);
      EXPECT_THAT(shell(R"("$0" )" + command).err, HasSubstr("would overwrite")) << command;
      EXPECT_EQ(read_file(dir_ / name), contents) << command;
    }
  }
  const Outcome outcome = shell(R"("$0" convert --raw --to-ctf raw && "$0" convert --like raw --to-ctf raw -f)");
  EXPECT_THAT(outcome.err, HasSubstr("would overwrite"));
}

TEST_F(Mishap, AFullOutputIsReportedByEveryCommand) {
  dir_.write("perf.data", long_recording());
  for (const std::string command : {"info", "stats", "dump"}) {
    const Outcome outcome = shell(R"("$0" )" + command + " >/dev/full");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(lines_of(outcome.err), ElementsAre(HasSubstr("No space left")));
  }
}

// A limit on the size of files makes writes fail as a full disk does, and needs no privilege.
TEST_F(Mishap, NoRoomForTheTraceOrTheTemporaryFileLeavesNothing) {
  dir_.write("perf.data", long_recording());
  // Twenty times these samples, without rounds, are more than the memory budget.
  dir_.write("pipe.data", long_recording({.pipe = true}));
  const std::string endless = "{ cat pipe.data; for i in {1..20}; do tail -c " +
                              std::to_string(kSamples * kSampleSize) + " pipe.data; done; } 2>&-";
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"("$0" convert --to-ctf trace)", "perf_stream_0"},
      {R"(cat perf.data 2>&- | "$0" stats -)", "temporary file"},
      {endless + R"( | "$0" convert - --to-ctf trace)", "temporary file"}};
  for (const auto& [command, culprit] : cases) {
    const Outcome outcome = shell("ulimit -f 100; " + command);
    EXPECT_EQ(outcome.status, 1) << command;
    EXPECT_THAT(lines_of(outcome.err), ElementsAre(testing::AllOf(HasSubstr(culprit), HasSubstr("File too large"))));
    EXPECT_THAT(list_directory(dir_.path()), ElementsAre("perf.data", "pipe.data"));
  }
}

TEST_F(Mishap, CtrlCEndsTheWorkOnAFileByItsSignal) {
  dir_.write("perf.data", long_recording());
  // The command is at work once it has printed a line, and cannot finish until more is read.
  const Outcome outcome =
      shell(R"(exec env --default-signal=INT "$0" dump > >(read -r; kill -INT $$; exec cat >/dev/null))");
  EXPECT_EQ(outcome.status, 128 + SIGINT);
  EXPECT_EQ(outcome.err, "");
}

TEST_F(Mishap, AnUnparsableFormatCostsOnlyItsEventsFields) {
  RecordingBuilder builder;
  for (const std::uint64_t id : {1, 2}) {
    builder.event(
        {.type = PERF_TYPE_TRACEPOINT, .config = id, .sample_type = kUsualFields | PERF_SAMPLE_RAW, .ids = {id}});
    builder.sample(id - 1, {.time = id, .raw = Encoder().u32(42).data()});
  }
  builder.tracing_data({{"sys", "name: good\nID: 1\nformat:\n\tfield:int x;\toffset:0;\tsize:4;\tsigned:1;\n"},
                        {"sys", "name: bad\nID: 2\nformat:\n\tfield:int x;\toffset:nowhere;\n"}});
  dir_.write("perf.data", builder.build());

  const auto warning = HasSubstr("the format of sys:bad cannot be parsed");
  const Outcome dump = shell(R"("$0" dump --json)");
  EXPECT_EQ(dump.status, 0);
  EXPECT_THAT(lines_of(dump.err), ElementsAre(warning));
  const std::vector<std::string> lines = lines_of(dump.out);
  ASSERT_EQ(lines.size(), 2U);
  EXPECT_EQ(nlohmann::json::parse(lines[0])["fields"]["x"], 42);
  EXPECT_FALSE(nlohmann::json::parse(lines[1]).contains("fields"));
  EXPECT_THAT(nlohmann::json::parse(lines[1])["raw"].dump(), HasSubstr("2a000000"));

  const Outcome convert = shell(R"("$0" convert --to-ctf trace)");
  EXPECT_EQ(convert.status, 0);
  EXPECT_THAT(lines_of(convert.err), ElementsAre(HasSubstr("wrote 2 samples"), warning));
}

}  // namespace
}  // namespace perfmill::test
