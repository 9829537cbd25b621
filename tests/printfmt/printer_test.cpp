#include "printfmt/printer.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "perfmill/metadata.hpp"
#include "support/encoder.hpp"
#include "support/reading.hpp"

namespace perfmill::test {
namespace {

using printfmt::KernelSymbol;
using printfmt::Printer;
using testing::HasSubstr;
using testing::StartsWith;

constexpr std::string_view kFields = R"(
field:int common_pid; offset:0; size:4; signed:1;
field:int i; offset:4; size:4; signed:1;
field:short h; offset:8; size:2; signed:1;
field:s8 c; offset:10; size:1; signed:1;
field:u8 z; offset:11; size:1; signed:0;
field:const char * p; offset:12; size:8; signed:0;
field:u8 a[16]; offset:20; size:16; signed:0;
field:__data_loc unsigned long[] d; offset:36; size:4; signed:0;
field:__rel_loc char[] s; offset:40; size:4; signed:0;
)";

std::string payload(std::endian order = std::endian::little) {
  Encoder out(order);
  out.u32(77).u32(-22).u16(-3).u8(-4).u8(0).u64(0xc0de);
  for (const unsigned byte : {0x20, 1, 0xd, 0xb8, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xab, 0, 1}) out.u8(byte);
  return out.u32(8 << 16 | 44).u32(4 << 16 | 8).u64(0x1000000f7).data() + "abc" + '\0';
}

std::optional<KernelSymbol> name_address(std::uint64_t address) {
  return address == 0xc0de ? std::optional(KernelSymbol{"schedule", 0x1e}) : std::nullopt;
}

struct Tracepoint {
  explicit Tracepoint(const std::string& print_format, std::string_view fields = kFields, const std::string& name = "t")
      : format(TracepointFormat::parse(
            "ftrace", "name: " + name + "\nID: 1\n" + std::string(fields) + "print fmt: " + print_format, 8)) {}

  std::string print(const std::string& bytes = payload(), std::endian order = std::endian::little) const {
    std::string out = ">";
    Printer(format, tracing, order != std::endian::native).print(bytes_of(bytes), name_address, out);
    return out.substr(1);
  }
  std::string failure() const { return Printer(format, tracing, false).failure(); }

  TracepointFormat format;
  TracingData tracing{.long_size = 8, .printk_formats = {{0xc0de, "hello\\n"}, {0xf0, "%c %s=%hd %llx %pS\\n"}}};
};

void expect_text(const std::string& print_format, std::string_view text) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    EXPECT_EQ(Tracepoint(print_format).print(payload(order), order), text) << print_format;
  }
}

std::string repeated(std::string_view text, int count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

TEST(PrintFormat, ConvertsAsPerfDoes) {
  expect_text(R"("%d %d %d %ld %hd %hhd %u %x", REC->i, REC->h, REC->c, REC->i, REC->h, REC->c, REC->h, REC->c)",
              "-22 65533 252 4294967274 -3 -4 65533 fc");
  expect_text(R"("%*d|%-*d|%.*s|%*s|%5.2s|", 4, 1, 4, 1, 2, __get_rel_str(s), 5, __get_str(s), __get_str(s))",
              "   1|1   |ab|  abc|   ab|");
  expect_text(R"("%p|%10p|%p|%ps|%pS|%pS", REC->p, REC->p, REC->z, REC->p, REC->p, REC->p + 1)",
              "0xc0de|0xc0de|(nil)|schedule|schedule+0x1e|0xc0df");
  expect_text(R"("%s|%8s|%s|%s", REC->p, REC->p, REC->p + 1, (void *)0)", "hello|hello|c0df|");
  expect_text(R"("a\tb\"\\ 100%% " "x\n")", "a\tb\"\\ 100% x\n");
}

TEST(PrintFormat, TakesTheFlagsOfPrintf) {
  expect_text(R"("%+d|% d|%-5d|%05d|%.3d|%#o|%#X|%#010x|%#x|%.0d|%3c", 5, 5, 5, REC->i, 5, 8, 255, 255, 0, 0, 'B')",
              "+5| 5|5    |-0022|005|010|0XFF|0x000000ff|0||  B");
}

TEST(PrintFormat, CalculatesAsCDoes) {
  expect_text(R"("%d %d %d %d", 2 + 3 * 4 - 1, 1 << 2 | 1, 20 / 2 / 5, 1 ? 2 : 0 ? 3 : 4)", "13 5 2 2");
  expect_text(R"("%d %d %d %d %d", REC->i < 0, REC->i < 0U, REC->i / 5, REC->i % 5, REC->i >> 1)", "1 0 -4 -2 -11");
  expect_text(R"("%d %d %ld %x %d", (u8)REC->i, (bool)REC->i, -REC->z - 1, ~REC->z, !REC->z)", "234 1 -1 ffffffff 1");
  expect_text(R"("%d %d", REC->z && 1 / REC->z, __builtin_expect(!!(REC->i), 0) || 1 / REC->z)", "0 1");
  expect_text(R"("%d %d %d", sizeof(unsigned long), sizeof(REC->a), sizeof(REC->h))", "8 16 2");
  expect_text(R"("%x %x %c %d", (REC)->a[3], REC->a[REC->z + 2], *__get_str(s), REC->ent.pid)", "b8 d a 77");
  expect_text(R"("%llx %x", ((u64 *)__get_dynamic_array(d))[0], __builtin_bswap16(REC->h))", "1000000f7 fdff");
  expect_text(R"("%d", ({ int x = (REC->i); int y = (128); x < y ? x : y; }))", "-22");
  expect_text(R"("%lld", (-0x7fffffffffffffffLL - 1) / (REC->z - 1))", "-9223372036854775808");
}

TEST(PrintFormat, NamesFlagsAndValues) {
  expect_text(R"("%s", __print_flags(7 + REC->z, "|", {0, "NONE"}, {1, "A"}, {(gfp_t)1 << 1, "B"}))", "A|B|0x4");
  expect_text(R"("[%s]", __print_flags_u64(REC->z, "|", {UNRESOLVED, "A"}))", "[]");
  expect_text(R"("%s", __print_flags(1, "|", {1 << UNRESOLVED, "A"}))", "0x1");
  expect_text(R"("%8s|%8s", __print_symbolic(1, {1, "x"}, {-1, ((void *)0)}), __print_symbolic(2, {1, "x"}, { }))",
              "       x|0x2");
  expect_text(R"("%s %s", __print_symbolic(REC->i, {-22, "EINVAL"}), __print_symbolic(REC->i, {1, "x"}))",
              "EINVAL 0xffffffea");
  expect_text(R"("%s", __print_symbolic(REC->z + 1, {HI_SOFTIRQ, "HI"}, {TIMER_SOFTIRQ, "TIMER"}))", "TIMER");
}

TEST(PrintFormat, PrintsMemory) {
  expect_text(R"("%s|%s|%s", __print_hex(REC->a, 4), __print_hex_str(REC->a, 4), __print_array(REC->a, 3, 1))",
              "20 01 0d b8|20010db8|{0x20,0x1,0xd}");
  expect_text(R"("%s|%s|%s", __get_bitmask(d), __get_cpumask(d), __print_dynamic_array(d, 8))",
              "00000001,000000f7|0-2,4-7,32|{0x1000000f7}");
  expect_text(R"("%*pb|%*pbl", 36, __get_dynamic_array(d), 6, __get_dynamic_array(d))", "1,000000f7|0-2,4-5");
  expect_text(R"("%s", __print_hex_dump("", DUMP_PREFIX_OFFSET, 16, 1, __get_str(s), 3, true))",
              "\n00000000: 61 62 63" + std::string(41, ' ') + "abc\n");
  expect_text(R"("%4ph|%*phC|%*phN", REC->a, 3, REC->a, 3, REC->a)", "20 01 0d b8|20:01:0d|20010d");
}

TEST(PrintFormat, PrintsAddresses) {
  expect_text(R"("%pI4 %pi4 %pI4l", REC->a, REC->a, REC->a)", "32.1.13.184 032.001.013.184 184.13.1.32");
  expect_text(R"("%pI6 %pI6c", REC->a, REC->a)", "2001:0db8:0000:0000:0000:0000:00ab:0001 2001:db8::ab:1");
  expect_text(R"("%pM %pm %pMR", REC->a, REC->a, REC->a)", "20:01:0d:b8:00:00 20010db80000 00:00:b8:0d:01:20");
  expect_text(R"("%pU %pUL", REC->a, REC->a)",
              "20010db8-0000-0000-0000-000000ab0001 B80D0120-0000-0000-0000-000000AB0001");

  const Tracepoint socket(R"("%pISpc", REC->to)", "field:u8 to[28]; offset:0; size:28; signed:0;\n");
  EXPECT_EQ(socket.print(Encoder().u16(2).u8(1).u8(187).u32(0x0100000a).data() + std::string(20, '\0')),
            "10.0.0.1:443");
  EXPECT_EQ(socket.print(Encoder().u16(10).u8(0).u8(80).u32(0).u64(0).u32(0xffff0000).u32(0x0100000a).u32(0).data()),
            "[::ffff:10.0.0.1]:80");
  EXPECT_EQ(socket.print(Encoder().u16(10).data() + std::string(26, '\0')), "[::]:0");
}

TEST(PrintFormat, UnpacksTheArgumentsOfTracePrintk) {
  const Tracepoint bprint(R"("%ps: %s", (void *)REC->ip, REC->fmt)", R"(
field:unsigned long ip; offset:0; size:8; signed:0;
field:const char * fmt; offset:8; size:8; signed:0;
field:u32 buf[]; offset:16; size:0; signed:0;
)",
                          "bprint");
  const std::string bytes = Encoder().u64(0xc0de).u64(0xf0).data() + std::string("!key\0\0", 6) +
                            Encoder().u16(-5).u64(0x123456789).u64(0xc0de).data();
  EXPECT_EQ(bprint.print(bytes), "schedule: ! key=-5 123456789 schedule+0x1e");
  EXPECT_THAT(bprint.print(bytes.substr(0, bytes.size() - 1)), StartsWith("[FAILED TO PARSE] ip=0xc0de fmt=0xf0"));
}

TEST(PrintFormat, GivesPairsAndTheReasonIfItCannotBeCompiled) {
  const Tracepoint tracepoint(R"("%u", jiffies_to_msecs(REC->i))");
  EXPECT_THAT(tracepoint.failure(), HasSubstr("jiffies_to_msecs"));
  EXPECT_EQ(
      tracepoint.print(),
      "[FAILED TO PARSE] i=-22 h=-3 c=-4 z=0 p=0xc0de a=ARRAY[20, 01, 0d, b8, 00, 00, 00, 00, 00, 00, 00, 00, 00, "
      "ab, 00, 01] d=ARRAY[f7, 00, 00, 00, 01, 00, 00, 00] s=abc");
  for (const char* text : {"", R"("open)", R"("%d")", R"("%n", 1)", R"("%d", REC->nothing)", R"("%d", REC->a)",
                           R"("%d", 1 2)", R"("%d", 99999999999999999999)", R"("%s", __print_hex(REC->p, 1))"}) {
    EXPECT_NE(Tracepoint(text).failure(), "") << text;
  }
}

TEST(PrintFormat, InventsNoValue) {
  EXPECT_EQ(Tracepoint(R"("%d", REC->c)").print(payload().substr(0, 10)),
            "[FAILED TO PARSE] i=-22 h=-3 c=? z=? p=? a=? d=? s=?");
  for (const char* text :
       {R"("%d", 1 / REC->z)", R"("%d", 1 << REC->i)", R"("%d", REC->a[16])", R"("%d", REC->a[REC->i])",
        R"("%s", __print_hex(REC->a, 17))", R"("%s", __print_array(REC->a, 1, 0))", R"("%pI6", __get_str(s))",
        R"("%*pb", 129, REC->a)"}) {
    EXPECT_EQ(Tracepoint(text).failure(), "") << text;
    EXPECT_THAT(Tracepoint(text).print(), StartsWith("[FAILED TO PARSE] i=-22 ")) << text;
  }
}

TEST(PrintFormat, BoundsDepthAndOutput) {
  for (const char* step : {"(", "-", "(int)", "1 ? 1 : ", "REC->i + ", "REC->a[", "({"}) {
    EXPECT_THAT(Tracepoint(R"("%d", )" + repeated(step, 20000) + "1").failure(), HasSubstr("too deeply")) << step;
  }
  EXPECT_THAT(Tracepoint(R"("%d", ({ int x = REC->i; )" + repeated("int x = x + x; ", 50) + "x; })").failure(),
              HasSubstr("too often"));
  EXPECT_THAT(Tracepoint('"' + repeated("%999999999d", 100) + '"' + repeated(", 1", 100)).print(),
              StartsWith("[FAILED TO PARSE]"));
}

/// The texts of all samples of a bundled recording.
std::vector<std::string> texts_of(std::string_view name) {
  const Recording recording = open_bundled(name);
  std::map<const TracepointFormat*, Printer> printers;
  std::vector<std::string> texts;
  const Pass pass(recording);
  for (const Sample& sample : pass.samples) {
    const TracepointFormat* format = sample.event().tracepoint();
    if (format == nullptr) continue;
    const bool swapped = recording.byte_order() != std::endian::native;
    const Printer& printer =
        printers.try_emplace(format, *format, *recording.metadata().tracing_data, swapped).first->second;
    EXPECT_EQ(printer.failure(), "") << format->name();
    printer.print(sample.raw(), {}, texts.emplace_back());
  }
  return texts;
}

// The same bytes, printed one by one, are 0x88000; and the timer is only deferrable. perf shows 0x0 and D|P|I.
TEST(PrintFormat, PrintsTheTrueValuesWherePerfDoesNot) {
  using testing::Contains;
  EXPECT_THAT(texts_of("x86_64-probes.data"), Contains(testing::HasSubstr("how={0x88000,0x0,0x0} bytes={0,128,8,0}")));
  EXPECT_THAT(texts_of("x86_64-tp-wide.data"), Contains(testing::EndsWith("cpu=3 idx=25 flags=D")));
}

// The expected texts are those of perf script 7.2.
TEST(PrintFormat, PrintsRealRecordings) {
  using testing::IsSupersetOf;
  EXPECT_THAT(texts_of("s390x-tracepoints.data"),
              IsSupersetOf({"NR 33 = -2", "vec=9 [action=RCU]",
                            "page=0x3ece3 pfn=0x3ece3 order=0 migratetype=0 gfp_flags=GFP_KERNEL_ACCOUNT|__GFP_COMP",
                            "NR 45 (0, 0, 0, 3ff910adf48, 3ff91084460, 3ff9108ef08)"}));
  EXPECT_THAT(texts_of("i386-tracepoints.data"),
              IsSupersetOf({"NR 33 = 4294967294", "pid=133 comm=life oom_score_adj=-17",
                            "dfd: 0xffffff9c, filename: 0xb7f4e4a5, flags: 0x88000, mode: 0x0000"}));
  EXPECT_THAT(texts_of("x86_64-sched.data"),
              testing::Contains("prev_comm=perf prev_pid=247 prev_prio=120 prev_state=R+ "
                                "==> next_comm=migration/0 next_pid=18 next_prio=0"));
  EXPECT_THAT(texts_of("x86_64-probes.data"), IsSupersetOf({R"((560d25513370) round=0 tag_string="even" negative=-7)",
                                                            "(ffffffff8181e720 <- ffffffff8181ec71) ret=-2"}));
}

TEST(PrintFormat, PrintsAProbesArrayOfStrings) {
  const Tracepoint probe(R"("argv={\"%s\",\"%s\"}", __get_str(argv[0]), __get_str(argv[1]))",
                         "field:__data_loc char[][2] argv; offset:0; size:8; signed:1;\n");
  EXPECT_EQ(probe.print(Encoder().u32(3 << 16 | 8).u32(3 << 16 | 11).data() + "ls" + '\0' + "-l" + '\0'),
            R"(argv={"ls","-l"})");
}

}  // namespace
}  // namespace perfmill::test
