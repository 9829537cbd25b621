#include "format/records/tool_record_check.hpp"

#include <random>

#include "export/fields/json_sink.hpp"
#include "export/fields/record_fields.hpp"
#include "format/stored_records.hpp"
#include "perfmill/tool_records.hpp"

namespace perfmill::test {
namespace {

class ToolRecordCheck : public InEitherByteOrder {
 protected:
  static bool swapped() { return GetParam() != std::endian::native; }

  static std::string framed(std::uint32_t type, std::string_view contents, std::string_view payload = {}) {
    return body().u32(type).u16(0).u16(8 + contents.size()).bytes(contents).bytes(payload).data();
  }
  static bool fits(std::uint32_t type, std::string_view record) {
    return format::tool_record_fits(RecordType{type}, bytes_of(record), swapped());
  }
  static Record view_of(const std::string& record) {
    return Record({.data = bytes_of(record).data(),
                   .size = static_cast<std::uint32_t>(record.size()),
                   .marks = static_cast<std::uint16_t>(swapped() ? detail::RecordFrame::kSwapped : 0)});
  }
};
INSTANTIATE_TEST_SUITE_P(, ToolRecordCheck, both_byte_orders(), byte_order_name);

TEST_P(ToolRecordCheck, TheShortestRecordsFitAndNothingShorter) {
  const std::vector<std::pair<std::uint32_t, Encoder>> shortest = {
      {64, body().zeros(64)},
      {65, body().u64(1)},
      {67, body().zeros(28)},
      {69, body().u64(2).zeros(64)},
      {70, body().zeros(8)},
      {71, body().zeros(40)},
      {72, body().zeros(20).u32(1).zeros(16)},
      {73, body().u64(2).zeros(48)},
      {74, body().u16(0).u16(1).u16(3)},
      {74, body().u16(1).u16(1).u16(8).zeros(12)},
      {75, body().u64(1).zeros(16)},
      {76, body().zeros(40)},
      {77, body().zeros(16)},
      {78, body().words({1, 7, 0})},
      {78, body().words({3, 7}).u16(2).zeros(6)},
      {79, body().zeros(24)},
      {80, body().u64(35)},
      {83, body().u64(3).zeros(3)},
      {84, body().zeros(512).u64(1).zeros(320)},
      {85, body().zeros(12).u16(15).zeros(50)},
      {86, body().zeros(12).u16(16).zeros(2 + 144)},
      {32769, body().u32(5).zeros(5)},
      {32774, body().u64(1).zeros(16)},
      {32777, body().u32(5).zeros(5)},
  };
  for (const auto& [type, contents] : shortest) {
    EXPECT_TRUE(fits(type, framed(type, contents.data()))) << type;
    for (std::size_t size = 0; size < contents.size(); ++size) {
      EXPECT_FALSE(fits(type, framed(type, contents.data().substr(0, size)))) << type << " cut to " << size;
    }
  }
}

TEST_P(ToolRecordCheck, CountsThatOverflowDoNotFit) {
  for (const std::uint32_t type : {69, 71, 73, 75, 83, 32774}) {
    for (const std::uint64_t count : {1ULL << 59, 1ULL << 60, 1ULL << 61, -1ULL, -16ULL}) {
      EXPECT_FALSE(fits(type, framed(type, body().u64(count).zeros(32).data()))) << type;
    }
  }
}

TEST_P(ToolRecordCheck, UnknownTypesAndKindsFit) {
  EXPECT_TRUE(fits(200, framed(200, "")));
  EXPECT_TRUE(fits(78, framed(78, body().words({9, 7}).data())));
  EXPECT_TRUE(fits(74, framed(74, body().u16(9).data())));
}

TEST_P(ToolRecordCheck, TracingDataBehindOrInsideItsRecord) {
  const std::string count = body().u32(8).data();
  for (const std::string& record : {framed(66, count, "the blob"), framed(66, count + "pad!", "the blob"),
                                    framed(66, count + "the blob" + "pad!"), framed(32777, count + "the blob")}) {
    ASSERT_TRUE(format::tool_record_fits(view_of(record).type(), bytes_of(record), swapped()));
    EXPECT_EQ(text_of(HeaderTracingData(view_of(record)).payload()), "the blob");
  }
  EXPECT_FALSE(fits(66, framed(66, count + "pad!", "the blo")));
}

TEST_P(ToolRecordCheck, PaddingIsNoPartOfACompressedPayload) {
  const std::string record = framed(83, body().u64(3).bytes("abc").align().data());
  EXPECT_EQ(text_of(Compressed(view_of(record)).payload()), "abc");
}

// The same record is shown twice, with different bytes behind it.
TEST_P(ToolRecordCheck, NoViewReadsPastARecordThatFits) {
  const auto shown = [](const std::string& record, char filler) {
    const std::string padded = record + std::string(1024, filler);
    Record view = view_of(padded);
    frame_of(view).size = static_cast<std::uint32_t>(record.size());
    std::string json;
    exporting::JsonSink sink(json);
    exporting::describe_body(view, sink);
    return json;
  };
  std::mt19937 random(1);
  int fitting = 0;
  for (int round = 0; round < 20000; ++round) {
    const auto type = static_cast<std::uint32_t>(round % 10 == 0 ? 32769 + random() % 10 : 64 + random() % 23);
    std::string contents(random() % 130, '\0');
    for (char& byte : contents) byte = static_cast<char>(random() % 8 == 0 ? random() % 4 : 0);
    const std::string record = framed(type, contents);
    if (!fits(type, record)) continue;
    ++fitting;
    ASSERT_EQ(shown(record, 'a'), shown(record, 'b')) << "type " << type << ", round " << round;
  }
  EXPECT_GT(fitting, 5000);
}

}  // namespace
}  // namespace perfmill::test
