// A caller is named by its call, and never by the code that follows the call.
#include <dwarf.h>
#include <gmock/gmock.h>

#include <set>

#include "export/stack_scene.hpp"
#include "perfmill/named_samples.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "symbols/elf_support.hpp"
#include "symbols/stack_support.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

std::string output_on_calls(const std::string& recording, std::vector<std::string> command) {
  command.insert(command.end(), {"-i", bundled_root("calls/" + recording), "--symfs", bundled_root("x86_64")});
  return run_perfmill(command).out;
}

// The chains are those of the source, calls.c.txt.
TEST(StackCallers, FramePointersAndDwarfGiveTheSameCallersOfAnOptimizedProgram) {
  for (const std::string recording : {"fp.data", "dwarf.data"}) {
    std::set<std::string> chains;
    for (const std::string& line : lines_of(output_on_calls(recording, {"convert", "--to-folded", "-"}))) {
      chains.insert(line.substr(0, line.find(' ')));
    }
    EXPECT_THAT(chains, ElementsAre("calls;_start;run;ends_in_call;last", "calls;_start;run;outer;makes_call;first"));
  }
}

TEST(StackCallers, NoOutputShowsCodeThatMadeNoCall) {
  for (const std::vector<std::string>& command :
       {std::vector<std::string>{"report", "--inline", "--json"}, {"convert", "--to-json", "-"}}) {
    const std::string output = output_on_calls("fp.data", command);
    EXPECT_THAT(output, testing::AllOf(HasSubstr("ends_in_call"), HasSubstr("makes_call"))) << command[0];
    EXPECT_THAT(output, Not(testing::AnyOf(HasSubstr("never_run"), HasSubstr("calls_nothing")))) << command[0];
  }
}

TEST(StackCallers, ScriptKeepsPerfsSymbolButNotItsInlinedFrames) {
  const std::string text = output_on_calls("fp.data", {"script"});
  EXPECT_THAT(
      text, testing::AllOf(HasSubstr(" never_run+0x0 "), HasSubstr(" makes_call+0x"), Not(HasSubstr("calls_nothing"))));
}

std::vector<std::string> symbols_of_first_stack(const StackScene& scene) {
  std::vector<std::string> names;
  NamedSamples samples = Recording::open(scene.write()).samples({.symbols = {.symfs = scene.root.path()}});
  for (const SiteAddress& where : samples.next()->sites().addresses) names.emplace_back(where.site->symbol);
  return names;
}

TEST(StackCallers, OnlyWhatFollowsACallIsLookedUpBeforeItsAddress) {
  StackScene scene({"cycles"}, {"before", "sampled", "__restore_rt", "runtime.asyncPreempt", "preempted", "main"});
  // Each address but the third is the first byte of its function.
  scene.sample(0, {kAt(1), kAt(2), kAt(3) + 9, kAt(4), kAt(6)}, 1);
  EXPECT_THAT(symbols_of_first_stack(scene),
              ElementsAre("sampled", "__restore_rt", "runtime.asyncPreempt", "preempted", "main"));
}

TEST(StackCallers, ACallThatEndsANestedSymbolIsThatSymbols) {
  const TempDir root;
  root.write(
      "nested.s",
      ".text\n.type outer, %function\n.type inner, %function\n"
      "outer: .fill 16, 1, 0\ninner: .fill 11, 1, 0\ncall outer\n.fill 32, 1, 0\n.size inner, 16\n.size outer, 64\n");
  elf::shell(root,
             "clang --target=x86_64-linux-gnu -fuse-ld=lld -Wl,-z,separate-loadable-segments -shared -nostdlib "
             "nested.s -o program");
  const std::uint64_t inner = elf::function_of(root / "program", "inner").address;
  RecordingBuilder builder;
  builder.event({.sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN});
  builder.kernel_record(PERF_RECORD_MMAP, builder.encoder().u64(0).words({0, 1 << 20, 0}).cstr("/program"), {},
                        PERF_RECORD_MISC_USER);
  builder.sample(0, {.time = 1, .callchain = {PERF_CONTEXT_USER, inner + 16, inner + 16, inner + 17}});
  const std::string bytes = builder.build();
  NamedSamples samples = open_bytes(bytes).samples({.symbols = {.symfs = root.path()}});
  std::vector<std::string_view> names;
  for (const SiteAddress& where : samples.next()->sites().addresses) names.push_back(where.site->symbol);
  EXPECT_THAT(names, ElementsAre("outer", "inner", "outer"));
}

TEST(StackCallers, AFibersMakerIsNotItsCaller) {
  StackScene scene({"cycles"}, {"maker", "__start_context", "fiber"});
  scene.sample(0, {kAt(2), kAt(1), kAt(0) + 5}, 1);
  EXPECT_THAT(symbols_of_first_stack(scene), ElementsAre("fiber", "__start_context"));
}

TEST(StackCallers, AnInterruptedKernelFunctionKeepsItsFirstInstruction) {
  constexpr std::uint64_t kKernelStart = 0xffffffff81000000;
  const TempDir directory;
  const std::string kallsyms = directory.write("kallsyms",
                                               "ffffffff81000000 T _text\nffffffff81000100 T asm_exc_page_fault\n"
                                               "ffffffff81000200 T dies\nffffffff81000300 T clear_page\n"
                                               "ffffffff81000400 T _etext\n");
  RecordingBuilder builder;
  builder.event({.sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN});
  builder.kernel_record(
      PERF_RECORD_MMAP,
      builder.encoder().u32(~0U).u32(0).words({kKernelStart, 0x400, kKernelStart}).cstr("[kernel.kallsyms]_text"), {},
      PERF_RECORD_MISC_KERNEL);
  builder.sample(
      0, {.time = 1,
          .callchain = {PERF_CONTEXT_KERNEL, kKernelStart + 0x120, kKernelStart + 0x300, kKernelStart + 0x300}});
  const std::string bytes = builder.build();
  NamedSamples samples = open_bytes(bytes).samples({.symbols = {.kallsyms = kallsyms}});
  std::vector<std::string_view> names;
  for (const SiteAddress& where : samples.next()->sites().addresses) names.push_back(where.site->symbol);
  EXPECT_THAT(names, ElementsAre("asm_exc_page_fault", "clear_page", "dies"));
}

// makecontext() puts the first byte of a function under the fiber's entry function.
TEST(StackCallers, AReturnAddressThatNoCallLeftIsTheRootOfAFiber) {
  constexpr std::uint64_t kStackTop = 0x7ff00000;
  const std::vector<std::uint8_t> leaf{DW_CFA_def_cfa, 7, 8, DW_CFA_offset | 16, 1};
  // The function at 0x1100 ends in a call, and the one at 0x1000 does not.
  DumpScene scene({.functions = {{0x1000, leaf}, {0x1100, leaf}, {0x1200, leaf}}, .code = {{0x11fb, {0xe8}}}},
                  "x86_64");
  scene.sample({{8, 0x1210}, {7, kStackTop}}, {0x1200, 0x1100, 0x1050});
  EXPECT_THAT(scene.walk(), ElementsAre(WalkedStack{{0x1210, 0x11ff, 0x1100}, StackEnd::complete}));
}

// By the ELFv2 ABI: a leaf, a function that has made its frame, and one that has also saved the link register.
TEST(StackCallers, PowerpcLosesTheEntryThatIsStale) {
  constexpr unsigned kArchFeature = 6;
  const TempDir root;
  root.write("program",
             encode_program({.machine = EM_PPC64,
                             .return_column = 65,
                             .functions = {{0x1000, {DW_CFA_def_cfa, 1, 0}},
                                           {0x1100, {DW_CFA_def_cfa, 1, 32}},
                                           {0x1200, {DW_CFA_def_cfa, 1, 32, DW_CFA_offset_extended_sf, 65, 0x7e}}}}));
  RecordingBuilder builder;
  builder.event({.sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN})
      .feature(kArchFeature, builder.encoder().str("ppc64le"));
  builder.kernel_record(PERF_RECORD_MMAP, builder.encoder().u64(0).words({0, 0x3000, 0}).cstr("/program"), {},
                        PERF_RECORD_MISC_USER);
  for (const std::uint64_t sampled : {0x1010, 0x1110, 0x1210}) {
    builder.sample(0, {.time = sampled, .callchain = {PERF_CONTEXT_USER, sampled, 0x1404, 0x1504, 0x1604}});
  }
  const std::string bytes = builder.build();
  std::vector<Addresses> stacks;
  for (const WalkedStack& stack : walk_stacks(open_bytes(bytes), {.symfs = root.path()}))
    stacks.push_back(stack.addresses);
  EXPECT_THAT(stacks, ElementsAre(Addresses{0x1010, 0x1404, 0x1504, 0x1604}, Addresses{0x1110, 0x1404, 0x1604},
                                  Addresses{0x1210, 0x1504, 0x1604}));
}

}  // namespace
}  // namespace perfmill::test
