#include <elf.h>
#include <fmt/format.h>

#include <algorithm>

#include "symbols/elf/code_bytes.hpp"
#include "symbols/elf/debuginfod.hpp"
#include "symbols/elf/dwarf_source.hpp"
#include "symbols/elf/elf_symbols.hpp"
#include "symbols/elf/file_search.hpp"
#include "symbols/kernel/kallsyms_search.hpp"
#include "symbols/kernel/kernel_files.hpp"

namespace perfmill::symbols {
namespace {

class VmlinuxImage final : public Image {
 public:
  VmlinuxImage(std::unique_ptr<ElfFile> file, SymbolTable table, std::uint64_t shift, std::uint64_t mapping_end,
               const SymbolOptions& options)
      : file_(file->reopen()), table_(std::move(table)), shift_(shift), mapping_end_(mapping_end) {
    for (const ElfSection& section : file->sections()) {
      if ((section.flags & SHF_EXECINSTR) != 0) text_.emplace_back(section.address, section.size);
    }
    if (file->has_dwarf()) dwarf_.emplace(std::move(file), options, options.symfs);
  }

  std::optional<SymbolHit> symbol(const Mapping& /*mapping*/, std::uint64_t address,
                                  std::uint64_t /*time*/) const override {
    const auto holds_address = [&](const auto& text) { return address - shift_ - text.first < text.second; };
    if (mapping_end_ != 0 && address >= mapping_end_ && std::ranges::none_of(text_, holds_address)) return std::nullopt;
    return table_.find(address - shift_);
  }

  void source(const Mapping& /*mapping*/, std::uint64_t address, std::uint64_t /*time*/,
              std::vector<Frame>& frames) const override {
    if (dwarf_) dwarf_->find(address - shift_, frames);
  }

  const Shortfall* shortfall(const Site& site) const override {
    return dwarf_ ? dwarf_->shortfall(site.offset - shift_, site.frames) : nullptr;
  }

  std::optional<std::uint64_t> address_in_file(const Site& site) const override { return site.offset - shift_; }

  const ElfFile* file() const override { return file_.get(); }

  FunctionCode code_around(const Site& /*site*/, std::uint64_t address) const override {
    const std::optional<SymbolHit> function = table_.find(address - shift_);
    FunctionCode code{.site_address = address - shift_,
                      .start = address - shift_ - (function ? function->offset : 0),
                      .symbol = [this](std::uint64_t at) { return table_.find(at); }};
    if (dwarf_) code.source = [this](std::uint64_t at, std::vector<Frame>& frames) { dwarf_->find(at, frames); };
    if (function && file_) {
      read_code(*file_, function->size, code);
    } else {
      code.remark = function ? "its vmlinux could not be opened again" : "its vmlinux has no symbol there";
    }
    return code;
  }

 private:
  std::unique_ptr<ElfFile> file_;  ///< May be null.
  SymbolTable table_;
  std::uint64_t shift_;  ///< From the link-time addresses to the recording's.
  std::uint64_t mapping_end_;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> text_;  ///< The addresses and sizes of the sections of code.
  std::optional<DwarfSource> dwarf_;
};

/// The caches that go by build id, and where distributions and `make install` put it.
std::vector<std::string> usual_paths(const Binary& kernel, const Environment& environment) {
  const SymbolOptions& options = environment.options;
  const std::string release = environment.metadata.os_release.value_or("");
  std::vector<std::string> paths = paths_by_build_id(kernel.build_id, options.symfs, options);
  std::vector<std::string> debug_directories = options.debug_directories;
  debug_directories.push_back(options.symfs + "/usr/lib/debug");
  for (const std::string& directory : debug_directories) {
    paths.insert(paths.end(), {directory + "/vmlinux", fmt::format("{}/boot/vmlinux-{}", directory, release),
                               fmt::format("{}/boot/vmlinux-{}.debug", directory, release),
                               fmt::format("{}/lib/modules/{}/vmlinux", directory, release)});
  }
  for (const BuildIdEntry& entry : environment.metadata.build_ids) {
    if (entry.build_id == kernel.build_id && entry.path.starts_with('/')) paths.push_back(options.symfs + entry.path);
  }
  paths.insert(paths.end(), {options.symfs.empty() ? "vmlinux" : options.symfs + "/vmlinux",
                             options.symfs + "/boot/vmlinux", fmt::format("{}/boot/vmlinux-{}", options.symfs, release),
                             fmt::format("{}/lib/modules/{}/build/vmlinux", options.symfs, release)});
  return paths;
}

LoadedImage read_vmlinux(std::unique_ptr<ElfFile> file, const Binary& kernel, const SymbolOptions& options) {
  const std::string_view reference = reference_symbol(kernel);
  std::optional<std::uint64_t> linked_at;
  SymbolTable table(options.demangle);
  for_each_symbol(*file, [&](const Symbol& symbol, const ElfSection&) {
    table.add(symbol);
    if (symbol.name == reference) linked_at = symbol.start;
  });
  table.finish();
  if (file->has_changed()) return changed_while_read(*file);
  if (table.empty()) return {nullptr, BinaryStatus::stripped, file->path() + " has no symbols"};
  if (!reference.empty() && !linked_at) {
    return {nullptr, BinaryStatus::unverified, fmt::format("{} has no {}", file->path(), reference)};
  }
  const std::uint64_t shift = linked_at ? kernel.reference_address - *linked_at : 0;
  auto image = std::make_unique<VmlinuxImage>(std::move(file), std::move(table), shift, kernel.end_address, options);
  if (linked_at) return {std::move(image), BinaryStatus::ok, {}};
  return {std::move(image), BinaryStatus::suspect,
          "its address was not recorded, so the names are right only if it ran without KASLR"};
}

/// It must be known to be the right build, and where it ran, as nobody vouches for it.
LoadedImage load_found(const std::string& path, const Binary& kernel, const SymbolOptions& options) {
  if (kernel.build_id.empty() || reference_symbol(kernel).empty()) return {};
  OpenFailure failure;
  std::unique_ptr<ElfFile> file = ElfFile::open(path, &failure);
  if (failure.kind == OpenFailure::Kind::unreadable && is_in_sight(path))
    return {.reason = path + ' ' + failure.predicate};
  if (!file) return {};
  if (!same_build_id(kernel.build_id, file->build_id())) return {.reason = path + " has another build id"};
  return read_vmlinux(std::move(file), kernel, options);
}

LoadedImage load_given(const Binary& kernel, const SymbolOptions& options) {
  OpenFailure failure;
  std::unique_ptr<ElfFile> file = ElfFile::open(options.vmlinux, &failure);
  if (failure.kind == OpenFailure::Kind::unreadable)
    return {nullptr, BinaryStatus::unreadable, options.vmlinux + ' ' + failure.predicate};
  if (!file) return {nullptr, BinaryStatus::mismatched, options.vmlinux + " is not an ELF file; a vmlinuz will not do"};
  if (!kernel.build_id.empty() && !same_build_id(kernel.build_id, file->build_id())) {
    return {nullptr, BinaryStatus::mismatched, options.vmlinux + " has another build id"};
  }
  return read_vmlinux(std::move(file), kernel, options);
}

}  // namespace

LoadedImage load_vmlinux(const Binary& kernel, const Environment& environment) {
  if (!environment.options.vmlinux.empty()) return load_given(kernel, environment.options);
  LoadedImage refused;
  for (const std::string& path : usual_paths(kernel, environment)) {
    LoadedImage loaded = load_found(path, kernel, environment.options);
    if (loaded.image) return loaded;
    if (refused.reason.empty()) refused.reason = std::move(loaded.reason);
  }
  return refused;
}

LoadedImage download_vmlinux(const Binary& kernel, const SymbolOptions& options) {
  if (!options.debuginfod || kernel.build_id.empty() || reference_symbol(kernel).empty()) return {};
  const Download download = ask_debuginfod(Artifact::debug_file, kernel.build_id, kernel.name, options);
  return download.path.empty() ? LoadedImage{.reason = download.error} : load_found(download.path, kernel, options);
}

}  // namespace perfmill::symbols
