#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using nlohmann::json;

Outcome to_json(std::string_view recording, const std::vector<std::string>& more = {},
                const std::string& target = "-") {
  std::vector<std::string> arguments{
      "convert", recording_path(recording), "--to-json", target, "--symfs", recording_path("../symbols_data/x86_64")};
  arguments.insert(arguments.end(), more.begin(), more.end());
  return run_perfmill(arguments);
}

json parsed(std::string_view recording, const std::vector<std::string>& more = {}) {
  return json::parse(to_json(recording, more).out);
}

/// Some sample has all of these members.
bool has_sample(const json& whole, const json& members) {
  return std::ranges::any_of(whole.at("samples"), [&](const json& sample) {
    json merged = sample;
    merged.update(members);
    return merged == sample;
  });
}

// Unless a test says otherwise, the values are those of perf 7.2's `data convert --to-json`.
TEST(Json, HasPerfsHeadersAndSamples) {
  json whole = parsed("x86_64-callgraph-fp-perf61.data");
  EXPECT_EQ(whole["linux-perf-json-version"], 1);
  EXPECT_THAT(whole["headers"]["captured-on"].get<std::string>(), testing::MatchesRegex("....-..-..T..:..:..Z"));
  whole["headers"].erase("captured-on");
  EXPECT_EQ(whole["headers"], R"json({"header-version": 1, "data-offset": 280, "data-size": 23848, "feat-offset": 24128,
    "hostname": "guest", "os-release": "7.2.13+deb14-amd64", "arch": "x86_64", "cpuid": "GenuineIntel,6,26,3",
    "cpu-desc": "Intel Core i7 9xx (Nehalem Class Core i7)", "nrcpus-online": 4, "nrcpus-avail": 4,
    "perf-version": "6.1.187", "cmdline": ["/usr/bin/perf_6.1", "record", "-o", "x86_64-callgraph-fp-perf61.data",
    "-e", "cpu-clock", "-F", "1000", "-g", "/opt/w/spin-nopie", "2", "2000"]})json"_json);

  ASSERT_EQ(whole["samples"].size(), 161U);
  json first = whole["samples"][0];
  EXPECT_EQ(first["callchain"].size(), 12U);
  EXPECT_EQ(first["callchain"][11], R"({"ip": "0x7f46f0586e17"})"_json);
  first.erase("callchain");
  EXPECT_EQ(first, R"({"timestamp": 43724549247, "pid": 329, "tid": 329, "comm": "spin-nopie", "event": "cpu-clock",
    "period": 1000000})"_json);
}

// The count is that of `perf script`, and the inlined functions are those of addr2line -i.
TEST(Json, NamesUnwoundAndInlinedFrames) {
  const json whole = parsed("x86_64-callgraph-dwarf.data");
  int found = 0;
  for (const json& sample : whole["samples"]) {
    const json& chain = sample["callchain"];
    if (chain[0]["ip"] != "0x55bcd2e71315") continue;
    ++found;
    EXPECT_EQ(chain[0]["inlined"].size(), 3U);
    EXPECT_EQ(chain[0]["inlined"][0], "geo::Vec<unsigned long, 4>::at(int) const");
    EXPECT_EQ(chain[1], R"({"ip": "0x55bcd2e710aa", "symbol": "main", "dso": "tmpl"})"_json);
    EXPECT_EQ(sample["stack-end"], "no_binary");
  }
  EXPECT_EQ(found, 8);
}

TEST(Json, SpellsTracepointFieldsAsPerfDoes) {
  const json whole = parsed("x86_64-tp-wide.data");
  EXPECT_TRUE(has_sample(whole, R"({"sig": "10", "code": "-6", "sa_handler": "560ce3f0e3f0"})"_json));
  EXPECT_TRUE(has_sample(whole, R"({"fd": "0x00000003", "__buf_val": "hello, world\n"})"_json));
  EXPECT_TRUE(has_sample(whole, R"json({"blocker": "(nil)", "i_ino": "0x196"})json"_json));
  EXPECT_TRUE(has_sample(whole, R"({"pid": 266, "pid_dupl_1": "266", "newcomm": "life"})"_json));
}

// The workload made 6,000 and 2,000 calls.
TEST(Json, TellsTheLossOfTheWholeRecording) {
  const json whole = parsed("x86_64-lost.data", {"--event", "syscalls:sys_enter_getuid"});
  EXPECT_EQ(whole["samples"].size(), 316U);
  EXPECT_EQ(whole["statistics"]["lost"]["total"], 6695);
  EXPECT_DOUBLE_EQ(whole["statistics"]["events"][0]["drop_rate"].get<double>(), 5011.0 / 6000);
}

// The parser refuses what is not UTF-8.
TEST(Json, IsValidAndTheSameForAnyThreadsForEveryRecording) {
  for (const std::string& name : all_recordings()) {
    const Outcome outcome = to_json(name, {"-j", "1"});
    EXPECT_THAT(outcome.status, testing::AnyOf(0, 3)) << name << outcome.err;
    EXPECT_TRUE(json::accept(outcome.out)) << name;
    EXPECT_TRUE(outcome.out == to_json(name, {"-j", "3"}).out) << name;
  }
}

TEST(Json, StaysValidWhenAPipeBreaksOff) {
  const std::string bytes = read_file(recording_path("x86_64-pipe.data"));
  const std::string cut = bytes.substr(0, bytes.size() - 1001);
  const Outcome lenient = run_perfmill({"convert", "-", "--to-json", "-"}, cut);
  EXPECT_EQ(lenient.status, 3);
  EXPECT_EQ(json::parse(lenient.out)["statistics"]["complete"], false);
  const Outcome strict = run_perfmill({"convert", "-", "--to-json", "-", "--strict"}, cut);
  EXPECT_EQ(strict.status, 1);
  EXPECT_TRUE(json::parse(strict.out).contains("error"));
}

TEST(Json, ReplacesAFileOnlyByForceAndRefusesWhatPerfDoes) {
  const TempDir dir;
  const std::string path = dir.write("out.json", "mine");
  EXPECT_EQ(to_json("x86_64-mixed.data", {}, path).status, 1);
  for (const char* flag : {"--all", "--tod"}) EXPECT_EQ(to_json("x86_64-mixed.data", {"-f", flag}, path).status, 2);
  EXPECT_EQ(read_file(path), "mine");
  EXPECT_EQ(to_json("x86_64-mixed.data", {"-f"}, path).status, 0);
  EXPECT_EQ(json::parse(read_file(path))["samples"].size(), 120U);
}

}  // namespace
}  // namespace perfmill::test
