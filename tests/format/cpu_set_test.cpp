#include "perfmill/cpu_set.hpp"

#include <gmock/gmock.h>

#include "perfmill/error.hpp"

namespace perfmill::test {
namespace {

TEST(CpuSet, ReadsTheKernelsListForm) {
  const CpuSet set = CpuSet::parse("0-2,8,10-11\n");
  EXPECT_THAT(set.cpus(), testing::ElementsAre(0, 1, 2, 8, 10, 11));
  EXPECT_EQ(set.size(), 6U);
  EXPECT_TRUE(set.contains(8));
  EXPECT_FALSE(set.contains(9));
  EXPECT_FALSE(set.contains(12));
  EXPECT_EQ(set.to_string(), "0-2,8,10-11");
  EXPECT_TRUE(CpuSet::parse("").empty());
}

TEST(CpuSet, JoinsRangesThatTouchOrOverlap) {
  CpuSet set = CpuSet::parse("20,7-9,0,1,8,4");
  EXPECT_EQ(set.to_string(), "0-1,4,7-9,20");
  set.insert(2, 7);
  EXPECT_EQ(set, CpuSet::parse("0-9,20"));
}

TEST(CpuSet, RefusesOtherText) {
  for (const char* list : {"x", "1-", "-1", "3-1", "1,,2", "1-2-3", "99999999999", "0-4294967295"}) {
    EXPECT_THROW(CpuSet::parse(list), Error) << list;
  }
  EXPECT_THAT([] { CpuSet::parse("x"); },
              testing::Throws<Error>(testing::Property(&Error::code, ErrorCode::invalid_argument)));
}

}  // namespace
}  // namespace perfmill::test
