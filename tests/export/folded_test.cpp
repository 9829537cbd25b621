#include <gmock/gmock.h>

#include "export/stack_scene.hpp"
#include "stream/pipeline.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;

Outcome fold(const StackScene& scene, std::vector<std::string> arguments = {}) {
  arguments.insert(arguments.begin(), {"convert", scene.write(), "--symfs", scene.root.path(), "--to-folded", "-"});
  return run_perfmill(arguments);
}

// The lines are from `perf script --inline | inferno-collapse-perf`.
TEST(Folded, HasTheLinesOfPerfAndInferno) {
  const auto lines = [](const char* name) {
    const std::string root = recording_path("../symbols_data/x86_64");
    return lines_of(run_perfmill({"convert", recording_path(name), "--symfs", root, "--to-folded", "-"}).out);
  };
  EXPECT_THAT(
      lines("x86_64-callgraph-fp.data"),
      IsSupersetOf({"spin;[unknown];[unknown];[libc.so.6];main;worker;middle;leaf_mix 23000000",
                    "worker-1;[libc.so.6];worker;middle;leaf_mix 22000000",
                    "worker-2;[libc.so.6];worker;middle;leaf_mix 28000000",
                    "worker-2;[libc.so.6];worker;middle;recurse;recurse;recurse;recurse;leaf_static 17000000"}));
  EXPECT_THAT(lines("x86_64-cxx-inline.data"),
              testing::Contains(testing::MatchesRegex(
                  "tmpl;.*libc.so.6.;auto geo::accumulate[^;]*;[^;]*norm2[^;]*;[^;]*dot[^;]*;[^;]*at[^;]* 31000000")));
}

TEST(Folded, MergesEqualLinesInTheOrderOfTheirFirstSamples) {
  StackScene scene({"cycles"}, {"main", "work", "idle", "work"});
  scene.rename("app");
  scene.sample(0, {kAt(1), kAt(0)}, 10);
  scene.sample(0, {kAt(2), kAt(0)}, 5);
  scene.sample(0, {kAt(1) + 4, kAt(0) + 8}, 20);
  scene.sample(0, {kAt(3), kAt(0)}, 40);
  EXPECT_EQ(fold(scene).out, "app;main;work 70\napp;main;idle 5\n");
  EXPECT_EQ(fold(scene, {"--weight", "samples"}).out, "app;main;work 3\napp;main;idle 1\n");
}

TEST(Folded, ANameStaysOneFrame) {
  StackScene scene({"cycles"}, {"<[u8; 4]>::fmt", "f(int, char)", "line 12"});
  scene.sample(0, {kAt(1), 0x9000000}, 1);
  scene.rename("# a;b\nc\xff");
  scene.sample(0, {kAt(2), kAt(1) + 5, kAt(0) + 5}, 2);
  EXPECT_THAT(lines_of(fold(scene).out), ElementsAre(":7;[unknown];f(int, char) 1",
                                                     R"(\x23 a:b\x0ac\xff;<[u8: 4]>::fmt;f(int, char);line\x2012 2)"));
}

TEST(Folded, NeverSumsEventsAndSaysWhichItLeftOut) {
  StackScene scene({"unused", "cycles", "faults"}, {"main"});
  scene.sample(2, {kAt(0)}, 3);
  scene.sample(1, {kAt(0)}, 100);
  const Outcome first = fold(scene);
  EXPECT_EQ(first.out, ":7;main 100\n");
  EXPECT_THAT(first.err, HasSubstr("wrote cycles, and left out faults (1 sample);"));
  const Outcome chosen = fold(scene, {"--event", "faults"});
  EXPECT_EQ(chosen.out, ":7;main 3\n");
  EXPECT_THAT(chosen.err, Not(HasSubstr("left out")));
  EXPECT_THAT(fold(scene, {"--event", "unused"}).err, HasSubstr("no samples"));
}

TEST(Folded, ManyLinesAreTheSameForAnyNumberOfThreads) {
  constexpr std::size_t kFunctions = 110;
  std::vector<std::string> names;
  for (std::size_t i = 0; i < kFunctions; ++i) names.emplace_back(i + 1, 'f');
  StackScene scene({"cycles"}, names);
  std::string expected;
  for (const std::uint64_t offset : {0, 1}) {
    for (std::size_t i = 0; i < kFunctions * kFunctions; ++i) {
      scene.sample(0, {kAt(i % kFunctions) + offset, kAt(i / kFunctions) + 5}, i);
      if (offset == 0)
        expected += ":7;" + names[i / kFunctions] + ';' + names[i % kFunctions] + ' ' + std::to_string(2 * i) + '\n';
    }
  }
  for (const char* threads : {"1", "3"}) EXPECT_TRUE(fold(scene, {"-j", threads}).out == expected) << threads;
}

TEST(Folded, RefusesWhatMakesNoSense) {
  const TempDir directory;
  const std::string input = recording_path("x86_64-mixed.data");
  const std::string old = directory.write("old", "kept");
  EXPECT_EQ(run_perfmill({"convert", input, "--to-folded", "-", "--weight", "time"}).status, 2);
  EXPECT_EQ(run_perfmill({"convert", input, "--to-pprof", "-", "--weight", "samples"}).status, 2);
  EXPECT_EQ(run_perfmill({"convert", input, "--to-folded", old}).status, 1);
  EXPECT_EQ(run_perfmill({"convert", input, "--to-folded", directory / "new", "--event", "none"}).status, 1);
  EXPECT_THAT(list_directory(directory.path()), ElementsAre("old"));
  EXPECT_EQ(read_file(old), "kept");
}

TEST(Pieces, AFailureStopsAllThreads) {
  std::size_t taken = 0;
  const auto make = [](std::size_t index, std::size_t& piece) { piece = index; };
  const auto take = [&taken](std::size_t piece) {
    if (piece != taken++) throw std::logic_error("out of order");
    if (piece == 50) throw std::runtime_error("full");
  };
  EXPECT_THROW(stream::make_pieces<std::size_t>(1000, 4, make, take), std::runtime_error);
  EXPECT_EQ(taken, 51U);
}

}  // namespace
}  // namespace perfmill::test
