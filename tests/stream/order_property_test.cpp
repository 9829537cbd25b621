#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "stream/order_model.hpp"

namespace perfmill::test {
namespace {

constexpr std::size_t kTinyBudget = 4096;

struct ModelPass {
  std::vector<Place> places;
  std::uint64_t late = 0;
};

ModelPass read_all(const OrderModel& model, const ReadOptions& options) {
  const Recording recording = model.open();
  Reader reader = recording.records(options);
  ModelPass pass;
  for (const Record& record : reader) {
    if (const auto place = model.place_of(record)) pass.places.push_back(*place);
  }
  pass.late = reader.late_records();
  EXPECT_TRUE(recording.is_complete());
  return pass;
}

std::vector<Place> by_time(std::vector<Place> places) {
  std::stable_sort(places.begin(), places.end(), [](const Place& a, const Place& b) { return a.time < b.time; });
  return places;
}

testing::AssertionResult same(const std::vector<Place>& got, const std::vector<Place>& expected) {
  const auto [ours, theirs] = std::mismatch(got.begin(), got.end(), expected.begin(), expected.end());
  if (ours == got.end() && theirs == expected.end()) return testing::AssertionSuccess();
  auto failure = testing::AssertionFailure() << got.size() << " records of " << expected.size();
  if (ours == got.end() || theirs == expected.end()) return failure;
  return failure << "; place " << ours - got.begin() << " has record " << ours->serial << " of time " << ours->time
                 << ", not record " << theirs->serial << " of time " << theirs->time;
}

void expect_each_once(std::vector<Place> places, const OrderModel& model) {
  std::sort(places.begin(), places.end(), [](const Place& a, const Place& b) { return a.serial < b.serial; });
  EXPECT_TRUE(same(places, model.places()));
}

/// The records that come after one which `order` wants them before.
std::uint64_t count_misplaced(const std::vector<Place>& places, Order order) {
  std::uint64_t misplaced = 0;
  Place newest;
  Place newest_side_band;
  for (const Place& place : places) {
    const bool may_pass_samples = order == Order::causal && place.is_sample;
    if (place < (may_pass_samples ? newest_side_band : newest)) ++misplaced;
    newest = std::max(newest, place);
    if (!place.is_sample) newest_side_band = std::max(newest_side_band, place);
  }
  return misplaced;
}

/// perf's exit totals have time 0 and are always last in a pipe, so only a record with a real time counts as late.
std::uint64_t count_late(std::vector<Place> places, Order order) {
  std::erase_if(places, [](const Place& place) { return !place.has_real_time; });
  return count_misplaced(places, order);
}

class OrderProperty : public testing::TestWithParam<std::tuple<Medium, Rounds>> {
 protected:
  static Medium medium() { return std::get<Medium>(GetParam()); }
  static Rounds rounds() { return std::get<Rounds>(GetParam()); }

  /// Where rounds are trusted, a record can come too late: from a wrong round, or with time 0.
  static bool must_be_exact(const Scenario& scenario) {
    const bool trusts_rounds = medium() == Medium::pipe || medium() >= Medium::compressed_file;
    return !trusts_rounds || rounds() == Rounds::absent || (rounds() == Rounds::right && !scenario.has_odd_times);
  }

  static void check_sorted(const OrderModel& model, const ReadOptions& options, bool is_exact) {
    SCOPED_TRACE(to_string(options.order) + " order, budget " + std::to_string(options.memory_budget));
    const ModelPass pass = read_all(model, options);
    expect_each_once(pass.places, model);
    EXPECT_EQ(pass.late, count_late(pass.places, options.order));
    EXPECT_TRUE(pass.late == 0 || rounds() == Rounds::wrong);
    if (!is_exact) return;
    EXPECT_EQ(count_misplaced(pass.places, options.order), 0U);
    if (options.order == Order::time) {
      EXPECT_TRUE(same(pass.places, by_time(model.places())));
    }
  }

  static void check(const Scenario& scenario) {
    SCOPED_TRACE("seed " + std::to_string(scenario.seed));
    const OrderModel model(scenario, medium());
    EXPECT_TRUE(same(read_all(model, {.order = Order::file}).places, model.places()));
    for (const Order order : {Order::time, Order::causal}) {
      check_sorted(model, {.order = order}, must_be_exact(scenario));
      check_sorted(model, {.order = order, .memory_budget = kTinyBudget, .threads = 2}, must_be_exact(scenario));
    }
  }
};

TEST_P(OrderProperty, SmallRecordings) {
  for (std::uint64_t seed = 1; seed <= 16 && !HasFailure(); ++seed) {
    check({.seed = seed,
           .rounds = rounds(),
           .records = 4 * seed * seed,
           .newest_first = seed % 4 == 0,
           .has_odd_times = seed % 3 != 0});
  }
}

TEST_P(OrderProperty, RecordingsOfManyBuffers) {
  for (std::uint64_t seed = 101; seed <= 102 && !HasFailure(); ++seed) {
    check({.seed = seed + 2 * static_cast<std::uint64_t>(medium()),
           .rounds = rounds(),
           .records = 12'000,
           .longest_run = 300,
           .most_frames = 100,
           .newest_first = rounds() == Rounds::absent && seed == 101,
           .has_odd_times = seed == 101});
  }
}

std::string case_name(const testing::TestParamInfo<OrderProperty::ParamType>& info) {
  constexpr std::array kMedia = {"File",           "SavedPipe",          "Pipe", "Directory", "CompressedFile",
                                 "CompressedPipe", "CompressedDirectory"};
  constexpr std::array kRounds = {"RightRounds", "WrongRounds", "NoRounds"};
  const auto [medium, rounds] = info.param;
  return std::string(kMedia.at(static_cast<std::size_t>(medium))) + kRounds.at(static_cast<std::size_t>(rounds));
}

INSTANTIATE_TEST_SUITE_P(Streams, OrderProperty,
                         testing::Combine(testing::Values(Medium::file, Medium::saved_pipe, Medium::pipe,
                                                          Medium::compressed_file, Medium::compressed_pipe),
                                          testing::Values(Rounds::right, Rounds::wrong, Rounds::absent)),
                         case_name);
INSTANTIATE_TEST_SUITE_P(Directories, OrderProperty,
                         testing::Combine(testing::Values(Medium::directory, Medium::compressed_directory),
                                          testing::Values(Rounds::absent)),
                         case_name);

TEST(LateRecords, AreDeliveredAndCounted) {
  const OrderModel model(
      {.seed = 7, .rounds = Rounds::wrong, .records = 20'000, .most_frames = 500, .has_odd_times = false},
      Medium::pipe);
  const ModelPass pass = read_all(model, {.order = Order::time});
  expect_each_once(pass.places, model);
  EXPECT_GT(pass.late, 0U);
  EXPECT_EQ(pass.late, count_late(pass.places, Order::time));
}

}  // namespace
}  // namespace perfmill::test
