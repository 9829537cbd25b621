#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "analysis/made_profile.hpp"
#include "perfmill/report.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

/// Draws runs of 20,000 samples. One function has 5% of them, and the others follow Zipf's law.
struct SimulatedRuns {
  int functions = 2000;
  int runs = 1;
  double jitter = 0;  ///< The relative standard deviation of each function's true cost from run to run.
  std::mt19937 random{functions * 1U};

  std::vector<Profile> draw(double growth) {
    double harmonic = 0;
    for (int rank = 1; rank < functions; ++rank) harmonic += 1.0 / rank;
    std::vector<Profile> profiles;
    for (int run = 0; run < runs; ++run) {
      NamedStacks stacks;
      for (int rank = 0; rank < functions; ++rank) {
        const double mean = rank == 0 ? 1000 * growth : 19'000 / harmonic / rank;
        const double factor = 1 + jitter * std::normal_distribution()(random);
        const auto samples = std::poisson_distribution<std::uint64_t>(mean * factor)(random);
        if (samples != 0) stacks.push_back({{'f' + std::to_string(rank)}, samples});
      }
      profiles.push_back(made_profile(stacks));
    }
    return profiles;
  }

  int failures_in_100(double growth) {
    int failures = 0;
    for (int trial = 0; trial < 100; ++trial) {
      const std::vector<Profile> before = draw(1);
      if (has_regression(diff_runs(before, draw(growth), {.threads = 1}), 0)) ++failures;
    }
    return failures;
  }
};

TEST(DiffGate, PassesEqualRunsOfManyFunctions) { EXPECT_LE(SimulatedRuns().failures_in_100(1), 5); }

TEST(DiffGate, FailsAFunctionThatGrewBy40Percent) { EXPECT_GE(SimulatedRuns().failures_in_100(1.4), 95); }

TEST(DiffGate, LearnsTheSpreadOfSeveralRuns) {
  EXPECT_GE((SimulatedRuns{50, 1, 0.1}.failures_in_100(1)), 50) << "one run cannot show the spread";
  EXPECT_LE((SimulatedRuns{50, 4, 0.1}.failures_in_100(1)), 5);
  EXPECT_GE((SimulatedRuns{50, 4, 0.03}.failures_in_100(1.4)), 95);
}

TEST(DiffGate, NeedsMoreThanTheThresholdAndIgnoresGains) {
  const Profile fast = made_profile({{{"f"}, 100'000}});
  const Profile slow = made_profile({{{"f"}, 104'000}});
  EXPECT_TRUE(has_regression(diff_profiles(fast, slow), 0.039));
  EXPECT_FALSE(has_regression(diff_profiles(fast, slow), 0.041));
  EXPECT_FALSE(has_regression(diff_profiles(slow, fast), 0));
}

TEST(DiffGate, FailsAWholeThatGrewThoughNoRowDidBeyondNoise) {
  NamedStacks before;
  NamedStacks after;
  for (int rank = 0; rank < 500; ++rank) {
    before.push_back({{'f' + std::to_string(rank)}, 10});
    after.push_back({{'f' + std::to_string(rank)}, 12});
  }
  const Diff diff = diff_profiles(made_profile(before), made_profile(after));
  EXPECT_FALSE(diff.sections.at(0).rows.at(0).self.exceeds_noise());
  EXPECT_TRUE(has_regression(diff, 0.05));
}

TEST(DiffGate, ComparesMeansOfTheEventsThatAllRunsHave) {
  std::vector<Profile> before{made_profile({{{"f"}, 100}}), made_profile({{{"f"}, 300}})};
  std::vector<Profile> after{made_profile({{{"f"}, 250}})};
  before[0].events.push_back({"faults", 1, 1});
  after[0].events.push_back({"faults", 1, 1});
  const Diff diff = diff_runs(before, after);
  ASSERT_EQ(diff.sections.size(), 1U);
  EXPECT_EQ(diff.sections[0].rows.at(0).self.before, (Cost{200, 200'000}));
  EXPECT_THAT(diff.only_after, testing::ElementsAre("faults"));
  EXPECT_THROW(diff_runs(before, {}), Error);
}

TEST(DiffGate, RefusesARunWithoutSamples) {
  const Outcome outcome = run_perfmill(
      {"diff", "--check", recording_path("x86_64-callgraph-fp.data"), recording_path("x86_64-no-samples.data")});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, testing::HasSubstr("no-samples.data has no samples"));
}

TEST(DiffGate, NamesStayTextInMarkdown) {
  const std::string name = "a|b `c` <img> @d\n";
  std::string text;
  write_markdown(diff_profiles(made_profile({{{name}, 10}}), made_profile({{{name}, 100}})), {.threshold = 0.05},
                 [&](std::string_view part) { text += part; });
  EXPECT_THAT(text, testing::StartsWith("**Failed"));
  EXPECT_THAT(text, testing::HasSubstr("| `app` | `` a\\|b `c` <img> @d\\x0a `` |\n"));
}

}  // namespace
}  // namespace perfmill::test
