// What the page shows is tested in a browser: see tests/browser.
#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(FlameGraph, WritesAWholePageOfEveryRecording) {
  for (const std::string& name : all_recordings()) {
    const Outcome outcome = run_perfmill({"flamegraph", recording_path(name), "-o", "-", "--max-frames", "20"});
    EXPECT_THAT(outcome.status, testing::AnyOf(0, 3)) << name << ": " << outcome.err;
    EXPECT_TRUE(outcome.out.ends_with("</html>\n")) << name;
  }
}

TEST(FlameGraph, IsTheSameForAnyNumberOfThreads) {
  const auto page_with = [](const std::string& threads) {
    return run_perfmill({"flamegraph", recording_path("x86_64-threads.data"), "-o", "-", "-j", threads}).out;
  };
  EXPECT_THAT(page_with("1"), HasSubstr("<canvas"));
  EXPECT_TRUE(page_with("1") == page_with("4"));
}

TEST(FlameGraph, ReplacesAFileOnlyIfAskedAndNeverAnInput) {
  const TempDir directory;
  const std::string input = recording_path("x86_64-mixed.data");
  const std::string baseline = directory.write("before.data", read_file(input));
  const std::string page = directory.write("page.html", "mine");

  EXPECT_EQ(run_perfmill({"flamegraph", input, "-o", page}).status, 1);
  EXPECT_EQ(read_file(page), "mine");
  EXPECT_THAT(run_perfmill({"flamegraph", input, "--baseline", baseline, "-f", "-o", baseline}).err,
              HasSubstr("would overwrite the input"));
  EXPECT_EQ(run_perfmill({"flamegraph", input, "--baseline", baseline, "-f", "-o", page}).status, 0);
  EXPECT_THAT(read_file(page), EndsWith("</html>\n"));
  EXPECT_THAT(list_directory(directory.path()), ElementsAre("before.data", "page.html"));
}

TEST(FlameGraph, RefusesToCompareDifferentEvents) {
  const TempDir directory;
  const Outcome outcome = run_perfmill({"flamegraph", recording_path("x86_64-lost.data"), "--baseline",
                                        recording_path("x86_64-throttle.data"), "-o", directory / "page.html"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("no event has samples in both recordings: the baseline has cpu-clock,"));
  EXPECT_THAT(list_directory(directory.path()), IsEmpty());
}

TEST(FlameGraph, ComparesAnEventThatWasSampledInAnotherWay) {
  // Their events are cpu-clock, and cpu-clock/call-graph=fp,period=2000000/.
  EXPECT_EQ(run_perfmill({"flamegraph", recording_path("x86_64-mixed.data"), "--baseline",
                          recording_path("x86_64-callgraph-fp.data"), "-o", "-"})
                .status,
            0);
}

TEST(FlameGraph, RefusesWrongUsage) {
  const std::string input = recording_path("x86_64-mixed.data");
  EXPECT_EQ(run_perfmill({"flamegraph", input}).status, 2);
  for (const std::string frames : {"0", "-1", "5x", "99999999999"}) {
    EXPECT_EQ(run_perfmill({"flamegraph", input, "-o", "-", "--max-frames", frames}).status, 2) << frames;
  }
}

}  // namespace
}  // namespace perfmill::test
