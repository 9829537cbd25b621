#include "perfmill/report.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "analysis/made_profile.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "symbols/stack_support.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Pair;

/// In hundredths of a percent, as perf rounds them.
using Shares = std::map<std::string, std::pair<long, long>>;

Profile bundled_profile(const std::string& name, const SymbolOptions& symbols = {.inline_frames = false}) {
  ProfileOptions options{.symbols = symbols, .by_cpu = true};
  options.symbols.symfs = bundled_root(name.substr(0, name.find('-')));
  return build_profile(open_bundled(name + ".data"), options);
}

/// Total and self, by `name_of(label)`.
template <class NameOf>
Shares shares_of(const Report<CostRow>::Section& section, NameOf name_of) {
  const auto share = [&](const Cost& cost) {
    return std::lround(1e4 * static_cast<double>(cost.period) / static_cast<double>(section.event.period));
  };
  Shares shares;
  for (const CostRow& row : section.rows) {
    shares[std::invoke(name_of, row.label)] = {share(row.total.value_or(Cost())), share(row.self)};
  }
  return shares;
}

Shares function_shares(const std::string& name) {
  Shares shares = shares_of(report_costs(bundled_profile(name)).sections.at(0), &ReportLabel::symbol);
  shares.erase("");
  return shares;
}

// The values of these are from perf 7.2's `report --symfs --no-inline`, with `--children` or `--no-children`.
TEST(ReportKeys, EachKindOfReportKeepsItsOwnBesideOtherOptions) {
  const Profile profile;
  EXPECT_THAT(report_costs(profile, {.threads = 1}).keys, ElementsAre(ReportKey::dso, ReportKey::symbol));
  EXPECT_THAT(report_branches(profile, {.threads = 1}).keys, ElementsAre(ReportKey::dso, ReportKey::address));
  EXPECT_THAT(report_memory(profile, {.threads = 1}).keys, ElementsAre());
}

TEST(ReportAsPerf, CountsRecursionOnce) {
  EXPECT_EQ(function_shares("x86_64-callgraph-fp"), (Shares{{"worker", {6356, 44}},
                                                            {"middle", {6311, 0}},
                                                            {"leaf_mix", {3244, 3244}},
                                                            {"main", {2267, 0}},
                                                            {"leaf_static", {1822, 1733}},
                                                            {"recurse", {1822, 0}},
                                                            {"touch_pages", {400, 0}}}));
}

// That of `_start` is summed from the stacks of `perf script`. `perf report` has one sample more for it than they do.
TEST(ReportAsPerf, WeighsSamplesByTheirPeriods) {
  EXPECT_EQ(function_shares("arm64-callgraph-fp"), (Shares{{"worker", {5037, 0}},
                                                           {"middle", {4891, 0}},
                                                           {"_start", {2631, 0}},
                                                           {"main", {2327, 0}},
                                                           {"leaf_static", {1304, 1164}},
                                                           {"recurse", {1304, 0}},
                                                           {"leaf_mix", {813, 813}},
                                                           {"touch_pages", {144, 144}},
                                                           {"__libc_start_main@plt", {125, 125}}}));
}

TEST(ReportAsPerf, FollowsUnwoundStacks) {
  EXPECT_THAT(function_shares("x86_64-callgraph-dwarf"),
              IsSupersetOf(Shares{{"main", {6167, 0}},
                                  {"main::{lambda(long)#1}::operator()(long) const", {2000, 2000}},
                                  {"(anonymous namespace)::Square::area(long) const", {1500, 0}}}));
}

TEST(ReportAsPerf, SortsByThreadAndBinary) {
  const auto report = report_costs(bundled_profile("x86_64-callgraph-fp"), {{ReportKey::comm, ReportKey::dso}});
  std::vector<std::pair<std::string, std::uint64_t>> first;
  for (const CostRow& row : std::span(report.sections.at(0).rows).first(5)) {
    first.emplace_back(row.label.comm + " " + row.label.dso.substr(row.label.dso.rfind('/') + 1), row.self.samples);
  }
  EXPECT_THAT(first, ElementsAre(Pair("worker-2 spin", 45), Pair("spin spin", 38), Pair("spin [kernel.kallsyms]", 34),
                                 Pair("worker-1 spin", 30), Pair("spin ld-linux-x86-64.so.2", 26)));
}

TEST(ReportAsPerf, KeepsEventsApart) {
  const Profile profile = bundled_profile("x86_64-mixed");
  const auto tid = [](const ReportLabel& label) { return std::to_string(label.tid.value_or(0)); };
  const auto report = report_costs(profile, {{ReportKey::tid}});
  EXPECT_EQ(shares_of(report.sections.at(0), tid),
            (Shares{{"158", {0, 5429}}, {"160", {0, 2286}}, {"161", {0, 2286}}}));
  EXPECT_EQ(shares_of(report.sections.at(2), tid),
            (Shares{{"158", {0, 7647}}, {"160", {0, 1176}}, {"161", {0, 1176}}}));
  const auto processes = report_costs(profile, {{ReportKey::pid}});
  ASSERT_EQ(processes.sections.at(0).rows.size(), 1U);
  EXPECT_EQ(processes.sections[0].rows[0].label.pid, 158);
}

TEST(ReportAsPerf, SortsByCpu) {
  const auto report = report_costs(bundled_profile("x86_64-sched"), {{ReportKey::cpu}});
  EXPECT_EQ(
      shares_of(report.sections.at(1), [](const ReportLabel& label) { return std::to_string(label.cpu.value_or(9)); }),
      (Shares{{"1", {0, 3677}}, {"0", {0, 3288}}, {"2", {0, 2083}}, {"3", {0, 953}}}));
}

TEST(ReportAsPerf, SortsBySourceLine) {
  const auto report =
      report_costs(bundled_profile("x86_64-cxx-inline", {.source_lines = true}), {{ReportKey::srcline}});
  std::map<std::uint32_t, std::uint64_t> lines;
  for (const CostRow& row : report.sections.at(0).rows) {
    if (row.label.file.ends_with("tmpl.cpp") && row.self.samples != 0) lines[row.label.line] = row.self.samples;
  }
  EXPECT_THAT(lines, ElementsAre(Pair(7, 82), Pair(9, 6), Pair(14, 16), Pair(21, 3), Pair(47, 8)));
}

TEST(Report, CountsInlinedFunctionsOnlyIfAsked) {
  Profile profile = made_profile({{{"outer", "main"}, 5}});
  profile.functions.push_back({"inner", 0});
  profile.sites[0].lines = {{2}, {0}};
  EXPECT_EQ(shares_of(report_costs(profile).sections.at(0), &ReportLabel::symbol),
            (Shares{{"outer", {10000, 10000}}, {"main", {10000, 0}}}));
  EXPECT_EQ(shares_of(report_costs(profile, {.inline_frames = true}).sections.at(0), &ReportLabel::symbol),
            (Shares{{"inner", {10000, 10000}}, {"outer", {10000, 0}}, {"main", {10000, 0}}}));
}

TEST(Report, WantsRealDataSourcesForMemory) {
  const Outcome outcome = run_perfmill({"report", "--memory", recording_path("x86_64-callgraph-dwarf.data")});
  EXPECT_THAT(outcome.err, testing::HasSubstr("perf mem record"));
}

TEST(Report, SumsALargeProfileInPieces) {
  Profile profile{.events = {{"cycles"}}, .threads = {{}}, .functions = {{"leaf"}, {"main"}}};
  profile.sites = {{.symbol = 0, .lines = {{0}}}, {.symbol = 1, .lines = {{1}}}};
  profile.stack_sites = {0, 1, 1};
  profile.stacks = {{.size = 3, .own_site = 0}};
  profile.entries.assign(100'000, {.samples = 1, .period = 3});
  const std::vector<CostRow> rows = report_costs(profile, {.threads = 3}, CostOrder::self).sections.at(0).rows;
  ASSERT_EQ(rows.size(), 2U);
  EXPECT_EQ(rows[0].self, (Cost{100'000, 300'000}));
  EXPECT_EQ(rows[1].total, (Cost{100'000, 300'000}));
}

TEST(Report, CountsACallOnceInEachStack) {
  const Profile profile =
      made_profile({{{"leaf", "f", "f", "f", "main"}, 1}, {{"f", "g", "f", "main"}, 10}, {{"leaf", "main"}, 100}});
  const auto report = report_calls(profile, "f");
  std::vector<std::tuple<CallRow::Relation, std::string, std::uint64_t>> rows;
  for (const CallRow& row : report.sections.at(0).rows)
    rows.emplace_back(row.relation, row.label.symbol, row.cost.samples);
  using Is = CallRow::Relation;
  EXPECT_EQ(rows, (decltype(rows){{Is::total, "f", 11},
                                  {Is::self, "f", 10},
                                  {Is::caller, "main", 11},
                                  {Is::caller, "g", 10},
                                  {Is::caller, "f", 1},
                                  {Is::callee, "g", 10},
                                  {Is::callee, "f", 1},
                                  {Is::callee, "leaf", 1}}));
  EXPECT_THAT([&] { report_calls(profile, "ea"); }, testing::ThrowsMessage<Error>(testing::HasSubstr("'leaf'")));
}

/// The changes of self that exceed noise, in their order.
std::vector<std::pair<std::string, double>> changes_of(const Diff& diff) {
  std::vector<std::pair<std::string, double>> changes;
  for (const Diff::Row& row : diff.sections.at(0).rows) {
    if (row.self.exceeds_noise()) changes.emplace_back(row.label.symbol, row.self.change());
  }
  return changes;
}

TEST(Diff, GoesByCostRatherThanByShare) {
  const Diff diff =
      diff_profiles(made_profile({{{"same", "main"}, 1000}, {{"slower", "main"}, 1000}, {{"gone", "main"}, 50}}),
                    made_profile({{{"same", "main"}, 1030}, {{"slower", "main"}, 3000}, {{"rare", "main"}, 8}}));
  EXPECT_THAT(changes_of(diff), ElementsAre(Pair("slower", 2e6), Pair("gone", -5e4)));
  const Diff::Row& main = diff.sections[0].rows.at(2);
  EXPECT_EQ(main.label.symbol, "main");
  EXPECT_EQ(main.total.value_or(CostChange()).change(), 1988e3);
  EXPECT_DOUBLE_EQ(diff.sections[0].rows[0].self.noise, 3 * std::sqrt(1000 + 3000) * 1000);
}

TEST(Diff, SeesThroughARebuildAtAnotherPathAndPeriod) {
  const Diff diff = diff_profiles(
      made_profile({{{"f.isra.0", "f.part.1"}, 1000}, {{"g(int) [clone .cold]"}, 1000}}, "/old/app-1", "cycles:uppp"),
      made_profile({{{"f"}, 100}, {{"g(int)"}, 100}}, "/new/app-2", "cycles/period=10000/u", 10'000));
  EXPECT_THAT(diff.renamed, ElementsAre(Pair("app-1", "app-2")));
  ASSERT_EQ(diff.sections.at(0).rows.size(), 2U);
  for (const Diff::Row& row : diff.sections[0].rows) {
    EXPECT_EQ(row.self.change(), 0);
    EXPECT_EQ(row.total.value_or(CostChange()).before.samples, 1000U);
  }
}

TEST(Diff, KeepsOtherProgramsApart) {
  const Diff diff =
      diff_profiles(made_profile({{{"f", "main"}, 100}}, "/a"), made_profile({{{"g", "main"}, 100}}, "/b"));
  EXPECT_THAT(diff.renamed, testing::IsEmpty());
  EXPECT_EQ(diff.sections.at(0).rows.size(), 4U);
}

TEST(Diff, DoesNotTakeALostBinaryForAChange) {
  Profile before = made_profile({{{""}, 200}});
  before.symbols.problems.push_back({.name = "/bin/app", .status = BinaryStatus::mismatched});
  const Diff diff = diff_profiles(before, made_profile({{{"f"}, 100}, {{"g"}, 100}}));
  EXPECT_THAT(diff.unnamed, ElementsAre("app"));
  EXPECT_THAT(changes_of(diff), testing::IsEmpty());
}

TEST(Diff, ComparesOnlyEventsThatCountTheSame) {
  const auto of = [](const std::string& event) { return made_profile({{{"f"}, 1}}, "/a", event); };
  EXPECT_THROW(diff_profiles(of("cycles"), of("cycles:u")), Error);
  EXPECT_THROW(diff_profiles(of("cpu/event=0x3c/"), of("cpu/event=0xc0/")), Error);
  EXPECT_THROW(diff_profiles(of("sched:sched_switch"), of("sched:sched_wakeup")), Error);
  Profile more = of("cycles");
  more.events.push_back({"faults", 1, 1});
  EXPECT_THAT(diff_profiles(of("cycles"), more).only_after, ElementsAre("faults"));
}

}  // namespace
}  // namespace perfmill::test
