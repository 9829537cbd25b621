#include <gtest/gtest.h>

#include <limits>
#include <nlohmann/json.hpp>
#include <random>

#include "export/fields/json_sink.hpp"
#include "export/fields/text_sink.hpp"
#include "perfmill/output.hpp"
#include "support/files.hpp"

namespace perfmill::test {
namespace {

using exporting::FieldSink;
using exporting::JsonSink;
using exporting::TextSink;

std::string json_string(std::string_view text) {
  std::string out;
  JsonSink(out).text("", text);
  out.pop_back();
  return out;
}

void give_one_of_each(FieldSink& sink) {
  sink.begin_object("");
  sink.number("count", std::numeric_limits<std::uint64_t>::max());
  sink.signed_number("pid", -1);
  sink.hex("ip", 0xABCDEF);
  sink.real("scale", 0.25);
  sink.boolean("exec", true);
  sink.bytes("tag", bytes_of("\x01\xfe"));
  sink.unknown("lost");
  sink.begin_list("items");
  sink.text("", "a, b");
  sink.begin_object("");
  sink.text("name", "");
  sink.end_object();
  sink.end_list();
  sink.begin_list("none");
  sink.end_list();
  sink.end_object();
}

TEST(Printable, EscapesControlsAndBrokenUtf8) {
  EXPECT_EQ(printable("naïve \\ \"日本\" 🙂"), "naïve \\ \"日本\" 🙂");
  EXPECT_EQ(printable(std::string_view("\0\n\x1b[2J\x7f", 7)), R"(\x00\x0a\x1b[2J\x7f)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)") << "a C1 control";
  EXPECT_EQ(printable("\xc0\xaf\xe0\x80\xaf"), R"(\xc0\xaf\xe0\x80\xaf)") << "overlong";
  EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)") << "a surrogate";
  EXPECT_EQ(printable("\xf4\x90\x80\x80"), R"(\xf4\x90\x80\x80)") << "beyond Unicode";
  EXPECT_EQ(printable("\xe6\x97é\xe6"), R"(\xe6\x97é\xe6)") << "cut";
}

TEST(JsonSink, EscapesStrings) {
  EXPECT_EQ(json_string("a\"b\\c\n\x1b\x7f\xc2\x9bé"), R"("a\"b\\c\n\u001b\u007f\u009bé")");
  EXPECT_EQ(json_string("\xff"), R"("\\xff")");
}

TEST(JsonSink, AnyBytesParseAndValidUtf8Survives) {
  constexpr std::string_view kAlphabet = "a\"\\\n\x01\x80\x8f\x90\x9f\xa0\xbf\xc1\xc2\xdf\xe0\xed\xef\xf0\xf4\xf5";
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    std::string text(random() % 6, '\0');
    for (char& byte : text) byte = kAlphabet[random() % kAlphabet.size()];
    const auto strip = nlohmann::json::error_handler_t::ignore;
    const bool is_valid = nlohmann::json::parse(nlohmann::json(text).dump(-1, ' ', false, strip)) == text;
    ASSERT_EQ(nlohmann::json::parse(json_string(text)) == text, is_valid) << json_string(text);
  }
}

TEST(JsonSink, WritesOneLineForEachOutermostValue) {
  std::string out;
  JsonSink sink(out);
  give_one_of_each(sink);
  sink.real("", std::numeric_limits<double>::infinity());
  sink.real("", std::numeric_limits<double>::quiet_NaN());
  EXPECT_EQ(out, R"({"count":18446744073709551615,"pid":-1,"ip":"0xabcdef","scale":0.25,"exec":true,"tag":"01fe",)"
                 R"("lost":null,"items":["a, b",{"name":""}],"none":[]})"
                 "\nnull\nnull\n");
}

TEST(JsonSink, IndentsAsUsual) {
  std::string out;
  JsonSink sink(out, JsonSink::Style::indented);
  give_one_of_each(sink);
  EXPECT_EQ(out, nlohmann::ordered_json::parse(out).dump(2) + '\n');
}

TEST(TextSink, PutsWhatFitsOnOneLine) {
  std::string out;
  TextSink sink(out);
  give_one_of_each(sink);
  EXPECT_EQ(out, R"(count: 18446744073709551615
pid: -1
ip: 0xabcdef
scale: 0.25
exec: yes
tag: 01fe
lost: unknown
items: ["a, b", {name: ""}]
none: []
)");
}

TEST(TextSink, BreaksWhatDoesNotFit) {
  const std::string wide(115, 'w');
  std::string out;
  TextSink sink(out);
  sink.begin_object("top");
  sink.begin_list("items");
  sink.number("", 1);
  sink.begin_object("");
  sink.text("a", wide);
  sink.bytes("b", bytes_of("0123456789abcdef0123456789abcde\x1bZ"));
  sink.end_object();
  sink.end_list();
  sink.end_object();
  EXPECT_EQ(out, "top:\n  items:\n    - 1\n    - a: " + wide + R"(
      b: 33 bytes
        00000000  30313233 34353637 38396162 63646566  0123456789abcdef
        00000010  30313233 34353637 38396162 6364651b  0123456789abcde.
        00000020  5a                                   Z
)");
}

TEST(TextSink, EscapesNamesAndValues) {
  std::string out;
  TextSink(out).text("\x1b", "a\nb\xff");
  EXPECT_EQ(out, "\\x1b: a\\x0ab\\xff\n");
}

}  // namespace
}  // namespace perfmill::test
