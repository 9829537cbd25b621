#include <gmock/gmock.h>

#include "support/reading.hpp"
#include "symbols/stack_support.hpp"

namespace perfmill::test {
namespace {

using Counts = std::map<Addresses, int>;

/// The program's part of the stacks that end so, by the last three digits of its addresses. The C library is missing.
Counts program_stacks(const std::string& architecture, StackEnd end = StackEnd::no_binary) {
  const Recording recording = open_bundled(architecture + "-callgraph-dwarf.data");
  StackResolver resolver{Symbolizer(recording, {.symfs = bundled_root(architecture)})};
  Counts counts;
  for_each_sample_of(recording, [&](const Sample& sample, const ThreadState& thread) {
    const Stack stack = resolver.stack(sample, thread);
    Addresses addresses;
    for (const Location* location : stack.locations) {
      const auto& binary = location->mapping.binary;
      if (binary && binary->name == "/opt/w/tmpl") addresses.push_back(location->address & 0xfff);
    }
    if (!addresses.empty() && stack.end == end) ++counts[addresses];
  });
  return counts;
}

// The expected stacks are those of perf 7.2's `script --symfs`.
TEST(StackRecordings, Amd64) {
  EXPECT_EQ(program_stacks("x86_64"), (Counts{{{0x204, 0x254, 0x0db}, 10},
                                              {{0x21e, 0x254, 0x0db}, 2},
                                              {{0x270, 0x0b9}, 5},
                                              {{0x2d0, 0x2ab, 0x0ca}, 9},
                                              {{0x315, 0x0aa}, 8},
                                              {{0x32f, 0x0aa}, 3}}));
}

TEST(StackRecordings, Arm64) {
  EXPECT_EQ(program_stacks("arm64"), (Counts{{{0x840, 0x897, 0x6d3}, 2},
                                             {{0x848, 0x897, 0x6d3}, 5},
                                             {{0x864, 0x897, 0x6d3}, 1},
                                             {{0x8b8, 0x6af}, 4},
                                             {{0x930, 0x8fb, 0x6bf}, 6},
                                             {{0x998, 0x69b}, 6},
                                             {{0x9b4, 0x69b}, 3}}));
}

TEST(StackRecordings, ThumbWithDebugFrame) {
  EXPECT_EQ(program_stacks("armhf"), (Counts{{{0x61a, 0x649, 0x4f7}, 4},
                                             {{0x65e, 0x4dd}, 2},
                                             {{0x6b6, 0x697, 0x4eb}, 2},
                                             {{0x6f0, 0x4d1}, 3},
                                             {{0x702, 0x4d1}, 1}}));
}

// Each leaf keeps its caller's frame pointer in a floating-point register, so perf stops at the same frames.
TEST(StackRecordings, BigEndianS390x) {
  EXPECT_EQ(program_stacks("s390x", StackEnd::bad_frame), (Counts{{{0x812, 0x891}, 1},
                                                                  {{0x81e, 0x891}, 3},
                                                                  {{0x8b4, 0x68d}, 1},
                                                                  {{0x93c, 0x911}, 4},
                                                                  {{0x994, 0x679}, 3},
                                                                  {{0x9be, 0x679}, 1}}));
}

// perf 7.2 has as many.
TEST(StackRecordings, DeferredCallchainsReachTheThreadsFunction) {
  const Recording recording = open_bundled("x86_64-callgraph-defer.data");
  StackResolver resolver{Symbolizer(recording, {.symfs = bundled_root("x86_64")})};
  int in_worker = 0;
  for_each_sample_of(recording, [&](const Sample& sample, const ThreadState& thread) {
    for (const Location* location : resolver.stack(sample, thread).locations) in_worker += location->symbol == "worker";
  });
  EXPECT_EQ(in_worker, 61);
}

// The counts are of the samples that have the binary among their frames in perf's text.
TEST(StackResolverApi, TheSummaryCountsEachSampleOnceOverAllResolvers) {
  const Recording recording = open_bundled("x86_64-callgraph-fp.data");
  const Symbolizer symbolizer(recording, {.symfs = bundled_root("x86_64")});
  std::array resolvers{StackResolver(symbolizer), StackResolver(symbolizer)};
  std::size_t turn = 0;
  for_each_sample_of(recording, [&](const Sample& sample, const ThreadState& thread) {
    StackResolver& resolver = resolvers[++turn % 2];
    resolver.stack(sample, thread);
    EXPECT_EQ(resolver.leaf(sample, thread).address, sample.ip());
  });
  const SymbolSummary summary = symbolizer.summary();
  EXPECT_EQ(summary.samples, 225U);
  const auto missing = [](const char* name, std::uint64_t samples) {
    return testing::FieldsAre(name, testing::_, BinaryStatus::missing, testing::Not(testing::IsEmpty()), samples);
  };
  EXPECT_THAT(summary.problems, testing::ElementsAre(missing("/usr/lib/x86_64-linux-gnu/libc.so.6", 189),
                                                     missing("[kernel.kallsyms]", 66),
                                                     missing("/usr/lib/x86_64-linux-gnu/ld-linux-x86-64.so.2", 35)));
}

// The program loads one library, another in its place, and the first again. perf has these runs of samples.
TEST(StackResolverApi, AnAddressChangesItsNameWithTheAddressSpace) {
  const Recording recording = open_bundled("x86_64-dlopen.data");
  StackResolver resolver{Symbolizer(recording, {.symfs = bundled_root("x86_64")})};
  std::vector<std::pair<std::string, int>> runs;
  std::map<std::uint64_t, std::string> by_key;
  for_each_sample_of(recording, [&](const Sample& sample, const ThreadState& thread) {
    if (sample.ip() != 0x7f4ac569a128U) return;
    const Location& leaf = resolver.leaf(sample, thread);
    if (runs.empty() || runs.back().first != leaf.symbol) runs.emplace_back(leaf.symbol, 0);
    ++runs.back().second;
    EXPECT_EQ(by_key.try_emplace(leaf.key, leaf.symbol).first->second, leaf.symbol);
  });
  using testing::Pair;
  EXPECT_THAT(runs, testing::ElementsAre(Pair("alpha_work", 27), Pair("beta_work", 25), Pair("alpha_work", 27)));
  EXPECT_EQ(by_key.size(), 3U);
}

TEST(StackResolverApi, AFileThatTheOptionsNameMustBeThere) {
  EXPECT_THROW(Symbolizer(open_bundled("x86_64-dlopen.data"), {.symfs = bundled_root("none")}), Error);
}

}  // namespace
}  // namespace perfmill::test
