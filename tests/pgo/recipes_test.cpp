// The recipes of docs/pgo.md, with the real tools.
#include <gmock/gmock.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "pgo/stepped_program.hpp"
#include "support/process.hpp"
#include "support/recording_builder.hpp"
#include "symbols/elf_support.hpp"

namespace perfmill::test {
namespace {

using elf::shell;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr std::size_t kDepth = 16;

std::string in_hex(std::uint64_t number) { return (std::ostringstream() << std::hex << number).str(); }

/// Debian gives some of LLVM's tools only with the version in their names. Empty if there is none.
std::string llvm_tool(const std::string& name) {
  const std::string newest = "ls /usr/lib/llvm-*/bin/" + name + " | sort -V | tail -n 1";
  const std::vector<std::string> found = lines_of(run({"sh", "-c", "command -v " + name + " || " + newest}).out);
  return found.empty() ? "" : found.front();
}

/// By how the program and its library are linked.
class PgoRecipe : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
#ifndef __x86_64__
    GTEST_SKIP() << "only x86-64 can be stepped";
#endif
    directory_.write("lib.c", R"(int each(int count, int (*visit)(int)) {
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += visit(i);
  return sum;
}
)");
    directory_.write("app.c", R"(int each(int, int (*)(int));
volatile int sink;
__attribute__((noinline)) void rare(int i) { sink += i; }
__attribute__((noinline)) int depth(int i) {
  if (i > 0) sink = depth(i - 1);
  return sink;
}
__attribute__((noinline)) int visit(int i) {
  if (i % 10 == 3) rare(i);
  if (i % 4 == 1) depth(3);
  return sink & 1;
}
int main(int count, char** words) {
  if (count == 1) __builtin_debugtrap();
  sink = each(200, visit);
  if (count == 1) __builtin_debugtrap();
  return 0;
}
)");
    shell(directory_, compile() + " -shared -fPIC lib.c -o libeach.so -Wno-unused-command-line-argument -no-pie; " +
                          compile() + " app.c -o app " + kLink);
    program_.emplace(directory_, "app");
    directory_.write("perf.data", program_->recording(kDepth));
  }

  static constexpr const char* kLink = "-L. -leach -Wl,-rpath,$PWD,-z,now";
  static std::string compile() {
    return std::string("clang -O2 -gline-tables-only -fdebug-info-for-profiling -Wl,--emit-relocs ") + GetParam();
  }

  void convert(const std::string& format) const {
    const Outcome outcome = run_perfmill({"convert", directory_ / "perf.data", format, directory_ / "out", "-f"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_THAT(outcome.err, Not(HasSubstr("left out")));
  }

  using Counts = std::map<std::string, std::pair<int, int>>;

  void expect_bolt_counts(const std::string& binary) const {
    const auto place = [&](const Step& step) { return step.binary == binary ? in_hex(step.linked) : "X:0"; };
    const std::vector<std::size_t>& branches = program_->branches;
    Counts counts;
    for (std::size_t branch = 0; branch < branches.size(); ++branch) {
      const Step& from = program_->steps[branches[branch]];
      const Step& to = program_->steps[branches[branch] + 1];
      if (from.binary != binary && to.binary != binary) continue;
      auto& [taken, missed] = counts["B " + place(from) + ' ' + place(to)];
      ++taken;
      missed += SteppedProgram::is_mispredicted(branch) ? 1 : 0;
      if (to.binary != binary || (branch + 1) % kDepth == 0 || branch + 1 == branches.size()) continue;
      const bool is_within = from.binary == binary && from.function == to.function;
      ++counts[(is_within ? "F " : "f ") + place(to) + ' ' + place(program_->steps[branches[branch + 1]])].first;
    }
    std::vector<std::string> lines;
    for (const auto& [key, count] : counts) {
      lines.push_back(key + ' ' + std::to_string(count.first) +
                      (key[0] == 'B' ? ' ' + std::to_string(count.second) : ""));
    }
    EXPECT_THAT(lines_of(read_file(directory_ / ("out/" + binary + ".preagg"))),
                testing::UnorderedElementsAreArray(lines));
  }

  /// With all branches in one stack, the ranges hold each instruction from the first branch to the last.
  void expect_autofdo_counts(const std::string& binary) const {
    std::map<std::uint64_t, int> runs;
    for (std::size_t index = program_->branches.front() + 1; index <= program_->branches.back(); ++index) {
      if (program_->steps[index].binary == binary) ++runs[program_->steps[index].file_offset];
    }
    ASSERT_GT(runs.size(), 10U);
    std::istringstream text(read_file(directory_ / ("out/" + binary + ".autofdo")));
    std::size_t ranges = 0;
    for (text >> ranges; ranges > 0; --ranges) {
      std::uint64_t begin = 0;
      std::uint64_t end = 0;
      int count = 0;
      char mark = 0;
      text >> std::hex >> begin >> mark >> end >> mark >> std::dec >> count;
      for (auto at = runs.lower_bound(begin); at != runs.upper_bound(end); ++at) at->second -= count;
    }
    EXPECT_THAT(runs, testing::Each(testing::Pair(testing::_, 0)));
  }

  TempDir directory_;
  std::optional<SteppedProgram> program_;
};

TEST_P(PgoRecipe, CountsAreThoseOfTheSteps) {
  convert("--to-bolt");
  for (const char* binary : {"app", "libeach.so"}) expect_bolt_counts(binary);
  directory_.write("perf.data", program_->recording(program_->branches.size()));
  convert("--to-autofdo");
  EXPECT_THAT(list_directory(directory_ / "out"), testing::ElementsAre("app.autofdo", "libeach.so.autofdo"));
  for (const char* binary : {"app", "libeach.so"}) expect_autofdo_counts(binary);
}

TEST_P(PgoRecipe, Clang) {
  const std::string tool = llvm_tool("llvm-profgen");
  const auto make_profile = [&](const std::string& binary, bool compares) {
    const std::string profgen = tool + " --format=text --binary=" + binary;
    shell(directory_, profgen + " --unsymbolized-profile=out/" + binary + ".profgen --output=ours.prof");
    if (compares) {
      shell(directory_, profgen + " --perfdata=perf.data --output=theirs.prof");
      EXPECT_THAT(shell(directory_, "llvm-profdata overlap --sample ours.prof theirs.prof"),
                  HasSubstr("Whole program profile similarity: 100.000%"));
      EXPECT_EQ(read_file(directory_ / "ours.prof"), read_file(directory_ / "theirs.prof")) << binary;
    }
    return read_file(directory_ / "ours.prof");
  };
  // LLVM 14's own reader loses counts wherever a branch crosses between binaries.
  const bool follows_crossings = run({tool, "--version"}).out.find("version 14.") == std::string::npos;
  convert("--to-llvm-profgen");
  EXPECT_THAT(make_profile("libeach.so", follows_crossings), ContainsRegex("each:[0-9]+:1\n"));
  EXPECT_THAT(make_profile("app", follows_crossings), ContainsRegex("visit:[0-9]+:200\n"));

  shell(directory_, compile() + " app.c lib.c -o whole");
  directory_.write("perf.data", SteppedProgram(directory_, "whole").recording(kDepth));
  convert("--to-llvm-profgen");
  // One call in ten, of 200.
  EXPECT_THAT(make_profile("whole", true), ContainsRegex("rare:[0-9]+:20\n"));
  EXPECT_THAT(shell(directory_, compile() + " -fprofile-sample-use=ours.prof app.c -S -emit-llvm -w -o -"),
              HasSubstr("branch_weights"));
  shell(directory_, compile() + " -fprofile-sample-use=ours.prof app.c -o better " + kLink + "; ./better run");
}

TEST_P(PgoRecipe, Bolt) {
  const std::string perf2bolt = llvm_tool("perf2bolt");
  if (perf2bolt.empty()) GTEST_SKIP() << "BOLT is not installed";
  convert("--to-bolt");
  for (const std::string binary : {"libeach.so", "app"}) {
    shell(directory_, perf2bolt + ' ' + binary + " --pa -p out/" + binary + ".preagg -o ours.fdata");
    // BOLT 19's own reader finds nothing in a PIE whose code shares a page of the file with the segment before.
    if (std::string_view(GetParam()).ends_with("lld")) continue;
    shell(directory_, perf2bolt + ' ' + binary + " -p perf.data -o theirs.fdata");
    EXPECT_EQ(shell(directory_, "sort ours.fdata"), shell(directory_, "sort theirs.fdata")) << binary;
  }
  EXPECT_THAT(read_file(directory_ / "ours.fdata"), ContainsRegex(" 1 rare 0 [0-9]+ 20\n"));
  shell(directory_, llvm_tool("llvm-bolt") +
                        " app --data=ours.fdata -o better --reorder-blocks=ext-tsp --split-functions; ./better run");
}

INSTANTIATE_TEST_SUITE_P(Layouts, PgoRecipe,
                         testing::Values("-fPIE -pie", "-fno-pie -no-pie", "-fPIE -pie -fuse-ld=lld"));

/// `hot` is too large to be inlined, unless a profile shows that the call on line 14 is hot.
constexpr std::string_view kHotGoProgram = R"(package main

var sink [8]int

func hot(i int) {
	sink[0], sink[1], sink[2], sink[3] = sink[1]*i+1, sink[2]*i+2, sink[3]*i+3, sink[4]*i+4
	sink[4], sink[5], sink[6], sink[7] = sink[5]*i+5, sink[6]*i+6, sink[7]*i+7, sink[0]*i+8
	sink[0], sink[1], sink[2], sink[3] = sink[3]^i+1, sink[2]^i+2, sink[1]^i+3, sink[0]^i+4
}

// It is inlined into main.
func middle(i int) {
	sink[0]++
	hot(i)
}

func main() {
	for i := 0; i < 1000; i++ {
		middle(i)
	}
}
)";

/// A sample in `hot`, called by `main`, of a program that lies in memory as in its file.
std::string go_recording(const TempDir& directory) {
  constexpr std::uint64_t kStart = 0x400000;
  const std::uint64_t in_hot = elf::function_of(directory / "full", "main.hot").address + 8;
  const std::uint64_t after_call = std::stoull(
      shell(directory,
            "objdump -d --no-show-raw-insn --disassemble=main.main full | grep -A1 '<main.hot>' | tail -n 1"),
      nullptr, 16);
  RecordingBuilder builder;
  builder.event({.name = "cycles", .sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN, .ids = {1}});
  builder.kernel_record(PERF_RECORD_MMAP,
                        builder.encoder().u32(7).u32(7).u64(kStart).u64(kStart).u64(0).cstr(directory / "app"),
                        {.pid = 7, .tid = 7, .time = 1}, PERF_RECORD_MISC_USER);
  builder.sample(0,
                 {.ip = in_hot, .pid = 7, .tid = 7, .time = 2, .callchain = {PERF_CONTEXT_USER, in_hot, after_call}});
  return builder.build();
}

TEST(PgoRecipeForGo, InlinesTheHotCall) {
#ifndef __x86_64__
  GTEST_SKIP() << "the recording is written for x86-64";
#endif
  if (run({"go", "help", "build"}).out.find("-pgo") == std::string::npos) GTEST_SKIP() << "this Go has no -pgo";
  const TempDir directory;
  directory.write("main.go", kHotGoProgram);
  const std::string build = "go env GOCACHE | grep -q ^/ || export GOCACHE=$PWD/cache; go build -gcflags=-m ";
  EXPECT_THAT(shell(directory, build + "-o full main.go 2>&1"), Not(HasSubstr("inlining call to hot")));
  directory.write("perf.data", go_recording(directory));
  const std::string perfmill = program_path("perfmill");
  // The lines come from a packed recording, from Go's own table, and from DWARF.
  for (const std::string& prepare :
       {"cp full app; " + perfmill + " pack perf.data -o in.data; rm app",
        std::string("llvm-strip full -o app; cp perf.data in.data"), std::string("cp full app")}) {
    shell(directory, prepare + "; " + perfmill + " convert in.data -f --to-pprof default.pgo");
    EXPECT_THAT(shell(directory, "go tool pprof -raw -symbolize=none default.pgo"),
                testing::AllOf(ContainsRegex("main.hot [^ ]* s=5"), ContainsRegex("main.middle [^ ]*:14[:0]* s=12"),
                               ContainsRegex("main.main [^ ]*:19[:0]* s=17")))
        << prepare;
  }
  EXPECT_THAT(shell(directory, build + "-pgo=default.pgo -o better main.go 2>&1; ./better"),
              ContainsRegex("main.go:14:[0-9]+: inlining call to hot"));
}

}  // namespace
}  // namespace perfmill::test
