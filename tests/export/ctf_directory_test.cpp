#include <gmock/gmock.h>

#include <filesystem>

#include "export/ctf_trace.hpp"
#include "io/atomic_directory.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

RecordingBuilder samples_on(std::uint32_t cpu, std::uint64_t count = 1, const BuilderOptions& options = {}) {
  RecordingBuilder builder(options);
  builder.event({.name = "cycles", .ids = {7}});
  for (std::uint64_t time = 1; time <= count; ++time) builder.sample(0, {.time = time, .cpu = cpu});
  return builder;
}

class CtfDirectory : public testing::Test {
 protected:
  /// Runs a script in the directory, with the command as $0.
  Outcome shell(const std::string& script) const {
    return run({"sh", "-c", "cd \"$1\" || exit; " + script, program_path("perfmill"), site_.path()});
  }

  void expect_refusal(const std::string& path, const CtfOptions& options) const {
    const auto before = files_below(site_.path());
    try {
      convert(samples_on(3), path, options);
      ADD_FAILURE() << path << " was replaced";
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::exists) << error.what();
    }
    EXPECT_EQ(files_below(site_.path()), before);
  }

  TempDir site_;
  std::string trace_ = site_ / "trace";
};

TEST_F(CtfDirectory, ACaptureIsKeptIfAFileComesInItsWay) {
  site_.write("in", samples_on(1, 5, {.pipe = true}).finished_round().build());
  const Outcome outcome = shell(R"(mkdir trace
    (cat in; until ls -A | grep -q '^[.]'; do sleep 0.05; done; touch trace/notes) | "$0" convert - --to-ctf trace)");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("the whole output is in"));
  EXPECT_THAT(list_directory(trace_), ElementsAre("notes"));
  EXPECT_EQ(lines_of(shell("babeltrace2 trace.new-*").out).size(), 5U);
}

TEST_F(CtfDirectory, ReplacingNeedsLeaveAndLeavesNoStaleStream) {
  convert(samples_on(1), trace_);
  fs::permissions(trace_, fs::perms::owner_all);
  expect_refusal(trace_, {});
  convert(samples_on(2), trace_, {.replace = true});
  EXPECT_THAT(list_directory(trace_), ElementsAre("metadata", "perf_stream_2"));
  EXPECT_THAT(list_directory(site_.path()), ElementsAre("trace"));
  EXPECT_EQ(fs::status(trace_).permissions(), fs::perms::owner_all);
}

TEST_F(CtfDirectory, ForeignContentsAreNeverReplaced) {
  for (const char* name : {"notes.txt", ".hidden", "metadata", "perf_stream_9", "index/mine.idx"}) {
    fs::remove_all(trace_);
    convert(samples_on(1), trace_);
    fs::create_directory(trace_ + "/index");
    write_file(trace_ + "/" + name, "somebody's work");
    expect_refusal(trace_, {.replace = true});
  }
  expect_refusal(site_.write("file", "text"), {.replace = true});
}

TEST_F(CtfDirectory, ATraceWithTheIndexOfAnEarlierReleaseIsReplaced) {
  fs::copy(recording_path("../compat/stored/raw-1.0"), trace_, fs::copy_options::recursive);
  convert(samples_on(2), trace_, {.replace = true});
  EXPECT_THAT(list_directory(trace_), ElementsAre("metadata", "perf_stream_2"));
}

TEST_F(CtfDirectory, ALinkIsFollowedAndKept) {
  convert(samples_on(1), site_ / "new/parents/trace/");
  fs::create_directory_symlink("new/parents/trace", site_ / "link");
  convert(samples_on(2), site_ / "link/", {.replace = true});
  EXPECT_TRUE(fs::is_symlink(site_ / "link"));
  EXPECT_THAT(list_directory(site_ / "new/parents/trace"), ElementsAre("metadata", "perf_stream_2"));
}

TEST_F(CtfDirectory, TheWorkingDirectoryStaysTheSameDirectory) {
  convert(samples_on(1), trace_);
  site_.write("in", samples_on(2).build());
  const Outcome outcome = shell("cd trace && \"$0\" convert -f --to-ctf . -i ../in && ls -A");
  EXPECT_THAT(lines_of(outcome.out), ElementsAre("metadata", "perf_stream_2")) << outcome.err;
  EXPECT_EQ(read_trace(trace_).events.size(), 1);
}

TEST_F(CtfDirectory, AFailedWriteLeavesEverythingAsItWas) {
  convert(samples_on(1), trace_);
  site_.write("in", samples_on(2, 20'000).build());
  const auto before = files_below(site_.path());
  for (const std::string target : {"trace", "new/trace"}) {
    const Outcome outcome = shell("trap '' XFSZ; ulimit -f 64; \"$0\" convert -f -i in --to-ctf " + target);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("File too large"));
    EXPECT_THAT(list_directory(site_.path()), ElementsAre("in", "trace"));
    EXPECT_TRUE(files_below(site_.path()) == before);
  }
}

TEST_F(CtfDirectory, AKilledRunLeavesNoTraceAndTheNextOneTidiesUp) {
  site_.write("in", samples_on(2, 100'000, {.pipe = true}).build());
  const Outcome outcome = shell(
      "mkfifo fifo; \"$0\" convert --to-ctf trace -i fifo & exec 3>fifo; cat in >&3;"
      "until ls -d .perfmill-draft-*; do kill -0 $! || exit; sleep 0.01; done; kill -9 $!; wait $!");
  ASSERT_EQ(outcome.status, 128 + SIGKILL) << outcome.err;
  EXPECT_THAT(list_directory(site_.path()), ElementsAre(StartsWith(".perfmill-draft-"), "fifo", "in"));
  convert(samples_on(1), trace_);
  EXPECT_THAT(list_directory(site_.path()), ElementsAre("fifo", "in", "trace"));
}

TEST_F(CtfDirectory, ALiveDraftIsLeftAlone) {
  io::AtomicDirectory other(site_ / "other", "key", [](const std::string& /*entry*/) {});
  write_file(other.path() + "/key", "1");
  convert(samples_on(1), trace_);
  other.publish();
  EXPECT_EQ(read_file(site_ / "other/key"), "1");
}

TEST_F(CtfDirectory, CancellingLeavesNothing) {
  std::atomic<bool> cancel = false;
  const Recording recording = Recording::open(recording_path("x86_64-mixed.data"), {.cancel = &cancel});
  cancel = true;
  EXPECT_THROW(write_ctf(recording, trace_), Error);
  EXPECT_THAT(list_directory(site_.path()), IsEmpty());
}

TEST_F(CtfDirectory, ACutRecordingGivesWhatIsReadable) {
  const std::string bytes = samples_on(1, 10, {.pipe = true}).build();
  EXPECT_EQ(run_perfmill({"convert", "--to-ctf", trace_, "-"}, bytes.substr(0, bytes.size() - 5)).status, 3);
  EXPECT_EQ(read_trace(trace_).events.size(), 9);
}

TEST_F(CtfDirectory, WrongUsageWritesNothing) {
  const std::string input = recording_path("x86_64-mixed.data");
  EXPECT_EQ(run_perfmill({"convert", input}).status, 2);
  EXPECT_EQ(run_perfmill({"convert", "--to-ctf", trace_, "--time", "soon", input}).status, 2);
  EXPECT_THAT(list_directory(site_.path()), IsEmpty());
}

}  // namespace
}  // namespace perfmill::test
