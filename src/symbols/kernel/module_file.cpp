#include <gelf.h>
#include <sys/stat.h>

#include <algorithm>
#include <map>

#include "io/decoder.hpp"
#include "symbols/elf/code_bytes.hpp"
#include "symbols/elf/dwarf_source.hpp"
#include "symbols/elf/elf_symbols.hpp"
#include "symbols/elf/file_search.hpp"
#include "symbols/elf/unpack.hpp"
#include "symbols/kernel/kernel_files.hpp"
#include "symbols/text_file.hpp"

namespace perfmill::symbols {
namespace {

using namespace std::string_view_literals;

/// Where a module starts for its DWARF, clear of the sections that have no place.
constexpr std::uint64_t kDwarfBase = 1 << 30;

std::map<const ElfSection*, std::uint64_t> place_code(const ElfFile& file);

class ModuleImage final : public Image {
 public:
  ModuleImage(std::unique_ptr<ElfFile> file, SymbolTable table, std::unique_ptr<DwarfSource> dwarf,
              const std::string& refusal)
      : file_(std::move(file)), table_(std::move(table)), dwarf_(std::move(dwarf)), no_dwarf_(lack_of_dwarf(refusal)) {}

  std::optional<SymbolHit> symbol(const Mapping& mapping, std::uint64_t address,
                                  std::uint64_t /*time*/) const override {
    return table_.find(mapping.to_file_offset(address));
  }

  void source(const Mapping& mapping, std::uint64_t address, std::uint64_t /*time*/,
              std::vector<Frame>& frames) const override {
    if (dwarf_) dwarf_->find(kDwarfBase + mapping.to_file_offset(address), frames);
  }

  const Shortfall* shortfall(const Site& site) const override {
    if (dwarf_) return dwarf_->shortfall(kDwarfBase + site.offset, site.frames);
    return no_dwarf_ ? &*no_dwarf_ : nullptr;
  }

  /// objdump counts from the start of each section.
  FunctionCode code_around(const Site& site, std::uint64_t address) const override {
    const std::optional<SymbolHit> function = table_.find(site.offset);
    for (const auto& [section, place] : place_code(*file_)) {
      if (!function || site.offset - place >= section->size) continue;
      const std::uint64_t base = kDwarfBase + place - section->address;
      FunctionCode code{.site_address = kDwarfBase + site.offset - base,
                        .remark = "a module's file has its calls and its references to data still unlinked"};
      code.start = code.site_address - function->offset;
      if (dwarf_) {
        code.source = [this, base](std::uint64_t at, std::vector<Frame>& frames) { dwarf_->find(base + at, frames); };
      }
      read_code(*file_, function->size, code, nullptr, section);
      return code;
    }
    return no_code(site, address, "its file has no symbol there");
  }

 private:
  std::unique_ptr<ElfFile> file_;
  SymbolTable table_;  ///< By distance from the module's start.
  std::unique_ptr<DwarfSource> dwarf_;
  std::optional<Shortfall> no_dwarf_;
};

std::unique_ptr<io::Decoder> decoder_for(std::string_view contents) {
  if (contents.starts_with("\x1f\x8b")) return io::Decoder::gzip();
  if (contents.starts_with("\3757zXZ\0"sv)) return io::Decoder::xz();
  if (contents.starts_with("\x28\xb5\x2f\xfd")) return io::Decoder::zstd();
  return nullptr;
}

/// perf's cache keeps a compressed module under a plain name, so the contents decide.
std::unique_ptr<ElfFile> open_module(const std::string& path, OpenFailure& failure) {
  if (std::unique_ptr<ElfFile> plain = ElfFile::open(path, &failure)) return plain;
  const std::string contents = read_whole_file(path).value_or("");
  const std::unique_ptr<io::Decoder> decoder = decoder_for(contents);
  return decoder ? ElfFile::from_memory(unpack_whole(*decoder, std::as_bytes(std::span(contents)))) : nullptr;
}

/// Whether the loader puts the section, and so those after it, where the file cannot tell: it resizes those for
/// veneers, and keeps exit code only if modules can be unloaded.
bool has_unknown_extent(std::string_view name) {
  return name.starts_with(".exit") || name.find("plt") != std::string_view::npos || name == ".stubs" ||
         name.find("trampoline") != std::string_view::npos;
}

std::uint64_t alignment_of(const ElfSection& section) {
  GElf_Shdr header{};
  gelf_getshdr(section.handle, &header);
  return std::max<std::uint64_t>(header.sh_addralign, 1);
}

/// The loader lays out the sections of code in the file's order, but for those that it frees after initialization.
std::map<const ElfSection*, std::uint64_t> place_code(const ElfFile& file) {
  std::map<const ElfSection*, std::uint64_t> places;
  std::uint64_t end = 0;
  for (const ElfSection& section : file.sections()) {
    constexpr std::uint64_t kCode = SHF_ALLOC | SHF_EXECINSTR;
    if ((section.flags & kCode) != kCode || section.name.starts_with(".init")) continue;
    if (has_unknown_extent(section.name)) break;
    const std::uint64_t alignment = alignment_of(section);
    places[&section] = (end + alignment - 1) / alignment * alignment;
    end = places[&section] + section.size;
  }
  return places;
}

SymbolTable read_symbols(const ElfFile& file, bool demangle) {
  const std::map<const ElfSection*, std::uint64_t> places = place_code(file);
  SymbolTable table(demangle);
  for_each_symbol(file, [&](Symbol symbol, const ElfSection& section) {
    const auto place = places.find(&section);
    // One without a size would reach into code that could not be placed.
    if (place == places.end() || symbol.size == 0) return;
    symbol.start += place->second;
    table.add(symbol);
  });
  table.finish();
  return table;
}

std::string unpacked_path(const Binary& module) { return module.path.substr(0, module.path.rfind(".ko")) + ".ko"; }

std::unique_ptr<DwarfSource> open_dwarf(const ElfFile& found, const Binary& module, const SymbolOptions& options,
                                        std::string& refusal) {
  if (!options.inline_frames && !options.source_lines) return nullptr;
  DebugFile search = found.has_dwarf()
                         ? DebugFile{.file = found.reopen()}
                         : find_debug_file({found.build_id(), unpacked_path(module), &found, options.symfs}, options);
  refusal = std::move(search.refusal);
  std::unique_ptr<ElfFile> file = std::move(search.file);
  if (!file) return nullptr;
  SectionPlaces places;
  for (const auto& [section, place] : place_code(*file)) places[section - file->sections().data()] = kDwarfBase + place;
  return std::make_unique<DwarfSource>(std::move(file), options, options.symfs, "", std::move(places));
}

std::vector<std::string> paths_of(const Binary& module, const SymbolOptions& options) {
  std::vector<std::string> paths = paths_by_build_id(module.build_id, options.symfs, options);
  if (!module.path.starts_with('/')) return paths;
  const std::string unpacked = unpacked_path(module);
  const std::string debug_file = options.symfs + "/usr/lib/debug" + unpacked;
  paths.insert(paths.end(), {options.symfs + module.path, debug_file, debug_file + ".debug"});
  for (std::string& path : paths_in_debug_directories(unpacked, options)) paths.push_back(std::move(path));
  return paths;
}

/// Copying files to a symfs changes their times.
bool is_newer_than_recording(const std::string& path, const Environment& environment) {
  struct stat status {};
  return environment.options.symfs.empty() && environment.recorded_at && ::stat(path.c_str(), &status) == 0 &&
         status.st_mtime > *environment.recorded_at;
}

}  // namespace

LoadedImage load_module_file(const Binary& module, const Environment& environment) {
  LoadedImage failure;
  for (const std::string& path : paths_of(module, environment.options)) {
    OpenFailure cause;
    std::unique_ptr<ElfFile> file = open_module(path, cause);
    if (cause.kind == OpenFailure::Kind::unreadable &&
        (path == environment.options.symfs + module.path || is_in_sight(path))) {
      failure = {nullptr, BinaryStatus::unreadable, path + ' ' + cause.predicate};
    }
    if (!file) continue;
    if (!module.build_id.empty() && !same_build_id(module.build_id, file->build_id())) {
      failure = {nullptr, BinaryStatus::mismatched, path + " has another build id"};
      continue;
    }
    SymbolTable table = read_symbols(*file, environment.options.demangle);
    if (file->has_changed()) return changed_while_read(*file);
    if (table.empty()) {
      failure = {nullptr, BinaryStatus::stripped, path + " has no functions whose place in memory can be told"};
      continue;
    }
    std::string refusal;
    std::unique_ptr<DwarfSource> dwarf = open_dwarf(*file, module, environment.options, refusal);
    LoadedImage loaded{std::make_unique<ModuleImage>(std::move(file), std::move(table), std::move(dwarf), refusal),
                       BinaryStatus::ok,
                       {}};
    if (module.build_id.empty() && is_newer_than_recording(path, environment)) {
      loaded.status = BinaryStatus::suspect;
      loaded.reason = path + " is newer than the recording";
    }
    return loaded;
  }
  return failure;
}

}  // namespace perfmill::symbols
