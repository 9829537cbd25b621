#include "perfmill/sample_pass.hpp"

#include <gmock/gmock.h>

#include <map>
#include <set>

#include "export/stack_scene.hpp"
#include "perfmill/ctf.hpp"
#include "perfmill/json.hpp"
#include "perfmill/profile.hpp"
#include "perfmill/script.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

void discard(std::string_view /*text*/) {}

// The sums are those of the periods in `perf script`.
TEST(SamplePass, ExpandsGroupReadsAsReportDoes) {
  const auto recording = Recording::open(recording_path("x86_64-group-leader.data"));
  std::map<std::string, std::uint64_t> weight;
  for (const NamedSample& sample : recording.samples()) weight[std::string(sample.event().name())] += sample.period();
  EXPECT_THAT(weight, testing::ElementsAre(testing::Pair("context-switches", 15), testing::Pair("cpu-clock", 127122006),
                                           testing::Pair("page-faults", 92)));
}

// The workload made 6,000 and 2,000 calls, of which 989 and 316 were recorded.
TEST(SamplePass, EveryOutputHasTheDropRateOfTheWholeRecordingUnderASelection) {
  const auto recording = Recording::open(recording_path("x86_64-lost.data"));
  const Selection selection{.cpus = CpuSet::parse("3")};
  NamedSamples samples = recording.samples({.selection = selection});
  const auto selected = static_cast<std::uint64_t>(std::ranges::distance(samples));
  EXPECT_LT(selected, 989U + 316U);
  const TempDir directory;
  for (const Statistics& statistics :
       {samples.summary().statistics, write_script(recording, {.selection = selection}, discard).statistics,
        write_json(recording, {.selection = selection}, discard).statistics,
        write_ctf(recording, directory / "trace", {.selection = selection}).statistics,
        build_profile(recording, {.selection = selection}).statistics}) {
    EXPECT_EQ(statistics.loss.total, 6695U);
    EXPECT_DOUBLE_EQ(statistics.events.at(0).drop_rate().value(), 5011.0 / 6000);
    EXPECT_DOUBLE_EQ(statistics.events.at(1).drop_rate().value(), 1684.0 / 2000);
    EXPECT_EQ(statistics.events[0].samples + statistics.events[1].samples,
              statistics.is_of_selection ? selected : 1305);
  }
}

TEST(SamplePass, EveryCommandWarnsAlike) {
  const TempDir directory;
  const std::string input = recording_path("x86_64-throttle.data");
  for (const std::vector<std::string>& command : {std::vector<std::string>{"script", input},
                                                  {"report", input},
                                                  {"convert", input, "--to-json", "-"},
                                                  {"convert", input, "--to-folded", "-"},
                                                  {"convert", input, "--to-ctf", directory / "trace"}}) {
    EXPECT_THAT(run_perfmill(command).err, testing::HasSubstr("the kernel throttled")) << command.back();
  }
}

/// Two processes run one library at different addresses.
std::string two_processes(RecordingBuilder& builder) {
  builder.event({.sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN});
  for (const std::int32_t pid : {1, 2}) {
    const auto id = static_cast<std::uint32_t>(pid);
    const std::uint64_t start = 0x10000 * std::uint64_t{id};
    builder.kernel_record(PERF_RECORD_MMAP,
                          builder.encoder().u32(id).u32(id).u64(start).u64(0x1000).u64(0).cstr("/lib"),
                          {.pid = pid, .tid = pid, .time = start}, PERF_RECORD_MISC_USER);
    for (const std::uint64_t caller : {0x20, 0x30}) {
      builder.sample(0, {.ip = start + 0x10,
                         .pid = pid,
                         .tid = pid,
                         .time = start + caller,
                         .callchain = {PERF_CONTEXT_USER, start + 0x10, start + caller}});
    }
  }
  return builder.build();
}

TEST(SamplePass, SitesAndStacksHaveOneNumberInAllProcesses) {
  RecordingBuilder builder;
  const TempDir directory;
  NamedSamples samples = Recording::open(directory.write("perf.data", two_processes(builder))).samples();
  std::vector<StackId> stacks;
  std::vector<std::uint64_t> addresses;
  for (const NamedSample& sample : samples) {
    stacks.push_back(sample.stack_id());
    addresses.push_back(sample.site().address);
    EXPECT_EQ(sample.site().id, 0U);
    EXPECT_EQ(sample.leaf().mapping.start, sample.site().address - 0x10);
  }
  EXPECT_THAT(stacks, testing::ElementsAre(0, 1, 0, 1));
  EXPECT_THAT(addresses, testing::ElementsAre(0x10010, 0x10010, 0x20010, 0x20010));
  EXPECT_THAT(samples.sites_of(1), testing::ElementsAre(0, 2));
  EXPECT_EQ(samples.site(2).offset, 0x30U);
  EXPECT_EQ(samples.site(2).binary->name, "/lib");
}

TEST(SamplePass, EachSampleOfOneRecordIsCounted) {
  const auto recording = Recording::open(recording_path("x86_64-group-leader.data"));
  NamedSamples samples = recording.samples();
  std::uint64_t count = 0;
  std::set<std::uint64_t> records;
  for (const NamedSample& sample : samples) {
    sample.sites();
    sample.site();
    ++count;
    records.insert(sample.record().sequence());
  }
  EXPECT_GT(count, records.size());
  EXPECT_EQ(samples.summary().symbols.samples, count);
}

/// More distinct addresses than a streaming output keeps sites for. Each sample starts in function `index % 3`.
class ManySites : public testing::Test {
 protected:
  static constexpr std::uint64_t kSamples = 3000;
  static constexpr std::uint64_t kDepth = 100;

  explicit ManySites(bool are_mapped = true) {
    if (are_mapped) {
      scene_.builder.kernel_record(
          PERF_RECORD_MMAP, scene_.builder.encoder().u32(7).u32(7).words({0x1000000, 0x1000000, 0}).cstr("/gone"), {},
          PERF_RECORD_MISC_USER);
    }
    for (std::uint64_t index = 0; index < kSamples; ++index) {
      std::vector<std::uint64_t> stack{kAt(index % 3)};
      for (std::uint64_t depth = 1; depth < kDepth; ++depth) stack.push_back(unnamed(index, depth));
      scene_.sample(0, stack, 1);
    }
  }
  static std::uint64_t unnamed(std::uint64_t index, std::uint64_t depth) { return 0x1000000 + index * kDepth + depth; }

  void expect_text() const {
    std::ostringstream expected;
    for (std::uint64_t index = 0; index < kSamples; ++index) {
      expected << std::hex << "\n\t            " << kAt(index % 3) << " f" << index % 3 << '\n';
      for (std::uint64_t depth = 1; depth < kDepth; ++depth) {
        expected << "\t         " << unnamed(index, depth) << " [unknown]\n";
      }
      expected << '\n';
    }
    std::string text;
    write_script(Recording::open(scene_.write()),
                 {.fields = {"ip,sym"}, .symbols = {.symfs = scene_.root.path()}, .threads = 3},
                 [&text](std::string_view piece) { text += piece; });
    EXPECT_TRUE(text == expected.str());
  }

  StackScene scene_{{"cycles"}, {"f0", "f1", "f2"}};
};

TEST_F(ManySites, TextStaysRightWhenSitesAreNumberedAnew) { expect_text(); }

class ManyUnmappedSites : public ManySites {
 protected:
  ManyUnmappedSites() : ManySites(false) {}
};

TEST_F(ManyUnmappedSites, KeepTheirAddressesInText) { expect_text(); }

TEST_F(ManyUnmappedSites, TotalsCountCallersOutsideAllMappingsAsOneFunction) {
  const Profile profile = build_profile(Recording::open(scene_.write()),
                                        {.symbols = {.symfs = scene_.root.path()}, .stacks = false, .totals = true});
  std::map<std::string, std::uint64_t> totals;
  for (const Profile::Total& total : profile.totals) totals[total.function] = total.samples;
  using testing::Pair;
  EXPECT_THAT(totals, testing::ElementsAre(Pair("", 3000), Pair("f0", 1000), Pair("f1", 1000), Pair("f2", 1000)));
}

TEST_F(ManySites, NumbersThatWereGivenHoldForTheWholePass) {
  NamedSamples samples = Recording::open(scene_.write()).samples({.symbols = {.symfs = scene_.root.path()}});
  std::set<SiteId> own;
  for (const NamedSample& sample : samples) own.insert(sample.sites().addresses.front().id);
  std::vector<std::string_view> names;
  for (const SiteId id : own) names.push_back(samples.site(id).symbol);
  EXPECT_THAT(names, testing::ElementsAre("f0", "f1", "f2"));
}

}  // namespace
}  // namespace perfmill::test
