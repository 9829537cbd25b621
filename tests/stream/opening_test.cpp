#include <fcntl.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include "perfmill/metadata.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"
#include "support/trickle_source.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string three_samples(const BuilderOptions& options) {
  RecordingBuilder builder(options);
  builder.event({.name = "cycles", .ids = {1}});
  for (std::uint64_t time = 1; time <= 3; ++time) builder.sample(0, {.ip = 0x1000 * time, .time = time});
  return builder.build();
}

void expect_three_samples(const Recording& recording) {
  const Pass pass(recording, {.order = Order::time});
  ASSERT_EQ(pass.samples.size(), 3U);
  EXPECT_EQ(pass.samples[2].ip(), 0x3000U);
  EXPECT_TRUE(recording.is_complete());
}

TEST(Opening, EveryKindOfSourceGivesTheSameRecords) {
  for (const std::string name :
       {"x86_64-mixed.data", "s390x-pipe.data", "x86_64-zstd-big.data", "x86_64-pipe-zstd.data"}) {
    SCOPED_TRACE(name);
    const std::string bytes = read_file(recording_path(name));
    const std::vector<std::string> expected = Pass(open_bundled(name)).kernel_bytes();
    EXPECT_GT(expected.size(), 100U);
    EXPECT_EQ(Pass(open_bytes(bytes)).kernel_bytes(), expected);
    EXPECT_EQ(Pass(Recording::open_source(trickle(bytes))).kernel_bytes(), expected);
    const int descriptor = ::open(recording_path(name).c_str(), O_RDONLY);
    const Recording by_descriptor = Recording::open_descriptor(descriptor);
    ::close(descriptor);
    EXPECT_EQ(Pass(by_descriptor).kernel_bytes(), expected);
  }
}

TEST(Opening, UnpacksWholeFiles) {
  for (const auto& [tool, packing] : {std::pair("gzip", Packing::gzip), {"xz", Packing::xz}, {"zstd", Packing::zstd}}) {
    for (const std::string name : {"x86_64-tp-wide.data", "x86_64-pipe.data"}) {
      SCOPED_TRACE(name + " " + tool);
      const std::string plain = read_file(recording_path(name));
      // Parallel packers write several streams.
      const std::string packed = run({tool}, plain.substr(0, 5000)).out + run({tool}, plain.substr(5000)).out;
      const Recording recording = Recording::open_source(trickle(packed));
      EXPECT_EQ(recording.packing(), packing);
      EXPECT_EQ(Pass(recording).kernel_bytes(), Pass(open_bundled(name)).kernel_bytes());
      EXPECT_TRUE(recording.is_complete());

      const std::string cut = packed.substr(0, packed.size() - 3);
      const Recording damaged = open_bytes(cut);
      EXPECT_FALSE(Pass(damaged).records.empty());
      ASSERT_EQ(damaged.damage().size(), 1U);
      EXPECT_THAT(damaged.damage()[0].message, HasSubstr("cut short"));
    }
  }
}

TEST(Opening, TakesTheOldMagicInBothByteOrders) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    for (const bool pipe : {false, true}) {
      const std::string bytes =
          three_samples({.order = order, .pipe = pipe, .attr_size = 64}).replace(0, 8, "PERFFILE");
      EXPECT_EQ(open_bytes(bytes).byte_order(), order);
      expect_three_samples(open_bytes(bytes));
    }
  }
}

TEST(Opening, ReadsTheFeatureBitmapOfA32BitBigEndianProducer) {
  std::string bytes = three_samples({.order = std::endian::big});
  for (std::size_t word = 72; word < 104; word += 8) std::rotate(&bytes[word], &bytes[word + 4], &bytes[word + 8]);
  EXPECT_TRUE(open_bytes(bytes).events()[0].has_recorded_name());
  expect_three_samples(open_bytes(bytes));
}

TEST(Opening, PassesOnWhatIsNewerThanItself) {
  for (const bool pipe : {false, true}) {
    RecordingBuilder builder({.pipe = pipe, .attr_size = 256});
    builder.event({.ids = {1}}).feature(77, builder.encoder().u64(5)).sample(0, {.time = 1});
    builder.kernel_record(50, builder.encoder().u64(7), {.time = 2}).raw_record(120, builder.encoder().u64(8));
    const std::string bytes = builder.sample(0, {.time = 3}).raw_record(0x12345, builder.encoder()).build();
    const Recording recording = open_bytes(bytes);
    std::vector<std::uint32_t> types;
    const Pass pass(recording);
    for (const Record& record : std::span(pass.records).last(5))
      types.push_back(static_cast<std::uint32_t>(record.type()));
    EXPECT_THAT(types, testing::ElementsAre(9, 50, 120, 9, 0x12345));
    EXPECT_EQ(recording.events()[0].attr().bytes().size(), 256U);
    EXPECT_EQ(recording.metadata().sections.at(Feature{77}).size(), 8U);
    EXPECT_TRUE(recording.is_complete());
  }
}

TEST(Opening, JoinsSimpleperfsSplitRecordsAndTakesItsLateIds) {
  RecordingBuilder builder;
  builder.event({.ids = {1}}).event({.ids = {2}}).sample(0, {.time = 1});
  const std::string added_id = builder.encoder().u32(32774).u16(0).u16(32).words({1, 1, 77}).data();
  builder.raw_record(32772, builder.encoder().bytes(added_id.substr(0, 13)));
  builder.raw_record(32772, builder.encoder().bytes(added_id.substr(13))).raw_record(32773, builder.encoder());
  for (int i = 0; i < 5000; ++i) builder.sample(1, {.time = 2, .id = 77});
  const std::string bytes = builder.build();
  for (const Order order : {Order::file, Order::time}) {
    const Recording recording = open_bytes(bytes);
    const Pass pass(recording, {.order = order});
    EXPECT_EQ(pass.samples.back().event().index(), 1U);
    EXPECT_NE(recording.events()[1].descriptor(77), nullptr);
  }
}

TEST(Opening, TakesAnEventThatIsDeclaredInMidStream) {
  const EventSpec first{.ids = {1}};
  const EventSpec second{.config = 1, .sample_type = kUsualFields | PERF_SAMPLE_ADDR, .ids = {2}};
  RecordingBuilder builder({.pipe = true});
  builder.event(first).sample(0, {.time = 5}).finished_round();
  builder.late_event(second);
  builder.raw_record(9, builder.encoder().bytes(encode_sample(std::endian::little, second, {.time = 4, .addr = 9})));
  const std::string bytes = builder.build();
  for (const Recording& recording : {open_bytes(bytes), Recording::open_source(trickle(bytes, 9))}) {
    const Pass pass(recording, {.order = Order::time});
    ASSERT_EQ(pass.samples.size(), 2U);
    EXPECT_EQ(pass.samples[0].event().name(), "instructions");
    EXPECT_EQ(pass.samples[0].addr(), 9U);
    EXPECT_EQ(pass.samples[1].event().name(), "cycles");
  }
}

TEST(Opening, OrdersSamplesThatStandBeforeTheDeclarationOfTheirEvent) {
  const EventSpec event{.ids = {1}};
  RecordingBuilder builder({.pipe = true});
  for (const std::uint64_t time : {30, 10, 20}) {
    builder.raw_record(9, builder.encoder().bytes(encode_sample(std::endian::little, event, {.time = time})));
  }
  builder.late_event(event);
  const std::string bytes = builder.build();
  const Recording recording = open_bytes(bytes);
  const Pass pass(recording, {.order = Order::time});
  ASSERT_EQ(pass.samples.size(), 3U);
  EXPECT_EQ(pass.samples[0].time(), 10U);
  EXPECT_EQ(pass.samples[1].time(), 20U);
  EXPECT_EQ(pass.samples[2].time(), 30U);
}

TEST(Opening, TakesADirectoryByItsDataFileToo) {
  const Recording directory = open_bundled("x86_64-threads.data");
  EXPECT_EQ(directory.files().size(), 5U);
  EXPECT_EQ(Pass(open_bundled("x86_64-threads.data/data")).kernel_bytes(), Pass(directory).kernel_bytes());

  const std::string alone = read_file(recording_path("x86_64-threads.data/data"));
  EXPECT_EQ(open_bytes(alone).damage()[0].kind, DamageKind::missing_file);
}

TEST(Opening, NoticesThatADirectoryLacksItsLastFile) {
  const TempDir dir;
  for (const std::string name : {"data", "data.0", "data.1", "data.2"}) {
    dir.write(name, read_file(recording_path("x86_64-threads.data/" + name)));
  }
  const Recording recording = Recording::open(dir.path());
  ASSERT_EQ(recording.damage().size(), 1U);
  EXPECT_THAT(recording.damage()[0].message, HasSubstr("only 3 of 4"));
}

TEST(Opening, APipeCanBeReadOnce) {
  const Recording recording = Recording::open_source(trickle(three_samples({.pipe = true})));
  expect_three_samples(recording);
  EXPECT_THAT([&] { recording.records(); }, ThrowsMessage<Error>(HasSubstr("only once")));
}

TEST(Opening, BatchesOutliveTheRecordingAndItsMemory) {
  Batch batch;
  {
    const std::string bytes = three_samples({});
    ASSERT_TRUE(open_bytes(bytes).records().next(batch));
  }
  EXPECT_EQ(batch.records().back().as<Sample>()->event().name(), "cycles");
  EXPECT_EQ(batch.records().back().as<Sample>()->ip(), 0x3000U);
}

TEST(Opening, StopsWhenCancelled) {
  std::atomic<bool> cancel = false;
  const Recording recording = Recording::open(recording_path("x86_64-tp-wide.data"), {.cancel = &cancel});
  cancel = true;
  EXPECT_THAT([&] { const Pass pass(recording); }, ThrowsMessage<Error>(HasSubstr("interrupted")));
}

}  // namespace
}  // namespace perfmill::test
