#include "perfmill/call_tree.hpp"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "analysis/made_profile.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "symbols/stack_support.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;

/// 100 samples.
Profile program_with_recursion() {
  return made_profile({{{"find", "get", "main"}, 40},
                       {{"find", "set", "main"}, 20},
                       {{"hash", "find", "grow", "find", "set", "main"}, 10},
                       {{"main"}, 30}});
}

/// Without the table's heading and row.
std::string tree_of_find(const TreeOptions& options) {
  std::string text;
  write_report(report_trees(program_with_recursion(), {.symbols = {"find"}}, options), {},
               [&](std::string_view part) { text += part; });
  return text.substr(text.find("find\n") + 4);
}

TEST(CallTree, LeadsFromTheOutermostCallerAndCountsRecursionOnce) {
  EXPECT_EQ(tree_of_find({}), R"(
         70.00%  main
         40.00%  |- get
                 |  find
         30.00%  `- set
                    find
         10.00%     grow
                    find

)");
}

TEST(CallTree, LeadsOutwardWithSharesOfTheParent) {
  EXPECT_EQ(tree_of_find({.mode = TreeMode::fractal, .order = TreeOrder::callee, .threshold = 0.2}), R"(
        100.00%  find
         57.14%  |- get
                 |  main
         28.57%  `- set
                    main

Left out: paths below 20%. -g 0 shows all.
)");
}

TEST(CallTree, ListsWholePaths) {
  EXPECT_EQ(tree_of_find({.mode = TreeMode::folded}), R"(
         40.00%  main;get;find
         20.00%  main;set;find
         10.00%  main;set;find;grow;find

)");
  EXPECT_EQ(tree_of_find({.mode = TreeMode::flat, .threshold = 0.15, .samples = CostOrder::self}), R"(
         40.00%  main
                 get
                 find
         20.00%  main
                 set
                 find

)");
}

TEST(CallTree, LeavesNothingOutOfAnEventWithoutStacks) {
  const Outcome outcome = run_perfmill({"report", "-g", recording_path("x86_64-mixed.data")});
  EXPECT_THAT(outcome.out, testing::AllOf(HasSubstr("page-faults"), testing::Not(HasSubstr("paths below"))));
}

Outcome report_of_spin(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"report", "--symfs", bundled_root("x86_64")});
  arguments.push_back(recording_path("x86_64-callgraph-fp.data"));
  return run_perfmill(arguments);
}

// The shares are those of perf 7.2's `report --no-inline --no-children -g caller -S leaf_mix`.
TEST(CallTree, HasPerfsSharesForEachThread) {
  const Outcome outcome = report_of_spin({"--no-children", "-s", "comm,symbol", "-S", "leaf_mix", "--json", "-g"});
  const nlohmann::json report = nlohmann::json::parse(outcome.out);
  std::map<std::string, std::pair<long, std::string>> found;
  for (const auto& row : report.at("events").at(0).at("rows")) {
    auto& [share, path] = found[row.at("comm")];
    for (const auto* nodes = &row.at("tree"); !nodes->empty() && nodes->at(0).at("function").is_string();
         nodes = &nodes->at(0).at("children")) {
      share = std::lround(1e4 * nodes->at(0).at("share").get<double>());
      path += nodes->at(0).at("function").get<std::string>() + ' ';
    }
  }
  EXPECT_EQ(found, (decltype(found){{"worker-2", {1244, "leaf_mix middle worker "}},
                                    {"spin", {1022, "leaf_mix middle worker main "}},
                                    {"worker-1", {978, "leaf_mix middle worker "}}}));
}

TEST(CallTree, TakesPerfsWordsInAnyOrderAndRefusesTheRest) {
  EXPECT_EQ(report_of_spin({"-g", "5,callee,fractal"}).out, report_of_spin({"--call-graph=fractal,5,callee"}).out);
  EXPECT_EQ(report_of_spin({"-g", "none"}).out, report_of_spin({}).out);
  EXPECT_THAT(report_of_spin({"-g", "graph,address"}).err, HasSubstr("'address'"));
  EXPECT_THAT(report_of_spin({"-g", "graph,0.5,20"}).err, HasSubstr("limit on lines"));
  EXPECT_THAT(report_of_spin({"-g", "-S", "leaf"}).err, HasSubstr("contain it: 'leaf_mix', 'leaf_static'"));
  EXPECT_THAT(report_of_spin({"-g", "calee"}).err, HasSubstr("'calee'"));
  EXPECT_EQ(report_of_spin({"-g", "--no-children", "-S", "main"}).out, "No samples.\n");
  EXPECT_EQ(report_of_spin({"-g", "--csv"}).status, 2);
  EXPECT_THAT(run_perfmill({"report", "-g", recording_path("x86_64-lost.data")}).err,
              HasSubstr("no sample has a stack"));
}

}  // namespace
}  // namespace perfmill::test
