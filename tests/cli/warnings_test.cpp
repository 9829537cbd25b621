// What the commands that name addresses say on standard error, and when they say nothing.
#include <gmock/gmock.h>

#include "export/stack_scene.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

/// The warnings of each command, for 1,000 stacks of which so many are `odd`.
std::vector<std::string> warnings_with(int odd_stacks, const std::vector<std::uint64_t>& odd) {
  StackScene scene({"cycles"}, {"main", "leaf", "runtime.goexit"});
  for (int i = 0; i < 1000; ++i) scene.sample(0, i < odd_stacks ? odd : std::vector{kAt(1), kAt(0) + 5}, 1);
  const std::string input = scene.write();
  std::vector<std::string> warnings;
  for (std::vector<std::string> command : {std::vector<std::string>{"report", "--children"},
                                           {"script"},
                                           {"convert", "--to-folded", "-"},
                                           {"flamegraph", "-o", "-"}}) {
    command.insert(command.end(), {"-i", input, "--symfs", scene.root.path()});
    const std::string said = run_perfmill(command).err;
    warnings.push_back(said.substr(std::min(said.find("warning"), said.size())));
  }
  return warnings;
}

TEST(Warnings, TellOfStacksThatBrokeForWantOfFramePointers) {
  EXPECT_THAT(
      warnings_with(950, {kAt(1), 0xbad0000}),
      testing::Each(testing::HasSubstr("950 stacks (95.0%) broke off for want of frame pointers in /tmp/perf-7.map")));
}

TEST(Warnings, OfAReportOutliveItsReader) {
  StackScene scene({"cycles"}, {"main"});
  scene.sample(0, {kAt(5), kAt(0) + 5}, 1);
  const std::string input = scene.write();
  for (const std::string command : {R"(report "$1")", R"(diff "$1" "$1")"}) {
    const std::string script = R"(exec > >(:); wait $!; "$0" )" + command + R"( --symfs "$2")";
    const Outcome outcome = run({"bash", "-c", script, program_path("perfmill"), input, scene.root.path()});
    EXPECT_THAT(outcome.err, testing::HasSubstr("100% /tmp/perf-7.map: the map file does not list the sampled code"));
  }
}

TEST(Warnings, SayNothingOfAFewOddStacks) {
  const std::vector<std::uint64_t> too_deep(127, kAt(0) + 5);
  EXPECT_THAT(warnings_with(3, too_deep), testing::Each(""));
  EXPECT_THAT(warnings_with(3, {kAt(1), 0xbad0000}), testing::Each(""));
  EXPECT_THAT(warnings_with(30, too_deep), testing::Each(testing::HasSubstr("30 stacks (3.0%) ended early")));
}

TEST(Warnings, SayNothingOfWhatFollowsTheRootOfAGoroutine) {
  EXPECT_THAT(warnings_with(1000, {kAt(1), kAt(2) + 1, 0xbad0000}), testing::Each(""));
}

}  // namespace
}  // namespace perfmill::test
