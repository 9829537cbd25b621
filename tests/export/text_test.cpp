#include "export/text/text.hpp"

#include <gtest/gtest.h>

#include <iomanip>
#include <sstream>

namespace perfmill::test {
namespace {

TEST(Text, PadsDecimalsOfAnyLengthAsAStreamDoes) {
  std::vector<std::uint64_t> values{~std::uint64_t{0}, 1'234'567'890'123};
  for (std::uint64_t power = 1, digits = 0; digits < 20; power *= 10, ++digits) {
    values.insert(values.end(), {power - 1, power, power + 1});
  }
  for (const char fill : {' ', '0'}) {
    for (int width = 0; width <= 24; ++width) {
      exporting::Text text(false);
      std::ostringstream expected;
      for (const std::uint64_t value : values) {
        text.add_decimal(value, width, fill);
        text.add(',');
        expected << std::setfill(fill) << std::setw(width) << value << ',';
      }
      EXPECT_EQ(text.view(), expected.str());
    }
  }
}

}  // namespace
}  // namespace perfmill::test
