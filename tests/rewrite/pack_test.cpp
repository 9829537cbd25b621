#include "perfmill/pack.hpp"

#include <gmock/gmock.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/recording_builder.hpp"
#include "symbols/elf_support.hpp"
#include "symbols/packed/encoding.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Arguments = std::vector<std::string>;

Arguments operator+(Arguments left, const Arguments& right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

std::string symbols_path(const std::string& name) { return recording_path("../symbols_data/" + name); }

/// The flags that name a bundled recording.
Arguments names_for(const std::string& recording) {
  const std::string arch = recording.substr(0, recording.find('-'));
  Arguments flags{"--symfs", symbols_path(arch)};
  const std::string kallsyms = symbols_path("kernel/" + arch + ".kallsyms");
  return std::filesystem::exists(kallsyms) ? flags + Arguments{"--kallsyms", kallsyms} : flags;
}

class Pack : public testing::Test {
 protected:
  Outcome pack(const Arguments& flags) const { return run_perfmill(Arguments{"pack", "-f", "-o", packed} + flags); }

  /// `original` are the flags that read the recording with its binaries. The packed file is read under a root with no
  /// binaries, as this machine may have the very build of a library that `original` lacks.
  void expect_same(const Arguments& command, const Arguments& original) const {
    const Outcome expected = run_perfmill(command + original);
    ASSERT_NE(expected.out, "") << expected.err;
    EXPECT_EQ(run_perfmill(command + Arguments{"--symfs", folder.path(), "-i", packed}).out, expected.out)
        << testing::PrintToString(command + original);
  }

  const TempDir folder;
  const std::string packed = folder / "packed.data";
  const Arguments unwound = names_for("x86_64") + Arguments{"-i", recording_path("x86_64-callgraph-dwarf.data")};
  const Arguments spin = names_for("x86_64") + Arguments{"-i", recording_path("x86_64-callgraph-fp.data")};
};

class PackOf : public Pack, public testing::WithParamInterface<std::string> {};

TEST_P(PackOf, GivesWhatTheOriginalGave) {
  const Arguments original = names_for(GetParam()) + Arguments{"-i", recording_path(GetParam() + ".data")};
  ASSERT_EQ(pack(original + Arguments{"--code"}).status, 0);
  expect_same({"script", "-F", "+srcline"}, original);
  expect_same({"script", "--no-inline", "--max-stack", "2"}, original);
  expect_same({"report", "--csv", "--split-unnamed", "-s", "symbol,srcline,vaddr"}, original);
  expect_same({"convert", "--to-pprof", "-"}, original);
  expect_same({"annotate", "--json"}, original);
}

INSTANTIATE_TEST_SUITE_P(Recordings, PackOf,
                         testing::Values("arm64-callgraph-dwarf", "arm64-callgraph-fp", "armhf-callgraph-dwarf",
                                         "s390x-callgraph-dwarf", "s390x-callgraph-fp", "x86_64-callgraph-dwarf",
                                         "x86_64-callgraph-defer", "x86_64-cxx-inline", "x86_64-bpf-ksymbol",
                                         "x86_64-group-leader", "x86_64-off-cpu", "x86_64-dlopen", "x86_64-probes"));

TEST_F(Pack, KeepsJitCode) {
  const Arguments original{"--symfs", symbols_path("node"), "-i", symbols_path("node/node.data")};
  pack(original + Arguments{"--code"});
  expect_same({"script", "-F", "+srcline"}, original);
  expect_same({"annotate", "--json"}, original);
}

TEST_F(Pack, KeepsWhatDoctorKnewOfStacksAndLoss) {
  const Arguments calls{"--symfs", symbols_path("x86_64"), "-i", symbols_path("calls/dwarf.data")};
  pack(calls);
  expect_same({"doctor", "--json"}, calls);
  const Arguments lossy{"-i", recording_path("x86_64-lost.data")};
  pack(lossy);
  EXPECT_THAT(run_perfmill({"stats", packed}).out, HasSubstr("Lost in all: 6695"));
}

TEST_F(Pack, RemembersTheOriginalsDamageAndAge) {
  for (const auto& [name, finding] : {std::pair("killed", "unfinished_file"), std::pair("cut-in-half", "damaged_file"),
                                      std::pair("unknown-id", "unattributed_samples")}) {
    const std::string original =
        folder.write("old.data", read_file(recording_path(std::string("x86_64-") + name + ".data")));
    elf::shell(folder, "touch -d 2001-02-03T12:00:00 old.data");
    pack({original});
    EXPECT_THAT(run_perfmill({"doctor", packed}).out, HasSubstr(finding));
    EXPECT_THAT(run_perfmill({"script", "--header-only", packed}).out, HasSubstr("12:00:00 2001"));
  }
}

TEST_F(Pack, TakesNoJitNamesFromTheReadersMachine) {
  const auto pid = static_cast<std::int32_t>(::getpid());
  RecordingBuilder builder;
  builder.event({.ids = {1}});
  builder.kernel_record(PERF_RECORD_MMAP, Encoder().u32(pid).u32(pid).words({0x1000, 0x1000, 0}).cstr("//anon"),
                        {.time = 1}, PERF_RECORD_MISC_USER);
  builder.sample(0, {.ip = 0x1004, .pid = pid, .tid = pid, .time = 2, .misc = PERF_RECORD_MISC_USER});
  pack({folder.write("jit.data", builder.build())});
  const std::string map = "/tmp/perf-" + std::to_string(pid) + ".map";
  write_file(map, "1000 10 of_the_reader\n");
  EXPECT_THAT(run_perfmill({"script", folder / "jit.data"}).out, HasSubstr("of_the_reader"));
  EXPECT_THAT(run_perfmill({"script", packed}).out, HasSubstr("[unknown]"));
  std::filesystem::remove(map);
}

TEST_F(Pack, TakesTheSelectionAndSurvivesRewriting) {
  pack(spin + Arguments{"--comm", "worker-1"});
  const Arguments script{"script", "-F", "tid,time,ip,sym"};
  expect_same(script + Arguments{"--comm", "worker-1"}, spin);
  const std::string text = run_perfmill(script + Arguments{packed}).out;
  EXPECT_EQ(text, run_perfmill(script + spin + Arguments{"--comm", "worker-1"}).out);
  for (const Arguments& command : {Arguments{"filter"}, Arguments{"repair", "--for-perf", "6.1"}, Arguments{"pack"}}) {
    run_perfmill(command + Arguments{"-f", "-o", folder / "again.data", packed});
    EXPECT_EQ(run_perfmill(script + Arguments{folder / "again.data"}).out, text) << command.front();
  }
}

TEST_F(Pack, PerfReadsTheCallchains) {
  pack(unwound + Arguments{"--for-perf", "6.1"});
  const Arguments script{"script", "--no-inline", "-F", "tid,time,ip"};
  const auto depths = [](const std::string& text) { return std::ranges::count(text, '\t'); };
  const Outcome of_perf = run(Arguments{"perf"} + script + Arguments{"-i", packed});
  EXPECT_EQ(of_perf.status, 0) << of_perf.err;
  EXPECT_EQ(depths(of_perf.out), depths(run_perfmill(script + unwound).out));
}

TEST_F(Pack, IsTheSameOnAnyNumberOfThreads) {
  pack(unwound + Arguments{"--code", "-j", "1"});
  const std::string first = read_file(packed);
  pack(unwound + Arguments{"--code", "-j", "3"});
  EXPECT_TRUE(read_file(packed) == first);
}

TEST_F(Pack, AgainAddsTheNamesOfBinariesThatWereMissing) {
  const Arguments recording{"-i", recording_path("x86_64-callgraph-fp.data")};
  std::filesystem::create_directory(folder / "empty");
  EXPECT_THAT(pack(recording + Arguments{"--symfs", folder / "empty"}).err, HasSubstr("/opt/w/spin"));
  EXPECT_THAT(run_perfmill({"report", packed}).err, HasSubstr("/opt/w/spin"));
  std::filesystem::rename(packed, folder / "nameless.data");
  pack(names_for("x86_64") + Arguments{folder / "nameless.data"});
  expect_same({"script"}, names_for("x86_64") + recording);
}

TEST_F(Pack, TakesNoNamesFromTheReadersFilesWithoutABuildId) {
  const Arguments original = names_for("x86_64") + Arguments{"-i", recording_path("x86_64-zstd-perf61.data")};
  pack(original);
  const std::string text = run_perfmill({"script", packed}).out;
  EXPECT_THAT(text, HasSubstr("leaf_mix"));
  EXPECT_EQ(text, run_perfmill(Arguments{"script"} + original).out);
}

TEST_F(Pack, WithoutCodeAnnotatesLines) {
  pack(spin);
  EXPECT_THAT(run_perfmill({"annotate", "leaf_mix", packed}).out,
              testing::AllOf(HasSubstr("spin.c:15"), HasSubstr("without --code")));
}

TEST_F(Pack, ADamagedTableCostsNamesAndNoSamples) {
  pack(unwound);
  const std::string whole = read_file(packed);
  const Arguments script{"script", "-F", "tid,time,ip", packed};
  EXPECT_THAT(run_perfmill({"report", packed}).out, HasSubstr(" main\n"));
  std::string flipped = whole;
  flipped[flipped.size() - 100] ^= 1;
  for (const std::string& bytes : {flipped, whole.substr(0, whole.size() - 100)}) {
    write_file(packed, bytes);
    const Outcome outcome = run_perfmill(script + Arguments{"--no-inline"});
    EXPECT_EQ(outcome.status, 3);
    EXPECT_THAT(outcome.err, HasSubstr("PERFMILL_NAMES"));
    EXPECT_EQ(outcome.out, run_perfmill(Arguments{"script", "-F", "tid,time,ip", "--no-inline"} + unwound).out);
    EXPECT_THAT(run_perfmill({"report", packed}).out, Not(HasSubstr(" main\n")));
  }
}

TEST_F(Pack, LeavesNoStackMemoryButKeepsSourceText) {
  folder.write("main.c", R"(__attribute__((noinline)) void work(void) {
  for (volatile long i = 0; i < 100000000; ++i) {}  // the hot loop
}
int main(void) {
  volatile char secret[4096];
  for (int i = 0; i < 4096; ++i) secret[i] = 'A' + i * 7 % 26;
  work();
  return 0;
})");
  elf::shell(folder,
             "cc -g -O1 -o app main.c && perf record -q -N -e cpu-clock:u -F 500 --call-graph dwarf,1024 ./app");
  std::string secret;
  for (int i = 0; i < 8; ++i) secret += static_cast<char>('A' + i * 7 % 26);
  ASSERT_THAT(read_file(folder / "perf.data"), HasSubstr(secret));
  pack({folder / "perf.data", "--code"});
  elf::shell(folder, "rm app main.c");
  EXPECT_THAT(run_perfmill({"doctor", packed}).out, HasSubstr("The stack dump of 1024 bytes is too small"));
  run_perfmill({"repair", "-o", folder / "plain.data", packed});
  EXPECT_THAT(read_file(folder / "plain.data"), Not(HasSubstr(secret)));
  EXPECT_THAT(run_perfmill({"annotate", "work", packed}).out, HasSubstr("// the hot loop"));
}

TEST(PackedTables, AreReadBackHoweverWellTheyCompress) {
  symbols::packed::Sites sites;
  for (std::uint64_t offset = 0; offset < 100'000; ++offset) sites.rows.push_back({.offset = offset});
  std::string buffer;
  EXPECT_EQ(symbols::packed::decode_sites(encode(sites), buffer).rows.back().offset, 99'999U);
}

TEST(PackedTables, ThatReferToNothingAreRefused) {
  std::string buffer;
  EXPECT_THROW(symbols::packed::decode_sites(encode(symbols::packed::Sites{.rows = {{.frame = 1}}}), buffer), Error);
  EXPECT_THROW(symbols::packed::decode_sites(encode(symbols::packed::Sites{{.rows = {{.caller = 1}}}}), buffer), Error);
}

}  // namespace
}  // namespace perfmill::test
