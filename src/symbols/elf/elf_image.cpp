#include "symbols/elf/elf_image.hpp"

#include <elf.h>

#include <algorithm>
#include <mutex>

#include "symbols/elf/code_bytes.hpp"
#include "symbols/elf/debuginfod.hpp"
#include "symbols/elf/dwarf_source.hpp"
#include "symbols/elf/elf_symbols.hpp"
#include "symbols/elf/file_search.hpp"
#include "symbols/elf/go_table.hpp"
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

bool has_symtab(const std::unique_ptr<ElfFile>& file) { return file && file->section_of_type(SHT_SYMTAB) != nullptr; }

std::string why_no_debug_file(const ElfFiles& files, const SymbolOptions& options) {
  if (!files.refusal.empty()) return "no debug file could be used: " + files.refusal;
  const bool has_asked = options.debuginfod && files.binary && !files.binary->build_id().empty();
  return has_asked ? "no debug file was found, here or by debuginfod" : "no debug file was found";
}

class ElfImage : public Image {
 public:
  ElfImage(ElfFiles files, const SymbolOptions& options)
      : files_(std::move(files)),
        symbols_(options.demangle),
        stubs_(options.demangle),
        slots_(options.demangle),
        wants_inlined_(options.inline_frames),
        wants_lines_(options.source_lines),
        has_symtab_(has_symtab(files_.debug) || has_symtab(files_.binary)) {
    read_symbols();
    if (files_.binary) unwind_table_.emplace(*files_.binary, files_.debug.get());
    const ElfFile& file = files_.debug ? *files_.debug : *files_.binary;
    const bool wants_dwarf = wants_inlined_ || wants_lines_;
    if (files_.binary && (!has_symtab_ || (wants_dwarf && !file.has_dwarf()))) go_ = GoTable::open(*files_.binary);
    const bool has_mini = files_.binary && files_.binary->section(".gnu_debugdata") != nullptr;
    const std::string beside = go_ ? " and those of its Go code" : has_mini ? " and MiniDebugInfo" : "";
    unnamed_.reason = "it has only exported names" + beside + ", and " + why_no_debug_file(files_, options);
    if (!wants_dwarf) return;
    if (std::unique_ptr<ElfFile> own = file.has_dwarf() ? file.reopen() : nullptr) {
      dwarf_ = std::make_unique<DwarfSource>(std::move(own), options, files_.root,
                                             files_.binary ? files_.binary->path() : "");
    } else if (file.has_dwarf()) {
      no_dwarf_.reason = "its DWARF is not used, as " + file.path() + " could not be opened again";
    } else if (!go_ && !files_.refusal.empty()) {
      no_dwarf_.reason = "it has no inlined functions or lines, as " + why_no_debug_file(files_, options);
    }
  }

  bool has_symbols() const { return !symbols_.empty() || go_; }

  /// Null unless one of them was written to.
  const ElfFile* changed_file() const {
    for (const ElfFile* file : {files_.binary.get(), files_.debug.get()}) {
      if (file != nullptr && file->has_changed()) return file;
    }
    return nullptr;
  }

  std::optional<SymbolHit> symbol(const Mapping& mapping, std::uint64_t address, std::uint64_t) const override {
    const std::optional<std::uint64_t> linked = link_time_address(mapping, address);
    return linked ? symbol_at(*linked) : std::nullopt;
  }

  void source(const Mapping& mapping, std::uint64_t address, std::uint64_t, std::vector<Frame>& frames) const override {
    if (const auto linked = dwarf_ || go_ ? link_time_address(mapping, address) : std::nullopt)
      source_at(*linked, frames);
  }

  FunctionCode code_around(const Site& site, std::uint64_t address) const override {
    if (!site.linked_address) return no_code(site, address, "its place in the file cannot be told");
    const std::optional<SymbolHit> function = function_at(*site.linked_address);
    FunctionCode code{.site_address = *site.linked_address,
                      .start = *site.linked_address - (function ? function->offset : 0),
                      .source = [this](std::uint64_t at, std::vector<Frame>& frames) { source_at(at, frames); },
                      .symbol = [this](std::uint64_t at) { return target_at(at); }};
    if (!files_.binary) {
      code.remark = "only its debug file was found";
      code.built_at = files_.debug->modified_at();
    } else if (!function) {
      code.remark = "neither a symbol nor an unwind entry tells where its functions start";
    } else {
      std::uint64_t end = code.start + function->size;
      // A symbol without a size would reach over the unnamed functions that follow it.
      while (!function->has_size && end > code.start && unwind_table_->last_function_start(end - 1) > code.start) {
        end = unwind_table_->last_function_start(end - 1);
      }
      read_code(*files_.binary, end - code.start, code, has_symtab(files_.debug) ? files_.debug.get() : nullptr);
    }
    return code;
  }

  const Shortfall* shortfall(const Site& site) const override {
    static const Shortfall changed{BinaryStatus::incomplete,
                                   "it was changed while it was read, and was read no further"};
    static const Shortfall unplaced{BinaryStatus::incomplete,
                                    "only its debug file was found, which does not fit the mapping"};
    if ((files_.binary && files_.binary->was_found_changed()) || (files_.debug && files_.debug->was_found_changed()))
      return &changed;
    if (!site.linked_address) return files_.binary ? nullptr : &unplaced;
    if (!has_symbols()) return nullptr;  // The image's status says it all.
    if (site.symbol.empty() && !has_symtab_) return &unnamed_;
    if (dwarf_) return dwarf_->shortfall(*site.linked_address, site.frames);
    return no_dwarf_.reason.empty() ? nullptr : &no_dwarf_;
  }

  Bytes build_id() const override {
    const ElfFile* const file = files_.binary ? files_.binary.get() : files_.debug.get();
    return file != nullptr ? file->build_id() : Bytes();
  }

  const ElfFile* file() const override { return files_.binary.get(); }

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
  std::optional<SymbolHit> symbol_at(std::uint64_t linked) const {
    // Stubs come first, as `_init` has no size and would reach over them.
    if (const std::optional<SymbolHit> stub = stubs_.find(linked)) return stub;
    if (const std::optional<SymbolHit> go = go_ && !has_symtab_ ? go_->symbol(linked) : std::nullopt) return go;
    const std::optional<SymbolHit> hit = symbols_.find(linked);
    const bool may_be_of_later_function =
        hit && !hit->has_size && unwind_table_ &&
        (unwind_table_->last_function_start(linked) > linked - hit->offset || files_.binary->has_changed());
    return may_be_of_later_function ? std::nullopt : hit;
  }

  std::optional<SymbolHit> function_at(std::uint64_t linked) const {
    if (const std::optional<SymbolHit> hit = symbol_at(linked)) return hit;
    const std::optional<FrameEntry> entry = unwind_table_ ? unwind_table_->entry_at(linked) : std::nullopt;
    if (!entry) return std::nullopt;
    return SymbolHit{{}, linked - entry->start, true, entry->end - entry->start};
  }

  std::optional<SymbolHit> target_at(std::uint64_t linked) const {
    std::call_once(naming_slots_, [this] {
      if (files_.binary) add_got_symbols(*files_.binary, symbols_, slots_);
      slots_.finish();
    });
    if (const std::optional<SymbolHit> slot = slots_.find(linked)) return slot;
    // A label without a size says nothing of the data that happens to follow it.
    const std::optional<SymbolHit> hit = function_at(linked);
    const auto is_code = [linked](const ElfSegment& segment) {
      return segment.is_executable && linked - segment.address < segment.memory_size;
    };
    const bool is_sure = !hit || hit->has_size || hit->offset == 0 ||
                         (files_.binary && std::ranges::any_of(files_.binary->segments(), is_code));
    return is_sure ? hit : std::nullopt;
  }

  void source_at(std::uint64_t linked, std::vector<Frame>& frames) const {
    if (dwarf_) dwarf_->find(linked, frames);
    if (go_ && !dwarf_) go_->source(linked, wants_inlined_, wants_lines_, frames);
  }

  void read_symbols() {
    const ElfFile* const binary = files_.binary.get();
    if (files_.debug && files_.debug->section_of_type(SHT_SYMTAB) != nullptr) {
      add_symbols(*files_.debug, symbols_);
    } else if (binary != nullptr) {
      if (binary->section_of_type(SHT_SYMTAB) == nullptr) {
        mini_debug_info_ = open_mini_debug_info(*binary);
        if (mini_debug_info_) add_symbols(*mini_debug_info_, symbols_);
      }
      add_symbols(*binary, symbols_);
    }
    symbols_.finish();
    if (binary != nullptr) add_plt_symbols(*binary, symbols_, stubs_);
    stubs_.finish();
  }

  ElfFiles files_;
  std::unique_ptr<ElfFile> mini_debug_info_;
  std::optional<UnwindTable> unwind_table_;
  SymbolTable symbols_;
  SymbolTable stubs_;
  mutable std::once_flag naming_slots_;
  mutable SymbolTable slots_;  ///< Of the global offset table.
  const bool wants_inlined_;
  const bool wants_lines_;
  const bool has_symtab_;
  std::unique_ptr<DwarfSource> dwarf_;
  std::unique_ptr<GoTable> go_;
  Shortfall unnamed_;
  Shortfall no_dwarf_;
};

}  // namespace

void download_binary(ElfFiles& files, const Binary& recorded, const SymbolOptions& options) {
  const Download download = ask_debuginfod(Artifact::binary, recorded.build_id, recorded.path, options);
  files.binary = first_binary({download.path}, recorded.build_id);
  files.refusal = files.binary || download.path.empty() ? download.error : "debuginfod sent another file";
}

void complete(ElfFiles& files, const Binary& recorded, const SymbolOptions& options) {
  const ElfFile* const binary = files.binary.get();
  if (binary != nullptr && binary->has_dwarf() && binary->section_of_type(SHT_SYMTAB) != nullptr) return;
  const Bytes build_id = binary != nullptr ? binary->build_id() : Bytes(recorded.build_id);
  DebugFile found = find_debug_file({build_id, recorded.path, binary, files.root}, options);
  files.debug = std::move(found.file);
  if (!found.refusal.empty()) files.refusal = std::move(found.refusal);
}

LoadedImage with_refusal(LoadedImage failure, const ElfFiles& files) {
  if (!files.refusal.empty()) failure.reason += "; " + files.refusal;
  return failure;
}

LoadedImage make_elf_image(ElfFiles files, const SymbolOptions& options) {
  const std::string no_debug_file = why_no_debug_file(files, options);
  auto image = std::make_unique<ElfImage>(std::move(files), options);
  if (const ElfFile* const changed = image->changed_file()) return changed_while_read(*changed);
  if (image->has_symbols()) return {std::move(image), BinaryStatus::ok};
  return {std::move(image), BinaryStatus::stripped, "it has no symbols, and " + no_debug_file};
}

}  // namespace perfmill::symbols
