#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <sstream>

#include "support/process.hpp"
#include "symbols/elf_support.hpp"

namespace perfmill::test::elf {
namespace {

constexpr std::string_view kGoProgram = R"(package main

var sink int

func inner(x int) { sink += x * 3 }
func middle(x int) {
	inner(x)
	inner(sink)
}

//go:noinline
func outer(count int) {
	for i := 0; i < count; i++ {
		middle(i)
	}
}
func main() { outer(sink + 5) }
)";

/// In the form of `addr2line -fi`, without the last function's name.
std::string as_addr2line(const std::vector<Frame>& frames) {
  std::string text;
  for (const Frame& frame : frames) {
    if (frame.is_inlined) text.append(frame.function) += '\n';
    text.append(frame.file) += ':' + std::to_string(frame.line) + '\n';
  }
  return text;
}

void expect_frames_of_dwarf(const Process& process, const std::string& full, const Function& function) {
  std::ostringstream addresses;
  std::string found;
  for (std::uint64_t address = function.address; address < function.address + function.size; ++address) {
    addresses << std::hex << address << '\n';
    found += as_addr2line(process.frames(address));
  }
  std::string expected;
  for (const std::string& line : lines_of(run({"llvm-addr2line", "-fi", "-e", full}, addresses.str()).out)) {
    if (line != function.name) expected += line + '\n';
  }
  EXPECT_THAT(expected, testing::HasSubstr("main.inner"));
  EXPECT_EQ(found, expected);
}

TEST(ElfGo, NamesAStrippedProgramAsItsSymbolsAndDwarfDo) {
  const TempDir directory;
  directory.write("main.go", kGoProgram);
  const std::string full = directory / "full";
  // lld leaves all of a PIE's pointers to the loader.
  for (const std::string flags : {"", "-buildmode=pie -ldflags='-linkmode=external -extldflags=-fuse-ld=lld'"}) {
    SCOPED_TRACE(flags);
    shell(directory, "go env GOCACHE | grep -q ^/ || export GOCACHE=$PWD/cache; go build " + flags +
                         " -o full main.go; llvm-strip full -o stripped");
    const Process process(directory / "stripped", {.source_lines = true});
    ASSERT_EQ(process.loaded.status, BinaryStatus::ok) << process.loaded.reason;
    std::size_t checked = 0;
    for (const Function& function : functions_of(full)) {
      if (!function.name.starts_with("main.") && !function.name.starts_with("runtime.(*")) continue;
      if (function.name.find('[') != std::string::npos) continue;  // Some releases shorten generic names.
      ASSERT_EQ(process.symbol(function.address), function.name + "+0");
      ASSERT_EQ(process.symbol(function.address + function.size - 1),
                function.name + '+' + std::to_string(function.size - 1));
      ++checked;
    }
    EXPECT_GT(checked, 100);
    const Function outer = function_of(full, "main.outer");
    expect_frames_of_dwarf(process, full, outer);

    shell(directory, "cp /bin/sh stripped");
    EXPECT_EQ(process.symbol(outer.address), "");
    EXPECT_THAT(process.shortfall(outer.address), testing::HasSubstr("was changed while it was read"));
  }
}

}  // namespace
}  // namespace perfmill::test::elf
