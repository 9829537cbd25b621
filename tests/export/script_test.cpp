#include "perfmill/script.hpp"

#include <gmock/gmock.h>

#include <cinttypes>
#include <filesystem>
#include <iterator>
#include <sstream>

#include "support/files.hpp"
#include "support/process.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

const std::string kTexts = recording_path("../script_texts/");
const std::string kSymfs = recording_path("../symbols_data/");

std::string script_of(const Recording& recording, const ScriptOptions& options) {
  std::string text;
  write_script(recording, options, [&](std::string_view piece) { text += piece; });
  return text;
}

std::string script_of(const RecordingBuilder& builder, const ScriptOptions& options) {
  const std::string bytes = builder.build();
  return script_of(Recording::open_memory(bytes_of(bytes)), options);
}

Outcome run_script(const std::string& recording, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"env", "TZ=UTC", program_path("perfmill"), "script", recording_path(recording),
                                       "--symfs", kSymfs + (recording.starts_with("arm64") ? "arm64" : "x86_64")});
  return run(arguments);
}

TEST(Script, PrintsWhatPerfPrints) {
  std::size_t cases = 0;
  for (const std::string& name : list_directory(kTexts)) {
    if (!name.ends_with(".txt")) continue;
    SCOPED_TRACE(name);
    const std::string text = read_file(kTexts + name);
    std::istringstream command(text.substr(0, text.find('\n')));
    const std::vector<std::string> words(std::istream_iterator<std::string>{command}, {});
    const Outcome outcome = run_script(words.front() + ".data", {words.begin() + 1, words.end()});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.out, text.substr(text.find('\n') + 1));
    ++cases;
  }
  EXPECT_GT(cases, 15U);
}

// The texts of the next four are perf 7.2's for the same values.

TEST(Script, DecodesDataSourcesAndPadsThemToTheLongestSoFar) {
  RecordingBuilder builder;
  builder.event({.sample_type = kUsualFields | PERF_SAMPLE_DATA_SRC});
  for (const std::uint64_t word : {0x404ULL, 0x110210004000ULL, 0x2000000ULL, 0x4108006002ULL}) {
    builder.sample(0, {.data_src = word});
  }
  EXPECT_THAT(
      lines_of(script_of(builder, {.fields = {"data_src"}})),
      ElementsAre(
          "             404 |OP STORE|LVL L2 |SNP N/A|TLB N/A|LCK No|BLK  N/A",
          "    110210004000 |OP No|LVL node, same socket L1 |SNP N/A|TLB N/A miss|LCK No|BLK  N/A",
          "         2000000 |OP No|LVL N/A|SNP N/A|TLB N/A|LCK Yes|BLK  N/A                      ",
          "      4108006002 |OP LOAD|LVL Remote RAM (1 hop) or Remote RAM (2 hops) |SNP Fwd|TLB Fault hit|LCK "));
}

TEST(Script, SpellsBranches) {
  RecordingBuilder builder;
  builder.event({.sample_type = kUsualFields | PERF_SAMPLE_BRANCH_STACK, .branch_sample_type = PERF_SAMPLE_BRANCH_ANY});
  builder.sample(0, {.branches = {{0x10, 0x20, 1ULL << 33 | 1 << 24 | 5 << 20 | 26607 << 4 | 4},
                                  {0x30, 0x40, 3 << 24 | 4 << 20 | 59657 << 4 | 8 | 4 | 2}}});
  EXPECT_EQ(script_of(builder, {.fields = {"brstack"}}),
            " 0x10/0x20/MN/X/-/26607/IND_CALL/SPEC_WRONG_PATH  0x30/0x40/P/X/A/59657/CALL/SPEC_CORRECT_PATH \n");
}

TEST(Script, ShowsABranchTraceAsArrows) {
  RecordingBuilder builder;
  builder.event(
      {.config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS, .period = 1, .sample_type = kUsualFields | PERF_SAMPLE_ADDR});
  builder.sample(0, {.ip = 0x1000, .addr = 0x2000});
  EXPECT_THAT(script_of(builder, {}),
              testing::EndsWith("             1000 [unknown] ([unknown]) =>             2000 [unknown] ([unknown])\n"));
}

TEST(Script, ShowsBpfOutputAsBytesAndText) {
  RecordingBuilder builder;
  builder.event(
      {.type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_BPF_OUTPUT, .sample_type = kUsualFields | PERF_SAMPLE_RAW});
  builder.sample(0, {.raw = "hello world"});
  EXPECT_THAT(script_of(builder, {}), testing::EndsWith("\n      BPF output: 0000: 68 65 6c 6c 6f 20 77 6f  hello wo\n"
                                                        "                  0008: 72 6c 64 00              rld.    \n"
                                                        "      BPF string: \"hello world\"\n\n"));
}

TEST(Script, WritesNumbersOfEveryLengthAsPrintfDoes) {
  RecordingBuilder builder;
  builder.event({});
  std::string expected;
  for (std::uint64_t power = 1, digits = 0; digits < 20; power *= 10, ++digits) {
    for (const std::uint64_t value : {power - 1, power, power + power / 3}) {
      builder.sample(0, {.ip = value, .tid = -1, .period = value});
      std::array<char, 64> line{};
      std::snprintf(line.data(), line.size(), "%7d %10" PRIu64 "  %16" PRIx64 "\n", -1, value, value);
      expected += line.data();
    }
  }
  EXPECT_EQ(script_of(builder, {.fields = {"tid,period,ip"}}), expected);
}

TEST(Script, EscapesControlCharactersOnlyIfAsked) {
  RecordingBuilder builder;
  builder.event({.name = "a\033b"});
  add_comm(builder, 5, "x\033[2J", 1);
  add_sample(builder, 5, 2);
  EXPECT_EQ(script_of(builder, {.fields = {"comm,event"}}), "           x\033[2J a\033b: \n");
  EXPECT_EQ(script_of(builder, {.fields = {"comm,event"}, .escape = true}), "        x\\x1b[2J a\\x1bb: \n");
}

/// In an exec, the user frames come after the mappings that they lie in.
TEST(Script, NamesDeferredFramesByLaterMappingsWhereverBatchesEnd) {
  constexpr std::uint32_t kDeferredCallchain = 22;
  constexpr std::uint64_t kExecs = 3000;
  RecordingBuilder builder;
  builder.event({.sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN, .flags = kAttrSampleIdAll | kAttrDeferCallchain});
  std::string expected;
  for (std::uint64_t exec = 1; exec <= kExecs; ++exec) {
    const std::string path = "/no/such/" + std::to_string(exec % 7);
    builder.sample(
        0, {.pid = 5, .tid = 5, .time = 3 * exec, .callchain = {-640ULL, exec}, .misc = PERF_RECORD_MISC_KERNEL});
    builder.kernel_record(PERF_RECORD_MMAP, builder.encoder().u32(5).u32(5).u64(0x1000).u64(0x1000).u64(0).cstr(path),
                          {.pid = 5, .tid = 5, .time = 3 * exec + 1}, PERF_RECORD_MISC_USER);
    builder.kernel_record(kDeferredCallchain, builder.encoder().u64(exec).u64(2).u64(PERF_CONTEXT_USER).u64(0x1234),
                          {.pid = 5, .tid = 5, .time = 3 * exec + 2});
    expected += "\n\t            1234 (" + path + ")\n\n";
  }
  EXPECT_TRUE(script_of(builder, {.fields = {"ip,dso"}}) == expected);
}

// As perf 7.2 does, before and after `strip -g`.
TEST(Script, ShowsTheLinkedAddressForALineOnlyIfTheBinaryHasNoDwarf) {
  ScriptOptions options{.fields = {"ip,sym,srcline"}, .callchains = false, .symbols = {.symfs = kSymfs + "x86_64"}};
  const Recording recording = Recording::open(recording_path("x86_64-mixed.data"));
  EXPECT_THAT(script_of(recording, options), HasSubstr(" 4011a0 _start\n  ??:0\n"));

  std::string program = read_file(kSymfs + "x86_64/opt/w/spin-nopie");
  program[program.rfind(".debug_info")] = '_';
  const TempDir root;
  std::filesystem::create_directories(root / "opt/w");
  root.write("opt/w/spin-nopie", program);
  options.symbols.symfs = root.path();
  EXPECT_THAT(script_of(recording, options), HasSubstr(" 4012a8 leaf_static\n  spin-nopie[4012a8]\n"));
}

TEST(Script, CallsTheVdsoOfA32BitProcessAsPerfDoes) {
  EXPECT_THAT(run_script("i386-pipe.data", {}).out, HasSubstr("\t        b7edf559 [unknown] ([vdso32])\n"));
}

TEST(Script, IsTheSameForAnyNumberOfThreadsAndFromAPipe) {
  const std::string path = recording_path("x86_64-zstd-big.data");
  for (const char* const times : {"--ns", "--deltatime"}) {
    const Outcome alone = run_perfmill({"script", "-j1", times, path});
    EXPECT_GT(lines_of(alone.out).size(), 5000U);
    const Outcome piped = run_perfmill({"script", "-j5", times, "-"}, read_file(path));
    EXPECT_TRUE(piped.out == alone.out);
  }
}

TEST(Script, TellsOfMissingBinariesShortStacksAndLoss) {
  const std::string mixed = run_script("x86_64-mixed.data", {"--max-stack", "1"}).err;
  EXPECT_THAT(mixed, HasSubstr("% /usr/lib/x86_64-linux-gnu/libc.so.6 is missing"));
  EXPECT_THAT(mixed, testing::Not(HasSubstr("spin-nopie")));
  EXPECT_THAT(mixed, HasSubstr("at the depth limit"));
  EXPECT_THAT(run_script("x86_64-lost.data", {}).err, HasSubstr("says that it lost"));
}

TEST(Script, DoesNotWarnOfTheStacksThatAnExecHasDropped) {
  const auto warnings = [](int whole_stacks) {
    RecordingBuilder builder;
    constexpr unsigned kArchFeature = 6;
    builder.feature(kArchFeature, Encoder().str("x86_64"));
    builder.event({.sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                   .regs_user = 0x180,
                   .stack_user = 64});
    builder.sample(0, {.user_registers = {PERF_SAMPLE_REGS_ABI_64, {0x7000, 0x1234}}, .misc = PERF_RECORD_MISC_KERNEL});
    for (int i = 0; i < whole_stacks; ++i) builder.sample(0, {.misc = PERF_RECORD_MISC_KERNEL});
    return run_perfmill({"script", "-"}, builder.build()).err;
  };
  EXPECT_EQ(warnings(1), "");
  EXPECT_THAT(warnings(0), HasSubstr("1 stack (100%) ended early: 1 where the kernel had no stack to copy"));
}

TEST(Script, CountsAllProcessesWithoutAMapFileAsOneProblem) {
  const auto problems = [](std::int32_t processes, unsigned threads) {
    RecordingBuilder builder;
    builder.event({});
    for (std::int32_t pid = 1; pid <= processes; ++pid) {
      const auto id = static_cast<std::uint32_t>(pid);
      builder.kernel_record(PERF_RECORD_MMAP,
                            builder.encoder().u32(id).u32(id).u64(0x1000).u64(0x1000).u64(0).cstr("//anon"),
                            {.pid = pid, .tid = pid, .time = 2ULL * id}, PERF_RECORD_MISC_USER);
      builder.sample(0, {.ip = 0x1234, .pid = pid, .tid = pid, .time = 2ULL * id + 1, .misc = PERF_RECORD_MISC_USER});
    }
    const std::string bytes = builder.build();
    const ScriptOptions options{.symbols = {.symfs = kSymfs}, .threads = threads};
    return write_script(Recording::open_memory(bytes_of(bytes)), options, [](std::string_view) {}).symbols.problems;
  };
  const auto missing = [](const char* name, std::uint64_t samples) {
    return ElementsAre(testing::FieldsAre(name, testing::_, BinaryStatus::missing, HasSubstr("no map file"), samples));
  };
  EXPECT_THAT(problems(1, 1), missing("/tmp/perf-1.map", 1));
  EXPECT_THAT(problems(9000, 1), missing("/tmp/perf-PID.map", 9000));
  EXPECT_THAT(problems(9000, 4), missing("/tmp/perf-PID.map", 9000));
}

TEST(Script, StartsWithPerfsHeaderIfAsked) {
  const char* const event =
      "# event : name = page-faults/period=3/, , id = { 1654, 1655, 1656, 1657 }, type = 1 (PERF_TYPE_SOFTWARE), "
      "size = 144, config = 0x2 (PERF_COUNT_SW_PAGE_FAULTS), { sample_period, sample_freq } = 3, sample_type = "
      "IP|TID|TIME|ADDR|ID|DATA_SRC|PHYS_ADDR|CGROUP|DATA_PAGE_SIZE|CODE_PAGE_SIZE|WEIGHT_STRUCT, read_format = "
      "ID|LOST, disabled = 1, inherit = 1, enable_on_exec = 1, sample_id_all = 1, use_clockid = 1, clockid = 1";
  EXPECT_THAT(
      lines_of(run_script("x86_64-sideband.data", {"--header-only"}).out),
      testing::IsSupersetOf(
          {"# hostname : guest", "# cmdline : /usr/bin/perf ", "# clockid frequency: 1000 MHz", event,
           "# reference time: 2026-12-25 05:23:43.295719 = 1798176223.295719 (TOD) = 100.275943311 (monotonic)"}));
}

TEST(Script, SaysWhyItRefuses) {
  const auto expect_refusal = [](const std::vector<std::string>& arguments, int status, const std::string& cause) {
    const Outcome outcome = run_script("x86_64-mixed.data", arguments);
    EXPECT_EQ(outcome.status, status) << cause;
    EXPECT_EQ(outcome.out, "");
    EXPECT_THAT(outcome.err, HasSubstr(cause));
  };
  expect_refusal({"-F", "+cpu"}, 1, "does not record it");
  expect_refusal({"-F", "+tod"}, 1, "perf record -k");
  expect_refusal({"-F", "comm,+pid"}, 2, "cannot be mixed");
  expect_refusal({"-F", "colour"}, 2, "'colour' is no field");
  expect_refusal({"-F", "sw:trace"}, 2, "no field 'trace'");
  expect_refusal({"-F", "soft:ip"}, 2, "none of hw:");
  expect_refusal({"-F", "+disasm"}, 2, "needs a disassembler");
  expect_refusal({"--reltime", "--deltatime"}, 2, "exclude each other");
  expect_refusal({"--call-trace"}, 2, "--call-trace is not supported");
  expect_refusal({"-s", "flamegraph.py"}, 2, "--script is not supported");
  expect_refusal({"-S", "file://names"}, 2, "file:// lists are not supported");
  expect_refusal({"-D"}, 2, "perfmill dump");
}

}  // namespace
}  // namespace perfmill::test
