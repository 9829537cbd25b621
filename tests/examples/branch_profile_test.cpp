#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;

// The addresses are objdump's for spin-nopie, whose code was linked to be at 0x401000. Here it is mapped elsewhere.
constexpr std::uint64_t kShift = 0x7f0000000000;
constexpr std::uint64_t kMispredicted = 1;
constexpr std::uint64_t kOutside = 0x1234;
constexpr BranchSpec kEnter{kOutside, kShift + 0x4012d0};
constexpr BranchSpec kLoop{kShift + 0x4012fc, kShift + 0x4012e0};
constexpr BranchSpec kMissedLoop{kLoop.from, kLoop.to, kMispredicted};
constexpr BranchSpec kReturn{kShift + 0x401303, kOutside};

Outcome branch_profile(const std::string& name, std::uint64_t filter, const std::string& symfs) {
  RecordingBuilder builder;
  builder.event({.sample_type = kUsualFields | PERF_SAMPLE_BRANCH_STACK, .branch_sample_type = filter, .ids = {1}});
  builder.kernel_record(
      PERF_RECORD_MMAP,
      builder.encoder().u32(7).u32(7).u64(kShift + 0x401000).u64(0x1000).u64(0x1000).cstr("/opt/w/spin-nopie"),
      {.pid = 7, .tid = 7, .time = 1}, PERF_RECORD_MISC_USER);
  builder.sample(0, {.pid = 7, .tid = 7, .time = 2, .branches = {kReturn, kLoop, kLoop, kMissedLoop, kEnter, {}}});
  builder.sample(0, {.pid = 7, .tid = 7, .time = 3, .branches = {kLoop, kLoop}});
  // Another process has nothing at these addresses.
  builder.sample(0, {.pid = 8, .tid = 8, .time = 4, .branches = {kLoop, kLoop}});

  const TempDir directory;
  return run({program_path("examples/branch_profile"), directory.write("perf.data", builder.build()), name,
              recording_path("../symbols_data/" + symfs)});
}

TEST(BranchProfile, CountsBranchesAndWhatLiesBetweenThem) {
  const Outcome outcome = branch_profile("spin-nopie", PERF_SAMPLE_BRANCH_ANY, "x86_64");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(lines_of(outcome.out),
              testing::ElementsAre("B X:0 4012d0 1 0", "B 4012fc 4012e0 5 1", "B 401303 X:0 1 0",  //
                                   "F 4012d0 4012fc 1", "F 4012e0 4012fc 3", "F 4012e0 401303 1"));
}

TEST(BranchProfile, SaysWhyThereIsNone) {
  const auto expect_refusal = [](const Outcome& outcome, const std::string& cause) {
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  };
  expect_refusal(branch_profile("spin", PERF_SAMPLE_BRANCH_ANY, "x86_64"), "no branch is in spin");
  expect_refusal(branch_profile("spin-nopie", PERF_SAMPLE_BRANCH_ANY_CALL, "x86_64"), "-j any");
  expect_refusal(branch_profile("spin-nopie", PERF_SAMPLE_BRANCH_ANY, "kernel"), "cannot find /opt/w/spin-nopie");
}

}  // namespace
}  // namespace perfmill::test
