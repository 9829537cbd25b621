#include "export/text/spliced_text.hpp"

#include <gtest/gtest.h>

#include <random>

namespace perfmill::test {
namespace {

using exporting::SplicedText;

/// A part is as long as the site's offset says, and a site has one for each frame.
std::string letters_of(const Site& site, std::size_t part) {
  return '<' + std::string(site.offset, static_cast<char>('a' + (site.id + part) % 26));
}

class LetterTexts final : public exporting::SiteTexts {
 public:
  LetterTexts() : SiteTexts(false) {}

 private:
  std::size_t count_parts(const Site& site) const override { return site.frames.size(); }
  void write_address(std::uint64_t address, exporting::Text& out) override { out.add_decimal(address); }
  void write_part(const Site& site, std::size_t part, exporting::Text& out) override {
    out.add(letters_of(site, part));
  }
};

std::string flushed(SplicedText& text) {
  std::string all;
  text.flush([&all](std::string_view piece) { all += piece; });
  return all;
}

TEST(SplicedText, EqualsPlainAppendingForAnySizesAndAddresses) {
  std::mt19937 random(1);
  const std::array<Frame, 3> frames{};
  std::vector<Site> sites(1000);
  for (SiteId id = 0; id < sites.size(); ++id) {
    // Some texts are larger than a block and than the buffer, and together they are more than SiteTexts keeps.
    sites[id] = {.id = id, .offset = id % 50 == 0 ? 100'000 + random() % 300'000 : random() % 400};
    sites[id].frames = std::span(frames).first(1 + id % 3);
  }
  SplicedText text(false);
  LetterTexts& texts = text.add_site_texts<LetterTexts>();
  for (int batch = 0; batch < 3; ++batch) {
    std::string expected;
    while (expected.size() < 30'000'000) {
      std::vector<SiteAddress> stack(random() % 8);
      for (SiteAddress& where : stack) {
        const Site& site = sites[random() % sites.size()];
        // Other processes have the site at other addresses, of other lengths.
        where = {random() % 4 == 0 ? random() >> (random() % 32) : site.id, &site, site.id};
        for (std::size_t part = 0; part < site.frames.size(); ++part) {
          expected += std::to_string(where.address) + letters_of(site, part);
        }
      }
      text.splice(texts, stack);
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
  const std::array<Frame, 1> frames{};
  const Site site{.offset = 2, .frames = frames};
  SplicedText text(false);
  LetterTexts& texts = text.add_site_texts<LetterTexts>();
  for (const std::uint64_t address : {1, 20}) {
    text.splice(texts, std::array{SiteAddress{address, &site}});
    text.drop_last_letter();
    text.add(' ');
  }
  text.splice(texts, std::array{SiteAddress{1, &site}});
  EXPECT_EQ(flushed(text), "1<a 20<a 1<aa");
}

}  // namespace
}  // namespace perfmill::test
