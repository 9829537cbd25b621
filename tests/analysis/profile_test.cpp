#include "perfmill/profile.hpp"

#include <gmock/gmock.h>

#include <map>
#include <sstream>

#include "analysis/profile/profile_pass.hpp"
#include "perfmill/flamegraph.hpp"
#include "support/reading.hpp"
#include "support/tasks.hpp"
#include "symbols/stack_support.hpp"

namespace perfmill::test {
namespace {

using Sums = std::map<std::uint64_t, std::uint64_t>;

Profile profile_of(const RecordingBuilder& builder, const ProfileOptions& options = {}) {
  const std::string bytes = builder.build();
  return build_profile(Recording::open_memory(bytes_of(bytes)), options);
}

/// All the tables, with their numbering.
std::string text_of(const Profile& profile) {
  std::ostringstream out;
  for (const auto& thread : profile.threads) out << thread.tid << thread.name << '\n';
  for (const auto& binary : profile.binaries) out << binary.name << binary.start << ' ' << binary.end << '\n';
  for (const auto& function : profile.functions) out << function.name << function.binary << '\n';
  for (const auto& site : profile.sites) out << site.address << ' ' << site.symbol << ' ' << site.lines.size() << '\n';
  for (const auto& stack : profile.stacks) out << stack.first << ' ' << stack.own_site << '\n';
  for (const auto site : profile.stack_sites) out << site << ' ';
  for (const auto& entry : profile.entries) {
    out << entry.event << ' ' << entry.thread << ' ' << entry.stack << ' ' << entry.cpu << ' ' << entry.slice << ' '
        << entry.samples << ' ' << entry.period << '\n';
  }
  return out.str();
}

/// Enough for many batches. Sample N has the period N, and the stack {N % 997, N % 3}, counted from 0x1000.
RecordingBuilder many_samples(std::uint64_t count) {
  RecordingBuilder builder;
  builder.event({.name = "cycles", .sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN, .ids = {1}});
  for (std::uint64_t i = 1; i <= count; ++i) {
    const std::uint64_t ip = 0x1000 + i % 997;
    const auto tid = static_cast<std::int32_t>(10 + i % 2);
    builder.sample(0, {.ip = ip,
                       .pid = 10,
                       .tid = tid,
                       .time = 1000 * i,
                       .cpu = static_cast<std::uint32_t>(i % 4),
                       .period = i,
                       .callchain = {PERF_CONTEXT_USER, ip, 0x1000 + i % 3}});
  }
  return builder;
}

TEST(Profile, HoldsEachStackOnceWithItsSums) {
  constexpr std::uint64_t kCount = 60'000;
  const Profile profile = profile_of(many_samples(kCount));
  EXPECT_EQ(profile.sites.size(), 997U);
  EXPECT_EQ(profile.stacks.size(), 997U * 3);
  EXPECT_EQ(profile.entries.size(), 997U * 3 * 2);
  EXPECT_EQ(profile.events.at(0).samples, kCount);
  EXPECT_EQ(profile.events.at(0).period, kCount * (kCount + 1) / 2);

  Sums expected;
  for (std::uint64_t i = 1; i <= kCount; ++i) expected[(0x1000 + i % 997) << 16 | (0x1000 + i % 3)] += i;
  Sums found;
  for (const Profile::Entry& entry : profile.entries) {
    const auto sites = profile.sites_of(profile.stacks[entry.stack]);
    ASSERT_EQ(sites.size(), 2U);
    found[profile.sites[sites[0]].address << 16 | profile.sites[sites[1]].address] += entry.period;
  }
  EXPECT_EQ(found, expected);
}

TEST(Profile, IsTheSameForAnyNumberOfThreads) {
  const RecordingBuilder builder = many_samples(60'000);
  ProfileOptions options{.by_cpu = true, .time_slices = 7, .off_cpu = true, .threads = 1};
  options.symbols.symfs = bundled_root("x86_64");
  const auto texts = [&] {
    std::vector<std::string> all{text_of(profile_of(builder, options))};
    for (const char* name : {"x86_64-callgraph-dwarf.data", "x86_64-sched.data", "x86_64-zstd-big.data"}) {
      all.push_back(text_of(build_profile(open_bundled(name), options)));
    }
    return all;
  };
  const std::vector<std::string> alone = texts();
  for (const unsigned threads : {2, 7}) {
    options.threads = threads;
    EXPECT_TRUE(texts() == alone) << threads;
  }
}

TEST(Profile, PutsEachSampleInTheSliceOfItsTime) {
  constexpr std::uint64_t kCount = 5000;
  const Profile profile = profile_of(many_samples(kCount), {.time_slices = 10});
  EXPECT_EQ(profile.time.first, 1000U);
  EXPECT_EQ(profile.time.last, 1000 * kCount);
  Sums expected;
  for (std::uint64_t i = 1; i <= kCount; ++i) expected[1000 * (i - 1) / profile.slice_ns] += i;
  Sums found;
  for (const Profile::Entry& entry : profile.entries) found[entry.slice] += entry.period;
  EXPECT_EQ(found, expected);
  EXPECT_THAT(found.size(), testing::AllOf(testing::Ge(5U), testing::Le(10U)));
}

TEST(Profile, HasOnlyTheSelectedSamples) {
  const RecordingBuilder builder = many_samples(100);
  const auto period_of = [&](const Selection& selection) {
    return profile_of(builder, {.selection = selection}).events.at(0).period;
  };
  EXPECT_EQ(period_of({.time = {3000, 5000}}), 3U + 4 + 5);
  EXPECT_EQ(period_of({.tids = {11}}), 50U * 50);
  EXPECT_EQ(period_of({.time = {{}, 10'000}, .cpus = CpuSet::parse("1")}), 1U + 5 + 9);
  EXPECT_EQ(period_of({.pids = {11}}), 0U);
}

class OffCpu : public testing::Test {
 protected:
  OffCpu() {
    builder.event({.name = "context-switches",
                   .type = PERF_TYPE_SOFTWARE,
                   .config = PERF_COUNT_SW_CONTEXT_SWITCHES,
                   .sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN,
                   .ids = {1}});
  }

  void leave(std::int32_t tid, std::uint64_t time, std::uint64_t ip = 0) {
    if (ip != 0)
      builder.sample(0, {.ip = ip, .pid = tid, .tid = tid, .time = time, .callchain = {PERF_CONTEXT_USER, ip}});
    builder.kernel_record(PERF_RECORD_SWITCH, builder.encoder(), {.pid = tid, .tid = tid, .time = time},
                          PERF_RECORD_MISC_SWITCH_OUT);
  }
  void resume(std::int32_t tid, std::uint64_t time) {
    builder.kernel_record(PERF_RECORD_SWITCH, builder.encoder(), {.pid = tid, .tid = tid, .time = time});
  }

  /// By the address at which they began, or 0.
  static Sums waits_of(const Profile& profile) {
    Sums waits;
    for (const Profile::Entry& entry : profile.entries) {
      if (!profile.events[entry.event].is_off_cpu) continue;
      const auto sites = profile.sites_of(profile.stacks[entry.stack]);
      waits[sites.empty() ? 0 : profile.sites[sites[0]].address] += entry.period;
    }
    return waits;
  }

  RecordingBuilder builder;
};

TEST_F(OffCpu, AWaitLastsUntilItsThreadResumes) {
  leave(1, 100, 0xa);
  leave(2, 150, 0xb);
  resume(1, 400);
  leave(1, 500, 0xa);
  resume(1, 520);
  leave(1, 600);
  resume(1, 607);
  resume(2, 1150);
  leave(2, 1200, 0xb);

  const Profile profile = profile_of(builder, {.off_cpu = true});
  EXPECT_EQ(waits_of(profile), (Sums{{0, 7}, {0xa, 320}, {0xb, 1000}}));
  EXPECT_EQ(profile.events.back().samples, 4U);
  EXPECT_EQ(profile.unmeasured_waits, 1U);

  EXPECT_EQ(waits_of(profile_of(builder, {.selection = {.tids = {2}}, .off_cpu = true})), (Sums{{0xb, 1000}}));
  EXPECT_EQ(waits_of(profile_of(builder, {.selection = {.time = {{}, 300}}, .off_cpu = true})),
            (Sums{{0xa, 200}, {0xb, 150}}));
  EXPECT_EQ(waits_of(profile_of(builder, {.selection = {.time = {700, 1000}}, .off_cpu = true})), (Sums{{0, 300}}));
  EXPECT_EQ(waits_of(profile_of(builder)), Sums());
}

TEST_F(OffCpu, OnlyARecordOfTheSwitchVouchesForASampledOne) {
  builder.sample(0, {.ip = 0xa, .pid = 1, .tid = 1, .time = 100, .period = 30});
  resume(1, 900);
  const Profile profile = profile_of(builder, {.off_cpu = true});
  EXPECT_EQ(waits_of(profile), Sums());
  EXPECT_EQ(profile.unmeasured_waits, 1U);
}

TEST_F(OffCpu, AWaitAcrossLossIsNotMeasured) {
  leave(1, 100, 0xa);
  builder.kernel_record(PERF_RECORD_LOST, builder.encoder().u64(1).u64(5), {.time = 200});
  resume(1, 900);
  const Profile profile = profile_of(builder, {.off_cpu = true});
  EXPECT_EQ(waits_of(profile), Sums());
  EXPECT_EQ(profile.unmeasured_waits, 1U);
}

TEST_F(OffCpu, AWaitIsSharedAmongItsSlices) {
  leave(1, 1000, 0xa);
  resume(1, 1000 + 10'000);
  const Profile profile = profile_of(builder, {.time_slices = 4, .off_cpu = true});
  ASSERT_EQ(profile.slice_ns, 4096U);
  Sums slices;
  for (const Profile::Entry& entry : profile.entries) {
    if (profile.events[entry.event].is_off_cpu) slices[entry.slice] += entry.period;
  }
  EXPECT_EQ(slices, (Sums{{0, 4096}, {1, 4096}, {2, 1808}}));
  EXPECT_EQ(profile.events.back().samples, 1U);
}

TEST_F(OffCpu, LongWaitsMakeTheSameFlameGraphAsTheirEntries) {
  leave(1, 1000, 0xa);
  resume(1, 11'000);
  leave(1, 11'500, 0xa);
  leave(2, 12'000, 0xa);
  resume(1, 30'000);
  leave(1, 45'000, 0xa);
  resume(2, 50'000);
  resume(1, 60'000);
  const auto input_of = [bytes = builder.build()](std::uint64_t most_wait_entries) {
    const auto timeline = std::make_shared<detail::Timeline>();
    const analysis::TimelineRequest request{*timeline, [](const auto&...) {}, most_wait_entries};
    const Recordings recordings(Recording::open_memory(bytes_of(bytes)));
    analysis::ProfilePass pass(recordings, {.time_slices = 16, .off_cpu = true});
    return FlameGraphInput{.profile = pass.run(&request), .internal = timeline};
  };
  const FlameGraphInput spread = input_of(1000);
  const FlameGraphInput whole = input_of(0);
  EXPECT_EQ(spread.internal->long_waits.size(), 0U);
  EXPECT_EQ(whole.internal->long_waits.size(), 4U);
  EXPECT_EQ(whole.profile.events.back().period, 10'000U + 18'500 + 38'000 + 15'000);
  const auto page_of = [](const FlameGraphInput& input) {
    std::string page;
    write_flamegraph(input, {}, [&](std::string_view html) { page += html; });
    return page;
  };
  EXPECT_TRUE(page_of(whole) == page_of(spread));
}

TEST_F(OffCpu, ThreadsThatAreNotToldApartShareTheirEntries) {
  leave(1, 100, 0xa);
  leave(2, 200, 0xa);
  resume(1, 400);
  resume(2, 900);
  const Profile profile = profile_of(builder, {.off_cpu = true, .by_thread = false});
  ASSERT_EQ(profile.threads.size(), 1U);
  EXPECT_EQ(profile.threads[0].tid, -1);
  EXPECT_EQ(profile.entries.back().samples, 2U);
  EXPECT_EQ(profile.entries.back().period, 300U + 700);
}

}  // namespace
}  // namespace perfmill::test
