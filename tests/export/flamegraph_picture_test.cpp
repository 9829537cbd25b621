#include <gmock/gmock.h>

#include "analysis/made_profile.hpp"
#include "analysis/profile/timeline.hpp"
#include "perfmill/flamegraph.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;
using testing::IsSupersetOf;

/// Each frame's title and width, as a parser of XML finds them.
std::vector<std::string> frames_in(const FlameGraphInput& input, const FlameGraphOptions& options = {}) {
  std::string picture;
  write_flamegraph_svg(input, options, [&](std::string_view piece) { picture += piece; });
  const Outcome outcome = run(
      {"python3", "-c",
       "import sys, xml.etree.ElementTree as E\n"
       "for g in E.parse(sys.stdin.buffer).iterfind('{*}g'): print(g[0].text, round(float(g[1].get('width')) / 11.8))"},
      picture);
  EXPECT_EQ(outcome.err, "");
  return lines_of(outcome.out);
}

TEST(FlameGraphPicture, HasTrueWidthsAndKeepsNamesAsText) {
  const FlameGraphInput input{
      "a<b", made_profile({{{"</title><x>&", "main"}, 30}, {{"f\x01\xff", "main"}, 60}, {{"main"}, 10}})};
  EXPECT_THAT(frames_in(input), testing::UnorderedElementsAre(
                                    "all (100 samples, 100.00%) 100", "main (100 samples, 100.00%) 100",
                                    "</title><x>& (30 samples, 30.00%) 30", "f\\x01\\xff (60 samples, 60.00%) 60"));
}

TEST(FlameGraphPicture, ComparesWithABaseline) {
  const FlameGraphInput before{"before", made_profile({{{"f", "main"}, 10}, {{"main"}, 90}})};
  const FlameGraphInput after{"after", made_profile({{{"f", "main"}, 30}, {{"main"}, 70}})};
  EXPECT_THAT(frames_in(after, {.baseline = &before}), IsSupersetOf({"f (30 samples, 30.00%, before 10.00%) 30"}));
}

TEST(FlameGraphInputs, HaveCodeOnlyOnRequestAndTheStatesOfThreads) {
  const Recordings spin(Recording::open(recording_path("x86_64-callgraph-fp.data")));
  const AnnotateOptions options{.symbols = {.symfs = recording_path("../symbols_data/x86_64")}};
  EXPECT_FALSE(read_flamegraph(spin, options).code);
  EXPECT_EQ(read_flamegraph(spin, options, true).code->front().function.name, "leaf_mix");

  const Recordings sched(Recording::open(recording_path("x86_64-sched.data")));
  const FlameGraphInput input = read_flamegraph(sched);
  std::uint64_t expected = 0;
  for (const LatencyRow& row : report_latency(sched, {.kinds = {SpanKind::runnable}}).rows) expected += row.total_ns;
  std::uint64_t runnable = 0;
  for (const Profile::Entry& entry : input.internal->runnable) runnable += entry.period;
  EXPECT_EQ(runnable, expected);
  EXPECT_EQ(input.longest.front().thread.comm, "perf");
}

TEST(FlameGraphInputs, CodeComesFromAPipeToo) {
  const Outcome outcome =
      run_perfmill({"flamegraph", "--code", "-o", "-", "-"}, read_file(recording_path("x86_64-pipe.data")));
  EXPECT_THAT(outcome.out, HasSubstr("<script type=\"text/plain\" id=\"code\">")) << outcome.err;
}

}  // namespace
}  // namespace perfmill::test
