// simpleperf's own tables. The addresses follow the description of its file format.

#include <gtest/gtest.h>

#include "symbols/image_cache.hpp"
#include "symbols/named_addresses.hpp"

namespace perfmill::test {
namespace {

constexpr std::uint64_t kStart = 0x7000'0000;

/// The name of an address in a mapping of the file from its offset 0x3000, on a machine that does not have the file.
std::string name_at(std::uint64_t address, const SimpleperfFile& file, const Binary& binary) {
  const TempDir nothing;
  symbols::Environment environment{.options = {.symfs = nothing.path()}};
  environment.metadata.simpleperf_files = {{.path = "/other", .symbols = {{0, ~0U, "other"}}}, file};
  environment.metadata.simpleperf_files.front().kind = SimpleperfFileKind::elf;
  symbols::ImageCache images(environment);
  const symbols::LoadedImage& loaded = images.get(binary);
  if (!loaded.image) return std::string(name_of(loaded.status));
  return describe(loaded.image->symbol({.start = kStart, .end = kStart + 0x10000, .file_offset = 0x3000}, address, 0));
}

std::string name_at(std::uint64_t address, const SimpleperfFile& file) {
  return name_at(address, file, {.path = file.path, .name = file.path});
}

TEST(EmbeddedSymbols, OfALibraryGoByTheFileOffsetOfItsCode) {
  SimpleperfFile file{"/system/lib64/libc.so", SimpleperfFileKind::elf, 0x5100, 0x3100};
  file.symbols = {{0x5200, 0x10, "_ZN3art3runEv"}, {0x5300, 0, "unsized"}, {0x5400, 0x10, "far"}};
  EXPECT_EQ(name_at(kStart + 0x404, file), "far+0x4");
  EXPECT_TRUE(name_at(kStart + 0x204, file).starts_with("art::run"));
  EXPECT_EQ(name_at(kStart + 0x210, file), "?");
  EXPECT_EQ(name_at(kStart + 0x380, file), "?");
  file.min_address_offset.reset();  // Old versions take the mapping to start with the code.
  EXPECT_EQ(name_at(kStart + 0x304, file), "far+0x4");
}

TEST(EmbeddedSymbols, OfADexFileGoByFileOffset) {
  const SimpleperfFile file{.path = "/app.vdex", .kind = SimpleperfFileKind::dex, .symbols = {{0x3020, 8, "Main.run"}}};
  EXPECT_EQ(name_at(kStart + 0x22, file), "Main.run+0x2");
}

TEST(EmbeddedSymbols, OfCompiledJavaGoByAddress) {
  SimpleperfFile file{"perf.data_jit_app_cache:100-200", SimpleperfFileKind::elf, 0, 0};
  file.symbols = {{kStart + 0x20, 8, "Main.run"}};
  EXPECT_EQ(name_at(kStart + 0x22, file), "Main.run+0x2");
}

TEST(EmbeddedSymbols, OfTheKernelGoByAddressAndOfAModuleByItsStart) {
  const SimpleperfFile kernel{.path = "[kernel.kallsyms]", .symbols = {{kStart + 0x40, 8, "schedule"}}};
  EXPECT_EQ(name_at(kStart + 0x41, kernel, {.kind = BinaryKind::kernel, .path = "[kernel.kallsyms]_text"}),
            "schedule+0x1");
  SimpleperfFile module{"/vendor/wlan.ko", SimpleperfFileKind::module, 0x10, 0x1010};
  module.symbols = {{0x80, 8, "transmit"}};
  EXPECT_EQ(name_at(kStart + 0x1082, module, {.kind = BinaryKind::module, .path = module.path, .name = "[wlan]"}),
            "transmit+0x2");
}

TEST(EmbeddedSymbols, AreNotUsedForAnotherFile) {
  const SimpleperfFile file{.path = "/a", .kind = SimpleperfFileKind::elf, .symbols = {{0, 8, "f"}}};
  EXPECT_EQ(name_at(kStart, file, {.path = "/b", .name = "/b"}), "missing");
}

}  // namespace
}  // namespace perfmill::test
