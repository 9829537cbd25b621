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

/// `line` has what follows `perfmill `, in words that bash would not split further.
std::vector<std::string> bash_offers(const std::string& line) {
  const std::string script = run_perfmill({"--generate", "bash"}).out + R"sh(
    compopt() { echo "compopt $*"; }
    COMP_LINE="perfmill $0" COMP_POINT=${#COMP_LINE}
    COMP_WORDS=(${COMP_LINE% *} "${COMP_LINE##* }") COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
    _perfmill perfmill "${COMP_WORDS[-1]}"
    for offer in "${COMPREPLY[@]}"; do echo "$offer"; done)sh";
  return lines_of(run({"bash", "-c", script, line}).out);
}

TEST(Completion, Bash) {
  EXPECT_THAT(bash_offers("d"), UnorderedElementsAre("doctor", "dump", "diff"));
  EXPECT_THAT(bash_offers("convert --to-pp"), ElementsAre("--to-pprof"));
  EXPECT_THAT(bash_offers("dump --order c"), ElementsAre("causal"));
  EXPECT_THAT(bash_offers("script -F -p"), UnorderedElementsAre("-pid", "-period", "-phys_addr"));
  EXPECT_THAT(bash_offers("report --symfs "), ElementsAre("compopt -o dirnames"));
  EXPECT_THAT(bash_offers("report "), ElementsAre("compopt -o default"));
  EXPECT_THAT(bash_offers("report --pid "), IsEmpty());
  EXPECT_THAT(bash_offers("report -s +sy"), IsEmpty());
}

TEST(Completion, OffersTheFieldsThatScriptTakes) {
  std::string offered;
  for (const std::string& field : bash_offers("script -F ")) offered += (offered.empty() ? "" : ", ") + field;
  EXPECT_THAT(complaint({"script", "-F", "banana"}), HasSubstr("there are " + offered + " (see"));
}

/// Types each line and a Tab into a real shell on a terminal, and expects what the line then is.
void expect_completions(const std::string& shell) {
  const std::vector<std::pair<std::string, std::string>> lines{
      {"fla", "flamegraph"},
      {"script --show-mm", "script --show-mmap-events"},
      {"dump --order=c", "dump --order=causal"},
      {"diff a.data inc", "diff a.data incident.data"},
      {"report --input=inc", "report --input=incident.data"},
      {"report --sort comm,sy", "report --sort comm,symbol"},
      {"report -scomm,srcl", "report -scomm,srcline"},
      {"diff --sort=dso,vad", "diff --sort=dso,vaddr"},
      {"latency -s name,sta", "latency -s name,stack"},
      {"script -F per", "script -F period"},
      {"script -F comm,bpf-", "script -F comm,bpf-output"},
      {"script -F +srcl", "script -F +srcline"},
      {"script -F+srcl", "script -F+srcline"},
      {"script -F -per", "script -F -period"},
      {"script --fields +pid,-per", "script --fields +pid,-period"},
      {"script -F trace:tim", "script -F trace:time"},
      {"script -F trace:time,tra", "script -F trace:time,trace"},
      {"script --fields=sw:-per", "script --fields=sw:-period"},
      {"script -F trace: inc", "script -F trace: incident.data"},
  };
  const TempDir dir;
  dir.write("incident.data", "");
  dir.write("_perfmill", run_perfmill({"--generate", "zsh"}).out);
  dir.write(".zshrc", R"sh(fpath=($PWD $fpath); autoload -U compinit; compinit -u -D
    finish() { print -r -- $BUFFER >>lines; BUFFER=; print FINISHED }; zle -N finish; bindkey -e '^T' finish
    PS1=READY)sh");
  dir.write("bashrc", run_perfmill({"--generate", "bash"}).out + R"sh(
    finish() { echo "$READLINE_LINE" >>lines; READLINE_LINE=; echo FINISHED; }; bind -x '"\C-t": finish'
    PS1=READY)sh");
  const std::string script = R"sh(cd $0; zmodload zsh/zpty; export HOME=$0 ZDOTDIR=$0 TERM=vt100; zpty shell $1
    zpty -r shell seen '*READY*'
    for line in ${@:2}; do zpty -w -n shell "perfmill $line"$'\t\C-t'; zpty -r shell seen '*FINISHED*'; done
    zpty -d shell)sh";
  std::vector<std::string> command{"timeout", "60", "zsh", "-fc", script, dir.path(), shell};
  for (const auto& [typed, completed] : lines) command.push_back(typed);
  run(command);

  const std::vector<std::string> results = lines_of(read_file(dir / "lines"));
  ASSERT_EQ(results.size(), lines.size());
  for (std::size_t index = 0; index < lines.size(); ++index) {
    // A shell adds a space, or a comma in a list.
    EXPECT_EQ(results[index].substr(0, results[index].find_last_not_of(" ,") + 1), "perfmill " + lines[index].second);
  }
}

TEST(Completion, BashOnATerminal) { expect_completions("bash --rcfile bashrc -i"); }

TEST(Completion, ZshOnATerminal) { expect_completions("zsh -di"); }

}  // namespace
}  // namespace perfmill::test
