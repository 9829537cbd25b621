#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Process N of 12 is named pN, and has N samples, on CPU N modulo 2, in second N.
std::string twelve_processes() {
  RecordingBuilder builder({.pipe = true});
  builder.event({.name = "busy", .ids = {1}}).event({.name = "idle", .ids = {2}});
  for (std::int32_t pid = 1; pid <= 12; ++pid) {
    const auto count = static_cast<std::uint32_t>(pid);
    for (std::uint32_t n = 1; n <= count; ++n) add_sample(builder, pid, count * 1'000'000'000ULL + n, count % 2);
    add_comm(builder, pid, "p" + std::to_string(pid), 1);  // After its samples, as from another CPU's buffer.
  }
  return builder.build();
}

std::string said_of(std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"stats", "-"});
  const Outcome outcome = run_perfmill(flags, twelve_processes());
  EXPECT_EQ(outcome.status, 0);
  return outcome.err;
}

TEST(Mismatch, ListsTheBusiestTenEvenOfAPipe) {
  const std::vector<std::string> lines = lines_of(said_of({"--pid", "99", "--cpu", "0"}));
  ASSERT_EQ(lines.size(), 12U);
  EXPECT_EQ(lines[0], "perfmill: warning: --pid matches none of 78 samples; the recording has these processes:");
  EXPECT_EQ(lines[1], "perfmill:   12 samples  12 (p12)");
  EXPECT_EQ(lines[10], "perfmill:    3 samples  3 (p3)");
  EXPECT_EQ(lines[11], "perfmill:    3 samples  (others, or not known)");
}

TEST(Mismatch, NamesEachFilterThatMatchesNothing) {
  EXPECT_THAT(said_of({"--tid", "99"}), HasSubstr("these threads:\nperfmill:   12 samples  12 (p12)\n"));
  EXPECT_THAT(said_of({"--cpu", "5"}), HasSubstr("CPUs:\nperfmill:   42 samples  0\nperfmill:   36 samples  1\n"));
  EXPECT_THAT(said_of({"--event", "idle"}), HasSubstr("events:\nperfmill:   78 samples  busy\n"));
  EXPECT_THAT(said_of({"--time", "20,", "--comm", "p"}),
              testing::AllOf(HasSubstr("from 1.000000001 to 12.000000012 seconds"), HasSubstr("12 samples  p12\n")));
}

TEST(Mismatch, SaysWhenOnlyTheFiltersTogetherMatchNothing) {
  EXPECT_THAT(said_of({"--pid", "3", "--cpu", "0"}), HasSubstr("alone, --pid matches 3, --cpu 42\n"));
  EXPECT_EQ(said_of({"--pid", "12,99"}), "");
}

TEST(Mismatch, IsToldByEveryCommandThatSelects) {
  const TempDir dir;
  const std::string path = dir.write("in.data", twelve_processes());
  const std::vector<std::vector<std::string>> commands{{"stats"},
                                                       {"doctor"},
                                                       {"dump"},
                                                       {"script"},
                                                       {"report"},
                                                       {"diff", path},
                                                       {"flamegraph", "-o", "-"},
                                                       {"filter", "-o", "-"},
                                                       {"convert", "--to-json", "-"},
                                                       {"convert", "--to-folded", "-"},
                                                       {"convert", "--to-pprof", "-"},
                                                       {"convert", "--to-perfetto", "-"},
                                                       {"convert", "--to-ctf", dir / "trace"}};
  for (std::vector<std::string> command : commands) {
    command.insert(command.end(), {"--comm", "nobody", path});
    const Outcome outcome = run_perfmill(command);
    EXPECT_EQ(outcome.status, command[0] == "diff" ? 1 : 0) << command[0];
    EXPECT_THAT(outcome.err, HasSubstr("these names:\nperfmill:   12 samples  p12\n")) << command[0];
    EXPECT_THAT(outcome.out, Not(HasSubstr("matches none")));
  }
}

}  // namespace
}  // namespace perfmill::test
