#include <gtest/gtest.h>

#include <tuple>

#include "support/reading.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

constexpr std::size_t kIndexedBytes = 1'500'000;

/// The parameter is the size of a sample's payload.
class ParallelIndexing : public testing::TestWithParam<std::size_t> {
 protected:
  static std::uint64_t sample_count() { return kIndexedBytes / (GetParam() + 64) / 2 * 2; }

  /// Two runs, of the odd and the even times from 1.
  static std::string two_runs() {
    RecordingBuilder builder;
    builder.event({.name = "cycles", .sample_type = kUsualFields | PERF_SAMPLE_RAW, .ids = {1}});
    for (const std::uint64_t first : {1, 2}) {
      for (std::uint64_t time = first; time <= sample_count(); time += 2) {
        builder.sample(0, {.time = time, .raw = std::string(GetParam(), '\1')});
      }
    }
    return builder.build();
  }

  /// The offset and sequence number of each record, and the place and message of each damage.
  static auto outcome(const std::string& bytes, unsigned threads) {
    const Recording recording = open_bytes(bytes);
    const Pass pass(recording, {.threads = threads});
    std::vector<std::tuple<std::uint64_t, std::uint64_t, std::string>> all;
    all.reserve(pass.records.size() + recording.damage().size());
    for (const Record& record : pass.records) all.emplace_back(record.offset(), record.sequence(), "");
    for (const Damage& damage : recording.damage()) all.emplace_back(damage.offset, damage.skipped, damage.message);
    return all;
  }
};

TEST_P(ParallelIndexing, OrdersEverySampleInEachPass) {
  const std::string bytes = two_runs();
  const Recording recording = open_bytes(bytes);
  for (const unsigned threads : {2, 3}) {
    const Pass pass(recording, {.threads = threads});
    ASSERT_EQ(pass.samples.size(), sample_count());
    for (std::uint64_t time = 1; const Sample& sample : pass.samples) ASSERT_EQ(sample.time(), time++);
    EXPECT_TRUE(recording.is_complete());
  }
}

TEST_P(ParallelIndexing, FindsTheSameDamageAsOneThread) {
  const std::string whole = two_runs();
  for (const std::size_t size : {70'000, 300'000}) {
    for (const std::size_t offset : {250'000, 524'288}) {
      std::string bytes = whole;
      bytes.replace(offset, size, size, '\0');
      bytes.resize(bytes.size() - size);
      const auto expected = outcome(bytes, 1);
      EXPECT_NE(std::get<std::string>(expected.back()), "");
      EXPECT_TRUE(outcome(bytes, 2) == expected) << size << " bytes at " << offset;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Payloads, ParallelIndexing, testing::Values(36, 8196, 65'004),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace perfmill::test
