#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// Runs a bash command on a terminal, in a folder where `screen` is what the terminal has been sent so far.
std::string on_terminal(const std::string& command) {
  const TempDir dir;
  dir.write("command", command);
  dir.write("piped.data", read_file(recording_path("x86_64-pipe.data")));
  run({"env", "-u", "NO_COLOR", "-C", dir.path(), "TERM=xterm", "PERFMILL=" + program_path("perfmill"), "timeout", "60",
       "script", "-qfc", "bash command", "screen"});
  return read_file(dir / "screen");
}

// Opening a FIFO for the output makes the work last until its reader comes.
TEST(Terminal, ShowsProgressAndErasesItBeforeAMessage) {
  const std::string screen = on_terminal(
      "mkfifo out; { until grep -q working screen; do sleep 0.05; done; cat out >json; } & "
      "$PERFMILL convert --to-json out piped.data");
  EXPECT_THAT(screen, testing::ContainsRegex("working, [0-9]+ s\x1b\\[K\r\r\x1b\\[Kperfmill: wrote"));
}

TEST(Terminal, ShowsNoProgressInAPipe) {
  const std::string screen = on_terminal(R"sh(mkfifo a b c d; { sleep 0.8; cat a b c d >json; } &
    $PERFMILL convert --to-json a piped.data | cat &
    cat piped.data | $PERFMILL convert --to-json b - &
    $PERFMILL convert --to-json c piped.data 2>errors &
    TERM=dumb $PERFMILL convert --to-json d piped.data; wait; cat errors)sh");
  for (const std::string name : {"a", "b", "c", "d"}) EXPECT_THAT(screen, HasSubstr("samples to " + name));
  EXPECT_THAT(screen, Not(HasSubstr("working")));
}

TEST(Terminal, ColourFollowsNoColor) {
  EXPECT_THAT(on_terminal("$PERFMILL stats nowhere"), HasSubstr("\x1b[1;31mperfmill:\x1b[0m "));
  EXPECT_THAT(on_terminal("head -c 9000 piped.data | NO_COLOR= $PERFMILL stats -"), HasSubstr("\x1b[1;33mwarning:"));
  for (const char* const command :
       {"NO_COLOR=1 $PERFMILL stats nowhere", "TERM=dumb $PERFMILL stats nowhere", "$PERFMILL stats nowhere |& cat"}) {
    EXPECT_THAT(on_terminal(command), testing::AllOf(HasSubstr("perfmill: "), Not(HasSubstr("\x1b")))) << command;
  }
}

}  // namespace
}  // namespace perfmill::test
