#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"
#include "symbols/image.hpp"

namespace perfmill::test::elf {

/// The output of a shell command, run in `directory`. Throws unless it succeeds.
std::string shell(const TempDir& directory, const std::string& command);

/// Writes `main.cpp` and `other.cpp`, a program whose functions are inlined several deep and have code in pieces.
void write_sources(const TempDir& directory);

struct Function {
  std::string name;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
};

/// The functions that have a size, according to nm.
std::vector<Function> functions_of(const std::string& path);
Function function_of(const std::string& path, std::string_view name);
/// According to readelf.
std::string build_id_of(const std::string& path);

Binary binary_at(const std::string& path, std::string_view build_id = {});

/// The code of a binary as the kernel would map it, according to readelf, and what perfmill loads for it.
class Process {
 public:
  /// `layout` is the path of the binary as it ran.
  Process(const std::string& layout, const Binary& binary, const symbols::Environment& environment);
  explicit Process(const std::string& path, const SymbolOptions& options = {})
      : Process(path, binary_at(path), {options}) {}

  // These take link-time addresses.
  /// As `name+offset`, or empty.
  std::string symbol(std::uint64_t address) const;
  std::vector<Frame> frames(std::uint64_t address) const;
  /// The reason of the image's shortfall there, or empty.
  std::string shortfall(std::uint64_t address) const;

  symbols::LoadedImage loaded;

 private:
  static constexpr std::uint64_t kBias = 0x55550000;
  Mapping mapping_;
};

}  // namespace perfmill::test::elf
