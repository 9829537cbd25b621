#include "perfmill/doctor.hpp"

#include <dwarf.h>
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "export/stack_scene.hpp"
#include "perfmill/profile.hpp"
#include "support/process.hpp"
#include "symbols/stack_support.hpp"

namespace perfmill::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using enum FindingKind;

std::vector<Finding> findings_of(const std::string& path, const SymbolOptions& symbols) {
  const Recording recording = Recording::open(path);
  return diagnose(recording, build_profile(recording, {.symbols = symbols}));
}

std::vector<Finding> findings_of(const StackScene& scene, std::size_t max_stack = 127) {
  return findings_of(scene.write(), {.symfs = scene.root.path(), .max_stack = max_stack});
}

std::vector<Finding> bundled(const char* name, FindingKind kind) {
  std::vector<Finding> all = findings_of(recording_path(name), {.symfs = recording_path("../symbols_data/x86_64")});
  std::erase_if(all, [kind](const Finding& finding) { return finding.kind != kind; });
  return all;
}

auto is(FindingKind kind, std::uint64_t count, const std::string& remedy = "") {
  return testing::AllOf(testing::Field("kind", &Finding::kind, kind), testing::Field("count", &Finding::count, count),
                        testing::Field("remedy", &Finding::remedy, HasSubstr(remedy)));
}

/// 200 good samples, and `count` with this stack.
struct Scene : StackScene {
  explicit Scene(const std::vector<std::uint64_t>& stack = {}, int count = 0)
      : StackScene({"cycles"}, {"main", "work", "start_thread"}) {
    rename("app");
    for (int i = 0; i < 200; ++i) sample(0, {kAt(1), kAt(0)}, 1000);
    for (int i = 0; i < count; ++i) sample(0, stack, 1000);
  }
};

TEST(Doctor, AGoodRecordingHasNoFinding) {
  const Scene scene;
  const Outcome outcome = run_perfmill({"doctor", "--check", "--symfs", scene.root.path(), scene.write()});
  EXPECT_EQ(outcome.out, "No findings.\n");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(findings_of(Scene({kAt(1)}, 4)), IsEmpty());
}

// The workload made 6,000 calls of getppid and 2,000 of getuid.
TEST(Doctor, LossIsToldByEventCpuAndTime) {
  const std::vector<Finding> found = bundled("x86_64-lost.data", lost_records);
  ASSERT_EQ(found.size(), 1U);
  EXPECT_EQ(found[0].total, 8000U);
  EXPECT_THAT(found[0].details, Contains(testing::ContainsRegex("getppid lost [0-9]+ of 6000 ")));
  EXPECT_THAT(found[0].details, Contains(testing::ContainsRegex("getuid lost [0-9]+ of 2000 ")));
  EXPECT_THAT(found[0].details,
              Contains(testing::ContainsRegex("CPU [0-9] lost [0-9]+ in [0-9]+ gap.* [0-9]+\\.[0-9]{6}")));
  EXPECT_THAT(bundled("x86_64-lost.data", lost_side_band), IsEmpty());
  EXPECT_EQ(bundled("x86_64-lost-sideband.data", lost_side_band).size(), 1U);
}

TEST(Doctor, TheAdvisedBufferHoldsTheLongestGapTwice) {
  Scene scene;  // Its samples have 88 bytes, so the default buffer and the gap come to 9.3 MB.
  for (const std::uint64_t count : {100'000, 30'000}) {
    scene.builder.kernel_record(PERF_RECORD_LOST, scene.builder.encoder().u64(1).u64(count), {.time = 1000 + count});
  }
  EXPECT_THAT(findings_of(scene), ElementsAre(is(lost_records, 130'000, "`-m 32M`")));
}

// `perf report --stats` counts 51 stops and 49 restarts, and the times are from `perf script -D`.
TEST(Doctor, ThrottlingHasSpansAndALowerRate) {
  const std::vector<Finding> found = bundled("x86_64-throttle.data", throttled);
  ASSERT_THAT(found, ElementsAre(is(throttled, 51, "`-c ")));
  // The kernel allowed 500 samples a second.
  EXPECT_GE(std::stoull(found[0].remedy.substr(found[0].remedy.find("-c ") + 3)), 2'000'000U);

  const Statistics statistics = collect_statistics(Recording::open(recording_path("x86_64-throttle.data")));
  const std::vector<ThrottleSpan>& spans = statistics.events[0].throttle_spans;
  ASSERT_EQ(spans.size(), 49U);
  // perf shows the time of the record's trailer, which the kernel takes a little later than that of its body.
  EXPECT_NEAR(static_cast<double>(spans[0].begin), 21'579'648'007, 200'000);
  EXPECT_NEAR(static_cast<double>(spans[0].end), 21'581'736'354, 200'000);
  EXPECT_TRUE(spans[0].tid && spans[0].cpu);
}

TEST(Doctor, JoinedThrottleSpansKeepTheirThreadAndTheirSum) {
  RecordingBuilder builder;
  builder.event({.ids = {1}});
  for (std::uint64_t i = 0; i < 20'000; ++i) {
    const auto tid = static_cast<std::int32_t>(1 + i / 2 % 3);
    builder.kernel_record(i % 2 == 0 ? PERF_RECORD_THROTTLE : PERF_RECORD_UNTHROTTLE,
                          builder.encoder().u64(10 * i).u64(1).u64(tid), {.tid = tid, .time = 10 * i});
  }
  const std::string bytes = builder.build();
  const std::vector<ThrottleSpan> spans =
      collect_statistics(Recording::open_memory(bytes_of(bytes))).events[0].throttle_spans;
  EXPECT_LE(spans.size(), 4096U);
  std::map<std::optional<std::int32_t>, std::uint64_t> by_thread;
  for (const ThrottleSpan& span : spans) by_thread[span.tid] += span.throttled_ns;
  EXPECT_EQ(by_thread, (decltype(by_thread){{1, 33'340}, {2, 33'330}, {3, 33'330}}));
}

TEST(Doctor, FewSamplesGetThePeriodForAThousand) {
  StackScene scene({"cycles"}, {"main"});
  for (int i = 0; i < 20; ++i) scene.sample(0, {kAt(0), kAt(0)}, 1000);
  EXPECT_THAT(findings_of(scene), ElementsAre(is(few_samples, 20, "`-c 20`, or for 50 times as long")));
  EXPECT_THAT(bundled("x86_64-zero-samples.data", few_samples), ElementsAre(is(few_samples, 0)));
  EXPECT_THAT(bundled("x86_64-probes.data", few_samples), IsEmpty());
}

TEST(Doctor, TheDepthLimitIsTheKernelsOrTheReaders) {
  const Scene scene(std::vector(127, kAt(1)), 50);
  EXPECT_THAT(findings_of(scene), ElementsAre(is(depth_limit, 50, "kernel.perf_event_max_stack")));
  EXPECT_THAT(findings_of(scene, 20), ElementsAre(is(depth_limit, 50, "The recording has more")));
}

/// Each call of its function leaves one word on the stack, and 0 is the outermost's.
struct DumpedStacks {
  static constexpr std::uint64_t kTop = 0x7f0000100000;
  static constexpr std::uint32_t kDumpSize = 64;

  DumpedStacks() {
    root.write("program", encode_program({.functions = {{0x1000, {DW_CFA_def_cfa, 7, 8, DW_CFA_offset | 16, 1}}}}));
    builder.event({.period = 1,
                   .sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                   .regs_user = 0b11 << 7,  // The stack pointer and the program counter.
                   .stack_user = kDumpSize,
                   .ids = {1}});
    builder.kernel_record(PERF_RECORD_MMAP, builder.encoder().u32(7).u32(7).words({0, 0x3000, 0}).cstr("/program"),
                          {.pid = 7, .tid = 7, .time = 1}, PERF_RECORD_MISC_USER);
  }

  void add(int count, std::uint64_t depth_bytes, std::uint64_t copied = kDumpSize) {
    Encoder stack = builder.encoder();
    for (std::uint64_t at = 8; at <= std::min(copied, depth_bytes); at += 8) stack.u64(at < depth_bytes ? 0x1010 : 0);
    const RegistersSpec registers{PERF_SAMPLE_REGS_ABI_64, {kTop - depth_bytes, 0x1000}};
    for (int i = 0; i < count; ++i) {
      builder.sample(0, {.pid = 7, .tid = 7, .time = 2, .user_registers = registers, .user_stack = stack.data()});
    }
  }

  std::vector<Finding> findings() const {
    std::vector<Finding> all = findings_of(root.write("perf.data", builder.build()), {.symfs = root.path()});
    std::erase_if(all, [](const Finding& finding) { return finding.kind == stripped_binary; });
    return all;
  }

  TempDir root;
  RecordingBuilder builder;
};

TEST(Doctor, ALargerDumpIsAdvisedOnlyWhereItWouldHelp) {
  DumpedStacks stacks;
  stacks.add(10, 40'000, 16);
  const auto cut_by_kernel = is(unwinding_failed, 10, "would not help");
  EXPECT_THAT(stacks.findings(), ElementsAre(cut_by_kernel));
  stacks.add(20, 10'000);
  EXPECT_THAT(stacks.findings(), ElementsAre(is(small_stack_dump, 20, "dwarf,65528`."), cut_by_kernel));
  stacks.add(1, 32);  // A whole stack shows where they begin.
  EXPECT_THAT(stacks.findings(), ElementsAre(is(small_stack_dump, 20, "dwarf,12288`."), cut_by_kernel));
  stacks.add(1, 100'000);
  EXPECT_THAT(stacks.findings(), ElementsAre(is(small_stack_dump, 21, "about 100000 bytes"), cut_by_kernel));
}

TEST(Doctor, StacksThatBreakOffShowMissingFramePointers) {
  constexpr std::uint64_t kJunk = 0x41414141;
  std::vector endless(127, kJunk);
  endless[0] = kAt(1);
  for (const auto& stack : {std::vector{kAt(1)}, std::vector{kAt(1), kAt(0), kJunk}, endless}) {
    EXPECT_THAT(findings_of(Scene(stack, 50)), ElementsAre(is(no_frame_pointers, 50)));
  }
  EXPECT_THAT(findings_of(Scene({kAt(1), kAt(2) + 5, kJunk}, 50)), IsEmpty());
  EXPECT_THAT(findings_of(Scene({kJunk}, 50)), ElementsAre(is(unmapped_samples, 50)));
}

// perf's text has the C library in 189 of the 225 stacks.
TEST(Doctor, MissingBinariesComeWithTheirRemedies) {
  EXPECT_THAT(
      bundled("x86_64-callgraph-fp.data", missing_binary),
      ElementsAre(is(missing_binary, 189, "build id"), is(missing_binary, 66, "--kallsyms"), is(missing_binary, 35)));
}

/// 200 stacks that end in generated code, which has called `binary`.
std::string remedies_with(const std::string& binary, bool has_map, StackEnd end) {
  StackScene scene({"cycles"}, {"work"});
  scene.builder.kernel_record(PERF_RECORD_MMAP,
                              scene.builder.encoder().u32(7).u32(7).words({0x200000, 0x1000, 0}).cstr(binary),
                              {.pid = 7, .tid = 7, .time = 1}, PERF_RECORD_MISC_USER);
  for (int i = 0; i < 200; ++i) scene.sample(0, {0x200010, kAt(0) + 5}, 1000);
  if (!has_map) std::filesystem::remove(scene.root / "tmp/perf-7.map");
  const Recording recording = Recording::open(scene.write());
  Profile profile = build_profile(recording, {.symbols = {.symfs = scene.root.path()}});
  for (Profile::Stack& stack : profile.stacks) stack.end = end;
  profile.symbols.stack_ends = {{end, 200}};
  std::string remedies;
  for (const Finding& finding : diagnose(recording, profile)) remedies += finding.remedy;
  return remedies;
}

// The flags are those of docs/recipes.md.
TEST(Doctor, RemediesFitTheRuntime) {
  using testing::AllOf;
  using testing::Not;
  EXPECT_THAT(remedies_with("/jdk/libjvm.so", false, StackEnd::complete),
              AllOf(HasSubstr("jcmd PID Compiler.perfmap"), Not(HasSubstr("python")), HasSubstr("perfmill pack")));
  EXPECT_THAT(remedies_with("/bin/node", false, StackEnd::complete),
              AllOf(HasSubstr("--perf-basic-prof"), Not(HasSubstr("jcmd"))));
  EXPECT_THAT(remedies_with("/lib/libpython3.12.so.1.0", true, StackEnd::no_unwind_information),
              AllOf(HasSubstr("-X perf_jit"), Not(HasSubstr("-fasynchronous-unwind-tables"))));

  const Scene scene;
  const Recording recording = Recording::open(scene.write());
  Profile profile = build_profile(recording, {.symbols = {.symfs = scene.root.path()}});
  profile.binaries.at(0) = {.kind = BinaryKind::file, .name = "/lib/libpython3.12.so.1.0"};
  profile.symbols.broken_walks = {{profile.binaries[0].name, BinaryKind::file, 200}};
  EXPECT_THAT(diagnose(recording, profile), ElementsAre(is(no_frame_pointers, 200, "-X perf_jit")));
}

// 14 of 214 is 6.54%, and 15 of 215 is 6.98%.
TEST(Doctor, GivesAShareAsTheWarningsDo) {
  for (const auto& [count, share] : {std::pair(14, "(6.5%)"), {15, "(7.0%)"}}) {
    const Scene scene({kAt(1)}, count);
    EXPECT_THAT(findings_of(scene).at(0).message, HasSubstr(share));
    EXPECT_THAT(run_perfmill({"report", "--symfs", scene.root.path(), scene.write()}).err, HasSubstr(share));
  }
}

TEST(Doctor, BadFilesAreFindings) {
  EXPECT_EQ(bundled("x86_64-killed.data", unfinished_file).size(), 1U);
  EXPECT_THAT(bundled("x86_64-cut-in-half.data", damaged_file), ElementsAre(is(damaged_file, 1, "repair")));
  EXPECT_THAT(bundled("x86_64-unknown-id.data", unattributed_samples), ElementsAre(is(unattributed_samples, 3)));
  EXPECT_EQ(run_perfmill({"doctor", "--check", recording_path("x86_64-killed.data")}).status, 3);
}

TEST(Doctor, CheckFailsForTheFindingsThatAreNotIgnored) {
  const Scene scene({kAt(1)}, 50);
  const auto doctor = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"doctor", scene.write(), "--symfs", scene.root.path()});
    return run_perfmill(arguments);
  };
  EXPECT_EQ(doctor({}).status, 0);
  EXPECT_EQ(doctor({"--check"}).status, 4);
  EXPECT_EQ(doctor({"--check", "--ignore", "throttled,no_frame_pointers"}).status, 0);
  EXPECT_EQ(doctor({"--ignore", "everything"}).status, 2);
  const nlohmann::json finding = nlohmann::json::parse(doctor({"--json"}).out).at("findings").at(0);
  EXPECT_EQ(finding.at("kind"), "no_frame_pointers");
  EXPECT_EQ(finding.at("subject"), "/tmp/perf-7.map");
  EXPECT_EQ(finding.at("count"), 50);
  EXPECT_EQ(finding.at("total"), 250);
}

TEST(Doctor, NeverBlamesTheStackForLackingFramePointers) {
  for (const Finding& finding : findings_of(recording_path("x86_64-mixed.data"), {})) {
    EXPECT_THAT(finding.message, testing::Not(HasSubstr("[stack]")));
  }
}

}  // namespace
}  // namespace perfmill::test
