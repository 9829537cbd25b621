#include <dwarf.h>
#include <gmock/gmock.h>

#include "symbols/stack_support.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using enum StackEnd;

constexpr std::uint64_t kDumpStart = 0x7ff00000;

/// A leaf at 0x1000; at 0x1100 a function that saves its return address at the top of two words; the outermost at
/// 0x1200.
ProgramSpec link_register_program(std::uint16_t machine, unsigned word_size, std::uint8_t sp, std::uint8_t link) {
  const auto frame_size = static_cast<std::uint8_t>(2 * word_size);
  return {.machine = machine,
          .word_size = word_size,
          .return_column = link,
          .functions = {{0x1000, {DW_CFA_def_cfa, sp, 0}},
                        {0x1100, {DW_CFA_def_cfa, sp, frame_size, DW_CFA_offset_extended, link, 1}},
                        {0x1200, {DW_CFA_def_cfa, sp, 0, DW_CFA_undefined, link}}}};
}

ProgramSpec arm64_program() {
  ProgramSpec program = link_register_program(EM_AARCH64, 8, 31, 30);
  program.functions[1].rules.push_back(DW_CFA_AARCH64_negate_ra_state);
  program.code = {
      {0x110c, {0, 0, 0, 0x94}}, {0x120c, {0x20, 0, 0x3f, 0xd6}}, {0x1404, {0x68, 0x11, 0x80, 0xd2, 0x01, 0, 0, 0xd4}}};
  return program;
}

const WalkedStack kThreeFrames{{0x1000, 0x110f, 0x120f}, complete};

TEST(StackArchitectures, Arm64StripsAuthenticationCodes) {
  DumpScene scene(arm64_program(), "aarch64");
  scene.sample({{32, 0x1000}, {31, kDumpStart}, {30, 0x1110}}, {0, 0x002a'0000'0000'1210});
  scene.sample({{32, 0x1000}, {31, kDumpStart}, {30, 0x1110}}, {0, 0x0035'a780'0000'1210});  // With 39 bits of address.
  EXPECT_THAT(scene.walk(), ElementsAre(kThreeFrames, kThreeFrames));
}

TEST(StackArchitectures, Arm64LeavesAPltEntry) {
  DumpScene scene(arm64_program(), "aarch64");
  scene.sample({{32, 0x2024}, {31, kDumpStart}, {30, 0x1110}}, {0, 0x1210});
  EXPECT_THAT(scene.walk(), ElementsAre(WalkedStack{{0x2024, 0x110f, 0x120f}, complete}));
}

// After 128 bytes of siginfo and 176 of ucontext come the fault address, x0 to x30, sp and pc.
TEST(StackArchitectures, Arm64CrossesASignalFrameWithoutRules) {
  Addresses stack((128 + 176) / 8 + 1 + 30);
  stack.insert(stack.end(), {0x1110, kDumpStart + 8 * (stack.size() + 3), 0x1000, 0, 0x1210});
  DumpScene scene(arm64_program(), "aarch64");
  scene.sample({{32, 0x1010}, {31, kDumpStart}, {30, 0x1404}}, stack);
  scene.sample({{32, 0x1408}, {31, kDumpStart}}, stack);
  EXPECT_THAT(scene.walk(), ElementsAre(WalkedStack{{0x1010, 0x1404, 0x1000, 0x110f, 0x120f}, complete},
                                        WalkedStack{{0x1408, 0x1000, 0x110f, 0x120f}, complete}));
}

// A frame record does not tell where its frame ends, so the rules of 0x1100 would read the word 0x1010.
TEST(StackArchitectures, Arm64KeepsToFrameRecordsOnceItHasUsedOne) {
  DumpScene scene(arm64_program(), "aarch64");
  scene.sample({{32, DumpScene::kJitCode}, {31, kDumpStart}, {29, kDumpStart}},
               {kDumpStart + 32, 0x1110, 0, 0x1010, 0, 0x1210});
  EXPECT_THAT(scene.walk(), ElementsAre(WalkedStack{{DumpScene::kJitCode, 0x110f, 0x120f}, complete}));
}

TEST(StackArchitectures, ArmDropsTheThumbBitUnderEitherKernel) {
  for (const auto& [name, pc] : std::map<std::string, unsigned>{{"armv7l", 15}, {"aarch64", 32}}) {
    DumpScene scene(link_register_program(EM_ARM, 4, 13, 14), name);
    scene.sample({{pc, 0x1000}, {13, kDumpStart}, {14, 0x1111}}, {0, 0x1211});
    EXPECT_THAT(scene.walk(), ElementsAre(kThreeFrames)) << name;
  }
}

TEST(StackArchitectures, Riscv64) {
  DumpScene scene(link_register_program(EM_RISCV, 8, 2, 1), "riscv64");
  scene.sample({{0, 0x1000}, {2, kDumpStart}, {1, 0x1110}}, {0, 0x1210});
  EXPECT_THAT(scene.walk(), ElementsAre(kThreeFrames));
}

TEST(StackArchitectures, I386UnderEitherKernel) {
  for (const char* name : {"i686", "x86_64"}) {
    DumpScene scene({.machine = EM_386,
                     .word_size = 4,
                     .return_column = 8,
                     .functions = {{0x1000, {DW_CFA_def_cfa, 4, 4, DW_CFA_offset | 8, 1}},
                                   {0x1100, {DW_CFA_def_cfa, 5, 8, DW_CFA_offset | 8, 1}},
                                   {0x1200, {DW_CFA_def_cfa, 4, 4, DW_CFA_undefined, 8}}}},
                    name);
    scene.sample({{8, 0x1000}, {7, kDumpStart}, {6, kDumpStart + 8}}, {0x1110, 0, 0, 0x1210});
    EXPECT_THAT(scene.walk(), ElementsAre(kThreeFrames)) << name;
  }
}

}  // namespace
}  // namespace perfmill::test
