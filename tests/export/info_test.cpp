#include "perfmill/info.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::string info_of(const Recording& recording, TextFormat format) {
  std::string text;
  write_info(recording, format, [&](std::string_view piece) { text += piece; });
  return text;
}

json json_of(std::string_view name) {
  return json::parse(info_of(Recording::open(recording_path(name)), TextFormat::json));
}

// The values of real recordings are those of `perf evlist -v` and `perf report --header-only -I`.
TEST(Info, DescribesEventsInTypedAndGenericForm) {
  const json events = json_of("x86_64-mixed.data").at("events");
  ASSERT_EQ(events.size(), 4U);
  EXPECT_EQ(events[0].at("software"), "cpu-clock");
  EXPECT_EQ(events[0].at("period"), 2000000);
  EXPECT_EQ(events[0].at("sample_format"), json({"ip", "tid", "time", "addr", "callchain", "data_src", "identifier"}));
  EXPECT_EQ(events[0].at("descriptors").at(3).at("id"), 13);
  EXPECT_EQ(events[1].at("attr"), json::parse(R"({"type": 2, "config": "0x136", "size": 144})"));
  EXPECT_EQ(events[1].at("tracepoint").at("fields").at(4).at("name"), "prev_comm");
  EXPECT_EQ(events[2].at("flags"), json({"disabled", "inherit", "enable_on_exec", "sample_id_all"}));
  EXPECT_EQ(events[3].at("breakpoint"),
            json::parse(R"({"operations": ["write"], "address": "0x404070", "length": 8})"));
  EXPECT_EQ(events[3].at("pmu").at("name"), "breakpoint");
}

TEST(Info, DescribesTheContainerAndTheMachine) {
  const json info = json_of("s390x-mixed.data");
  EXPECT_EQ(info.at("container"), "file");
  EXPECT_EQ(info.at("byte_order"), "big");
  EXPECT_EQ(info.at("cpu_description"), "IBM/S390");
  EXPECT_EQ(info.at("cpu_topology").at("packages"), json::array({"0", "1"}));
  EXPECT_FALSE(info.contains("numa_nodes"));
  EXPECT_EQ(json_of("x86_64-threads.data").at("container"), "directory");
}

TEST(Info, IsJsonForEveryRecording) {
  for (const std::string& name : all_recordings()) EXPECT_TRUE(json_of(name).at("events").is_array()) << name;
}

TEST(Info, ShortensForPeopleWhatRepeatsForEachCpu) {
  const std::string text = info_of(Recording::open(recording_path("x86_64-mixed.data")), TextFormat::readable);
  EXPECT_THAT(text, HasSubstr("\nhostname: guest\n"));
  EXPECT_THAT(text, HasSubstr(" ids: 10-13\n"));
  EXPECT_THAT(text, testing::ContainsRegex("type: Data, size: 32K, [^\n]*cpus: 0 1 2 3"));
}

TEST(Info, KeepsTheRecordingsTextHarmless) {
  RecordingBuilder builder;
  builder.event({.name = "a\"\x1b[2J\xff", .ids = {1}})
      .sample(0, {})
      .feature(3, builder.encoder().str("host\narch: fake"));
  const std::string bytes = builder.build();
  const Recording recording = Recording::open_memory(bytes_of(bytes));
  EXPECT_EQ(json::parse(info_of(recording, TextFormat::json)).at("hostname"), "host\narch: fake");
  const std::string text = info_of(recording, TextFormat::readable);
  EXPECT_THAT(text, testing::Not(testing::AnyOf(HasSubstr("\x1b"), HasSubstr("\narch"))));
}

TEST(InfoCommand, ShowsWhatAPipeDeclaresLate) {
  const Outcome outcome =
      run_perfmill({"info", "--json", "-"}, read_file(recording_path("x86_64-inject-buildid.data")));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_FALSE(json::parse(outcome.out).at("build_ids").empty());
}

TEST(InfoCommand, DescribesAnUnfinishedRecordingWithStatus3) {
  const Outcome outcome = run_perfmill({"info", recording_path("x86_64-killed.data")});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("unfinished"), HasSubstr("cpu-clock")));
}

}  // namespace
}  // namespace perfmill::test
