#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;

void expect_refusal(const Outcome& outcome, int status, const std::string& cause) {
  EXPECT_EQ(outcome.status, status);
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(lines_of(outcome.err).size(), 1U) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr(cause));
}

TEST(Command, SaysInOneLineWhatForeignInputSeemsToBe) {
  const TempDir dir;
  const auto stats = [](const std::string& path) { return run_perfmill({"stats", path}); };
  expect_refusal(stats(dir.write("a", "")), 1, "it is empty");
  expect_refusal(stats(dir.write("b", "  w 32216   819.433769:    2000000 cpu-clock:  55bc7a49b1ca\n")), 1,
                 "perf script");
  expect_refusal(stats(program_path("perfmill")), 1, "ELF");
  expect_refusal(stats(dir.write("c", run({"gzip"}, "hello").out)), 1, "unpacked, it is text");
  expect_refusal(stats(dir.write("d", "PERFILE2h")), 1, "ends inside its header");
  expect_refusal(stats(recording_path("x86_64-threads.data/data.0")), 1, "give its directory");
  expect_refusal(stats(dir.path()), 1, "a directory without");
  expect_refusal(stats(dir / "no\nsuch"), 1, "No such file");
  expect_refusal(run_perfmill({"stats", "-"}, ""), 1, "it is empty");
}

TEST(Command, SaysWhenItMayNotRead) {
  const TempDir dir;
  const std::string path = dir.write("perf.data", "PERFILE2");
  run({"chmod", "0", path});
  std::vector<std::string> command{program_path("perfmill"), "info", path};
  if (::geteuid() == 0) command.insert(command.begin(), {"setpriv", "--bounding-set=-dac_override,-dac_read_search"});
  expect_refusal(run(command), 1, "Permission denied");
}

TEST(Command, WrongUsageIsStatus2) {
  const std::string path = recording_path("x86_64-mixed.data");
  expect_refusal(run_perfmill({}), 2, "a command is needed");
  expect_refusal(run_perfmill({"stats", "--nonsense"}), 2, "--nonsense");
  expect_refusal(run_perfmill({"info", path, "-i", path}), 2, "twice");
  expect_refusal(run_perfmill({"dump", path, "--order", "best"}), 2, "'best'");
  expect_refusal(run_perfmill({"dump", path, "-j", "-1"}), 2, "threads");
  expect_refusal(run_perfmill({"convert", path}), 2, "--to-ctf");
  expect_refusal(run_perfmill({"convert", path, "--to-ctf", "x", "--time", "2,1"}), 2, "ends before it starts");
  expect_refusal(run_perfmill({"convert", path, "--to-ctf", "x", "--time", "10s"}), 2, "not a time");
}

TEST(Command, GivesWhatIsReadableOfACutFileWithStatus3) {
  const Outcome outcome =
      run_perfmill({"stats", "--json", "-i", "-"}, read_file(recording_path("x86_64-cut-in-half.data")));
  EXPECT_EQ(outcome.status, 3);
  const auto stats = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(stats["complete"], false);
  EXPECT_GT(stats["events"][0]["samples"], 50);
  EXPECT_EQ(lines_of(outcome.err).size(), 1U);
  EXPECT_THAT(outcome.err, HasSubstr("cut short"));
}

TEST(Command, ShowsTheLossTable) {
  const Outcome outcome = run_perfmill({"stats", recording_path("x86_64-lost.data")});
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.out, testing::ContainsRegex("sys_enter_getuid +316 +1684 +84.20%"));
}

TEST(Command, ReportsAFullOutputAndIsQuietAboutAClosedOne) {
  const std::string dump = "'" + program_path("perfmill") + "' dump '" + recording_path("x86_64-zstd-big.data") + "'";
  expect_refusal(run({"sh", "-c", dump + " >/dev/full"}), 1, "No space left");
  EXPECT_EQ(run({"sh", "-c", dump + " | head -c 1"}).err, "");
}

}  // namespace
}  // namespace perfmill::test
