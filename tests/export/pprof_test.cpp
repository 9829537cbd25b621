#include <gmock/gmock.h>

#include "export/stack_scene.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// A profile of perfmill's, as Go's pprof shows it.
class Converted {
 public:
  Converted(const std::string& recording, const std::string& root, std::vector<std::string> arguments = {}) {
    arguments.insert(arguments.begin(), {"convert", recording, "--symfs", root, "--to-pprof", path()});
    const Outcome outcome = run_perfmill(arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
  }
  explicit Converted(const char* name, std::vector<std::string> arguments = {})
      : Converted(recording_path(name), recording_path("../symbols_data/x86_64"), std::move(arguments)) {}

  std::string path() const { return directory_ / "profile.pb.gz"; }
  std::string show(std::vector<std::string> flags) const {
    flags.insert(flags.begin(), {"go", "tool", "pprof", "-symbolize=local"});
    flags.push_back(path());
    const Outcome outcome = run(flags);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
  }

 private:
  TempDir directory_;
};

// The counts and sums are from `perf script -F event,period`.
TEST(Pprof, HasAPairOfSampleTypesForEachEvent) {
  const Converted profile("x86_64-mixed.data");
  const auto total = [&](const std::string& type) { return profile.show({"-top", "-sample_index=" + type}); };
  EXPECT_THAT(profile.show({"-top"}), HasSubstr("of 140ms total"));
  EXPECT_THAT(total("cpu-clock/call-graph=fp,period=2000000/_samples"), HasSubstr("of 70 total"));
  EXPECT_THAT(total("page-faults/period=5/_samples"), HasSubstr("of 17 total"));
  EXPECT_THAT(total("page-faults/period=5/"), HasSubstr("of 85 total"));
  EXPECT_THAT(total("sched:sched_switch"), HasSubstr("of 20 total"));
  EXPECT_THAT(total("samples"), HasSubstr("of 70 total"));  // The clock's alone.
}

// The counts are from `perf script -F ip,sym,srcline`, and the build id from readelf.
TEST(Pprof, HasInlineFramesLinesAndBuildIds) {
  const Converted profile("x86_64-cxx-inline.data");
  EXPECT_THAT(profile.show({"-top", "-lines", "-sample_index=cpu-clock_samples"}),
              AllOf(HasSubstr("File: tmpl\n"), HasSubstr("Build ID: 8c8f1db01764d241774bd4a974379eb74b1783bf"),
                    ContainsRegex(" 16 [^\n]*geo::Vec<unsigned long, 4[a-z]*>::operator\\+=[^\n]*tmpl.cpp:14\n"),
                    ContainsRegex(" 23 [^\n]*at[^\n]*tmpl.cpp:7 \\(inline\\)\n"),
                    ContainsRegex(" 59 [^\n]*at[^\n]*tmpl.cpp:7 \\(inline\\)\n")));
  EXPECT_THAT(Converted("x86_64-cxx-inline.data", {"--no-inline"}).show({"-top"}), Not(HasSubstr("(inline)")));
}

// The counts are from `perf script --inline | inferno-collapse-perf`.
TEST(Pprof, LabelsSelectThreads) {
  const Converted profile("x86_64-callgraph-fp.data");
  EXPECT_THAT(profile.show({"-top", "-tagfocus=thread=worker-1"}), ContainsRegex(" 22ms[^\n]* leaf_mix\n"));
  EXPECT_THAT(profile.show({"-top", "-tagfocus=thread=worker-2"}), ContainsRegex(" 28ms[^\n]* leaf_mix\n"));
}

TEST(Pprof, KeepsOddNamesAndEventsOfOneNameApart) {
  StackScene scene({"cycles", "cycles"}, {"f<int>(a; b)\xff"});
  scene.rename("a b\n");
  scene.sample(0, {kAt(0), 0x9000000}, 3);
  scene.sample(1, {kAt(0)}, 5);
  EXPECT_THAT(Converted(scene.write(), scene.root.path()).show({"-raw"}),
              AllOf(HasSubstr("cycles_samples/count cycles/count[dflt] cycles#1_samples/count cycles#1/count"),
                    ContainsRegex("1 +3 +0 +0 +1: 1 2"), ContainsRegex("0 +0 +1 +5 +1: 1"),
                    HasSubstr(R"(thread:[a b\x0a])"), HasSubstr("tid:[7]"), HasSubstr(R"(f<int>(a; b)\xff)")));
}

TEST(Pprof, ManyPiecesMakeOneGzipFileForAnyNumberOfThreads) {
  StackScene scene({"cycles"}, {"low", "high"});
  for (std::uint64_t i = 0; i < 20'000; ++i) scene.sample(0, {kAt(i % 2) + i % 200, kAt(0) + i / 200}, 1 + i % 2);
  const Converted one(scene.write(), scene.root.path(), {"-j", "1"});
  const Converted three(scene.write(), scene.root.path(), {"-j", "3"});
  EXPECT_TRUE(read_file(one.path()) == read_file(three.path()));
  EXPECT_EQ(run({"gzip", "--test", three.path()}).status, 0);
  EXPECT_THAT(three.show({"-top"}),
              AllOf(ContainsRegex("\n +20000 [^\n]* high\n"), ContainsRegex("\n +10000 [^\n]* low\n")));
}

TEST(Pprof, ARecordingWithoutSamplesMakesAnEmptyProfile) {
  EXPECT_THAT(Converted("x86_64-zero-samples.data").show({"-raw"}),
              HasSubstr("syscalls:sys_enter_reboot_samples/count"));
}

}  // namespace
}  // namespace perfmill::test
