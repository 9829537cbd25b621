#include <gmock/gmock.h>

#include "perfmill/pgo.hpp"
#include "perfmill/warnings.hpp"
#include "support/files.hpp"
#include "support/process.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;

// The addresses are objdump's for spin-nopie, whose code starts at 0x401000, and at 0x1000 in the file.
constexpr std::uint64_t kUnmapped = 0x1234;
constexpr BranchSpec kEnter{kUnmapped, 0x4012d0};
constexpr BranchSpec kLoop{0x4012fc, 0x4012e0};
constexpr BranchSpec kReturn{0x401303, kUnmapped};
constexpr BranchSpec kRecurse{0x40131f, 0x401310};

class PgoProfiles : public testing::Test {
 protected:
  void start(std::optional<std::uint64_t> filter = PERF_SAMPLE_BRANCH_ANY) {
    builder_ = RecordingBuilder();
    builder_.event({.sample_type = kUsualFields | (filter ? PERF_SAMPLE_BRANCH_STACK : 0),
                    .branch_sample_type = filter.value_or(0),
                    .ids = {1}});
  }
  void map(std::int32_t pid, const std::string& path = "/opt/w/spin-nopie", std::uint64_t inode = 0,
           std::uint64_t size = 0x1000) {
    Encoder body = builder_.encoder();
    body.u32(pid).u32(pid).u64(0x401000).u64(size).u64(0x1000).u32(8).u32(1).u64(inode).u64(0).u32(5).u32(2).cstr(path);
    builder_.kernel_record(PERF_RECORD_MMAP2, body, {.pid = pid, .tid = pid, .time = ++time_}, PERF_RECORD_MISC_USER);
  }
  void sample(std::int32_t pid, std::vector<BranchSpec> branches) {
    builder_.sample(0, {.ip = 0x4012e4, .pid = pid, .tid = pid, .time = ++time_, .branches = std::move(branches)});
  }
  void save() { paths_.push_back(directory_.write(std::to_string(paths_.size()) + ".data", builder_.build())); }
  PgoSummary write(PgoFormat format) {
    return write_pgo_profiles(Recordings::open(paths_), format, directory_ / "out", options_);
  }
  std::string profile(const std::string& name) const { return read_file(directory_ / ("out/" + name)); }
  void expect_refusal(PgoFormat format, const std::string& cause) {
    const std::vector<std::string> before = list_directory(directory_.path());
    EXPECT_THAT([&] { write(format); }, testing::ThrowsMessage<Error>(testing::HasSubstr(cause)));
    EXPECT_EQ(list_directory(directory_.path()), before);
  }

  TempDir directory_;
  RecordingBuilder builder_;
  std::uint64_t time_ = 0;
  std::vector<std::string> paths_;
  PgoOptions options_{.symbols = {.symfs = recording_path("../symbols_data/x86_64")}, .replace = true};
};

TEST_F(PgoProfiles, LeaveOutAndCountRangesThatCannotBeTrue) {
  constexpr std::uint64_t kNotTaken = std::uint64_t{1} << 33;
  constexpr std::uint64_t kWrongPath = 1 << 24;
  start();
  map(7);
  sample(7, {kReturn, kLoop, {0x4012db, 0x4012fe, kNotTaken}, {0x4012db, 0x4012fe, kWrongPath}, kEnter, {}, kLoop});
  sample(7, {kLoop, kRecurse});               // Backwards.
  sample(7, {kRecurse, kLoop});               // Over a return.
  sample(7, {kEnter, kLoop});                 // Out of the binary.
  sample(7, {{0x4012e1, kUnmapped}, kLoop});  // Into an instruction.
  sample(8, {kLoop, kLoop});                  // Another process has nothing there.
  save();
  const PgoSummary summary = write(PgoFormat::bolt);
  EXPECT_THAT(lines_of(profile("spin-nopie.preagg")),
              ElementsAre("B 4012e1 X:0 1 0", "B 4012fc 4012e0 6 0", "B 401303 X:0 1 0", "B 40131f 401310 2 0",
                          "B X:0 4012d0 2 0", "f 4012d0 4012fc 1", "F 4012e0 401303 1"));
  ASSERT_EQ(summary.binaries.size(), 1U);
  EXPECT_EQ(summary.binaries[0].ranges, 2U);
  EXPECT_EQ(summary.binaries[0].impossible_ranges, 4U);
  EXPECT_EQ(summary.branches_elsewhere, 2U);
}

TEST_F(PgoProfiles, SumRunsAndKeepBuildsOfOnePathApart) {
  for (const std::uint64_t inode : {11, 12, 11}) {
    start();
    map(7, "/opt/w/spin-nopie", inode);
    sample(7, {kLoop, kLoop});
    save();
  }
  write(PgoFormat::llvm_profgen);
  EXPECT_THAT(list_directory(directory_ / "out"), ElementsAre("spin-nopie-1.profgen", "spin-nopie-2.profgen"));
  EXPECT_EQ(profile("spin-nopie-1.profgen"), "1\n2e0-2fc:2\n1\n2fc->2e0:4\n");
  EXPECT_EQ(profile("spin-nopie-2.profgen"), "1\n2e0-2fc:1\n1\n2fc->2e0:2\n");
}

// By readelf and nm, this vmlinux has `_text` at 0xffffffff81000000, and at 0x150 in the file.
TEST_F(PgoProfiles, UndoTheKernelsRandomPlace) {
  for (const std::uint64_t text : {0xffffffff9a000000, 0xffffffffa4000000}) {
    start();
    builder_.kernel_record(
        PERF_RECORD_MMAP,
        builder_.encoder().u32(~0U).u32(0).u64(text).u64(0x1000).u64(text).cstr("[kernel.kallsyms]_text"), {},
        PERF_RECORD_MISC_KERNEL);
    sample(7, {{text + 0x20, text + 0x30}, {text + 0x34, text + 0x10}});
    save();
  }
  expect_refusal(PgoFormat::autofdo, "no vmlinux was found");
  options_.symbols.vmlinux = recording_path("../symbols_data/kernel/vmlinux");
  write(PgoFormat::llvm_profgen);
  EXPECT_EQ(profile("vmlinux.profgen"), "1\n10-20:2\n2\n20->30:2\n34->10:2\n");
  write(PgoFormat::autofdo);
  EXPECT_EQ(profile("vmlinux.autofdo"), "1\n160-170:2\n0\n2\n170->180:2\n184->160:2\n");
  write(PgoFormat::bolt);
  EXPECT_THAT(lines_of(profile("vmlinux.preagg")), testing::Contains("B ffffffff81000020 ffffffff81000030 2 0"));
}

TEST_F(PgoProfiles, WithoutStacksOfAllBranchesAreOnlyForAutoFdo) {
  for (const auto filter :
       {std::optional<std::uint64_t>(), std::optional<std::uint64_t>(PERF_SAMPLE_BRANCH_ANY_CALL)}) {
    start(filter);
    map(7);
    sample(7, {kRecurse, kRecurse});
    save();
  }
  expect_refusal(PgoFormat::llvm_profgen, "perf record -j any,u");
  expect_refusal(PgoFormat::bolt, "perf record -j any,u");
  write(PgoFormat::autofdo);
  EXPECT_EQ(profile("spin-nopie.autofdo"), "0\n1\n12e4:2\n0\n");
}

// Real files from CoreSight have these filters: none at first, and `hw_index` from later versions of perf.
TEST_F(PgoProfiles, TakeTheStacksThatPerfInjectMakesOfATrace) {
  for (const std::uint64_t filter : {0, +PERF_SAMPLE_BRANCH_HW_INDEX}) {
    start(filter);
    map(7);
    sample(7, {kLoop, kLoop});
    save();
  }
  write(PgoFormat::llvm_profgen);
  EXPECT_EQ(profile("spin-nopie.profgen"), "1\n2e0-2fc:2\n1\n2fc->2e0:4\n");
}

// The file has 4 whole records, each a sample of `memory` and of `instructions`.
TEST_F(PgoProfiles, CountARecordOfArmSpeOnce) {
  paths_ = {recording_path("../spe_data/faulty.data")};
  write(PgoFormat::autofdo);
  EXPECT_EQ(profile("program.autofdo"), "0\n4\n1:1\n3:1\n5:1\n7:1\n0\n");
}

TEST_F(PgoProfiles, TellOfBinariesThatAreNotAtHand) {
  start();
  map(8, "/opt/w/gone");
  sample(8, {kLoop, kLoop});
  save();
  expect_refusal(PgoFormat::bolt, "/opt/w/gone: no such file");
  map(7);
  sample(7, {kLoop});
  save();
  const PgoSummary summary = write(PgoFormat::bolt);
  EXPECT_THAT(list_directory(directory_ / "out"), ElementsAre("spin-nopie.preagg"));
  EXPECT_EQ(summary.binaries.at(0).problem, "no such file");
}

TEST_F(PgoProfiles, TellOfBothBranchesAndSamplesInNoFile) {
  start();
  map(7);
  sample(7, {kLoop});
  sample(8, {kLoop, kLoop});
  save();
  EXPECT_THAT(
      warnings_of(write(PgoFormat::autofdo)),
      testing::Contains(testing::Field(&Warning::message, testing::HasSubstr("2 branches and 1 sample in no"))));
}

TEST_F(PgoProfiles, ReplaceOnlyProfiles) {
  start();
  map(7);
  sample(7, {kLoop});
  save();
  write(PgoFormat::bolt);
  options_.replace = false;
  expect_refusal(PgoFormat::bolt, "already holds profiles");
  options_.replace = true;
  directory_.write("out/notes.txt", "mine");
  expect_refusal(PgoFormat::autofdo, "notes.txt");
  EXPECT_THAT(list_directory(directory_ / "out"), ElementsAre("notes.txt", "spin-nopie.preagg"));
}

TEST_F(PgoProfiles, LoseNothingWhenThreadsHandOverFullTables) {
  constexpr std::uint64_t kBranches = 130'000;
  start();
  map(7, "/opt/w/gone", 0, 1 << 20);
  std::vector<BranchSpec> stack;
  for (std::uint64_t count = 0; count < 2 * kBranches; ++count) {
    stack.push_back({0x401000 + count % kBranches, 0x401000});
    if (stack.size() == 100) sample(7, std::exchange(stack, {}));
  }
  save();
  options_.threads = 3;
  const PgoSummary summary = write(PgoFormat::autofdo);
  EXPECT_EQ(summary.binaries.at(0).branches, 2 * kBranches);
  EXPECT_EQ(summary.binaries.at(0).ranges, 2 * kBranches / 100 * 99);
  EXPECT_THAT(profile("gone.autofdo"), testing::HasSubstr("\n130000\n1000->1000:2\n1001->1000:2\n"));
}

}  // namespace
}  // namespace perfmill::test
