#include "perfmill/annotate.hpp"

#include <elf.h>
#include <gmock/gmock.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <sstream>

#include "analysis/annotate/disassembler.hpp"
#include "base/hex.hpp"
#include "support/process.hpp"
#include "support/recording_builder.hpp"
#include "symbols/elf/code_bytes.hpp"
#include "symbols/elf_support.hpp"

namespace perfmill::test::annotating {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Texts = std::map<std::uint64_t, std::string>;

std::string bundled(const std::string& name) { return recording_path("../symbols_data/" + name); }
std::uint64_t from_hex(const std::string& text) { return std::stoull(text, nullptr, 16); }
std::string in_hex(std::uint64_t number) { return base::hex_number(number).substr(2); }

/// By address, from either objdump.
Texts listed_by(const std::string& objdump, const std::string& arguments) {
  Texts texts;
  for (const std::string& line : lines_of(elf::shell(TempDir(), objdump + " -dz --no-show-raw-insn " + arguments))) {
    const std::size_t colon = line.find(':');
    if (colon == std::string::npos || colon != line.find_first_not_of(" 0123456789abcdef")) continue;
    texts[from_hex(line)] = line.substr(line.find_first_not_of(" \t", colon + 1));
  }
  return texts;
}

std::vector<std::uint64_t> addresses_in(const Texts& texts) {
  std::vector<std::uint64_t> addresses;
  for (const auto& [address, text] : texts) addresses.push_back(address);
  return addresses;
}

Texts texts_of(const json& function) {
  Texts texts;
  for (const json& each : function.at("instructions")) texts[from_hex(each.at("address"))] = each.at("text");
  return texts;
}

json annotated(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), {"annotate", "--json"});
  const Outcome outcome = run_perfmill(arguments);
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out).at("functions");
}

/// A library whose addresses are its file offsets, and a recording with samples where a test puts them.
class AnnotatedLibrary : public testing::Test {
 protected:
  void build(const std::string& flags = "-g") {
    folder.write("mix.h", "static inline long mix(long x) {\n  return x * x * 77;\n}\n");
    folder.write("work.c", R"(#include "mix.h"
extern void outside(long);
volatile long sink;
static __attribute__((noinline)) void hidden(long x) { sink = x / 7; }
void work(long count) {
  for (long i = 0; i < count; ++i) {
    sink = mix(sink);
    outside(i);
  }
  hidden(count);
  sink++; sink++; sink++; sink++; sink++; sink++; sink++; sink++;
}
)");
    elf::shell(folder, "gcc -O1 -fPIC -shared -nostdlib -o libwork.so work.c " + flags);
    listed = listed_by("objdump", "--disassemble=work " + library);
  }

  std::uint64_t address_of(const std::string& part) const {
    for (const auto& [address, text] : listed) {
      if (text.find(part) != std::string::npos) return address;
    }
    throw std::runtime_error("objdump shows no " + part);
  }

  /// A sample for each address and period.
  std::string record(const std::vector<std::pair<std::uint64_t, std::uint64_t>>& samples) const {
    constexpr std::uint64_t kBase = 0x7000'0000;
    RecordingBuilder builder;
    builder.event({.name = "cycles", .ids = {1}});
    builder.kernel_record(PERF_RECORD_MMAP, builder.encoder().u64(0).words({kBase, 1 << 20, 0}).cstr(library), {},
                          PERF_RECORD_MISC_USER);
    for (const auto& [address, period] : samples)
      builder.sample(0, {.ip = kBase + address, .time = 1, .period = period});
    return folder.write("perf.data", builder.build());
  }

  TempDir folder;
  std::string library = folder / "libwork.so";
  Texts listed;
};

TEST_F(AnnotatedLibrary, GivesLinesAndInstructionsTheirKnownCosts) {
  build();
  const std::uint64_t multiply = address_of("imul");
  const std::string data = record({{multiply, 500}, {multiply, 250}, {address_of("<outside@plt>"), 250}});
  const json work = annotated({"work", data}).at(0);
  EXPECT_EQ(work.at("samples"), 3);
  EXPECT_EQ(annotated({"mix", data}).at(0), work);  // It is inlined there.
  EXPECT_EQ(addresses_in(texts_of(work)), addresses_in(listed));
  EXPECT_THAT(texts_of(work).at(address_of("<outside@plt>")), EndsWith("<outside@plt>"));
  EXPECT_THAT(texts_of(work).at(address_of("<hidden>")), EndsWith("<hidden>"));

  std::map<std::string, std::pair<int, int>> sampled;
  for (const json& line : work.at("lines")) {
    if (line.at("total_period") != 0) sampled[line.at("text")] = {line.at("period"), line.at("total_period")};
  }
  const std::map<std::string, std::pair<int, int>> expected{
      {"  return x * x * 77;", {750, 750}}, {"    sink = mix(sink);", {0, 750}}, {"    outside(i);", {250, 250}}};
  EXPECT_EQ(sampled, expected);

  const std::string text = run_perfmill({"annotate", data}).out;
  EXPECT_THAT(text, HasSubstr(" 75.00%  work.c:7  sink = mix(sink);\n 25.00%  work.c:8  outside(i);\n"));
  EXPECT_THAT(text, HasSubstr("mix.h:2  return x * x * 77;  [mix, inlined at work.c:7]\n"));
  EXPECT_THAT(text, HasSubstr("colder instructions"));
  EXPECT_THAT(run_perfmill({"annotate", data, "--no-fold"}).out, Not(HasSubstr("colder instructions")));
  EXPECT_THAT(run_perfmill({"annotate", data, "--percent-type", "local-hits"}).out, HasSubstr("66.67%  work.c:7"));
}

TEST_F(AnnotatedLibrary, SaysThatSourceIsNewerOrMissingAndFindsItMoved) {
  build();
  const std::string data = record({{address_of("<outside@plt>"), 1}});
  const auto shown = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"annotate", "-i", data});
    return run_perfmill(arguments).out;
  };
  EXPECT_THAT(shown({}), Not(HasSubstr("Source")));
  elf::shell(folder, "mkdir moved && cp -p work.c mix.h moved && touch -d tomorrow work.c");
  EXPECT_THAT(shown({}), HasSubstr("Source newer than the binary: " + folder / "work.c"));
  EXPECT_THAT(shown({"--source-dir", folder / "moved"}), Not(HasSubstr("newer")));
  elf::shell(folder, "rm work.c mix.h");
  EXPECT_THAT(shown({}), HasSubstr("Source not found: " + folder / "work.c" + " and 1 other file"));
  EXPECT_THAT(shown({}), HasSubstr("<outside@plt>"));
  EXPECT_THAT(shown({"--source-dir", folder / "moved"}), HasSubstr("work.c:8  outside(i);"));
  EXPECT_THAT(shown({"--source-map", folder.path() + '=' + folder / "moved"}), HasSubstr("work.c:8  outside(i);"));
  EXPECT_THAT(shown({"--source-map", folder / "build/..=" + folder / "moved"}), HasSubstr("work.c:8  outside(i);"));
  EXPECT_THAT(shown({"--prefix", folder / "moved", "--prefix-strip", "99"}), HasSubstr("work.c:8  outside(i);"));
}

TEST_F(AnnotatedLibrary, TakesAStrippedFunctionByItsUnwindEntry) {
  build("-fno-plt");
  const elf::Function hidden = elf::function_of(library, "hidden");
  const std::string name = "libwork.so+0x" + in_hex(hidden.address);
  const Texts expected = listed_by("objdump", "--disassemble=hidden " + library);
  elf::shell(folder, "strip libwork.so");
  const std::string data = record({{expected.rbegin()->first, 1}, {listed.begin()->first, 1}});
  EXPECT_EQ(addresses_in(texts_of(annotated({name, data}).at(0))), addresses_in(expected));
  const Texts work = texts_of(annotated({data, "work"}).at(0));
  EXPECT_THAT(work.at(address_of("<hidden>")), EndsWith('<' + name + '>'));
  EXPECT_THAT(work.at(address_of("<outside")), testing::AllOf(StartsWith("call *"), EndsWith("<outside@got>")));

  const Profile profile = build_profile(Recording::open(data), {.split_unnamed = true});
  EXPECT_EQ(profile.sites.at(0).linked_address, expected.rbegin()->first);
  EXPECT_EQ(profile.sites.at(0).unnamed_start, hidden.address);
  EXPECT_FALSE(profile.sites.at(1).unnamed_start);
  EXPECT_FALSE(build_profile(Recording::open(data)).sites.at(0).unnamed_start);
}

TEST_F(AnnotatedLibrary, ShowsLinesWithOnlyADebugFile) {
  build();
  const std::uint64_t call = address_of("<outside@plt>");
  const std::string id = elf::build_id_of(library);
  const std::string debug_file = "debug/.build-id/" + id.substr(0, 2) + '/' + id.substr(2) + ".debug";
  elf::shell(folder, "mkdir -p $(dirname " + debug_file + ") && objcopy --only-keep-debug libwork.so " + debug_file +
                         " && rm libwork.so");
  RecordingBuilder builder;
  builder.event({.name = "cycles", .ids = {1}});
  std::string raw_id;
  for (std::size_t at = 0; at < id.size(); at += 2) raw_id += static_cast<char>(from_hex(id.substr(at, 2)));
  builder.kernel_record(
      PERF_RECORD_MMAP2,
      builder.encoder().u64(0).words({0x7000'1000, 0x1000, 0x1000}).u32(20).bytes(raw_id).u32(5).u32(2).cstr(library),
      {}, PERF_RECORD_MISC_USER | PERF_RECORD_MISC_MMAP_BUILD_ID);
  builder.sample(0, {.ip = 0x7000'0000 + call, .time = 1});
  const std::string text = run_perfmill({"annotate", "-", "--debug-dir", folder / "debug"}, builder.build()).out;
  EXPECT_THAT(text, HasSubstr("No instructions: only its debug file was found"));
  EXPECT_THAT(text, HasSubstr("100.00%  work.c:8  outside(i);"));
}

TEST_F(AnnotatedLibrary, DecodesI386AndKeepsASampleWithinAnInstruction) {
  build("-g -m32");
  const std::uint64_t call = address_of("<hidden>");
  const json work = annotated({record({{call + 1, 1}})}).at(0);
  EXPECT_EQ(addresses_in(texts_of(work)), addresses_in(listed));
  EXPECT_THAT(work.at("remarks").at(0).get<std::string>(), StartsWith("1 sample fell within an instruction"));
  for (const json& each : work.at("instructions"))
    EXPECT_EQ(each.at("samples"), from_hex(each.at("address")) == call ? 1 : 0);
}

TEST_F(AnnotatedLibrary, ListsWhatThereIsForANameWithoutSamples) {
  build();
  const std::string data = record({{listed.begin()->first, 1}});
  const Outcome outcome = run_perfmill({"annotate", "WOR", data});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("no sample is in a function called 'WOR'; names like it are work"));
  EXPECT_THAT(run_perfmill({"annotate", "-d", "libc.so", data}).err, HasSubstr("the hottest are libwork.so"));
}

TEST_F(AnnotatedLibrary, HasTheSharesOfPerfAnnotate) {
  build();
  std::vector<std::pair<std::uint64_t, std::uint64_t>> samples;
  for (const auto& [address, text] : listed)
    samples.insert(samples.end(), 1 + address % 3, {address, 100 + address % 97});
  const std::string data = record(samples);
  const Outcome perf = run({"perf", "annotate", "-f", "--stdio", "--no-source", "-i", data, "work"});
  std::map<std::uint64_t, double> expected;
  for (const std::string& line : lines_of(perf.out)) {
    double percent = 0;
    char colon = 0;
    std::uint64_t address = 0;
    if (std::istringstream(line) >> percent >> colon >> std::hex >> address) expected[address] = percent;
  }
  const json instructions = annotated({"work", data}).at(0).at("instructions");
  ASSERT_EQ(instructions.size(), expected.size()) << perf.err;
  for (const json& each : instructions) {
    EXPECT_NEAR(100 * each.at("share").get<double>(), expected.at(from_hex(each.at("address"))), 0.006) << each;
  }
}

TEST(Annotate, DecodesAllOfLibcToTheBoundariesOfObjdump) {
  const std::string path = lines_of(elf::shell(TempDir(), "gcc -print-file-name=libc.so.6")).at(0);
  const auto libc = symbols::ElfFile::open(path);
  if (libc->machine() != EM_X86_64) GTEST_SKIP() << "this machine's instructions have one length";
  std::vector<std::uint64_t> addresses;
  for (const symbols::ElfSection& section : libc->sections()) {
    if ((section.flags & SHF_EXECINSTR) == 0) continue;
    symbols::FunctionCode code{.start = section.address};
    symbols::read_code(*libc, section.size, code);
    analysis::disassemble_x86(code, false, [&](analysis::Decoded&& decoded) { addresses.push_back(decoded.address); });
  }
  const std::vector<std::uint64_t> expected = addresses_in(listed_by("objdump", path));
  ASSERT_GT(expected.size(), 100'000U);
  std::vector<std::uint64_t> differing;
  std::ranges::set_symmetric_difference(addresses, expected, std::back_inserter(differing));
  EXPECT_THAT(differing, testing::IsEmpty());
}

TEST(Annotate, SpellsX86AsTheAssemblerTakesIt) {
  const std::vector<std::string> lines{"movzbl (%rax), %edx",
                                       "movslq %edi, %rdi",
                                       "cltq",
                                       "cmovne %rax, %rbx",
                                       "seta %al",
                                       "movsd (%rdx), %xmm0",
                                       "fldt (%rax)",
                                       "fildll (%rax)",
                                       "fstcw (%rax)",
                                       "nopl (%rax)",
                                       "call *%rax",
                                       "jmp *0x8(%rax)",
                                       "lock addl $0x1, (%rdi)",
                                       ".byte 0x06"};
  const TempDir folder;
  std::string source;
  for (const std::string& line : lines) source += line + '\n';
  folder.write("a.s", source);
  elf::shell(folder, "as a.s -o a.o && objcopy -O binary -j .text a.o a.bin");
  const std::string bytes = read_file(folder / "a.bin");
  std::vector<std::string> texts;
  analysis::disassemble_x86(
      {.bytes = {bytes_of(bytes).begin(), bytes_of(bytes).end()}, .instruction_set = {EM_X86_64, true}}, false,
      [&](analysis::Decoded&& decoded) { texts.push_back(decoded.text); });
  EXPECT_EQ(texts, lines);
}

TEST(Annotate, DecodesOtherArchitecturesAsLlvmDoes) {
  for (const std::string machine : {"arm64", "s390x"}) {
    const json functions =
        annotated({recording_path(machine + "-callgraph-dwarf.data"), "--symfs", bundled(machine), "--limit", "0"});
    ASSERT_FALSE(functions.empty());
    for (const json& function : functions) {
      const Texts ours = texts_of(function);
      const Texts theirs = listed_by("llvm-objdump", "--start-address=0x" + in_hex(ours.begin()->first) +
                                                         " --stop-address=0x" + in_hex(ours.rbegin()->first + 1) + ' ' +
                                                         bundled(machine) + function.at("dso").get<std::string>());
      ASSERT_EQ(addresses_in(ours), addresses_in(theirs));
      for (const json& each : function.at("instructions")) {
        const std::string& text = theirs.at(from_hex(each.at("address")));
        const bool is_branch = (text.starts_with('b') || text.starts_with('j')) && text.find("0x") != std::string::npos;
        if (is_branch) {
          EXPECT_THAT(text, HasSubstr(each.value("target", "no target"))) << each;
        }
      }
    }
  }
}

TEST(Annotate, TakesGeneratedCodeFromAJitdump) {
  const json hottest = annotated({bundled("node/node.data"), "--symfs", bundled("node")}).at(0);
  const std::string name = hottest.at("function");
  EXPECT_THAT(name, StartsWith("JS:*sumOfSquares"));
  // The loop's `%` is on line 3. A wrong length would put samples within instructions, and so make a remark.
  EXPECT_TRUE(hottest.at("remarks").empty());
  std::vector<std::string> sampled;
  for (const json& each : hottest.at("instructions")) {
    if (each.at("samples") == 0) continue;
    sampled.push_back(each.at("text"));
    EXPECT_EQ(each.at("line"), 3);
  }
  EXPECT_THAT(sampled, Contains("fprem"));
}

TEST(Annotate, TakesNoLinesFromAJitdumpWhoseFileNamesAreGarbage) {
  const std::string name = "/tmp/node/hot.js";
  std::string dump = read_file(bundled("node/tmp/node/jit-22202.dump"));
  for (std::size_t at = dump.find(name + '\0'); at != std::string::npos; at = dump.find(name + '\0', at + 1))
    dump[at + 3] = '\0';
  const TempDir root;
  std::filesystem::create_directories(root / "tmp/node");
  root.write("tmp/node/jit-22202.dump", dump);
  const json hottest = annotated({bundled("node/node.data"), "--symfs", root.path()}).at(0);
  EXPECT_THAT(hottest.at("function").get<std::string>(), StartsWith("JS:*sumOfSquares"));
  EXPECT_TRUE(hottest.at("lines").empty());
}

/// The bundled vmlinux, as it ran 2 MiB above its linked address, with one sample at the start of schedule().
class AnnotatedKernel : public testing::Test {
 protected:
  static constexpr std::uint64_t kShift = 2 << 20;
  static constexpr std::uint64_t kText = 0xffffffff81000000 + kShift;

  std::string record() const {
    RecordingBuilder builder;
    builder.event({.name = "cycles", .ids = {1}});
    builder.kernel_record(PERF_RECORD_MMAP,
                          builder.encoder().u32(~0U).u32(0).words({kText, 0x400, kText}).cstr("[kernel.kallsyms]_text"),
                          {}, PERF_RECORD_MISC_KERNEL);
    builder.sample(0, {.ip = schedule.address + kShift, .time = 1, .misc = PERF_RECORD_MISC_KERNEL});
    return folder.write("data", builder.build());
  }

  std::string kallsyms() const {
    return in_hex(kText) + " T _text\n" + in_hex(schedule.address + kShift) + " T schedule\n" +
           in_hex(schedule.address + schedule.size + kShift) + " T next\n";
  }

  TempDir folder;
  std::string vmlinux = bundled("kernel/vmlinux");
  elf::Function schedule = elf::function_of(vmlinux, "schedule");
  Texts listed = listed_by("objdump", "--disassemble=schedule " + vmlinux);
};

TEST_F(AnnotatedKernel, HasTheAddressesAndLinesOfItsVmlinux) {
  const std::string data = record();
  const std::string list = folder.write("kallsyms", kallsyms());
  for (const json& functions :
       {annotated({data, "-k", vmlinux}), annotated({data, "-k", vmlinux, "--kallsyms", list})}) {
    EXPECT_EQ(addresses_in(texts_of(functions.at(0))), addresses_in(listed));
    const json& first = functions.at(0).at("instructions").at(0);
    EXPECT_EQ(first.at("samples"), 1);
    EXPECT_EQ(first.at("inlined").at(0).at("function"), "tick");
  }
  EXPECT_EQ(build_profile(Recording::open(data), {.symbols = {.vmlinux = vmlinux}}).sites.at(0).linked_address,
            schedule.address);
  EXPECT_THAT(run_perfmill({"annotate", data, "--kallsyms", list}).out,
              HasSubstr("give --vmlinux, or record with --kcore"));
}

TEST_F(AnnotatedKernel, TakesItsCodeFromAKcoreCopy) {
  record();
  std::filesystem::create_directory(folder / "kcore_dir");
  folder.write("kcore_dir/kallsyms", kallsyms());
  // Like perf's copy, this has segments at the running kernel's addresses, and no sections.
  elf::shell(folder, "objcopy --change-addresses " + std::to_string(kShift) + ' ' + vmlinux +
                         " moved && llvm-objcopy --strip-sections moved kcore_dir/kcore");
  const Texts texts = texts_of(annotated({"schedule", folder.path()}).at(0));
  std::vector<std::uint64_t> expected = addresses_in(listed);
  for (std::uint64_t& address : expected) address += kShift;
  EXPECT_EQ(addresses_in(texts), expected);
  EXPECT_EQ(texts.rbegin()->second, "ret");
}

TEST(Annotate, TakesAModulesCodeFromItsFile) {
  const std::string path = bundled("kernel/demo-fs.ko");
  const Texts listed = listed_by("objdump", "-j .text " + path);
  RecordingBuilder builder;
  builder.event({.name = "cycles", .ids = {1}});
  constexpr std::uint64_t kStart = 0xffffffffc0000000;
  builder.kernel_record(PERF_RECORD_MMAP, builder.encoder().u32(~0U).u32(0).words({kStart, 0x1000, 0}).cstr(path), {},
                        PERF_RECORD_MISC_KERNEL);
  builder.sample(0, {.ip = kStart, .time = 1, .misc = PERF_RECORD_MISC_KERNEL});
  const TempDir folder;
  Annotator annotator(Recording::open(folder.write("perf.data", builder.build())));
  const Annotation annotation = annotator.annotate(0);
  ASSERT_FALSE(annotation.code.empty());
  for (const Annotation::Instruction& each : annotation.instructions) EXPECT_TRUE(listed.contains(each.address));
  EXPECT_THAT(annotation.remarks, ElementsAre(HasSubstr("unlinked")));
}

}  // namespace
}  // namespace perfmill::test::annotating
