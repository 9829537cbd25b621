#include "export/text/spliced_text.hpp"

#include <gmock/gmock.h>

#include <array>
#include <random>

namespace perfmill::test {
namespace {

using exporting::LocationCache;
using exporting::SplicedText;

/// As long as its address says.
std::string text_of(const Location& location) {
  std::string text = std::to_string(location.key) + "<";
  text.resize(location.address, static_cast<char>('a' + location.key % 26));
  return text;
}

void make(const Location& location, std::string& out) { out += text_of(location); }

std::string flushed(SplicedText& text) {
  std::string all;
  text.flush([&all](std::string_view piece) { all += piece; });
  return all;
}

TEST(SplicedText, EqualsPlainAppendingForAnySizesAndKeys) {
  std::mt19937 random(1);
  std::vector<Location> locations(300);
  for (std::uint64_t index = 0; Location & location : locations) {
    // Many keys share a slot, and some texts are larger than a block and than the buffer.
    location.key = 1 + index % 100 + (index / 100 << 16);
    location.address = ++index % 50 == 0 ? 100'000 + random() % 300'000 : random() % 400;
  }
  LocationCache cache;
  SplicedText text(false);
  for (int batch = 0; batch < 3; ++batch) {
    // Far more is made than the cache keeps, so it forgets what the text still refers to.
    std::string expected;
    while (expected.size() < 20'000'000) {
      std::vector<const Location*> stack(random() % 8);
      std::vector<std::uint64_t> keys;
      for (const Location*& location : stack) {
        location = &locations[random() % locations.size()];
        keys.push_back(location->key);
        expected += text_of(*location);
      }
      text.splice(cache, Stack{stack, keys}, make);
      const std::string own(random() % 100, '.');
      text.add(own);
      expected += own;
    }
    EXPECT_EQ(text.whole_size(), expected.size());
    EXPECT_TRUE(flushed(text) == expected);
  }
  EXPECT_FALSE(text.flush([](std::string_view /*piece*/) { FAIL(); }));
}

TEST(SplicedText, DropsALetterOfOneUseAlone) {
  const Location location{.address = 4, .key = 1};
  const std::array locations{&location};
  const Stack stack{locations, {&location.key, 1}};
  LocationCache cache;
  SplicedText text(false);
  text.splice(cache, stack, make);
  text.drop_last_letter();
  text.add(' ');
  text.splice(cache, stack, make);
  EXPECT_EQ(flushed(text), "1<b 1<bb");
}

}  // namespace
}  // namespace perfmill::test
