#include <gmock/gmock.h>

#include <ranges>

#include "perfmill/kernel_records.hpp"
#include "support/reading.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;

static_assert(std::ranges::input_range<Reader>);
static_assert(!std::ranges::forward_range<Reader>, "a pass can be walked once");
static_assert(std::same_as<std::ranges::range_reference_t<Reader>, const Record&>);

std::string out_of_order() {
  RecordingBuilder builder;
  builder.event({.name = "cycles", .ids = {1}});
  add_sample(builder, 7, 30);
  add_comm(builder, 7, "job", 20);
  add_sample(builder, 7, 10);
  builder.sample(0, {.time = 40, .id = 99});
  builder.event({.name = "faults", .ids = {2}});
  return builder.build();
}

TEST(RecordingApi, EmptyBracesMeanTimeOrder) {
  const std::string bytes = out_of_order();
  std::vector<std::uint64_t> times;
  for (const Record& record : open_bytes(bytes).records({})) {
    if (record.event() != nullptr) times.push_back(record.time().value());
  }
  EXPECT_THAT(times, ElementsAre(10, 20, 30));
}

TEST(RecordingApi, AReaderServesTheRangesAlgorithms) {
  const std::string bytes = out_of_order();
  Reader reader = open_bytes(bytes).records();
  EXPECT_EQ(std::ranges::count_if(reader, [](const Record& record) { return record.is<Sample>(); }), 2);
}

TEST(RecordingApi, IsTellsWhichViewARecordHas) {
  const std::string bytes = out_of_order();
  std::vector<std::string> views;
  for (const Record& record : open_bytes(bytes).records(Order::file)) {
    views.push_back(std::string(record.is<Sample>() ? "sample" : "") + (record.is<Comm>() ? "comm" : ""));
  }
  // The last is a sample of no known event.
  EXPECT_THAT(views, ElementsAre("sample", "comm", "sample", ""));
}

TEST(RecordingApi, FindsAnEventAsASelectionWould) {
  RecordingBuilder builder;
  for (std::uint64_t id = 1;
       const char* name : {"cycles:u", "cycles", "faults/period=9/", "faults:k", "sched:switch"}) {
    builder.event({.name = name, .ids = {id++}});
  }
  const std::string bytes = builder.finished_round().build();
  const auto recording = open_bytes(bytes);
  EXPECT_EQ(recording.find_event("cycles").value().index(), 1U);
  EXPECT_EQ(recording.find_event("faults").value().index(), 2U);
  EXPECT_EQ(recording.find_event("faults:k").value().index(), 3U);
  EXPECT_EQ(recording.find_event("sched:switch").value().index(), 4U);
  for (const char* name : {"", "cyc", "cycles:k", "switch"}) EXPECT_FALSE(recording.find_event(name)) << name;
}

TEST(RecordingApi, NamesErrorCodes) {
  using enum ErrorCode;
  std::string names;
  for (const ErrorCode code : {io, not_a_recording, damaged, limit, unsupported, exists, invalid_argument, cancelled}) {
    names += to_string(code) + ' ';
  }
  EXPECT_EQ(names, "io not_a_recording damaged limit unsupported exists invalid_argument cancelled ");
  EXPECT_EQ(name_of(ErrorCode{200}), "");
}

}  // namespace
}  // namespace perfmill::test
