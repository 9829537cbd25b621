// Call frame information as real toolchains write it, against readelf's reading of the same files.
#include <gmock/gmock.h>

#include <sstream>

#include "support/process.hpp"
#include "symbols/elf_support.hpp"
#include "symbols/stack/unwind_table.hpp"

namespace perfmill::test::elf {
namespace {

/// The frame address at the start of each row of readelf's tables, such as `rsp+8`.
std::map<std::uint64_t, std::string> frame_addresses_by_readelf(const TempDir& directory, const std::string& file) {
  std::map<std::uint64_t, std::string> rows;
  for (const std::string& line : lines_of(shell(directory, "readelf --debug-dump=frames-interp " + file))) {
    std::istringstream words(line);
    std::uint64_t address = 0;
    std::string frame_address;
    words >> std::hex >> address >> frame_address;
    if (address != 0 && (frame_address.starts_with("rsp+") || frame_address.starts_with("rbp+")))
      rows[address] = frame_address;
  }
  return rows;
}

void expect_frame_addresses(const std::string& path, const std::map<std::uint64_t, std::string>& rows) {
  ASSERT_GT(rows.size(), 20U);
  const auto file = symbols::ElfFile::open(path);
  const symbols::UnwindTable table(*file, nullptr);
  const auto& segments = file->segments();
  const auto& code = *std::ranges::find(segments, true, &symbols::ElfSegment::is_executable);
  for (const auto& [address, expected] : rows) {
    const symbols::Rule rule = table.describe(address - code.address + code.file_offset).rules.frame_address;
    ASSERT_EQ((rule.source == 7   ? "rsp+"
               : rule.source == 6 ? "rbp+"
                                  : "?") +
                  std::to_string(rule.offset),
              expected)
        << path << " at " << std::hex << address;
  }
}

#ifdef __x86_64__
TEST(CallFrames, AgreeWithReadelfInEachKindOfSection) {
  const TempDir directory;
  write_sources(directory);
  shell(directory,
        "for n in $(seq 40); do echo \"int f$n(int (*g)(int), int x) { return g(x) + g($n) * x; }\"; done >more.c");
  shell(directory,
        "g++ -O2 -fPIC -shared main.cpp other.cpp -xc more.c -o eh && llvm-objcopy --strip-sections eh bare");
  expect_frame_addresses(directory / "eh", frame_addresses_by_readelf(directory, "eh"));
  expect_frame_addresses(directory / "bare", frame_addresses_by_readelf(directory, "eh"));
  shell(directory, "gcc -O2 -g -fPIC -shared -fno-asynchronous-unwind-tables -Wl,--no-eh-frame-hdr more.c -o debug");
  const auto rows = frame_addresses_by_readelf(directory, "debug");
  for (const std::string compression : {"none", "zlib", "zlib-gnu", "zstd"}) {
    shell(directory, "objcopy --compress-debug-sections=" + compression + " debug " + compression);
    expect_frame_addresses(directory / compression, rows);
  }
}

TEST(CallFrames, EndASymbolThatHasNoSize) {
  const TempDir directory;
  directory.write("l.c", R"(
asm(".text; .globl sizeless; .type sizeless, @function; sizeless: nop; nop; ret");
static __attribute__((noipa)) int hidden(int x) { return x + 1; }
int api(int x) { return hidden(x) * 2; })");
  shell(directory, "gcc -O1 -fPIC -shared l.c -o whole.so && strip whole.so -o stripped.so");
  const Process process(directory / "stripped.so");
  const std::uint64_t hidden = function_of(directory / "whole.so", "hidden").address;
  EXPECT_EQ(process.symbol(hidden - 1), "sizeless+2");
  EXPECT_EQ(process.symbol(hidden), "");
}
#endif

}  // namespace
}  // namespace perfmill::test::elf
