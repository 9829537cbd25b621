// Recordings of so many threads, processes and binaries that a cost which is not linear would exceed the caps.

#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "robustness/capped.hpp"
#include "support/files.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

constexpr std::uint64_t kCodeStart = 0x10000;
constexpr std::uint16_t kHasBuildId = 1 << 14;

/// The build id may be empty.
void map_code(RecordingBuilder& builder, std::int32_t pid, std::uint64_t time, const std::string& path,
              const std::string& build_id = {}) {
  const auto id = static_cast<std::uint32_t>(pid);
  Encoder body = builder.encoder().u32(id).u32(id).words({kCodeStart, 1 << 20, 0});
  body.u32(build_id.size()).bytes(build_id).zeros(20 - build_id.size()).u32(5).u32(2).cstr(path);
  builder.kernel_record(PERF_RECORD_MMAP2, body, {.pid = pid, .tid = pid, .time = time},
                        PERF_RECORD_MISC_USER | (build_id.empty() ? 0 : kHasBuildId));
}

TEST(ManyTasks, ThreadsThatSleepThroughTheRecording) {
  constexpr std::int32_t kThreads = 60'000;
  RecordingBuilder builder;
  builder.event({.name = "cycles"});
  for (std::int32_t tid = 1; tid <= kThreads; ++tid) {
    builder.kernel_record(PERF_RECORD_SWITCH, Encoder(), {.pid = 1, .tid = tid, .time = 1},
                          PERF_RECORD_MISC_SWITCH_OUT);
  }
  for (std::int32_t tid = 1; tid <= kThreads; ++tid) {
    builder.kernel_record(PERF_RECORD_SWITCH, Encoder(), {.pid = 1, .tid = tid, .time = 1 << 30});
  }
  const Outcome outcome = run_capped({"flamegraph", "-", "-o", "-"}, builder.build());
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, testing::Not(testing::HasSubstr("no samples")));
  EXPECT_NE(outcome.out.find(R"(id="counts")"), std::string::npos);
}

constexpr std::int32_t kPrograms = 25'000;

/// Each process has a program of its own, named by the prefix and its pid, and takes one branch in it.
std::string many_programs(const std::string& prefix) {
  RecordingBuilder builder;
  builder.event({.name = "cycles",
                 .sample_type = kUsualFields | PERF_SAMPLE_BRANCH_STACK,
                 .branch_sample_type = PERF_SAMPLE_BRANCH_ANY});
  std::uint64_t time = 0;
  for (std::int32_t pid = 1; pid <= kPrograms; ++pid) {
    map_code(builder, pid, ++time, "/nowhere/" + prefix + std::to_string(pid), std::to_string(10'000'000 + pid));
    builder.sample(
        0, {.ip = kCodeStart, .pid = pid, .tid = pid, .time = ++time, .branches = {{kCodeStart, kCodeStart + 8}}});
  }
  return builder.build();
}

TEST(ManyTasks, BranchesInThousandsOfBinaries) {
  const Outcome outcome = run_capped({"report", "-", "-b", "--csv"}, many_programs("a"));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(lines_of(outcome.out).size(), kPrograms + 1);
}

TEST(ManyTasks, ThousandsOfRenamedBinaries) {
  const TempDir dir;
  const Outcome outcome = run_capped({"diff", dir.write("a.data", many_programs("a")),
                                      dir.write("b.data", many_programs("b")), "--json", "--limit", "1"});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto renamed = nlohmann::json::parse(outcome.out)["renamed"];
  ASSERT_EQ(renamed.size(), kPrograms);
  for (const auto& pair : renamed) ASSERT_EQ(pair["after"], "b" + pair["before"].get<std::string>().substr(1));
}

TEST(ManyTasks, ExitedProcessesWithLargeJitMaps) {
  constexpr std::int32_t kProcesses = 1000;
  constexpr std::uint64_t kLines = 5000;
  const TempDir symfs;
  std::ostringstream map;
  for (std::uint64_t line = 0; line < kLines; ++line) {
    map << std::hex << kCodeStart + 16 * line << " 10 compiled_function_of_some_long_module_" << std::dec << line
        << '\n';
  }
  const std::string map_path = symfs.write("map", map.str());
  std::filesystem::create_directory(symfs / "tmp");

  RecordingBuilder builder;
  builder.event({.name = "cycles"});
  std::uint64_t time = 0;
  for (std::int32_t pid = 1; pid <= kProcesses; ++pid) {
    std::filesystem::create_hard_link(map_path, symfs / ("tmp/perf-" + std::to_string(pid) + ".map"));
    map_code(builder, pid, ++time, "//anon");
    builder.sample(0, {.ip = kCodeStart + 16, .pid = pid, .tid = pid, .time = ++time});
    const auto id = static_cast<std::uint32_t>(pid);
    ++time;
    builder.kernel_record(PERF_RECORD_EXIT, builder.encoder().u32(id).u32(0).u32(id).u32(0).u64(time),
                          {.pid = pid, .tid = pid, .time = time});
  }
  const Outcome outcome = run_capped({"script", "-", "-F", "ip,sym", "--symfs", symfs.path()}, builder.build());
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(lines_of(outcome.out),
              testing::AllOf(testing::SizeIs(kProcesses), testing::Each(testing::EndsWith("_module_1"))));
}

}  // namespace
}  // namespace perfmill::test
