#include "perfmill/tracepoint.hpp"

#include <gmock/gmock.h>

#include "perfmill/error.hpp"
#include "support/encoder.hpp"
#include "support/files.hpp"

namespace perfmill::test {
namespace {

using Kind = TracepointField::Kind;
using Location = TracepointField::Location;

TracepointField field_of(const std::string& line, unsigned long_size = 8) {
  return TracepointFormat::parse("s", "name: n\nID: 1\nformat:\n\tfield:" + line + "\n", long_size).fields()[0];
}

TEST(TracepointFormat, ReadsAFormatFile) {
  const auto format = TracepointFormat::parse("sched",
                                              "name: wake\nID: 310\nformat:\n"
                                              "\tfield:int common_pid;\toffset:4;\tsize:4;\tsigned:1;\n\n"
                                              "\tfield:unsigned long args[6];\toffset:8;\tsize:48;\tsigned:0;\n"
                                              "\tfield:int common_cause;\toffset:56;\tsize:4;\tsigned:1;\n\n"
                                              "print fmt: \"a\nfield:%lx\", REC->args[0]\n",
                                              8);
  EXPECT_EQ(format.system(), "sched");
  EXPECT_EQ(format.name(), "wake");
  EXPECT_EQ(format.id(), 310U);
  EXPECT_EQ(format.print_format(), "\"a\nfield:%lx\", REC->args[0]");
  ASSERT_EQ(format.fields().size(), 3U);
  EXPECT_TRUE(format.find("common_pid")->is_common);
  EXPECT_FALSE(format.find("common_cause")->is_common);
  EXPECT_EQ(format.find("args")->type, "unsigned long[6]");
  EXPECT_EQ(format.find("args")->offset, 8U);
  EXPECT_EQ(format.find("arg"), nullptr);
}

TEST(TracepointFormat, TellsWhatEachDeclarationHolds) {
  struct Case {
    std::string declaration;
    unsigned size;
    Kind kind;
    Location location;
    unsigned element_size;
    bool is_address = false;
  };
  const std::vector<Case> cases = {
      {"int x", 8, Kind::integer, Location::fixed, 8},
      {"char x", 1, Kind::integer, Location::fixed, 1},
      {"size_t x", 8, Kind::integer, Location::fixed, 8},
      {"const char *x", 8, Kind::integer, Location::fixed, 8, true},
      {"unsigned long long x", 8, Kind::integer, Location::fixed, 8, true},
      {"struct in6_addr x", 16, Kind::array, Location::fixed, 1},
      {"char x[TASK_COMM_LEN]", 16, Kind::string, Location::fixed, 1},
      {"unsigned char x[6]", 6, Kind::array, Location::fixed, 1},
      {"__u8 x[sizeof(struct sockaddr_in6)]", 28, Kind::array, Location::fixed, 1},
      {"u8 x[]", 4, Kind::array, Location::fixed, 1},
      {"u64 x[]", 24, Kind::array, Location::fixed, 8},
      {"u32 x[2]", 8, Kind::array, Location::fixed, 4},
      {"u16 x[2][3]", 12, Kind::array, Location::fixed, 2},
      {"unsigned short int x[N]", 6, Kind::array, Location::fixed, 2},
      {"opaque_t x[3]", 12, Kind::array, Location::fixed, 4},
      {"opaque_t x[N]", 12, Kind::array, Location::fixed, 1},
      {"u32 x[]", 6, Kind::array, Location::fixed, 1},
      {"char * x[2]", 16, Kind::array, Location::fixed, 8, true},
      {"char x[]", 0, Kind::string, Location::rest, 1},
      {"char x", 0, Kind::string, Location::rest, 1},
      {"unsigned long x", 0, Kind::array, Location::rest, 8, true},
      {"__data_loc char[] x", 4, Kind::string, Location::data_loc, 1},
      {"__data_loc x", 4, Kind::string, Location::data_loc, 1},
      {"__rel_loc char[] x", 4, Kind::string, Location::rel_loc, 1},
      {"__data_loc char[][2] x", 8, Kind::strings, Location::data_loc, 1},
      {"__data_loc u64[] x", 4, Kind::array, Location::data_loc, 8},
      {"__data_loc cpumask_t x", 4, Kind::array, Location::data_loc, 8},
  };
  for (const Case& c : cases) {
    SCOPED_TRACE(c.declaration);
    const TracepointField field =
        field_of(c.declaration + ";\toffset:8;\tsize:" + std::to_string(c.size) + ";\tsigned:0;");
    EXPECT_EQ(field.name, "x");
    EXPECT_EQ(field.kind, c.kind);
    EXPECT_EQ(field.location, c.location);
    EXPECT_EQ(field.element_size, c.element_size);
    EXPECT_EQ(field.is_address, c.is_address);
    EXPECT_FALSE(field.is_signed);
  }
}

TEST(TracepointFormat, SizesLongsAsTheKernelDid) {
  EXPECT_EQ(field_of("__data_loc unsigned long[] x; offset:8; size:4; signed:0;", 4).element_size, 4U);
  EXPECT_EQ(field_of("__data_loc long long[] x; offset:8; size:4; signed:1;", 4).element_size, 8U);
}

TEST(TracepointFormat, TakesTheSignFromTheTypeWhereItIsNotStated) {
  for (const std::string type : {"int", "long", "pid_t", "s32", "int32_t"}) {
    EXPECT_TRUE(field_of(type + " x; offset:8; size:4;").is_signed) << type;
  }
  for (const std::string type : {"unsigned", "unsigned long", "u32", "size_t", "int *"}) {
    EXPECT_FALSE(field_of(type + " x; offset:8; size:4;").is_signed) << type;
  }
}

TEST(TracepointFormat, RefusesWhatIsNoFormat) {
  EXPECT_THROW(TracepointFormat::parse("s", "name: n\n", 8), Error);
  EXPECT_THROW(TracepointFormat::parse("s", "ID: 1\n", 8), Error);
  for (const char* line : {"int x; size:4;", "int x; offset:-1; size:4;", "int x]; offset:0; size:4;",
                           "; offset:0; size:4;", "__data_loc char[] x; offset:0; size:3;"}) {
    EXPECT_THROW(field_of(line), Error) << line;
  }
}

class TracepointValues : public testing::TestWithParam<std::endian> {
 protected:
  static Encoder payload() { return Encoder(GetParam()); }
  static std::uint32_t locator(std::uint32_t offset, std::uint32_t size) { return size << 16 | offset; }

  std::optional<TracepointValue> read(const std::string& line, const Encoder& bytes) {
    field_ = field_of(line);
    payload_ = bytes.data();
    return TracepointValue::read({}, field_, bytes_of(payload_), GetParam() != std::endian::native);
  }

 private:
  TracepointField field_;
  std::string payload_;
};

INSTANTIATE_TEST_SUITE_P(InBothOrders, TracepointValues, testing::Values(std::endian::little, std::endian::big));

TEST_P(TracepointValues, Integers) {
  EXPECT_EQ(read("short x; offset:1; size:2; signed:1;", payload().u8(0).u16(0xfffe)).value().as_signed(), -2);
  EXPECT_EQ(read("short x; offset:1; size:2; signed:0;", payload().u8(0).u16(0xfffe)).value().as_signed(), 0xfffe);
  EXPECT_EQ(read("s8 x; offset:0; size:1; signed:1;", payload().u8(0x80)).value().as_signed(), -128);
  EXPECT_EQ(read("u64 x; offset:0; size:8; signed:0;", payload().u64(1ULL << 63)).value().as_unsigned(), 1ULL << 63);
}

TEST_P(TracepointValues, Arrays) {
  const auto dynamic =
      read("__data_loc s32[] x; offset:0; size:4; signed:1;", payload().u32(locator(4, 8)).u32(7).u32(~0U)).value();
  EXPECT_EQ(dynamic.size(), 2U);
  EXPECT_EQ(dynamic.as_signed(0), 7);
  EXPECT_EQ(dynamic.as_signed(1), -1);
  EXPECT_THROW(dynamic.as_signed(2), Error);

  const auto rest = read("u16 x[]; offset:2; size:0; signed:0;", payload().u16(1).u16(2).u16(3)).value();
  EXPECT_EQ(rest.size(), 2U);
  EXPECT_EQ(rest.as_unsigned(1), 3U);
}

TEST_P(TracepointValues, Strings) {
  EXPECT_EQ(read("char x[4]; offset:0; size:4;", payload().bytes("fullmore")).value().as_string(), "full");
  EXPECT_EQ(read("__rel_loc char[] x; offset:4; size:4;", payload().u32(0).u32(locator(1, 3)).cstr("-ab"))
                .value()
                .as_string(),
            "ab");

  const Encoder three = payload().u32(locator(12, 2)).u32(locator(999, 0)).u32(locator(14, 3)).cstr("a").cstr("bc");
  const auto list = read("__data_loc char[][3] x; offset:0; size:12;", three).value();
  ASSERT_EQ(list.size(), 3U);
  EXPECT_EQ(list.as_string(0), "a");
  EXPECT_EQ(list.as_string(1), "");
  EXPECT_EQ(list.as_string(2), "bc");
}

TEST_P(TracepointValues, NothingOutsideThePayload) {
  EXPECT_FALSE(read("int x; offset:1; size:4;", payload().u32(0)));
  EXPECT_FALSE(read("int x; offset:4294967295; size:4;", payload().u32(0)));
  EXPECT_FALSE(read("char x[]; offset:5; size:0;", payload().u32(0)));
  EXPECT_FALSE(read("__data_loc char[] x; offset:0; size:4;", payload().u32(locator(4, 3)).u16(0)));
  EXPECT_FALSE(
      read("__data_loc char[][2] x; offset:0; size:8;", payload().u32(locator(8, 1)).u32(locator(9, 1)).u8(0)));
}

}  // namespace
}  // namespace perfmill::test
