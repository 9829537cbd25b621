#include <algorithm>
#include <array>
#include <limits>

#include "symbols/image.hpp"
#include "symbols/symbol_table.hpp"

namespace perfmill::symbols {
namespace {

/// ART's compiled methods come in ELF files that are linked at the addresses where they run.
bool holds_jit_code(std::string_view path) {
  return std::ranges::any_of(std::array{"_jit_app_cache", "_jit_zygote_cache", "[JIT app cache]", "[JIT zygote cache]"},
                             [path](std::string_view mark) { return path.find(mark) != std::string_view::npos; });
}

/// The symbols that simpleperf found on the device.
class EmbeddedImage final : public Image {
 public:
  EmbeddedImage(const SimpleperfFile& file, bool demangle)
      : kind_(holds_jit_code(file.path) ? SimpleperfFileKind::symbol_map : file.kind),
        min_address_(file.min_address),
        min_address_offset_(file.min_address_offset),
        table_(demangle) {
    if (min_address_offset_ == std::numeric_limits<std::uint64_t>::max()) min_address_offset_.reset();
    for (const SimpleperfSymbol& symbol : file.symbols) {
      // Only sampled symbols are listed, so one without a size must not reach to the next.
      if (symbol.size != 0) table_.add({.start = symbol.address, .size = symbol.size, .name = symbol.name});
    }
    table_.finish();
  }

  std::optional<SymbolHit> symbol(const Mapping& mapping, std::uint64_t address,
                                  std::uint64_t /*time*/) const override {
    return table_.find(listed_address(mapping, address));
  }

 private:
  std::uint64_t listed_address(const Mapping& mapping, std::uint64_t address) const {
    switch (kind_) {
      case SimpleperfFileKind::elf:
        if (min_address_offset_) return mapping.to_file_offset(address) - *min_address_offset_ + min_address_;
        return address - mapping.start + min_address_;
      case SimpleperfFileKind::module:
        return address - mapping.start - min_address_offset_.value_or(0) + min_address_;
      case SimpleperfFileKind::dex:
        return mapping.to_file_offset(address);
      default:
        return address;
    }
  }

  SimpleperfFileKind kind_;
  std::uint64_t min_address_;
  std::optional<std::uint64_t> min_address_offset_;
  SymbolTable table_;
};

bool describes(const SimpleperfFile& file, const Binary& binary) {
  if (file.symbols.empty()) return false;
  if (binary.kind == BinaryKind::kernel) return file.kind == SimpleperfFileKind::kernel;
  return file.path == binary.path || file.path == binary.name;
}

}  // namespace

LoadedImage load_embedded(const Binary& binary, const Environment& environment) {
  const auto& files = environment.metadata.simpleperf_files;
  const auto file = std::ranges::find_if(files, [&](const SimpleperfFile& each) { return describes(each, binary); });
  if (file == files.end()) return {};
  return {std::make_unique<EmbeddedImage>(*file, environment.options.demangle), BinaryStatus::ok, {}};
}

}  // namespace perfmill::symbols
