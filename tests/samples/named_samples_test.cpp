#include "perfmill/named_samples.hpp"

#include <gmock/gmock.h>

#include <ranges>

#include "export/stack_scene.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::Pair;

static_assert(std::ranges::input_range<NamedSamples>);

std::uint64_t address_of(std::size_t function) { return StackScene::address_of(function); }

class Naming : public testing::Test {
 protected:
  NamedSamples open(const Selection& selection = {}) const {
    return NamedSamples(Recording::open(scene.write()),
                        {.selection = selection, .symbols = {.symfs = scene.root.path()}});
  }

  StackScene scene{{"cycles", "faults"}, {"main", "parse", "emit"}};
};

TEST_F(Naming, GivesEachSampleItsThreadAndStack) {
  scene.rename("first");
  scene.sample(0, {address_of(1), address_of(0) + 5}, 10);
  scene.rename("second");
  scene.sample(1, {address_of(2) + 3}, 20);

  std::vector<std::string> seen;
  for (const NamedSample& sample : open()) {
    std::string text = sample.thread().name.value() + ' ' + std::to_string(sample.period());
    for (const Location* location : sample.stack().locations) (text += ' ') += location->symbol;
    seen.push_back(text + " at " + std::to_string(sample.leaf().symbol_offset));
  }
  EXPECT_THAT(seen, ElementsAre("first 10 parse main at 0", "second 20 emit at 3"));
}

TEST_F(Naming, FollowsASelectionAndStaysAtItsEnd) {
  scene.sample(0, {address_of(0)}, 1);
  scene.sample(1, {address_of(1)}, 1);
  NamedSamples samples = open({.events = {"faults"}});
  const NamedSample* const sample = samples.next();
  ASSERT_NE(sample, nullptr);
  EXPECT_EQ(sample->leaf().symbol, "parse");
  EXPECT_EQ(samples.next(), nullptr);
  EXPECT_EQ(samples.next(), nullptr);
  EXPECT_EQ(samples.late_records(), 0U);
  EXPECT_THROW(open({.events = {"nothing"}}), Error);
}

TEST_F(Naming, GoesByTimeThroughManyBatches) {
  constexpr std::uint64_t kSamples = 10'000;
  for (std::uint64_t time = kSamples; time > 0; --time) add_sample(scene.builder, StackScene::kPid, time);
  std::uint64_t count = 0;
  for (const NamedSample& sample : open()) ASSERT_EQ(sample.time(), ++count);
  EXPECT_EQ(count, kSamples);
}

TEST_F(Naming, KeysTellLocationsApart) {
  const std::uint64_t call = address_of(1) + 5;
  scene.sample(0, {address_of(2), call, call, address_of(0) + 5}, 1);
  scene.sample(0, {address_of(0), call}, 1);
  std::vector<std::uint64_t> keys;
  for (const NamedSample& sample : open()) {
    const Stack stack = sample.stack();
    ASSERT_EQ(stack.keys.size(), stack.locations.size());
    for (std::size_t i = 0; i < stack.keys.size(); ++i) EXPECT_EQ(stack.keys[i], stack.locations[i]->key);
    keys.insert(keys.end(), stack.keys.begin(), stack.keys.end());
  }
  EXPECT_THAT(keys, ElementsAre(1, 2, 2, 3, 4, 2));
}

// There are more addresses than a resolver keeps from one sample to the next.
TEST_F(Naming, LocationsOutliveAnyNumberOfOthersOfTheirSample) {
  scene.sample(0, {address_of(1), address_of(0) + 5}, 1);
  scene.sample(0, {address_of(1), address_of(0) + 5}, 1);
  std::vector<std::string> seen;
  for (const NamedSample& sample : open()) {
    const Stack stack = sample.stack();
    const Location& leaf = sample.leaf();
    const Location& other = sample.locate(address_of(2) + 1);
    for (std::uint64_t address = 0x10000; address < 0x10000 + 130'000; ++address) sample.locate(address);
    ASSERT_EQ(stack.locations.size(), 2U);
    for (const Location* location : {stack.locations[0], stack.locations[1], &leaf, &other}) {
      seen.emplace_back(location->frames.at(0).function);
    }
  }
  EXPECT_THAT(seen, ElementsAre("parse", "main", "parse", "emit", "parse", "main", "parse", "emit"));
}

TEST_F(Naming, AStackThatIsAskedForTwiceCountsOnce) {
  scene.sample(0, {address_of(1), address_of(0)}, 1);
  NamedSamples samples = open();
  for (const NamedSample& sample : samples) {
    const Stack first = sample.stack();
    EXPECT_EQ(sample.stack().keys.size(), 2U);
    EXPECT_EQ(first.locations[0]->symbol, "parse");
  }
  EXPECT_THAT(samples.symbolizer().summary().stack_ends, ElementsAre(Pair(StackEnd::complete, 1)));
}

TEST_F(Naming, TheSummaryCountsEachSampleThatWasAskedForOnce) {
  scene.builder.kernel_record(PERF_RECORD_MMAP,
                              scene.builder.encoder().u32(7).u32(7).u64(0x200000).u64(0x1000).u64(0).cstr("/gone"),
                              {.pid = 7, .tid = 7, .time = 1}, PERF_RECORD_MISC_USER);
  for (int i = 0; i < 4; ++i) scene.sample(0, {0x200010, 0x200020}, 1);

  NamedSamples samples = open();
  const NamedSample& both = *samples.next();
  both.stack();
  both.leaf();
  samples.next()->leaf();
  EXPECT_EQ(samples.next()->locate(0x200030).mapping.binary->path, "/gone");
  EXPECT_NE(samples.next(), nullptr);

  const SymbolSummary summary = samples.symbolizer().summary();
  EXPECT_EQ(summary.samples, 2U);
  EXPECT_THAT(summary.stack_ends, ElementsAre(Pair(StackEnd::complete, 1)));
  ASSERT_EQ(summary.problems.size(), 1U);
  EXPECT_EQ(summary.problems[0].name, "/gone");
  EXPECT_EQ(summary.problems[0].samples, 2U);
}

}  // namespace
}  // namespace perfmill::test
