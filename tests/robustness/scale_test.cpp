// Recordings of extreme shapes, so large that a cost which is not linear would exceed the caps.

#include <gmock/gmock.h>

#include <cstring>
#include <functional>
#include <nlohmann/json.hpp>

#include "robustness/capped.hpp"
#include "support/files.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

constexpr std::uint64_t kEvents = 10'000;

void expect_stats(const std::string& path, std::uint64_t events, std::uint64_t samples) {
  const Outcome outcome = run_capped({"stats", "--json", path});
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const auto stats = nlohmann::json::parse(outcome.out);
  EXPECT_EQ(stats["events"].size(), events);
  EXPECT_EQ(stats["events"].back()["samples"], samples / events);
  EXPECT_EQ(stats["records"]["SAMPLE"], samples);
}

void expect_dump(const std::string& path, std::uint64_t samples) {
  const Outcome outcome = run_capped({"dump", "--order", "time", path});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  std::uint64_t count = 0;
  for (std::size_t at = 0; (at = outcome.out.find("SAMPLE", at)) != std::string::npos; ++at) ++count;
  EXPECT_EQ(count, samples);
}

/// Each event has an equal share of the samples.
void expect_all_commands_cope(const std::string& bytes, std::uint64_t events, std::uint64_t samples) {
  const TempDir dir;
  const std::string path = dir.write("perf.data", bytes);
  expect_stats(path, events, samples);
  expect_dump(path, samples);
  const Outcome outcome = run_capped({"convert", "-", "--to-ctf", dir / "trace"}, bytes);
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, testing::HasSubstr("wrote " + std::to_string(samples) + " samples"));
}

TEST(Scale, TenThousandEvents) {
  for (const bool is_pipe : {false, true}) {
    RecordingBuilder builder({.pipe = is_pipe});
    for (std::uint64_t i = 0; i < kEvents; ++i) {
      // In a pipe, one record cannot hold that many names.
      builder.event({.name = is_pipe ? "" : "e" + std::to_string(i), .config = i, .ids = {i + 1}});
      builder.sample(i, {.time = i + 1});
    }
    expect_all_commands_cope(builder.build(), kEvents, kEvents);
  }
}

TEST(Scale, TenThousandTracepointsDeclaredOneByOne) {
  constexpr unsigned kGroupDesc = 17;
  RecordingBuilder start({.pipe = true});
  std::string bytes = start.feature(kGroupDesc, Encoder().u32(1).str("group").u32(0).u32(2)).build();
  for (std::uint64_t i = 1; i <= kEvents; ++i) {
    RecordingBuilder piece({.pipe = true});
    piece.event({.type = PERF_TYPE_TRACEPOINT, .config = i, .sample_type = kUsualFields | PERF_SAMPLE_RAW, .ids = {i}});
    piece.tracing_data({{"many", "name: t" + std::to_string(i) + "\nID: " + std::to_string(i) +
                                     "\nformat:\n\tfield:int x;\toffset:0;\tsize:4;\tsigned:1;\n\nprint fmt: \"\"\n"}});
    bytes += piece.sample(0, {.time = i, .raw = "abcd"}).finished_round().build().substr(16);
  }
  expect_all_commands_cope(bytes, kEvents, kEvents);
}

TEST(Scale, FourThousandCpus) {
  constexpr std::uint32_t kCpus = 4096;
  constexpr std::uint64_t kRounds = 8;
  EventSpec event;
  for (std::uint32_t cpu = 0; cpu < kCpus; ++cpu) event.ids.push_back(cpu + 1);
  RecordingBuilder builder;
  builder.event(event);
  for (std::uint64_t round = 0; round < kRounds; ++round) {
    for (std::uint32_t cpu = 0; cpu < kCpus; ++cpu) {
      for (const std::uint64_t time : {2 * round + 1, 2 * round + 2}) {
        builder.sample(0, {.time = time, .id = cpu + 1, .cpu = cpu});
      }
    }
    builder.finished_round();
  }
  expect_all_commands_cope(builder.build(), 1, 2 * kRounds * kCpus);
}

constexpr std::uint64_t kRuns = 1'000'000;

/// Samples of nothing but a time, made without the builder, which is slow.
void expect_runs_cope(bool is_pipe, std::uint64_t samples, const std::function<std::uint64_t(std::uint64_t)>& time_of) {
  const std::string header = Encoder().u32(PERF_RECORD_SAMPLE).u16(0).u16(16).data();
  std::string records(16 * samples, '\0');
  for (std::uint64_t i = 0; i < samples; ++i) {
    std::memcpy(&records[16 * i], header.data(), 8);
    const std::uint64_t time = time_of(i);
    for (unsigned byte = 0; byte < 4; ++byte) records[16 * i + 8 + byte] = static_cast<char>(time >> 8 * byte);
  }
  RecordingBuilder builder({.pipe = is_pipe});
  expect_all_commands_cope(builder.event({.sample_type = PERF_SAMPLE_TIME}).raw_bytes(records).build(), 1, samples);
}

TEST(Scale, AMillionShortRuns) {
  expect_runs_cope(false, 2 * kRuns, [](std::uint64_t i) { return i / 2 + (i % 2 == 0 ? 1 : kRuns); });
}

TEST(Scale, AMillionRunsNewestFirst) {
  expect_runs_cope(true, kRuns, [](std::uint64_t i) { return kRuns - i; });
}

TEST(Scale, AMillionRandomTimes) {
  expect_runs_cope(false, kRuns, [](std::uint64_t i) { return (i * i * 0x9e3779b97f4a7c15 >> 32) | 1; });
}

}  // namespace
}  // namespace perfmill::test
