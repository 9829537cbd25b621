#include <gmock/gmock.h>

#include <filesystem>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using nlohmann::json;

struct Case {
  std::string command;
  int status = 0;
  std::string form;  ///< `text` or `json`; empty where the output is for people.
  std::string output;
};

std::vector<std::string> case_files() { return list_directory(recording_path("../compat/cases")); }

std::vector<Case> read_cases(const std::string& file) {
  std::vector<Case> cases;
  for (const std::string& line : lines_of(read_file(recording_path("../compat/cases/" + file)))) {
    if (line.starts_with("$ ")) {
      cases.push_back({.command = line.substr(2)});
    } else if (Case& last = cases.at(cases.size() - 1); line.starts_with("? ")) {
      std::istringstream(line.substr(2)) >> last.status >> last.form;
    } else {
      last.output += line + '\n';
    }
  }
  return cases;
}

/// In a new directory, and with nothing of this machine's environment but PATH.
Outcome run_case(const Case& frozen) {
  const TempDir home;
  std::filesystem::create_symlink(recording_path(""), home / "recordings");
  std::filesystem::create_symlink(recording_path("../symbols_data"), home / "symbols");
  for (const std::string name : {"examples", "inputs", "stored"}) {
    std::filesystem::create_symlink(recording_path("../compat/" + name), home / name);
  }
  const char* const launcher = R"(cd "$1" && exec env -i HOME="$1" PATH="$2:$3:$PATH" bash -o pipefail -c "$0")";
  return run({"sh", "-c", launcher, frozen.command, home.path(), program_path(""), program_path("tests/compat")});
}

/// The values that follow each other in the text, as an array.
json values_of(const std::string& text) {
  json values = json::array();
  for (std::istringstream in(text); !(in >> std::ws).eof();) in >> values.emplace_back();
  return values;
}

/// Objects may gain keys; nothing else may change.
bool holds(const json& now, const json& frozen) {
  if (frozen.is_array()) {
    return now.is_array() && std::equal(now.begin(), now.end(), frozen.begin(), frozen.end(), holds);
  }
  if (!frozen.is_object()) return now == frozen;
  for (const auto& item : frozen.items()) {
    if (!now.contains(item.key()) || !holds(now.at(item.key()), item.value())) return false;
  }
  return now.is_object();
}

std::vector<std::string> words_of(const std::string& text) {
  std::istringstream in(text);
  return {std::istream_iterator<std::string>(in), {}};
}

/// The flags that a help page lists, in all their spellings.
std::set<std::string> flags_in(const std::string& help) {
  std::set<std::string> flags;
  for (const std::string& line : lines_of(help)) {
    if (line.find_first_not_of(' ') > 8) continue;  // A description goes on.
    for (const std::string& word : words_of(line)) {
      if (!word.starts_with('-')) break;
      flags.insert(word.substr(0, word.find(',')));
    }
  }
  return flags;
}

class Frozen : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Compatibility, Frozen, testing::ValuesIn(case_files()),
                         [](const auto& file) { return file.param.substr(0, file.param.find('.')); });

TEST_P(Frozen, CasesGiveWhatTheyGave) {
  const std::vector<Case> cases = read_cases(GetParam());
  ASSERT_FALSE(cases.empty());
  for (const Case& frozen : cases) {
    SCOPED_TRACE(frozen.command);
    const Outcome outcome = run_case(frozen);
    EXPECT_EQ(outcome.status, frozen.status) << outcome.err;
    if (frozen.form == "json") {
      EXPECT_PRED2(holds, values_of(outcome.out), values_of(frozen.output));
    } else if (!frozen.form.empty() || !frozen.output.empty()) {
      EXPECT_EQ(outcome.out, frozen.output);
    }
  }
}

TEST(Compatibility, JsonMayOnlyGainKeys) {
  const json frozen = json::parse(R"({"a": [{"b": 1}], "c": null})");
  EXPECT_TRUE(holds(json::parse(R"({"a": [{"b": 1, "new": 2}], "c": null, "new": 3})"), frozen));
  for (const char* now : {R"({"a": [{"b": 2}], "c": null})", R"({"a": [{"b": "1"}], "c": null})",
                          R"({"a": [{"b": 1}, {"b": 1}], "c": null})", R"({"a": [{"b": 1}]})", "[]"}) {
    EXPECT_FALSE(holds(json::parse(now), frozen)) << now;
  }
}

TEST(Compatibility, EveryFlagOfEveryCommandHasACase) {
  // By the word after `perfmill`, which is a command or a flag.
  std::map<std::string, std::set<std::string>> used;
  for (const std::string& file : case_files()) {
    for (const Case& frozen : read_cases(file)) {
      if (frozen.status == 2) continue;
      std::string before;
      std::string command;
      for (const std::string& word : words_of(frozen.command)) {
        if (word == "|" || word == "&&") command.clear();
        if (before == "perfmill") command = word;
        used[command].insert(word);
        before = word;
      }
    }
  }

  const std::string help = run_perfmill({"--help"}).out;
  for (const std::string& flag : flags_in(help)) EXPECT_TRUE(used.contains(flag)) << flag;
  const std::vector<std::string> lines = lines_of(help.substr(help.find("Commands:")));
  std::size_t commands = 0;
  while (!lines.at(commands + 1).empty()) {
    const std::string command = words_of(lines[++commands]).at(0);
    const std::set<std::string> flags = flags_in(run_perfmill({command, "--help"}).out);
    EXPECT_THAT(flags, testing::IsSupersetOf({"-j", "--threads"})) << command;
    for (const std::string& flag : flags) EXPECT_TRUE(used[command].contains(flag)) << command << ' ' << flag;
  }
  EXPECT_GE(commands, 11U);
}

}  // namespace
}  // namespace perfmill::test
