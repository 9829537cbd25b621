#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

Outcome run_example(const std::string& name, std::string_view recording) {
  return run({program_path("examples/" + name), recording_path(recording)});
}

// The counts are those of `perf script -F comm`.
TEST(Examples, SamplesByThread) {
  const Outcome outcome = run_example("samples_by_thread", "x86_64-fork-exec.data");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.out, "135 \"life\"\n92 \"spin\"\n73 \"spin-nopie\"\n");
}

// The counts are those of the `NR` values in `perf script`.
TEST(Examples, SyscallCounts) {
  const Outcome outcome = run_example("syscall_counts", "s390x-tracepoints.data");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(lines_of(outcome.out), testing::SizeIs(34));
  EXPECT_THAT(lines_of(outcome.out), testing::IsSupersetOf({"syscall 3: 4", "syscall 90: 14", "syscall 288: 10"}));
}

// The workload made 6,000 and 2,000 calls.
TEST(Examples, CheckLoss) {
  const Outcome outcome = run_example("check_loss", "x86_64-lost.data");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(lines_of(outcome.out), testing::ElementsAre("syscalls:sys_enter_getppid: kept 989, lost 5011",
                                                          "syscalls:sys_enter_getuid: kept 316, lost 1684"));
  EXPECT_EQ(run_example("check_loss", "x86_64-fork-exec.data").status, 0);
}

// The counts are of the stacks in `perf script` that have the function, and that start with it.
TEST(Examples, TopFunctions) {
  const Outcome outcome = run({program_path("examples/top_functions"), recording_path("x86_64-callgraph-fp.data"),
                               recording_path("../symbols_data/x86_64")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(lines_of(outcome.out),
              testing::IsSupersetOf({R"(143 1 "worker")", R"(73 73 "leaf_mix")", R"(41 0 "recurse")"}));
  EXPECT_THAT(outcome.err, testing::HasSubstr("libc.so.6: "));
}

// The count is that of `perf script -G`.
TEST(Examples, SamplesToTsv) {
  const Outcome outcome = run({program_path("examples/samples_to_tsv"), recording_path("x86_64-callgraph-fp.data"),
                               recording_path("../symbols_data/x86_64")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(lines_of(outcome.out), testing::Contains(testing::EndsWith("\tleaf_mix")).Times(73));
  EXPECT_THAT(outcome.err, testing::HasSubstr("libc.so.6: "));
}

}  // namespace
}  // namespace perfmill::test
