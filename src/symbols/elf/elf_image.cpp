#include "symbols/elf/elf_image.hpp"

#include <elf.h>

#include <algorithm>

#include "symbols/elf/dwarf_source.hpp"
#include "symbols/elf/elf_symbols.hpp"
#include "symbols/elf/file_search.hpp"
#include "symbols/elf/plt.hpp"
#include "symbols/stack/unwind_table.hpp"

namespace perfmill::symbols {
namespace {

/// A debug file does not tell where its segments were in the binary. But a mapping of code that is just as large as
/// the one segment of code is that segment.
std::optional<std::uint64_t> address_by_size(const ElfFile& debug, const Mapping& mapping, std::uint64_t address) {
  const std::vector<ElfSegment>& segments = debug.segments();
  if (!mapping.is_executable || std::ranges::count(segments, true, &ElfSegment::is_executable) != 1) return {};
  const ElfSegment& code = *std::ranges::find(segments, true, &ElfSegment::is_executable);
  for (const std::uint64_t page : {4 << 10, 16 << 10, 64 << 10}) {
    const std::uint64_t start = code.address & -page;
    const std::uint64_t end = (code.address + code.memory_size + page - 1) & -page;
    if (end - start == mapping.end - mapping.start) return start + (address - mapping.start);
  }
  return std::nullopt;
}

class ElfImage : public Image {
 public:
  ElfImage(ElfFiles files, const SymbolOptions& options)
      : files_(std::move(files)), symbols_(options.demangle), stubs_(options.demangle) {
    read_symbols();
    if (files_.binary) unwind_table_.emplace(*files_.binary, files_.debug.get());
    if (!options.inline_frames && !options.source_lines) return;
    const ElfFile& file = files_.debug ? *files_.debug : *files_.binary;
    if (std::unique_ptr<ElfFile> own = file.has_dwarf() ? file.reopen() : nullptr) {
      dwarf_ = std::make_unique<DwarfSource>(std::move(own), options, files_.root,
                                             files_.binary ? files_.binary->path() : "");
    }
  }

  bool has_symbols() const { return !symbols_.empty(); }

  std::optional<SymbolHit> symbol(const Mapping& mapping, std::uint64_t address, std::uint64_t) const override {
    const std::optional<std::uint64_t> linked = link_time_address(mapping, address);
    if (!linked) return std::nullopt;
    // Stubs come first, as `_init` has no size and would reach over them.
    if (const std::optional<SymbolHit> stub = stubs_.find(*linked)) return stub;
    const std::optional<SymbolHit> hit = symbols_.find(*linked);
    const bool is_of_later_function =
        hit && !hit->has_size && unwind_table_ && unwind_table_->last_function_start(*linked) > *linked - hit->offset;
    return is_of_later_function ? std::nullopt : hit;
  }

  void source(const Mapping& mapping, std::uint64_t address, std::uint64_t, std::vector<Frame>& frames) const override {
    if (!dwarf_) return;
    if (const auto linked = link_time_address(mapping, address)) dwarf_->find(*linked, frames);
  }

  Bytes build_id() const override {
    const ElfFile* const file = files_.binary ? files_.binary.get() : files_.debug.get();
    return file != nullptr ? file->build_id() : Bytes();
  }

  const UnwindTable* unwind_table() const override { return unwind_table_ ? &*unwind_table_ : nullptr; }

  bool has_dwarf() const override { return dwarf_ != nullptr; }

  std::optional<std::uint64_t> link_time_address(const Mapping& mapping, std::uint64_t address) const override {
    if (!files_.binary) return address_by_size(*files_.debug, mapping, address);
    // A 32-bit process has another vdso under the same name.
    const bool is_vdso = mapping.binary && mapping.binary->kind == BinaryKind::vdso;
    if (is_vdso && files_.binary->is_64_bit() != (mapping.start >> 32 != 0)) return std::nullopt;
    return files_.binary->address_at(mapping.to_file_offset(address));
  }

 private:
  void read_symbols() {
    const ElfFile* const binary = files_.binary.get();
    if (files_.debug && files_.debug->section_of_type(SHT_SYMTAB) != nullptr) {
      add_symbols(*files_.debug, symbols_);
    } else if (binary != nullptr) {
      if (binary->section_of_type(SHT_SYMTAB) == nullptr) {
        if (const std::unique_ptr<ElfFile> mini = open_mini_debug_info(*binary)) add_symbols(*mini, symbols_);
      }
      add_symbols(*binary, symbols_);
    }
    symbols_.finish();
    if (binary != nullptr) add_plt_symbols(*binary, symbols_, stubs_);
    stubs_.finish();
  }

  ElfFiles files_;
  std::optional<UnwindTable> unwind_table_;
  SymbolTable symbols_;
  SymbolTable stubs_;
  std::unique_ptr<DwarfSource> dwarf_;
};

}  // namespace

void complete(ElfFiles& files, const Binary& recorded, const SymbolOptions& options) {
  const ElfFile* const binary = files.binary.get();
  if (binary != nullptr && binary->has_dwarf() && binary->section_of_type(SHT_SYMTAB) != nullptr) return;
  const Bytes build_id = binary != nullptr ? binary->build_id() : Bytes(recorded.build_id);
  files.debug = find_debug_file({build_id, recorded.path, binary, files.root}, options);
}

LoadedImage make_elf_image(ElfFiles files, const SymbolOptions& options) {
  auto image = std::make_unique<ElfImage>(std::move(files), options);
  if (image->has_symbols()) return {std::move(image), BinaryStatus::ok};
  return {std::move(image), BinaryStatus::stripped, "it has no symbols, and no debug file was found"};
}

}  // namespace perfmill::symbols
