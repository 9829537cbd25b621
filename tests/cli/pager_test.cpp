#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;

/// What a terminal shows of a bash command, and then its status. The dump of $BIG overflows a pipe; $LOST has a
/// warning.
std::string paged_screen(const std::string& command) {
  const TempDir dir;
  dir.write("command", "trap : INT\n" + command + "\necho status $?");
  std::string screen = run({"env",
                            "-u",
                            "PAGER",
                            "-u",
                            "PERFMILL_PAGER",
                            "-u",
                            "LESS",
                            "-C",
                            dir.path(),
                            "TERM=xterm",
                            "NO_COLOR=1",
                            "SHELL=/bin/bash",
                            "P=" + program_path("perfmill"),
                            "BIG=" + recording_path("x86_64-zstd-big.data"),
                            "LOST=" + recording_path("x86_64-lost.data"),
                            "PIPED=" + recording_path("x86_64-pipe.data"),
                            "timeout",
                            "60",
                            "script",
                            "-qc",
                            "exec bash command",
                            "/dev/null"})
                           .out;
  std::erase(screen, '\r');
  return screen;
}

TEST(Pager, IsChosenByTheEnvironment) {
  EXPECT_THAT(paged_screen("PERFMILL_PAGER='sed s/^/own:/' PAGER='sed s/^/any:/' $P stats $LOST"),
              AllOf(HasSubstr("own:"), Not(HasSubstr("any:"))));
  const std::string less = R"(printf '#!/bin/sh\nsed "s/^/less $LESS:/"' >less; chmod +x less; PATH=$PWD:$PATH; )";
  EXPECT_THAT(paged_screen(less + "$P stats $LOST"), HasSubstr("less FRX:"));
  EXPECT_THAT(paged_screen(less + "LESS=S $P stats $LOST"), HasSubstr("less S:"));
}

TEST(Pager, GetsAllTheTextOfEachCommand) {
  EXPECT_EQ(paged_screen(R"(for c in info stats doctor dump script report "diff $LOST"; do
    PAGER='cat >paged' $P $c $LOST 2>errors; $P $c $LOST 2>errors | cmp - paged; done)"),
            "status 0\n");
}

TEST(Pager, StaysOutOfTheWay) {
  for (const std::string command :
       {"$P stats --no-pager $LOST", "PERFMILL_PAGER= $P stats $LOST", "PERFMILL_PAGER=cat $P stats $LOST",
        "$P stats $LOST | cat", "cat $PIPED | $P stats -", "set -m; $P stats $LOST & wait"}) {
    EXPECT_THAT(paged_screen("export PAGER='sed s/^/paged:/'; " + command),
                AllOf(HasSubstr("SAMPLE"), Not(HasSubstr("paged:"))))
        << command;
  }
}

TEST(Pager, LosesNothingIfItIsMissing) {
  EXPECT_THAT(paged_screen("PAGER=no-such-pager $P stats $LOST"),
              AllOf(HasSubstr("SAMPLE"), HasSubstr("'no-such-pager' cannot be run"), EndsWith("status 0\n")));
  EXPECT_EQ(paged_screen("PATH=/nowhere $P stats $LOST"), paged_screen("$P stats --no-pager $LOST"));
  EXPECT_THAT(paged_screen("PAGER=false $P stats $LOST"), HasSubstr("ended with status 1"));
}

TEST(Pager, MayBeLeftEarly) {
  EXPECT_EQ(paged_screen("PAGER='head -1 >/dev/null' $P dump $BIG"), "status 0\n");
  EXPECT_THAT(paged_screen("PAGER=true $P doctor --check $LOST"), EndsWith("status 4\n"));
}

TEST(Pager, EndsBeforeTheWarningsAreShown) {
  EXPECT_THAT(paged_screen("PAGER='cat >/dev/null; echo pager ends' $P report $LOST"),
              AllOf(testing::StartsWith("pager ends\n"), HasSubstr("that it lost")));
}

// Ctrl-C is a SIGINT for the whole foreground group, which here holds only this terminal's processes.
TEST(Pager, DecidesWhatCtrlCMeans) {
  EXPECT_EQ(
      paged_screen(
          R"(PAGER='trap "" INT; kill -INT 0; kill -INT 0; cat >paged' $P dump $BIG && $P dump $BIG | cmp - paged)"),
      "status 0\n");
  EXPECT_THAT(paged_screen(R"(PAGER='sh -c "kill -INT 0; sleep 9"' $P dump $BIG)"),
              AllOf(EndsWith("status 130\n"), Not(HasSubstr("perfmill:"))));
}

}  // namespace
}  // namespace perfmill::test
