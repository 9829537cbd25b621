#include <fmt/format.h>

#include "symbols/elf/elf_symbols.hpp"
#include "symbols/kernel/kallsyms_search.hpp"
#include "symbols/kernel/kernel_files.hpp"

namespace perfmill::symbols {
namespace {

class VmlinuxImage final : public Image {
 public:
  VmlinuxImage(SymbolTable table, std::uint64_t shift) : table_(std::move(table)), shift_(shift) {}

  std::optional<SymbolHit> symbol(const Mapping& /*mapping*/, std::uint64_t address,
                                  std::uint64_t /*time*/) const override {
    return table_.find(address - shift_);
  }

 private:
  SymbolTable table_;
  std::uint64_t shift_;
};

/// Where distributions and `make install` put it, and the caches that go by build id.
std::vector<std::string> usual_paths(const Binary& kernel, const Environment& environment) {
  const SymbolOptions& options = environment.options;
  std::vector<std::string> paths;
  std::vector<std::string> debug_directories = options.debug_directories;
  debug_directories.push_back(options.symfs + "/usr/lib/debug");
  if (!options.build_id_cache.empty()) debug_directories.push_back(options.build_id_cache);
  const std::string id = fmt::format("{:02x}", fmt::join(kernel.build_id, ""));
  const std::string release = environment.metadata.os_release.value_or("");
  for (const std::string& directory : debug_directories) {
    const std::string by_id = fmt::format("{}/.build-id/{}/{}", directory, id.substr(0, 2), id.substr(2));
    paths.insert(paths.end(), {by_id + ".debug", by_id + "/debug", by_id + "/elf", by_id, directory + "/vmlinux",
                               fmt::format("{}/boot/vmlinux-{}", directory, release),
                               fmt::format("{}/boot/vmlinux-{}.debug", directory, release),
                               fmt::format("{}/lib/modules/{}/vmlinux", directory, release)});
  }
  for (const BuildIdEntry& entry : environment.metadata.build_ids) {
    if (entry.id == kernel.build_id && entry.path.starts_with('/')) paths.push_back(options.symfs + entry.path);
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
  if (table.empty()) return {nullptr, BinaryStatus::stripped, file->path() + " has no symbols"};
  if (reference.empty()) {
    return {std::make_unique<VmlinuxImage>(std::move(table), 0), BinaryStatus::suspect,
            "its address was not recorded, so the names are right only if it ran without KASLR"};
  }
  if (!linked_at) return {nullptr, BinaryStatus::mismatched, fmt::format("{} has no {}", file->path(), reference)};
  return {
      std::make_unique<VmlinuxImage>(std::move(table), kernel.reference_address - *linked_at), BinaryStatus::ok, {}};
}

LoadedImage load_given(const Binary& kernel, const SymbolOptions& options) {
  std::unique_ptr<ElfFile> file = ElfFile::open(options.vmlinux);
  if (!file) return {nullptr, BinaryStatus::mismatched, options.vmlinux + " is not an ELF file; a vmlinuz will not do"};
  if (!kernel.build_id.empty() && !same_build_id(kernel.build_id, file->build_id())) {
    return {nullptr, BinaryStatus::mismatched, options.vmlinux + " has another build id"};
  }
  return read_vmlinux(std::move(file), kernel, options);
}

}  // namespace

LoadedImage load_vmlinux(const Binary& kernel, const Environment& environment) {
  if (!environment.options.vmlinux.empty()) return load_given(kernel, environment.options);
  // One that nobody vouches for must be known to be the right build, and where it ran.
  if (kernel.build_id.empty() || reference_symbol(kernel).empty()) return {};
  for (const std::string& path : usual_paths(kernel, environment)) {
    std::unique_ptr<ElfFile> file = ElfFile::open(path);
    if (!file || !same_build_id(kernel.build_id, file->build_id())) continue;
    LoadedImage loaded = read_vmlinux(std::move(file), kernel, environment.options);
    if (loaded.image) return loaded;
  }
  return {};
}

}  // namespace perfmill::symbols
