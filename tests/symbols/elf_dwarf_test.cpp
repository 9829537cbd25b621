#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <sstream>
#include <thread>

#include "support/process.hpp"
#include "symbols/elf_support.hpp"
#include "symbols/kernel/kernel_files.hpp"

namespace perfmill::test::elf {
namespace {

/// By address, a line `FUNCTION FILE:LINE` for each frame.
using Stacks = std::map<std::uint64_t, std::vector<std::string>>;

const SymbolOptions with_lines{.demangle = false, .source_lines = true};

/// The outermost function is left out: addr2line takes it from the symbol table.
std::string describe(std::string_view function, bool is_inlined, const std::string& place) {
  return std::string(is_inlined ? function : "") + ' ' + std::filesystem::path(place).lexically_normal().string();
}

/// Of every byte of the program's own functions. It is LLVM's, as GNU's mistakes the files of some DWARF 5.
Stacks stacks_by_addr2line(const std::string& path) {
  std::ostringstream addresses;
  for (const Function& function : functions_of(path)) {
    if (!function.name.starts_with("_Z") && !function.name.starts_with("main")) continue;
    for (std::uint64_t at = 0; at < function.size; ++at) addresses << std::hex << function.address + at << '\n';
  }
  const std::vector<std::string> lines = lines_of(run({"llvm-addr2line", "-afi", "-e", path}, addresses.str()).out);
  Stacks stacks;
  for (std::size_t at = 0; at < lines.size();) {
    std::vector<std::string>& stack = stacks[std::stoull(lines[at++], nullptr, 16)];
    for (bool is_inlined = true; is_inlined; at += 2) {
      is_inlined = at + 2 < lines.size() && !lines[at + 2].starts_with("0x");
      stack.push_back(describe(lines[at], is_inlined, lines[at + 1].substr(0, lines[at + 1].find(" (discr"))));
    }
  }
  EXPECT_TRUE(std::ranges::any_of(stacks, [](const auto& stack) { return stack.second.size() == 3; }));
  return stacks;
}

std::vector<std::string> describe(const std::vector<Frame>& frames) {
  std::vector<std::string> lines;
  lines.reserve(frames.size());
  for (const Frame& frame : frames) {
    lines.push_back(
        describe(frame.function, frame.is_inlined, std::string(frame.file) + ':' + std::to_string(frame.line)));
  }
  return lines;
}

void expect_stacks(const Process& process, const Stacks& expected) {
  for (const auto& [address, stack] : expected) {
    ASSERT_EQ(describe(process.frames(address)), stack) << "at 0x" << std::hex << address;
  }
}

class ElfDwarf : public testing::Test {
 protected:
  ElfDwarf() { write_sources(directory); }

  /// Builds `program`, and says what is in it.
  Stacks build(const std::string& compiler) {
    shell(directory, compiler + " -O2 -g -c main.cpp other.cpp; " + compiler + " main.o other.o -o program");
    return stacks_by_addr2line(program);
  }

  std::size_t deepest(const Stacks& stacks, const SymbolOptions& options) const {
    const Process process(program, options);
    std::size_t depth = 0;
    for (const auto& stack : stacks) depth = std::max(depth, process.frames(stack.first).size());
    return depth;
  }

  const TempDir directory;
  const std::string program = directory / "program";
};

TEST_F(ElfDwarf, AgreesWithAddr2line) {
  for (const std::string compiler : {
           "g++ -gdwarf-4 -no-pie",
           "g++ -gdwarf-5 -ffunction-sections -Wl,--gc-sections",
           "g++ -gdwarf64 -fuse-ld=mold",
           "g++ -flto",
           "clang++ -gdwarf-4",
           "clang++ -gdwarf-5 -ffunction-sections -Wl,--gc-sections -fuse-ld=lld",
           "clang++ --target=powerpc-linux-gnu -fPIC -shared -nostdlib -fuse-ld=lld",
       }) {
    SCOPED_TRACE(compiler);
    const Stacks expected = build(compiler);
    expect_stacks(Process(program, with_lines), expected);
  }
}

TEST_F(ElfDwarf, TakesNothingFromAFunctionThatWasDiscarded) {
  // Its DWARF starts at address 0, and reaches over all the live code.
  const std::string compiler = "g++ -ffunction-sections -Wl,--gc-sections";
  const Stacks expected = build(compiler);
  std::string large = "void large() {\n";
  for (int line = 0; line < 800; ++line) large += "sink = " + std::to_string(line) + ";\n";
  directory.write("other.cpp", read_file(directory / "other.cpp") + large + "}\n");
  shell(directory, compiler + " -O2 -g -c other.cpp; " + compiler + " main.o other.o -o program");
  expect_stacks(Process(program, with_lines), expected);
}

TEST_F(ElfDwarf, IsReadFromCompressedSections) {
  const Stacks expected = build("g++");
  for (const std::string kind : {"zlib", "zlib-gnu", "zstd"}) {
    SCOPED_TRACE(kind);
    shell(directory, "objcopy program packed --compress-debug-sections=" + kind);
    expect_stacks(Process(directory / "packed", with_lines), expected);
  }
}

TEST_F(ElfDwarf, IsReadInAnyOrderFromALongCompressedSection) {
  // Units of 100 kB without entries, so many that those of the program are far apart and have to be unpacked again.
  directory.write("filler.s", R"(.section .debug_info
.rept 40
.4byte 100000
.fill 100000, 1, 0
.endr
.section .note.GNU-stack
)");
  for (const std::string compiler : {"g++", "clang++", "g++ -flto"}) {
    SCOPED_TRACE(compiler);
    const Stacks expected = build(compiler);
    shell(directory, "as filler.s -o filler.o; " + compiler + " filler.o main.o filler.o other.o filler.o -o long;" +
                         "objcopy long --compress-debug-sections=zlib");
    expect_stacks(Process(directory / "long", with_lines), expected);
    const Process backwards(directory / "long", with_lines);
    EXPECT_EQ(describe(backwards.frames(expected.rbegin()->first)), expected.rbegin()->second);
    expect_stacks(backwards, expected);

    // Without lines, a thread that waits for the stream reads ahead.
    const Process shared(directory / "long", {.demangle = false});
    const auto expect_functions = [&] {
      for (const auto& [address, stack] : std::vector(expected.rbegin(), expected.rend())) {
        const std::vector<Frame> frames = shared.frames(address);
        ASSERT_EQ(frames.size(), stack.size());
        EXPECT_THAT(stack[0], testing::StartsWith(std::string(frames[0].is_inlined ? frames[0].function : "") + ' '));
      }
    };
    const std::jthread other(expect_functions);
    expect_functions();
  }
}

TEST_F(ElfDwarf, IsRefusedIfItsChecksumIsWrong) {
  const std::uint64_t address = build("g++").begin()->first;
  shell(directory, "objcopy program --compress-debug-sections=zlib");
  const std::string intact = read_file(program);
  for (const std::string name : {".debug_info", ".debug_abbrev", ".debug_line"}) {
    SCOPED_TRACE(name);
    std::string damaged = intact;
    const auto file = symbols::ElfFile::open(program);
    damaged[file->section(name)->file_offset + file->section(name)->size - 1] ^= 1;
    directory.write("damaged", damaged);
    const Process process(directory / "damaged", with_lines);
    EXPECT_THAT(process.frames(address), testing::IsEmpty());
    EXPECT_THAT(process.shortfall(address), testing::HasSubstr("cannot be read"));
  }
}

/// A library of one function, with one unit of DWARF 4 whose children are `entries`. Abbreviation 2 is a function with
/// a range list, and 3 has a form that does not exist.
std::uint64_t build_unit(const TempDir& directory, const std::string& entries, int version = 4) {
  directory.write("unit.s", R"(.text
.type f, %function
f: .fill 16, 1, 0
.size f, 16
.section .debug_abbrev
.byte 1, 0x11, 1, 0x11, 1, 0x12, 6, 0, 0,  2, 0x2e, 0, 0x55, 0x17, 0, 0,  3, 0x34, 0, 3, 0x7f, 0, 0,  0
.section .debug_ranges
.rept 100000
.8byte 1, 2
.endr
.8byte 0, 0
.section .debug_info
.4byte 2f - 1f
1: .2byte )" + std::to_string(version) +
                                "\n.4byte 0\n.byte 8, 1\n.8byte f\n.4byte 16\n" + entries + "\n.byte 0\n2:\n");
  shell(directory, "gcc -shared -nostdlib unit.s -o program");
  return function_of(directory / "program", "f").address;
}

TEST_F(ElfDwarf, TellsOfAUnitThatItCannotReadToItsEnd) {
  const auto shortfall = [&](const std::string& entries, int version = 4) {
    const std::uint64_t address = build_unit(directory, entries, version);
    const Process process(program);
    process.frames(address);
    return process.shortfall(address);
  };
  EXPECT_EQ(shortfall(".byte 2, 0, 0, 0, 0"), "");
  const auto is_told = testing::HasSubstr("a unit of the DWARF");
  EXPECT_THAT(shortfall(".byte 9"), is_told) << "an unknown abbreviation";
  EXPECT_THAT(shortfall(".byte 3"), is_told) << "an unknown form";
  EXPECT_THAT(shortfall("", 9), is_told) << "an unknown version";
  EXPECT_THAT(shortfall(".rept 100000\n.byte 2, 0, 0, 0, 0\n.endr"), is_told) << "ten billion ranges";
}

TEST_F(ElfDwarf, HasTheUnitsThatArangesLeavesOut) {
  shell(directory, "g++ -O2 -g -c main.cpp; clang++ -O2 -g -c other.cpp; g++ main.o other.o -o program");
  // llvm-addr2line is asked without the section, so that its own way with a partial one does not count.
  shell(directory, "objcopy program unlisted --remove-section=.debug_aranges");
  expect_stacks(Process(program, with_lines), stacks_by_addr2line(directory / "unlisted"));
}

TEST_F(ElfDwarf, IsReadFromSplitFilesAndPackages) {
  for (const std::string compiler : {"g++ -gdwarf-4", "g++ -gdwarf-5", "clang++ -gdwarf-4 -ffunction-sections",
                                     "clang++ -gdwarf-5 -ffunction-sections"}) {
    SCOPED_TRACE(compiler);
    const Stacks expected = build(compiler);
    shell(directory,
          compiler + " -O2 -g -gsplit-dwarf -c main.cpp other.cpp; " + compiler + " main.o other.o -o program");
    expect_stacks(Process(program, with_lines), expected);

    shell(directory, "mkdir -p moved; mv *.dwo moved");
    EXPECT_EQ(deepest(expected, with_lines), 1);
    EXPECT_THAT(Process(program).shortfall(function_of(program, "_Z5otheri").address),
                testing::HasSubstr("main.dwo were not found"));
    SymbolOptions options = with_lines;
    options.debug_directories = {directory / "moved"};
    expect_stacks(Process(program, options), expected);

    if (compiler == "g++ -gdwarf-5") continue;  // Neither packager of Debian 12 can read it.
    shell(directory, "llvm-dwp moved/*.dwo -o program.dwp");
    expect_stacks(Process(program, with_lines), expected);
    shell(directory, "rm program.dwp");
  }
}

TEST_F(ElfDwarf, IgnoresTheSplitFileOfAnotherBuild) {
  const Stacks stacks = build("g++ -gsplit-dwarf");
  shell(directory, "g++ -O2 -g -gsplit-dwarf -Dmiddle=renamed -c main.cpp; rm other.dwo");
  ASSERT_EQ(::mkfifo((directory / "other.dwo").c_str(), 0600), 0);
  EXPECT_EQ(deepest(stacks, with_lines), 1);
  EXPECT_THAT(Process(program).shortfall(function_of(program, "main").address),
              testing::HasSubstr("main.dwo is of another build"));
}

TEST_F(ElfDwarf, FollowsTheLinkToWhatDwzShared) {
  for (const auto& [compiler, dwz] : {std::pair("g++ -gdwarf-4", "dwz"), std::pair("g++ -gdwarf-5", "dwz -5")}) {
    SCOPED_TRACE(dwz);
    const Stacks expected = build(compiler);
    shell(directory, "cp program twin; rm -f common.debug; " + std::string(dwz) + " -m common.debug -r program twin");
    expect_stacks(Process(program, with_lines), expected);

    // Without it the names are unknown, and a FIFO in its place is not opened.
    for (const auto& [replacement, reason] : {std::pair("cp twin", "common.debug is of another build"),
                                              std::pair("mkfifo", "common.debug was not found")}) {
      shell(directory, "rm common.debug; " + std::string(replacement) + " common.debug");
      const Process process(program, with_lines);
      for (const auto& stack : expected) {
        for (const Frame& frame : process.frames(stack.first)) {
          if (!frame.is_inlined) continue;
          EXPECT_EQ(frame.function, "");
          EXPECT_THAT(process.shortfall(stack.first), testing::HasSubstr(reason));
        }
      }
    }
  }
}

TEST_F(ElfDwarf, ReadsADwzFileThatHasOnlyStrings) {
  directory.write("a.c",
                  "static inline int tripled(int x) { return x * 3; }\nint main(int c) { return tripled(c); }\n");
  for (const std::string dwz : {"dwz", "dwz -5"}) {
    shell(directory, "gcc -O2 -g a.c -o program; cp program twin; " + dwz + " -m common program twin");
    ASSERT_THAT(shell(directory, "readelf -S common"), testing::Not(testing::HasSubstr(".debug_info")));
    EXPECT_EQ(Process(program).frames(function_of(program, "main").address).at(0).function, "tripled") << dwz;
  }
}

TEST_F(ElfDwarf, HasLinesForAUnitWithoutAddresses) {
  // The unit is as `perf inject --jit` writes it.
  directory.write("jitted.s", R"(.file 1 "toy.src"
.text
.type generated, %function
generated:
.loc 1 7
nop
.loc 1 8
nop
.size generated, . - generated
.section .debug_abbrev
.byte 1, 0x11, 0, 0x10, 6, 0, 0, 0
.section .debug_info
.4byte 12
.2byte 2
.4byte 0
.byte 8, 1
.4byte 0
)");
  shell(directory, "gcc -shared -nostdlib jitted.s -o program");
  const Function generated = function_of(program, "generated");
  const Process process(program, with_lines);
  EXPECT_THAT(describe(process.frames(generated.address)), testing::ElementsAre(" toy.src:7"));
  EXPECT_THAT(describe(process.frames(generated.address + generated.size - 1)), testing::ElementsAre(" toy.src:8"));
}

TEST_F(ElfDwarf, TakesNothingFromAFileThatIsOverwritten) {
  const Stacks stacks = build("g++");
  shell(directory, "cp program old; g++ -O2 -g -Dmiddle=mangle -Dinner=other main.cpp -c -o new");
  const auto& [address, stack] =
      *std::ranges::find_if(stacks, [](const auto& each) { return each.second.size() == 3; });
  for (const std::string change : {"cp new program", ": > program", "dd if=new of=program conv=notrunc"}) {
    SCOPED_TRACE(change);
    shell(directory, "cp old program; touch -d yesterday program");
    const Process unread(program, with_lines);
    const Process process(program, with_lines);
    const std::vector<Frame> before = process.frames(address);
    const std::string symbol = process.symbol(address);
    // A write without truncation may take a clock tick to show.
    shell(directory, change + "; sleep 0.02");
    EXPECT_EQ(describe(before), stack);
    for (const Process* each : {&process, &unread}) {
      EXPECT_EQ(each->symbol(address), each == &process ? symbol : "");
      EXPECT_THAT(each->frames(address), testing::IsEmpty());
      EXPECT_THAT(each->shortfall(address), testing::HasSubstr("was changed while it was read"));
    }
  }
  // A file that only takes the name leaves the old one whole.
  shell(directory, "cp old program");
  const Process process(program, with_lines);
  shell(directory, "mv new program");
  expect_stacks(process, stacks);
}

TEST(ElfMapping, TurnsToZerosWhenItsFileShrinksAndLeavesOtherFaultsAlone) {
  const TempDir directory;
  shell(directory, "cp /bin/sh program");
  const auto file = symbols::ElfFile::open(directory / "program");
  const io::File other = symbols::open_regular(directory / "program");
  void* const foreign = ::mmap(nullptr, 1, PROT_READ, MAP_PRIVATE, other.descriptor(), 0);
  const Bytes bytes = file->bytes();
  shell(directory, "mv program moved; : > moved");
  EXPECT_EQ(std::ranges::count(bytes, std::byte{0}), bytes.size());
  EXPECT_TRUE(file->has_changed());
  EXPECT_DEATH(std::exit(*static_cast<volatile char*>(foreign)), "");
  ::munmap(foreign, 1);
}

TEST_F(ElfDwarf, IsRelocatedInAModule) {
  for (const std::string compiler : {"g++ -gdwarf-4 -gz", "g++ -gdwarf-5", "clang++ --target=aarch64_be-linux-gnu"}) {
    SCOPED_TRACE(compiler);
    // Linked with its one section of code at a known address, it is something that addr2line can be asked about.
    constexpr std::uint64_t kText = 0x400000;
    shell(directory, compiler +
                         " -O2 -g -Dcold=noinline -c other.cpp -o demo.ko;"
                         "ld.lld demo.ko -o program -Ttext=0x400000 --unresolved-symbols=ignore-all --noinhibit-exec");
    const Binary module{.kind = BinaryKind::module, .path = directory / "demo.ko"};
    const symbols::LoadedImage loaded = symbols::load_module_file(module, {with_lines});
    ASSERT_NE(loaded.image, nullptr) << loaded.reason;
    for (const auto& [address, stack] : stacks_by_addr2line(program)) {
      std::vector<Frame> frames;
      loaded.image->source({.start = kText}, address, 0, frames);
      ASSERT_EQ(describe(frames), stack) << "at 0x" << std::hex << address;
    }
  }
}

TEST_F(ElfDwarf, GivesOnlyWhatIsAskedFor) {
  const Stacks stacks = build("g++");
  const auto& [address, stack] =
      *std::ranges::find_if(stacks, [](const auto& each) { return each.second.size() == 3; });

  const Process inlines(program);
  const std::vector<Frame> frames = inlines.frames(address);
  ASSERT_EQ(frames.size(), 3);
  EXPECT_EQ(frames[0].function, "int steps::inner<int>(int)");
  EXPECT_EQ(frames[1].function, "steps::Walker::middle(int) const");
  EXPECT_EQ(frames[0].file, "");

  const Process lines(program, {.inline_frames = false, .source_lines = true});
  ASSERT_EQ(lines.frames(address).size(), 1);
  EXPECT_EQ(lines.frames(address)[0].function, "");
  EXPECT_THAT(stack[0], testing::EndsWith("steps.hpp:" + std::to_string(lines.frames(address)[0].line)));
  EXPECT_EQ(deepest(stacks, {.inline_frames = false}), 0);
}

TEST_F(ElfDwarf, AnswersSeveralThreadsAtOnce) {
  const Stacks expected = build("g++");
  const Process process(program, with_lines);
  std::vector<std::jthread> threads(4);
  for (std::jthread& thread : threads) thread = std::jthread([&] { expect_stacks(process, expected); });
}

TEST_F(ElfDwarf, SurvivesDamageAnywhere) {
  const Stacks stacks = build("g++ -gdwarf-4 -gsplit-dwarf -fuse-ld=lld");
  shell(directory, "llvm-dwp *.dwo -o program.dwp; rm *.dwo");
  const Mapping whole{.end = 1 << 20, .is_executable = true};
  std::size_t frames_found = 0;
  for (const std::string name : {"program", "program.dwp"}) {
    const std::string intact = read_file(directory / name);
    for (std::size_t at = 0; at < intact.size(); at += 29) {
      std::string damaged = intact;
      damaged[at] = static_cast<char>(~damaged[at]);
      directory.write(name, damaged);
      const symbols::LoadedImage loaded = symbols::load_elf(binary_at(program), {with_lines});
      ASSERT_EQ(loaded.reason.empty(), loaded.status == BinaryStatus::ok) << name << ' ' << at;
      std::vector<Frame> frames;
      for (std::uint64_t offset = 0; loaded.image && offset < 4096; offset += 16) {
        loaded.image->source(whole, offset, 0, frames);
      }
      frames_found += frames.size();
    }
    directory.write(name, intact);
  }
  EXPECT_GT(frames_found, stacks.size());
}

}  // namespace
}  // namespace perfmill::test::elf
