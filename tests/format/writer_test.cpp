#include "perfmill/writer.hpp"

#include <gmock/gmock.h>

#include <random>

#include "perfmill/metadata.hpp"
#include "perfmill/tool_records.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::vector<EventEntry> entries_of(const Recording& recording) {
  std::vector<EventEntry> entries;
  for (const Event& event : recording.events()) {
    entries.push_back({event.attr(), {}});
    for (const Descriptor& descriptor : event.descriptors()) entries.back().ids.push_back(descriptor.id);
  }
  return entries;
}

std::vector<std::string> unwrapped_records(const Recording& recording) {
  std::vector<std::string> all;
  for (const Record& record : recording.records(Order::file)) {
    if (!record.as<Compressed>()) all.emplace_back(detail::as_text(record.bytes()));
  }
  return all;
}

Recording copy(const Recording& recording, const std::string& path, unsigned level) {
  Writer writer(path, recording.byte_order(), {.compression_level = level, .replace = true});
  writer.set_events(entries_of(recording));
  for (const std::string& record : unwrapped_records(recording)) writer.add_record(bytes_of(record));
  for (const auto& [feature, body] : recording.metadata().sections) writer.set_feature(feature, body);
  const std::uint64_t size = writer.finish();
  EXPECT_EQ(size, read_file(path).size());
  return Recording::open(path);
}

template <class Action>
std::optional<ErrorCode> error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.code();
  }
  return std::nullopt;
}

TEST(Writer, KeepsEveryRecordAndFeatureOfEveryRecording) {
  const TempDir dir;
  for (const std::string& name : all_recordings()) {
    for (const unsigned level : {0U, 1U}) {
      SCOPED_TRACE(name + " at level " + std::to_string(level));
      const Recording original = open_bundled(name);
      const Recording written = copy(original, dir / "out", level);
      EXPECT_TRUE(unwrapped_records(written) == unwrapped_records(original));
      EXPECT_TRUE(written.is_complete());
      if (original.container() != Container::pipe) {  // Whose FEATURE records were copied too.
        EXPECT_EQ(written.metadata().compression.has_value(), level != 0);
      }
      EXPECT_FALSE(written.metadata().has(Feature::dir_format));
      for (const auto& [feature, body] : original.metadata().sections) {
        if (feature == Feature::compressed || feature == Feature::dir_format) continue;
        EXPECT_TRUE(written.metadata().sections.at(feature) == body) << feature;
      }
      EXPECT_TRUE(std::ranges::equal(entries_of(written), entries_of(original), [](const auto& a, const auto& b) {
        return a.ids == b.ids && std::ranges::equal(a.attr.bytes(), b.attr.bytes());
      }));
    }
  }
}

TEST(Writer, CompressesLargeNoiseAndLeavesPerfsOwnRecordsPlain) {
  std::mt19937 random(1);
  std::string noise(65400, '\0');
  RecordingBuilder builder;
  builder.event({.sample_type = kUsualFields | PERF_SAMPLE_RAW, .ids = {7}});
  for (int i = 0; i < 3; ++i) {
    std::ranges::generate(noise, [&] { return static_cast<char>(random()); });
    builder.sample(0, {.time = 1, .raw = noise}).finished_round();
  }
  const std::string bytes = builder.kernel_record(PERF_RECORD_LOST_SAMPLES, builder.encoder().u64(3), {}).build();
  const TempDir dir;
  const Recording written = copy(open_bytes(bytes), dir / "out", 3);
  EXPECT_TRUE(unwrapped_records(written) == unwrapped_records(open_bytes(bytes)));
  for (const Record& record : written.records(Order::file)) {
    EXPECT_EQ(record.was_wrapped(), record.type() == RecordType::sample);
    EXPECT_NE(record.type(), RecordType::compressed2);
  }
}

TEST(Writer, IndexesAuxtraceRecordsWhereTheyEndUp) {
  RecordingBuilder builder({.order = std::endian::big, .pipe = true});
  builder.event({.ids = {7}}).sample(0, {.time = 1});
  builder.raw_record(71, builder.encoder().u64(8).u64(0).u64(0).u64(0).u64(0)).raw_bytes("01234567");
  const std::string bytes = builder.build();
  const TempDir dir;
  const Recording written = copy(open_bytes(bytes), dir / "out", 1);
  ASSERT_EQ(written.metadata().auxtrace_index.size(), 1U);
  const auto [offset, size] = written.metadata().auxtrace_index[0];
  EXPECT_EQ(read_file(dir / "out").substr(offset + size, 8), "01234567");
}

TEST(Writer, TakesEventsOfDifferentSizesAfterTheRecords) {
  const auto attr = [](std::uint64_t config, std::uint32_t size) {
    return Attr(bytes_of(encode_attr(std::endian::little, {.config = config}, size)), std::endian::little);
  };
  RecordingBuilder builder;
  builder.event({.ids = {8}}).sample(0, {});
  const TempDir dir;
  Writer writer(dir / "out", std::endian::little);
  writer.add_record(bytes_of(builder.build_records()));
  writer.set_events({{attr(1, 96), {7}}, {attr(2, 128), {8}}});
  writer.finish();
  const Recording written = Recording::open(dir / "out");
  const Pass pass(written);
  ASSERT_EQ(pass.samples.size(), 1U);
  EXPECT_EQ(pass.samples[0].event().attr().config(), 2U);
  EXPECT_EQ(written.events()[0].attr().bytes().size(), 128U);
}

TEST(Writer, LeavesNothingUnlessItFinishes) {
  const TempDir dir;
  Writer writer(dir / "out", std::endian::little);
  EXPECT_EQ(error_of([&] { writer.add_record(bytes_of("not a record")); }), ErrorCode::invalid_argument);
  EXPECT_EQ(error_of([&] { writer.finish(); }), ErrorCode::invalid_argument);
  const std::atomic<bool> cancel = true;
  EXPECT_EQ(error_of([&] { Writer(dir / "out", std::endian::big, {.cancel = &cancel}).finish(); }),
            ErrorCode::cancelled);
  EXPECT_THAT(list_directory(dir.path()), IsEmpty());
}

TEST(Writer, ReplacesAFileOnlyIfAllowed) {
  const TempDir dir;
  Writer overtaken(dir / "out", std::endian::little);
  const std::string path = dir.write("out", "precious");
  EXPECT_EQ(error_of([&] { overtaken.finish(); }), ErrorCode::exists);
  EXPECT_EQ(error_of([&] { Writer(path, std::endian::little); }), ErrorCode::exists);
  Writer allowed(path, std::endian::big, {.replace = true});
  EXPECT_EQ(read_file(path), "precious");
  allowed.finish();
  EXPECT_EQ(read_file(path).substr(0, 8), "2ELIFREP");
  EXPECT_THAT(list_directory(dir.path()), ElementsAre("out"));
}

}  // namespace
}  // namespace perfmill::test
