#include <gmock/gmock.h>

#include "support/reading.hpp"
#include "symbols/stack_support.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using enum StackEnd;

constexpr std::uint64_t kKernel = PERF_CONTEXT_KERNEL;
constexpr std::uint64_t kUser = PERF_CONTEXT_USER;
constexpr std::uint64_t kDeferred = -640ULL;
constexpr std::uint64_t kFields = kUsualFields | PERF_SAMPLE_CALLCHAIN;

std::vector<WalkedStack> walk(const RecordingBuilder& builder, std::size_t max_stack = 127) {
  const std::string bytes = builder.build();
  return walk_stacks(open_bytes(bytes), {.symfs = bundled_root("arm64"), .max_stack = max_stack});
}

RecordingBuilder with_callchain(const Addresses& callchain, std::endian order = std::endian::little) {
  RecordingBuilder builder({.order = order});
  builder.event({.sample_type = kFields, .ids = {1}}).sample(0, {.callchain = callchain});
  return builder;
}

TEST(StackCallchain, MarkersSayWhoseTheAddressesAre) {
  const std::string bytes = with_callchain({1, PERF_CONTEXT_HV, 2, kKernel, 3, kUser, 0}, std::endian::big).build();
  const Recording recording = open_bytes(bytes);
  StackResolver resolver{Symbolizer(recording, {})};
  std::vector<std::pair<std::uint64_t, CpuMode>> found;
  for_each_sample_of(recording, [&](const Sample& sample, const ThreadState& thread) {
    for (const Location* at : resolver.stack(sample, thread).locations) found.emplace_back(at->address, at->cpu_mode);
  });
  using testing::Pair;
  EXPECT_THAT(found, ElementsAre(Pair(1U, CpuMode::user), Pair(2U, CpuMode::hypervisor), Pair(3U, CpuMode::kernel),
                                 Pair(0U, CpuMode::user)));
}

TEST(StackCallchain, AnUnknownMarkerSpoilsIt) {
  EXPECT_THAT(walk(with_callchain({kKernel, 1, -77ULL, 2})), ElementsAre(WalkedStack{{}, bad_frame}));
}

TEST(StackCallchain, TheLimitsCountAddresses) {
  EXPECT_THAT(walk(with_callchain({kKernel, 1, kUser, 2, 3}), 3), ElementsAre(WalkedStack{{1, 2, 3}, complete}));
  EXPECT_THAT(walk(with_callchain({kKernel, 1, kUser, 2, 3}), 2), ElementsAre(WalkedStack{{1, 2}, depth_limit}));
  EXPECT_EQ(walk(with_callchain(Addresses(126, 5)), 1000).at(0).end, complete);
  EXPECT_EQ(walk(with_callchain(Addresses(127, 5)), 1000).at(0).end, depth_limit);
}

TEST(StackCallchain, WithoutOneTheStackIsTheSamplesAddress) {
  RecordingBuilder builder;
  builder.event({.ids = {1}}).sample(0, {.ip = 9});
  EXPECT_THAT(walk(builder), ElementsAre(WalkedStack{{9}, not_recorded}));
}

TEST(StackCallchain, ACookieIsNoAddress) {
  constexpr std::uint32_t kDeferredRecord = 22;
  RecordingBuilder builder;
  builder.event({.sample_type = kFields, .flags = kAttrSampleIdAll | kAttrDeferCallchain, .ids = {1}});
  builder.sample(0, {.tid = 7, .time = 1, .callchain = {kKernel, 1, kDeferred, 0x100000001}});
  builder.kernel_record(kDeferredRecord, builder.encoder().words({0x100000001, 1, 2}), {.tid = 7, .time = 2});
  builder.sample(0, {.tid = 7, .time = 3, .callchain = {kKernel, 3, kDeferred, 0x200000001}});
  EXPECT_THAT(walk(builder), ElementsAre(WalkedStack{{1, 2}, complete}, WalkedStack{{3}, deferred_part_missing}));
}

// As perf 7.2 lists them, but for 0x15 in the first, where it repeats the kernel's address.
TEST(StackCallchain, CallsInTheBranchRecordAreTheUserPart) {
  constexpr unsigned kCpuPmuCapabilities = 28;
  RecordingBuilder builder;
  builder.event({.sample_type = kFields | PERF_SAMPLE_BRANCH_STACK,
                 .branch_sample_type = PERF_SAMPLE_BRANCH_USER | PERF_SAMPLE_BRANCH_CALL_STACK,
                 .ids = {1}});
  builder.feature(kCpuPmuCapabilities, builder.encoder().u32(1).str("branches").str("3"));
  builder.sample(0, {.ip = 1, .callchain = {kKernel, 1, kUser, 0x15, 0xbad}, .branches = {{0x25, 0x10}, {0x35, 0x20}}});
  builder.sample(0, {.ip = 0x15, .callchain = {kUser, 0x15}, .branches = {{0x25, 0x10}, {0x35, 0x20}, {0x45, 0x30}}});
  builder.sample(0, {.ip = 1, .callchain = {kKernel, 1}, .branches = {{0x25, 0x10}}});
  EXPECT_THAT(walk(builder),
              ElementsAre(WalkedStack{{1, 0x15, 0x25, 0x35}, complete},
                          WalkedStack{{0x15, 0x25, 0x35, 0x45}, depth_limit}, WalkedStack{{1}, complete}));
  EXPECT_EQ(walk(builder, 3).at(0), (WalkedStack{{1, 0x15, 0x25}, depth_limit}));
}

// leaf_mix() starts at 0xb70 and has made its frame record by 0xb98. middle() calls it at 0xce8, and worker() calls
// that. perf 7.2 lists the same addresses.
TEST(StackCallchain, Arm64GetsALeafsCallerFromTheLinkRegister) {
  RecordingBuilder builder;
  builder.event({.sample_type = kFields | PERF_SAMPLE_REGS_USER, .regs_user = 1 << 30, .ids = {1}});
  builder.kernel_record(PERF_RECORD_MMAP, builder.encoder().u64(0).words({0, 0x1000, 0}).cstr("/opt/w/spin"), {},
                        PERF_RECORD_MISC_USER);
  const RegistersSpec link{PERF_SAMPLE_REGS_ABI_64, {0xcec}};
  builder.sample(0, {.callchain = {kKernel, 1, kUser, 0xb70, 0xd94}, .user_registers = link});
  builder.sample(0, {.callchain = {kUser, 0xb98, 0xcec, 0xd94}, .user_registers = link});
  EXPECT_THAT(walk(builder), ElementsAre(WalkedStack{{1, 0xb70, 0xceb, 0xd94}, complete},
                                         WalkedStack{{0xb98, 0xcec, 0xd94}, complete}));
}

}  // namespace
}  // namespace perfmill::test
