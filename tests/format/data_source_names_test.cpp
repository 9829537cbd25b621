#include <gtest/gtest.h>
#include <linux/perf_event.h>

#include "perfmill/data_source.hpp"

namespace perfmill::test {
namespace {

constexpr std::uint64_t kHit = PERF_MEM_S(LVL, HIT);

std::string level_name(std::uint64_t word) { return DataSource(word).level_name(); }

TEST(DataSourceNames, OfOperations) {
  EXPECT_EQ(DataSource(PERF_MEM_S(OP, LOAD)).operation_name(), "load");
  EXPECT_EQ(DataSource(PERF_MEM_S(OP, EXEC)).operation_name(), "execute");
  EXPECT_EQ(DataSource(PERF_MEM_S(OP, LOAD) | PERF_MEM_S(OP, STORE)).operation_name(), "load or store");
  EXPECT_EQ(DataSource(PERF_MEM_S(OP, NA)).operation_name(), "");
}

TEST(DataSourceNames, OfLevelsInTheOlderWay) {
  EXPECT_EQ(level_name(PERF_MEM_S(LVL, L1) | kHit), "l1 hit");
  EXPECT_EQ(level_name(PERF_MEM_S(LVL, L3) | PERF_MEM_S(LVL, MISS)), "l3 miss");
  EXPECT_EQ(level_name(PERF_MEM_S(LVL, L1) | PERF_MEM_S(LVL, LFB)), "l1 or fill buffer");
  EXPECT_EQ(level_name(PERF_MEM_S(LVL, LOC_RAM) | PERF_MEM_S(LVLNUM, NA) | kHit), "local ram hit");
}

TEST(DataSourceNames, OfLevelsInTheNewerWay) {
  EXPECT_EQ(level_name(PERF_MEM_S(LVLNUM, RAM) | PERF_MEM_S(REMOTE, REMOTE) | kHit), "remote ram hit");
  EXPECT_EQ(level_name(PERF_MEM_S(LVLNUM, L4) | PERF_MEM_S(LVL, L3) | kHit), "l4 hit");
}

TEST(DataSourceNames, AreEmptyWhereTheHardwareDoesNotTell) {
  EXPECT_EQ(level_name(0), "");
  EXPECT_EQ(level_name(PERF_MEM_S(LVL, NA) | PERF_MEM_S(LVLNUM, NA)), "");
}

}  // namespace
}  // namespace perfmill::test
