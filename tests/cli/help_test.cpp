#include <gmock/gmock.h>

#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::UnorderedElementsAre;

constexpr std::array kCommands{"info",     "stats", "doctor",     "dump",    "script", "report",
                               "annotate", "diff",  "flamegraph", "convert", "repair", "filter"};

std::string complaint(const std::vector<std::string>& arguments) {
  const Outcome outcome = run_perfmill(arguments);
  EXPECT_EQ(outcome.status, 2);
  return outcome.err;
}

TEST(Help, ListsEachCommand) {
  const std::string overview = run_perfmill({"--help"}).out;
  for (const std::string command : kCommands) {
    EXPECT_THAT(overview, HasSubstr("\n  " + command + " "));
    EXPECT_EQ(run_perfmill({"help", command}).out, run_perfmill({command, "-h"}).out);
  }
}

TEST(Help, EachExampleRuns) {
  const TempDir dir;
  for (const char* name : {"perf.data", "before.data", "after.data", "killed.data"}) {
    dir.write(name, read_file(recording_path("x86_64-fork-exec.data")));
  }
  for (const std::string command : kCommands) {
    const std::vector<std::string> lines = lines_of(run_perfmill({command, "--help"}).out);
    ASSERT_EQ(lines.end()[-2], "Example:");
    ASSERT_THAT(lines.back(), testing::StartsWith("  perfmill " + command + " "));
    const std::string example = lines.back().substr(0, lines.back().find('|'));
    const Outcome outcome = run({"sh", "-c", "cd \"$0\" && PATH=$1 " + example, dir.path(), program_path("")});
    // The recording's binaries are not at hand, which doctor --check finds.
    EXPECT_EQ(outcome.status, command == "doctor" ? 4 : 0) << example << outcome.err;
  }
}

TEST(Help, SuggestsWhatWasMeant) {
  EXPECT_THAT(complaint({"reprot"}), HasSubstr("did you mean 'report'?"));
  EXPECT_THAT(complaint({"stat"}), HasSubstr("did you mean 'stats'?"));
  EXPECT_THAT(complaint({"flame"}), HasSubstr("did you mean 'flamegraph'?"));
  EXPECT_THAT(complaint({"version"}), HasSubstr("did you mean '--version'?"));
  EXPECT_THAT(complaint({"data", "convert"}), HasSubstr("`perfmill convert`"));
  EXPECT_THAT(complaint({recording_path("x86_64-lost.data")}), HasSubstr("the command comes first"));
  EXPECT_THAT(complaint({"banana"}), Not(HasSubstr("did you mean")));

  EXPECT_THAT(complaint({"report", "--srot", "comm", "a.data"}), HasSubstr("did you mean --sort?"));
  EXPECT_THAT(complaint({"convert", "--ctf=trace"}), HasSubstr("did you mean --to-ctf?"));
  EXPECT_THAT(complaint({"info", "a.data", "b.data"}), HasSubstr("'b.data' is one argument too many"));
  EXPECT_THAT(complaint({"--generate", "fish"}), HasSubstr("none of man, bash, zsh"));
}

TEST(Help, NoOptionTakesAValueThatWasNotMeantForIt) {
  const TempDir dir;
  const std::string bytes = read_file(recording_path("x86_64-fork-exec.data"));
  const std::string path = dir.write("mine.data", bytes);
  EXPECT_THAT(complaint({"flamegraph", "-i", path, "-f", "--output=", path}), HasSubstr("--output needs a value"));
  EXPECT_EQ(read_file(path), bytes);
  EXPECT_THAT(complaint({"dump", path, "--order"}), HasSubstr("--order needs a value"));
  EXPECT_THAT(complaint({"stats", path, "--json=0"}), HasSubstr("--json takes no value"));
  EXPECT_THAT(complaint({"repair", path, "-o", "a", "-o", "b"}), HasSubstr("--output is given twice"));
  EXPECT_THAT(complaint({"convert", path, "--to-ctf", "-"}), HasSubstr("is a directory"));
  EXPECT_THAT(complaint({"info", "--", path, "-b"}), HasSubstr("'-b' is one argument too many"));
  EXPECT_EQ(run_perfmill({"stats", "--comm", "--json=", "--", path}).status, 0);
}

TEST(Help, ManPageRendersWithoutWarnings) {
  const Outcome page = run({"groff", "-man", "-ww", "-Tascii", "-P-cbou"}, run_perfmill({"--generate", "man"}).out);
  EXPECT_EQ(page.err, "");
  for (const std::string command : kCommands) EXPECT_THAT(page.out, HasSubstr("perfmill " + command + " "));
  EXPECT_THAT(page.out, HasSubstr("-k, --vmlinux FILE"));
  EXPECT_THAT(page.out, Not(HasSubstr("--call-trace")));
}

std::vector<std::string> bash_offers(std::vector<std::string> words) {
  const std::string script = run_perfmill({"--generate", "bash"}).out + R"sh(
    compopt() { echo "compopt $*"; }
    COMP_WORDS=(perfmill "$@") COMP_CWORD=$#
    _perfmill
    for offer in "${COMPREPLY[@]}"; do echo "$offer"; done)sh";
  words.insert(words.begin(), {"bash", "-c", script, "bash"});
  return lines_of(run(words).out);
}

TEST(Completion, Bash) {
  EXPECT_THAT(bash_offers({"d"}), UnorderedElementsAre("doctor", "dump", "diff"));
  EXPECT_THAT(bash_offers({"convert", "--to-pp"}), ElementsAre("--to-pprof"));
  EXPECT_THAT(bash_offers({"dump", "--order", "c"}), ElementsAre("causal"));
  EXPECT_THAT(bash_offers({"dump", "--order", "=", "t"}), ElementsAre("time"));
  EXPECT_THAT(bash_offers({"report", "-s", "comm,sy"}), ElementsAre("comm,symbol"));
  EXPECT_THAT(bash_offers({"report", "--symfs", ""}), ElementsAre("compopt -o dirnames"));
  EXPECT_THAT(bash_offers({"report", ""}), ElementsAre("compopt -o default"));
  EXPECT_THAT(bash_offers({"report", "--pid", ""}), IsEmpty());
}

/// What the line has become after a Tab, in a real zsh on a terminal.
std::string zsh_completes(const std::string& line) {
  const TempDir dir;
  dir.write("_perfmill", run_perfmill({"--generate", "zsh"}).out);
  dir.write("incident.data", "");
  dir.write(".zshrc", R"sh(cd $ZDOTDIR; fpath=($ZDOTDIR $fpath); autoload -U compinit; compinit -u -D
    finish() { print -r -- $BUFFER >line; print FINISHED }; zle -N finish; bindkey -e '^T' finish; PS1=READY)sh");
  const std::string script = R"sh(zmodload zsh/zpty; export ZDOTDIR=$0 TERM=vt100; zpty shell zsh -di
    zpty -r shell seen '*READY*'; zpty -w -n shell $1$'\t\C-t'; zpty -r shell seen '*FINISHED*'; zpty -d shell)sh";
  run({"timeout", "60", "zsh", "-fc", script, dir.path(), line});
  return read_file(dir / "line");
}

TEST(Completion, Zsh) {
  EXPECT_THAT(zsh_completes("perfmill fla"), HasSubstr("perfmill flamegraph"));
  EXPECT_THAT(zsh_completes("perfmill script --show-mm"), HasSubstr("--show-mmap-events"));
  EXPECT_THAT(zsh_completes("perfmill report --sort comm,sy"), HasSubstr("comm,symbol"));
  EXPECT_THAT(zsh_completes("perfmill dump --order=c"), HasSubstr("--order=causal"));
  EXPECT_THAT(zsh_completes("perfmill diff a.data inc"), HasSubstr("a.data incident.data"));
}

}  // namespace
}  // namespace perfmill::test
