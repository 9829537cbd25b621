// A recording that is read while it is being made.

#include <gmock/gmock.h>

#include <csignal>

#include "export/ctf_trace.hpp"
#include "robustness/pipeline.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using Words = std::vector<std::string>;

constexpr std::uint64_t kSecond = 1'000'000'000;
constexpr std::uint32_t kAttrRecord = 64;

/// Gives a stream in the pieces in which a recorder writes it.
class Recorder {
 public:
  Recorder() { builder.event({.name = "cycles", .ids = {1}}); }

  /// What has been added since the last round, then these samples and the marker.
  std::string round(const std::vector<std::uint64_t>& seconds, std::uint64_t id = 1) {
    for (const std::uint64_t second : seconds)
      builder.sample(0, {.pid = 7, .tid = 7, .time = second * kSecond, .id = id});
    const std::string all = builder.finished_round().build();
    return all.substr(std::exchange(written_, all.size()));
  }

  RecordingBuilder builder{{.pipe = true}};

 private:
  std::size_t written_ = 0;
};

std::vector<std::uint64_t> seconds_of(const Trace& trace) {
  std::vector<std::uint64_t> times = trace.times();
  for (std::uint64_t& time : times) time /= kSecond;
  return times;
}

/// Sends a round, and then the signal, which the producer answers with a last round.
Outcome interrupt(const Words& arguments, int signal) {
  Recorder recorder;
  const std::string first = recorder.round({1, 2});
  Pipeline pipeline(arguments, recorder.round({3}));
  pipeline.send(first);
  pipeline.signal_all(signal);
  return pipeline.outcome();
}

/// For each form of trace.
class LiveTrace : public testing::TestWithParam<Words> {
 protected:
  Words command() const {
    Words words{"convert", "-i", "-", "--to-ctf", dir_ / "trace"};
    words.insert(words.end(), GetParam().begin(), GetParam().end());
    return words;
  }
  /// Only its samples: a raw trace has the other records too.
  Trace trace() const {
    Trace read = read_trace(dir_ / "trace");
    std::erase_if(read.events,
                  [](const TraceEvent& event) { return event.fields.find("perf_ip") == std::string::npos; });
    return read;
  }

  TempDir dir_;
};

INSTANTIATE_TEST_SUITE_P(Forms, LiveTrace, testing::Values(Words{}, Words{"--symbols"}, Words{"--raw"}));

TEST_P(LiveTrace, IsFinishedAfterASignalToBothPrograms) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    Words replacing = command();
    replacing.emplace_back("-f");
    const Outcome outcome = interrupt(replacing, signal);
    EXPECT_EQ(outcome.status, 0) << signal << outcome.err;
    EXPECT_THAT(outcome.err, HasSubstr("reading the input to its end"));
    EXPECT_THAT(seconds_of(trace()), ElementsAre(1, 2, 3));
  }
}

TEST_P(LiveTrace, IsGivenUpAtASecondCtrlC) {
  Pipeline pipeline(command());
  pipeline.send(Recorder().round({1, 2}));
  pipeline.signal_all(SIGINT);
  ASSERT_TRUE(pipeline.comes_to_say("Ctrl-C again"));
  pipeline.signal_all(SIGINT);
  EXPECT_EQ(pipeline.outcome().status, 128 + SIGINT);
  EXPECT_THAT(list_directory(dir_.path()), IsEmpty());
}

TEST_P(LiveTrace, HasAnEventThatIsDeclaredInMidStream) {
  Recorder recorder;
  std::string stream;
  for (const std::uint64_t second : {1, 20, 40}) stream += recorder.round({second});
  const std::string attr =
      encode_attr(std::endian::little, {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_PAGE_FAULTS}, 128);
  recorder.builder.raw_record(kAttrRecord, Encoder().bytes(attr).u64(2));
  stream += recorder.round({39, 60}, 2);
  stream += recorder.round({80});

  ASSERT_EQ(run_perfmill(command(), stream).status, 0);
  const Trace read = trace();
  ASSERT_THAT(seconds_of(read), ElementsAre(1, 20, 39, 40, 60, 80));
  for (const std::size_t index : {0, 1, 3, 5}) EXPECT_EQ(read.events[index].name, "cycles");
  for (const std::size_t index : {2, 4}) EXPECT_THAT(read.events[index].name, HasSubstr("faults"));
}

TEST_P(LiveTrace, KeepsTheTimeOfRecordsThatBreakTheirRoundsPromise) {
  Recorder recorder;
  std::string stream;
  for (const std::uint64_t second : {10, 30, 50, 70, 20, 90, 5, 110}) stream += recorder.round({second});
  ASSERT_THAT(run_perfmill({"script", "-"}, stream).err, HasSubstr("2 records came too late"));

  ASSERT_EQ(run_perfmill(command(), stream).status, 0);
  EXPECT_THAT(seconds_of(trace()), ElementsAre(5, 10, 20, 30, 50, 70, 90, 110));
}

TEST(Live, EveryCommandReadsOnAfterCtrlC) {
  const TempDir dir;
  Recorder recorder;
  std::string whole = recorder.round({1, 2});
  whole += recorder.round({3});
  for (const Words& command : {Words{"script", "-"}, {"stats", "-"}, {"dump", "-"}, {"info", "-"}}) {
    const Outcome outcome = interrupt(command, SIGINT);
    EXPECT_EQ(outcome.status, 0) << command[0];
    EXPECT_EQ(outcome.out, run_perfmill(command, whole).out) << command[0];
  }
  for (const std::string command : {"filter", "repair"}) {
    EXPECT_EQ(interrupt({command, "-", "-o", dir / command}, SIGINT).status, 0) << command;
    EXPECT_THAT(lines_of(run_perfmill({"script", "-F", "time", dir / command}).out),
                ElementsAre(HasSubstr("1.000000"), HasSubstr("2.000000"), HasSubstr("3.000000")));
  }
}

TEST(Live, TerminationDoesNotWaitForeverOnAProducerThatGoesOn) {
  const TempDir dir;
  Pipeline pipeline({"convert", "-", "--to-ctf", dir / "trace"});
  pipeline.send(Recorder().round({1}));
  pipeline.signal_all(SIGTERM);
  EXPECT_EQ(pipeline.outcome().status, 128 + SIGTERM);
  EXPECT_THAT(list_directory(dir.path()), IsEmpty());
}

TEST(Live, ScriptShowsItsLinesWhileThePipeIsSilent) {
  for (const std::string threads : {"1", "3"}) {
    Recorder recorder;
    Pipeline pipeline({"script", "-", "-F", "time", "-j", threads});
    pipeline.send(recorder.round({2, 1}));
    ASSERT_TRUE(pipeline.comes_to_print("2.000000"));
    pipeline.send(recorder.round({3}));
    ASSERT_TRUE(pipeline.comes_to_print("3.000000"));
    pipeline.end_producer();
    const Outcome outcome = pipeline.outcome();
    EXPECT_THAT(lines_of(outcome.out), ElementsAre(HasSubstr("1.0"), HasSubstr("2.0"), HasSubstr("3.0")));
    EXPECT_THAT(outcome.err, Not(HasSubstr("late")));
  }
}

TEST(Live, APipeThatStallsAmidARoundLosesNoOrder) {
  Recorder recorder;
  std::string stream = recorder.round({2});
  stream += recorder.round({1});
  const TempDir dir;
  const Outcome outcome =
      run({"sh", "-c", R"({ head -c -60 "$1"; sleep 1.5; tail -c 60 "$1"; } | "$0" script -F time -)",
           program_path("perfmill"), dir.write("stream", stream)});
  EXPECT_THAT(lines_of(outcome.out), ElementsAre(HasSubstr("1.0"), HasSubstr("2.0")));
}

TEST(Live, SelectionByNameOutlastsTheThreadsThatItForgets) {
  constexpr std::uint32_t kChildren = 40'000;
  constexpr std::uint32_t kParent = 1;
  constexpr std::uint32_t kSurvivor = 2;
  RecordingBuilder builder({.pipe = true});
  builder.event({.ids = {1}});
  std::uint64_t time = 0;
  const auto live_and_end = [&](std::uint32_t id) {
    add_fork(builder, id, kParent, ++time);
    ++time;
    builder.kernel_record(PERF_RECORD_EXIT, Encoder().u32(id).u32(kParent).u32(id).u32(kParent).u64(time),
                          {.time = time});
    add_sample(builder, static_cast<std::int32_t>(id), ++time);
  };
  add_comm(builder, kParent, "make", ++time);
  live_and_end(kSurvivor);
  add_fork(builder, kSurvivor, kParent, ++time);
  // Half of them take an id that has been used before.
  for (std::uint32_t child = 0; child < kChildren; ++child) live_and_end(10 + (child % 2 == 0 ? child : child % 100));
  add_sample(builder, kSurvivor, ++time);
  const Outcome outcome = run_perfmill({"script", "-", "-F", "tid", "--comms", "make"}, builder.build());
  EXPECT_EQ(lines_of(outcome.out).size(), kChildren + 2);
}

// The reader stands still until the producer is done, which the pipe's own buffer is too small for.
TEST(Live, ThePipeIsDrainedWhileTheOutputIsBlocked) {
  constexpr std::uint64_t kSamples = 100'000;
  RecordingBuilder builder({.pipe = true});
  builder.event({.ids = {1}});
  for (std::uint64_t second = 1; second <= kSamples; ++second) {
    add_sample(builder, 7, second * kSecond);
    if (second % 100 == 0) builder.finished_round();
  }
  const TempDir dir;
  dir.write("stream", builder.build());
  const std::string script = R"(cd "$1" && mkfifo gate && { cat stream; echo >gate; } | "$0" script -F time - |)"
                             R"({ read -r _ <gate; wc -l; })";
  EXPECT_EQ(run({"timeout", "60", "sh", "-c", script, program_path("perfmill"), dir.path()}).out,
            std::to_string(kSamples) + "\n");
}

}  // namespace
}  // namespace perfmill::test
