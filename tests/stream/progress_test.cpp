#include <gmock/gmock.h>

#include <map>

#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"
#include "support/trickle_source.hpp"

namespace perfmill::test {
namespace {

using Stage = ReadProgress::Stage;
using testing::ElementsAre;

constexpr std::uint64_t kMiB = 1 << 20;

/// A little over 5 MiB of records.
RecordingBuilder large(const BuilderOptions& options = {}) {
  RecordingBuilder builder(options);
  builder.event({.name = "cycles", .sample_type = kUsualFields | PERF_SAMPLE_RAW, .ids = {1}});
  for (std::uint64_t time = 1; time <= 1300; ++time) builder.sample(0, {.time = time, .raw = std::string(4000, 'x')});
  return builder;
}

class Progress : public testing::Test {
 protected:
  OpenOptions options() {
    return {.temp_directory = directory.path(), .on_progress = [this](const ReadProgress& progress) {
              if (stages.empty() || stages.back() != progress.stage) stages.push_back(progress.stage);
              reports[progress.stage].push_back(progress);
            }};
  }

  static void read(const Recording& recording, Order order) { EXPECT_FALSE(Pass(recording, {order}).samples.empty()); }

  /// The stage rose by a MiB or so at a time, to about `bytes`.
  void expect_sweep(Stage stage, std::uint64_t bytes, std::optional<std::uint64_t> total) {
    SCOPED_TRACE(to_string(stage));
    std::uint64_t last = 0;
    for (const ReadProgress& progress : reports[stage]) {
      EXPECT_THAT(progress.bytes, testing::AllOf(testing::Gt(last), testing::Le(std::min(bytes, last + 2 * kMiB))));
      EXPECT_EQ(progress.total_bytes, total);
      last = progress.bytes;
    }
    EXPECT_GE(last + kMiB, bytes);
  }

  TempDir directory;
  std::vector<Stage> stages;
  std::map<Stage, std::vector<ReadProgress>> reports;
  const std::uint64_t record_bytes = large().build_records().size();
};

TEST_F(Progress, AFileInItsOwnOrderIsOnlyRead) {
  const auto recording = Recording::open(directory.write("perf.data", large().build()), options());
  EXPECT_THAT(stages, ElementsAre());
  for (int pass = 0; pass < 2; ++pass) {
    reports.clear();
    read(recording, Order::file);
    expect_sweep(Stage::reading, record_bytes, record_bytes);
  }
  EXPECT_THAT(stages, ElementsAre(Stage::reading));
}

TEST_F(Progress, ASortedPassBeginsWithAnIndex) {
  read(Recording::open(directory.write("perf.data", large().build()), options()), Order::time);
  EXPECT_THAT(stages, ElementsAre(Stage::indexing, Stage::reading));
  expect_sweep(Stage::indexing, record_bytes, record_bytes);
  expect_sweep(Stage::reading, record_bytes, record_bytes);
}

TEST_F(Progress, ADirectoryCountsAllItsFiles) {
  constexpr unsigned kDirFormat = 24;
  RecordingBuilder head;
  head.event({.name = "cycles", .sample_type = kUsualFields | PERF_SAMPLE_RAW, .ids = {1}});
  head.feature(kDirFormat, head.encoder().u64(1)).finished_round();
  directory.write("data", head.build());
  directory.write("data.0", large().build_records());
  directory.write("data.1", large().build_records());

  read(Recording::open(directory.path(), options()), Order::causal);
  const std::uint64_t total = head.build_records().size() + 2 * record_bytes;
  EXPECT_THAT(stages, ElementsAre(Stage::indexing, Stage::reading));
  expect_sweep(Stage::indexing, total, total);
  expect_sweep(Stage::reading, total, total);
}

TEST_F(Progress, APipeHasNoTotal) {
  const std::string bytes = large({.pipe = true}).build();
  read(Recording::open_source(trickle(bytes, 50'000), options()), Order::time);
  EXPECT_THAT(stages, ElementsAre(Stage::reading));
  expect_sweep(Stage::reading, bytes.size(), std::nullopt);
}

TEST_F(Progress, APackedFileIsCopiedOnOpening) {
  const std::string bytes = large().build();
  const auto recording = Recording::open(directory.write("perf.data.gz", run({"gzip", "-1"}, bytes).out), options());
  EXPECT_THAT(stages, ElementsAre(Stage::copying));
  read(recording, Order::file);
  EXPECT_THAT(stages, ElementsAre(Stage::copying, Stage::reading));
  expect_sweep(Stage::copying, bytes.size(), std::nullopt);
  expect_sweep(Stage::reading, record_bytes, record_bytes);
}

TEST_F(Progress, WhatTheCallbackThrowsReachesTheCaller) {
  const auto recording = Recording::open(directory.write("perf.data", large().build()),
                                         {.on_progress = [](auto&) { throw std::range_error("enough"); }});
  EXPECT_THROW(read(recording, Order::time), std::range_error);
}

}  // namespace
}  // namespace perfmill::test
