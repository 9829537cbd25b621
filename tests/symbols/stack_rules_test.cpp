// Unwinding through programs and stacks that are laid out here, by DWARF's and each ABI's rules.
#include <dwarf.h>
#include <gmock/gmock.h>

#include <random>

#include "symbols/stack_support.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using enum StackEnd;
using Code = std::vector<std::uint8_t>;

constexpr std::uint64_t kStack = 0x7ff00000;
// perf's numbers for x86.
constexpr unsigned kBx = 1;
constexpr unsigned kBp = 6;
constexpr unsigned kSp = 7;
constexpr unsigned kIp = 8;

const Code kLeaf{DW_CFA_def_cfa, 7, 8, DW_CFA_offset | 16, 1};
const Code kFramed{DW_CFA_def_cfa, 6, 16, DW_CFA_offset | 16, 1, DW_CFA_offset | 6, 2};
const Code kOutermost{DW_CFA_def_cfa, 7, 8, DW_CFA_undefined, 16};

/// With `rules` at 0x1300, and nothing from 0x1400.
ProgramSpec amd64_program(const Code& rules = kLeaf, bool is_signal_frame = false) {
  return {.entry_point = 0x1f00,
          .functions = {{0x1000, kLeaf}, {0x1100, kFramed}, {0x1200, kOutermost}, {0x1300, rules, is_signal_frame}},
          .code = {{0x111b, {0xe8}}, {0x12fb, {0xe8}}, {0x141d, {0xff, 0x50, 0x10}}, {0x201b, {0xe9}}}};
}

TEST(StackRules, FollowsEitherSectionInEitherByteOrder) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    for (const bool uses_debug_frame : {false, true}) {
      ProgramSpec program = amd64_program();
      program.order = order;
      program.uses_debug_frame = uses_debug_frame;
      DumpScene scene(program, "x86_64");
      // The last call is its function's last instruction.
      scene.sample({{kIp, 0x1000}, {kSp, kStack}, {kBp, kStack + 16}}, {0x1120, 0, 0, 0x1300});
      EXPECT_THAT(scene.walk(), ElementsAre(WalkedStack{{0x1000, 0x111f, 0x12ff}, complete}));
    }
  }
}

TEST(StackRules, SaysWhyAStackEnds) {
  DumpScene scene(amd64_program({DW_CFA_def_cfa, 0, 8, DW_CFA_offset | 16, 1}), "x86_64");
  for (const std::uint64_t caller : Addresses{0, 0x1010, 0x9000, DumpScene::kMissingLibrary + 8, 0x1410, 0x1310}) {
    scene.sample({{kIp, 0x1000}, {kSp, kStack}, {0, kStack}}, {caller});
  }
  scene.sample({{kIp, 0x1000}, {kSp, kStack}}, {});
  scene.sample({{kIp, 0x9000}, {kSp, kStack}}, {0x1210});
  scene.sample({{kIp, 0x1000}, {kSp, kStack}}, {0x1f10});
  EXPECT_THAT(scene.walk(),
              ElementsAre(WalkedStack{{0x1000}, complete}, WalkedStack{{0x1000, 0x100f}, stack_dump_exhausted},
                          WalkedStack{{0x1000}, no_mapping}, WalkedStack{{0x1000, 0x10007}, no_binary},
                          WalkedStack{{0x1000, 0x140f}, no_unwind_information},
                          WalkedStack{{0x1000, 0x130f}, bad_frame},  // A call does not preserve rax.
                          WalkedStack{{0x1000}, stack_dump_exhausted}, WalkedStack{{0x9000}, no_mapping},
                          WalkedStack{{0x1000, 0x1f0f}, complete}));
}

TEST(StackRules, IsAtTheDepthLimitOnlyIfThereIsMore) {
  DumpScene scene(amd64_program(), "x86_64");
  scene.sample({{kIp, 0x1000}, {kSp, kStack}}, {0x1010, 0x1210});
  EXPECT_THAT(scene.walk(2), ElementsAre(WalkedStack{{0x1000, 0x100f}, depth_limit}));
  EXPECT_THAT(scene.walk(3), ElementsAre(WalkedStack{{0x1000, 0x100f, 0x120f}, complete}));
}

TEST(StackRules, TakesTheArchitectureFromTheRecordingOrElseTheProgram) {
  for (const auto& [name, expected] : std::map<std::string, WalkedStack>{{"", {{0x1000, 0x120f}, complete}},
                                                                         {"ppc64le", {{}, unsupported_architecture}}}) {
    DumpScene scene(amd64_program(), name);
    scene.sample({{kIp, 0x1000}, {kSp, kStack}}, {0x1210});
    EXPECT_THAT(scene.walk(), ElementsAre(expected));
  }
}

// The dynamic linker's resolver keeps its frame address in rbx.
TEST(StackRules, KeepsPreservedRegistersThatHaveNoRule) {
  DumpScene scene(amd64_program({DW_CFA_def_cfa, 3, 8, DW_CFA_offset | 16, 1}), "x86_64");
  scene.sample({{kIp, 0x1000}, {kSp, kStack}, {kBx, kStack + 16}}, {0x1310, 0, 0x1210});
  EXPECT_THAT(scene.walk(), ElementsAre(WalkedStack{{0x1000, 0x130f, 0x120f}, complete}));
}

TEST(StackRules, KeepsARegisterThatAnEpilogueHasPopped) {
  DumpScene scene(amd64_program({DW_CFA_def_cfa, 7, 8, DW_CFA_offset | 16, 1, DW_CFA_offset | 6, 2}), "x86_64");
  scene.sample({{kIp, 0x1300}, {kSp, kStack}, {kBp, kStack + 8}}, {0x1120, 0, 0x1210});
  EXPECT_THAT(scene.walk(), ElementsAre(WalkedStack{{0x1300, 0x111f, 0x120f}, complete}));
}

// By GNU ld's expression at 0x1300, and without any rules at 0x2000. An entry pushes a word in its first 11 bytes.
TEST(StackRules, LeavesAPltEntry) {
  const Code rules{DW_CFA_def_cfa_expression,
                   11,
                   DW_OP_breg7,
                   8,
                   DW_OP_breg16,
                   0,
                   DW_OP_lit15,
                   DW_OP_and,
                   DW_OP_lit11,
                   DW_OP_ge,
                   DW_OP_lit3,
                   DW_OP_shl,
                   DW_OP_plus,
                   DW_CFA_offset | 16,
                   1};
  for (const std::uint64_t entry : Addresses{0x1310, 0x2010}) {
    DumpScene scene(amd64_program(rules), "x86_64");
    scene.sample({{kIp, entry + 6}, {kSp, kStack}}, {0x1210, 0});
    scene.sample({{kIp, entry + 11}, {kSp, kStack}}, {3, 0x1210});
    EXPECT_THAT(scene.walk(),
                ElementsAre(WalkedStack{{entry + 6, 0x120f}, complete}, WalkedStack{{entry + 11, 0x120f}, complete}));
  }
}

/// Whether a frame address of rsp plus the expression's value is rsp + 8.
bool gives_eight(Code expression) {
  expression.insert(expression.begin(), {DW_CFA_def_cfa_expression, static_cast<std::uint8_t>(expression.size() + 3)});
  expression.insert(expression.end(), {DW_OP_breg7, 0, DW_OP_plus, DW_CFA_offset | 16, 1});
  DumpScene scene(amd64_program(expression), "x86_64");
  scene.sample({{kIp, 0x1300}, {kSp, kStack}}, {0x1210, 0x108});
  return scene.walk().at(0).end == complete;
}

TEST(StackRules, EvaluatesExpressions) {
  EXPECT_TRUE(gives_eight({DW_OP_const1s, 0xf0, DW_OP_const1s, 0xfe, DW_OP_div}));
  EXPECT_TRUE(gives_eight({DW_OP_const1s, 0xe0, DW_OP_lit2, DW_OP_shra, DW_OP_abs}));
  EXPECT_TRUE(
      gives_eight({DW_OP_lit1, DW_OP_lit3, DW_OP_lit20, DW_OP_rot, DW_OP_mul, DW_OP_lit4, DW_OP_mul, DW_OP_minus}));
  EXPECT_TRUE(gives_eight({DW_OP_breg7, 8, DW_OP_deref_size, 1}));
  // Doubles 1 until it is 8.
  EXPECT_TRUE(gives_eight({DW_OP_lit1, DW_OP_dup, DW_OP_plus, DW_OP_dup, DW_OP_lit8, DW_OP_lt, DW_OP_bra, 0xf8, 0xff}));

  EXPECT_FALSE(gives_eight({DW_OP_lit8, DW_OP_lit0, DW_OP_div}));
  EXPECT_FALSE(gives_eight({DW_OP_lit8, DW_OP_plus}));
  EXPECT_FALSE(gives_eight({DW_OP_lit8, DW_OP_skip, 0xfd, 0xff}));
  EXPECT_FALSE(gives_eight({DW_OP_lit8, DW_OP_skip, 0xfc, 0xff}));
}

const Code kSignalReturn{DW_CFA_def_cfa_expression, 3,  DW_OP_breg7, 0,           DW_OP_deref,
                         DW_CFA_expression,         16, 2,           DW_OP_breg7, 8};

TEST(StackRules, CrossesASignalFrame) {
  DumpScene scene(amd64_program(kSignalReturn, true), "x86_64");
  // The signal came at a function's first instruction.
  scene.sample({{kIp, 0x1010}, {kSp, kStack}}, {0x1301, kStack + 32, 0x1000, 0, 0x1210});
  // The handler has a stack of its own.
  scene.sample({{kIp, 0x1010}, {kSp, kStack}}, {0x1301, kStack - 0x8000, 0x1000});
  EXPECT_THAT(scene.walk(), ElementsAre(WalkedStack{{0x1010, 0x1301, 0x1000, 0x120f}, complete},
                                        WalkedStack{{0x1010, 0x1301, 0x1000}, stack_dump_exhausted}));
}

TEST(StackRules, EndsAStackThatGoesInCircles) {
  DumpScene scene(amd64_program(kSignalReturn, true), "x86_64");
  scene.sample({{kIp, 0x1301}, {kSp, kStack}}, {kStack, 0x1301});
  scene.sample({{kIp, 0x1110}, {kSp, kStack}, {kBp, kStack}}, {kStack, 0x1120});
  EXPECT_THAT(scene.walk(SIZE_MAX), testing::Each(testing::Field(&WalkedStack::end, bad_frame)));
}

TEST(StackRules, FollowsTheFramePointerOnlyToWhatACallLeft) {
  constexpr std::uint64_t kJit = DumpScene::kJitCode;
  DumpScene scene(amd64_program(), "x86_64");
  const std::map<unsigned, std::uint64_t> registers{{kIp, kJit}, {kSp, kStack}, {kBp, kStack}};
  scene.sample(registers, {kStack + 16, kJit + 9, kStack + 32, 0x1420, kStack + 48, 0x1120, 0, 0x1210});
  scene.sample(registers, {kStack + 16, kJit + 9});
  scene.sample(registers, {kStack + 16, 0x1100, 0, 0x1210});  // A pointer to a function.
  scene.sample(registers, {42, 0x1120});
  EXPECT_THAT(scene.walk(),
              ElementsAre(WalkedStack{{kJit, kJit + 8, 0x141f, 0x111f, 0x120f}, complete},
                          WalkedStack{{kJit, kJit + 8}, stack_dump_exhausted},
                          WalkedStack{{kJit}, no_unwind_information}, WalkedStack{{kJit}, no_unwind_information}));
}

TEST(StackRules, FollowsTheFramePointerToWhereGoSwitchedStacks) {
  DumpScene scene(amd64_program(), "x86_64");
  scene.add_symbol("runtime.systemstack", 0x1400);
  constexpr std::uint64_t kOtherStack = 0x40000;
  scene.sample({{kIp, DumpScene::kJitCode}, {kSp, kStack}, {kBp, kStack}}, {kOtherStack, 0x1420});
  scene.sample({{kIp, DumpScene::kJitCode}, {kSp, kStack}, {kBp, kStack}}, {kOtherStack, 0x1480});  // After no call.
  EXPECT_THAT(scene.walk(), ElementsAre(WalkedStack{{DumpScene::kJitCode, 0x141f}, complete},
                                        WalkedStack{{DumpScene::kJitCode}, no_unwind_information}));
}

TEST(StackRules, GoesByTheProgramThatIsMappedAtTheTime) {
  DumpScene scene(amd64_program(kLeaf), "x86_64");
  scene.sample({{kIp, 0x1300}, {kSp, kStack}}, {0x1210, 0x1220});
  scene.replace_program(amd64_program({DW_CFA_def_cfa, 7, 16, DW_CFA_offset | 16, 1}));
  scene.sample({{kIp, 0x1300}, {kSp, kStack}}, {0x1210, 0x1220});
  EXPECT_THAT(scene.walk(),
              ElementsAre(WalkedStack{{0x1300, 0x120f}, complete}, WalkedStack{{0x1300, 0x121f}, complete}));
}

TEST(StackRules, ListsOnlyMappedAddressesWhateverTheRulesAndTheStack) {
  std::mt19937 random(1);
  for (int round = 0; round < 200; ++round) {
    Code rules{DW_CFA_def_cfa, 7, 8, DW_CFA_val_expression, 16, 6, DW_OP_breg7, 0, DW_OP_deref};
    for (int i = 0; i < 3; ++i) rules.push_back(static_cast<std::uint8_t>(random() % 0x38));
    DumpScene scene(amd64_program(rules, round % 2 == 0), "x86_64");
    Addresses stack(64);
    for (std::uint64_t& word : stack) word = random() % 4 != 0 ? 0x1000 + random() % 0x500 : kStack + random() % 600;
    scene.sample({{kIp, 0x1300}, {kSp, kStack}, {kBp, kStack + random() % 512}}, stack);
    EXPECT_THAT(scene.walk(SIZE_MAX).at(0).addresses,
                testing::AllOf(testing::SizeIs(testing::Le(70U)), testing::Each(testing::Lt(0x3000U))));
  }
}

}  // namespace
}  // namespace perfmill::test
