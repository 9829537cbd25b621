#include <gmock/gmock.h>

#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>

#include "analysis/made_profile.hpp"
#include "perfmill/report.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

// Expected numbers are perf's for the same flags, unless a test says otherwise.
namespace perfmill::test {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::Pair;

Outcome on_spin(const std::string& command, std::vector<std::string> flags) {
  const std::string path = recording_path("x86_64-callgraph-fp.data");
  flags.insert(flags.begin(), {command, "--symfs", recording_path("../symbols_data/x86_64"), path});
  if (command == "diff") flags.push_back(path);
  return run_perfmill(flags);
}

/// Self samples by the row's field.
std::map<json, int> samples_by(const std::string& field, const Outcome& outcome) {
  const json report = json::parse(outcome.out);
  std::map<json, int> samples;
  for (const json& row : report.at("events").at(0).at("rows"))
    samples[row.at(field)] += row.at("self_samples").get<int>();
  std::erase_if(samples, [](const auto& each) { return each.second == 0; });
  return samples;
}

TEST(PerfFlags, ChooseCodeWhateverTheKeys) {
  EXPECT_THAT(samples_by("comm", on_spin("report", {"-S", "leaf_mix", "-s", "comm", "--json"})),
              ElementsAre(Pair("spin", 23), Pair("worker-1", 22), Pair("worker-2", 28)));
  EXPECT_THAT(samples_by("dso", on_spin("report", {"-d", "libc.so.6", "--json"})),
              ElementsAre(Pair("/usr/lib/x86_64-linux-gnu/libc.so.6", 20)));
  EXPECT_EQ(samples_by("symbol", on_spin("report", {"-U", "--json"})).count(nullptr), 0U);
  EXPECT_EQ(json::parse(on_spin("diff", {"-S", "leaf_mix", "--json"}).out).at("events")[0].at("rows").size(), 1U);
}

TEST(PerfFlags, AFunctionThatOnlyCallsKeepsItsTotal) {
  EXPECT_EQ(on_spin("report", {"-q", "-t", ";", "-S", "middle"}).out, "0.00%;63.11%;0;spin;middle\n");
}

TEST(PerfFlags, ListWhatThereIs) {
  EXPECT_THAT(on_spin("report", {"-d", "nginx"}).err, HasSubstr("there are 'spin', '[kernel.kallsyms]', "));
  EXPECT_THAT(on_spin("report", {"-S", "nothing"}).err, HasSubstr("there are 'leaf_mix'"));
  EXPECT_THAT(on_spin("report", {"-S", "leaf"}).err, HasSubstr("contain it: 'leaf_mix', 'leaf_static'"));
}

TEST(PerfFlags, ShapeTheTable) {
  const Outcome quiet = on_spin("report", {"-q", "-n", "-t", ",", "--percent-limit", "30", "--show-total-period"});
  EXPECT_EQ(quiet.out, "32.44%,32.44%,73,73000000,spin,leaf_mix\n");
  EXPECT_EQ(quiet.err, "");
  EXPECT_THAT(lines_of(on_spin("report", {"-t", "_", "--percent-limit", "30"}).out),
              ElementsAre("# cpu-clock: 225 samples, 225.00 ms", "# Self_Total_Samples_Binary_Function",
                          "32.44%_32.44%_73_spin_leaf.mix", HasSubstr("# Left out: 10 rows with 67.56% self")));
  EXPECT_EQ(lines_of(on_spin("report", {"-q", "--children", "--percent-limit", "60"}).out).size(), 3U);
  EXPECT_THAT(on_spin("report", {"-s", "srcfile", "--full-source-path"}).out, HasSubstr(" /opt/w/src/spin.c\n"));
  EXPECT_THAT(on_spin("report", {"--header"}).out, testing::AllOf(HasSubstr("# hostname"), HasSubstr("leaf_mix")));
  EXPECT_THAT(on_spin("report", {"--header-only"}).out, Not(HasSubstr("leaf_mix")));
}

TEST(ReportNames, UnnamedFunctionsAreToldApartByTheirUnwindEntries) {
  const TempDir root;
  std::filesystem::create_directories(root / "opt/w");
  ASSERT_EQ(run({"strip", "-o", root / "opt/w/spin", recording_path("../symbols_data/x86_64/opt/w/spin")}).status, 0);
  const auto report = [&](std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {"report", "--symfs", root / "", "-d", "spin", recording_path("x86_64-callgraph-fp.data")});
    return run_perfmill(flags);
  };
  // nm has leaf_mix at that address.
  const std::string row = "32.44%,32.44%,73,spin,spin+0x12f0\n";
  EXPECT_EQ(report({"-q", "-t", ",", "--limit", "1"}).out, row);
  EXPECT_THAT(report({"-q", "-t", ",", "-g", "-S", "spin+0x12f0"}).out, testing::StartsWith(row));
  EXPECT_EQ(samples_by("symbol", report({"--json", "--split-unnamed"})).at("spin+0x12f0"), 73);
  EXPECT_THAT(samples_by("symbol", report({"--json"})), ElementsAre(Pair(nullptr, testing::Gt(73))));
}

TEST(ReportNames, AreShortInTablesAndWholeForPrograms) {
  const std::string name = "std::sort<std::vector<" + std::string(80, 'x') + "> >";
  const Report<CostRow> report = report_costs(made_profile({{{name}, 1}}), {.symbols = {"std::sort<vector<...>>"}});
  const auto text = [&](const ReportStyle& style) {
    std::string out;
    write_report(report, style, [&](std::string_view piece) { out += piece; });
    return out;
  };
  EXPECT_THAT(text({}), HasSubstr(" std::sort<vector<...>>\n"));
  EXPECT_THAT(text({.full_names = true}), HasSubstr(name));
  EXPECT_THAT(text({ReportFormat::csv}), HasSubstr(name));
}

TEST(PerfFlags, VaddrIsTheAddressOfObjdump) {
  // objdump has this instruction of spin-nopie at 0x4012fc, which is 0x12fc in the file.
  const Outcome outcome =
      run_perfmill({"report", "--symfs", recording_path("../symbols_data/x86_64"), "-b", "--csv", "-s", "address,vaddr",
                    recording_path("../compat/inputs/branches-and-memory.data")});
  EXPECT_THAT(outcome.out, HasSubstr("0x12fc,0x4012fc,"));
}

TEST(PerfFlags, SortByTracepointFields) {
  const std::string path = recording_path("x86_64-mixed.data");
  std::map<json, int> counted;
  for (const std::string& line :
       lines_of(run_perfmill({"script", "--event", "sched:sched_switch", "-F", "trace", path}).out)) {
    ++counted[std::stoi(line.substr(line.find("prev_pid=") + 9))];
  }
  for (const std::string key : {"prev_pid", "sched_switch.prev_pid", "sched:sched_switch.prev_pid"}) {
    EXPECT_EQ(samples_by(key, run_perfmill({"report", "--event", "sched:sched_switch", "-s", key, "--json", path})),
              counted);
  }
  EXPECT_THAT(run_perfmill({"report", "-s", "trace", path}).out, HasSubstr("prev_state="));
  EXPECT_THAT(run_perfmill({"report", "-s", "prev_pdi", path}).err, HasSubstr("prev_pid"));
}

TEST(PerfFlags, SortByTimeInOrder) {
  const json rows =
      json::parse(on_spin("report", {"-s", "time", "--time-quantum", "10ms", "--limit", "1", "--json"}).out)
          .at("events")[0]
          .at("rows");
  ASSERT_GT(rows.size(), 3U);
  std::uint64_t last = 0;
  int samples = 0;
  for (const json& row : rows) {
    EXPECT_GT(row.at("time"), std::exchange(last, row.at("time").get<std::uint64_t>()));
    EXPECT_EQ(last % 10'000'000, 0U);
    samples += row.at("self_samples").get<int>();
  }
  EXPECT_EQ(samples, 225);
}

TEST(PerfFlags, NoneSilentlyMeansSomethingElse) {
  const std::vector<std::tuple<std::string, std::vector<std::string>, std::string>> cases{
      {"diff", {"-c", "ratio"}, "--compute"},
      {"diff", {"-C", "spin"}, "perf's -C is --comms"},
      {"diff", {"--time", "1,2:3,4"}, "for each file"},
      {"report", {"-s", "mem"}, "--memory"},
      {"diff", {"-b"}, "--baseline-only"},
      {"report", {"-s", "parent"}, "--function"},
      {"report", {"-s", "symoff"}, "vaddr"},
      {"report", {"-s", "cgroup"}, "--all-cgroups"},
      {"report", {"-b", "-s", "symbol_to"}, "both ends"},
      {"report", {"--percentage", "relative"}, "always absolute"},
      {"report", {"-T"}, "perfmill dump"}};
  for (const auto& [command, flags, advice] : cases) {
    const Outcome outcome = on_spin(command, flags);
    EXPECT_EQ(outcome.status, 2) << advice;
    EXPECT_THAT(outcome.err, HasSubstr(advice));
  }
  EXPECT_THAT(on_spin("report", {"-s", "pid"}).err, HasSubstr("tid is perf's pid"));
  EXPECT_THAT(on_spin("diff", {"-c", "spin"}).out, HasSubstr("cpu-clock"));
}

}  // namespace
}  // namespace perfmill::test
