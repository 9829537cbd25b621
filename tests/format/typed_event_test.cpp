#include <gmock/gmock.h>

#include "perfmill/attr.hpp"
#include "support/abi.hpp"
#include "support/files.hpp"

namespace perfmill::test {
namespace {

using testing::FieldsAre;
using testing::Optional;

class TypedEvents : public testing::TestWithParam<std::endian> {
 protected:
  static Attr attr_of(const EventSpec& event, std::uint32_t size = 128) {
    return {bytes_of(encode_attr(GetParam(), event, size)), GetParam()};
  }

  static int typed_forms(const Attr& attr) {
    return attr.hardware().has_value() + attr.software().has_value() + attr.tracepoint_id().has_value() +
           attr.cache().has_value() + attr.raw().has_value() + attr.breakpoint().has_value();
  }
};

INSTANTIATE_TEST_SUITE_P(InBothOrders, TypedEvents, testing::Values(std::endian::little, std::endian::big));

TEST_P(TypedEvents, EachTypeHasOneForm) {
  for (std::uint32_t type = 0; type < PERF_TYPE_MAX; ++type) EXPECT_EQ(typed_forms(attr_of({.type = type})), 1) << type;
  EXPECT_EQ(attr_of({.config = PERF_COUNT_HW_CACHE_MISSES}).hardware(), HardwareEvent::cache_misses);
  EXPECT_EQ(attr_of({.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_DUMMY}).software(), SoftwareEvent::dummy);
  EXPECT_EQ(attr_of({.type = PERF_TYPE_TRACEPOINT, .config = 310}).tracepoint_id(), 310U);
  EXPECT_EQ(attr_of({.type = PERF_TYPE_RAW, .config = 0x1'0000'01c2}).raw(), 0x1'0000'01c2U);
}

TEST_P(TypedEvents, Cache) {
  const std::uint64_t config =
      PERF_COUNT_HW_CACHE_DTLB | PERF_COUNT_HW_CACHE_OP_PREFETCH << 8 | PERF_COUNT_HW_CACHE_RESULT_MISS << 16;
  EXPECT_THAT(attr_of({.type = PERF_TYPE_HW_CACHE, .config = config}).cache(),
              Optional(FieldsAre(Cache::data_tlb, CacheOperation::prefetch, CacheResult::miss)));
}

TEST_P(TypedEvents, Breakpoint) {
  const Attr attr = attr_of({.type = PERF_TYPE_BREAKPOINT, .bp_type = 3, .config1 = 0x404070, .config2 = 8});
  EXPECT_EQ(to_string(attr.breakpoint().value().operations), "read|write");
  EXPECT_THAT(attr.breakpoint(), Optional(FieldsAre(testing::_, 0x404070, 8)));
}

TEST_P(TypedEvents, HybridEventsNameTheirPmuInTheConfig) {
  const std::uint64_t config = std::uint64_t{10} << 32 | PERF_COUNT_HW_INSTRUCTIONS;
  const Attr attr = attr_of({.config = config});
  EXPECT_EQ(attr.hardware(), HardwareEvent::instructions);
  EXPECT_EQ(attr.pmu_type(), 10U);
  EXPECT_EQ(attr.config(), config);
  EXPECT_EQ(attr_of({.type = PERF_TYPE_HW_CACHE, .config = config}).pmu_type(), 10U);
  EXPECT_EQ(attr_of({.type = PERF_TYPE_RAW, .config = config}).pmu_type(), PERF_TYPE_RAW);
}

TEST_P(TypedEvents, OtherPmusHaveOnlyTheGenericForm) {
  const Attr attr = attr_of({.type = 23, .config = 1, .config1 = 2, .config2 = 3});
  EXPECT_EQ(typed_forms(attr), 0);
  EXPECT_EQ(attr.pmu_type(), 23U);
  EXPECT_THAT((std::array{attr.config(), attr.config1(), attr.config2()}), testing::ElementsAre(1, 2, 3));
}

TEST_P(TypedEvents, FlagsAndPrecision) {
  for (unsigned precision = 0; precision < 4; ++precision) {
    const Attr attr = attr_of({.flags = kAttrInherit | precision << 15 | kAttrSampleIdAll | kAttrDeferCallchain});
    EXPECT_EQ(attr.precision(), precision);
    EXPECT_EQ(to_string(attr.flags()), "inherit|sample_id_all|defer_callchain");
  }
}

TEST_P(TypedEvents, FlagsChooseBetweenMeanings) {
  constexpr std::uint64_t kWatermark = 1 << 14;
  constexpr std::uint64_t kUseClockid = 1 << 25;
  const Attr plain = attr_of({.period = 99, .wakeup = 5, .clockid = CLOCK_BOOTTIME});
  EXPECT_THAT(std::tuple(plain.period(), plain.wakeup_events()), FieldsAre(99, 5));
  EXPECT_FALSE(plain.frequency() || plain.wakeup_bytes() || plain.clock());

  const Attr other =
      attr_of({.period = 99, .flags = kAttrFreq | kWatermark | kUseClockid, .wakeup = 5, .clockid = CLOCK_BOOTTIME});
  EXPECT_THAT(std::tuple(other.frequency(), other.wakeup_bytes(), other.clock()), FieldsAre(99, 5, Clock::boottime));
  EXPECT_FALSE(other.period() || other.wakeup_events());
}

TEST_P(TypedEvents, MembersBeyondAnOldAttrAreZero) {
  const EventSpec event{
      .branch_sample_type = PERF_SAMPLE_BRANCH_ANY_CALL, .regs_user = 0xff, .stack_user = 8192, .regs_intr = 3};
  const Attr current = attr_of(event);
  EXPECT_THAT(std::tuple(current.user_register_mask(), current.user_stack_size(), current.interrupt_register_mask()),
              FieldsAre(0xff, 8192, 3));
  const Attr old = attr_of(event, PERF_ATTR_SIZE_VER2);
  EXPECT_EQ(to_string(old.branch_filter()), "any_call");
  EXPECT_THAT(std::tuple(old.user_register_mask(), old.user_stack_size(), old.config4()), FieldsAre(0, 0, 0));
}

}  // namespace
}  // namespace perfmill::test
