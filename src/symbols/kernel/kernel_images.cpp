#include "symbols/kernel/kernel_images.hpp"

#include <algorithm>

#include "process/binaries.hpp"
#include "symbols/kernel/kernel_code.hpp"
#include "symbols/kernel/kernel_files.hpp"

namespace perfmill::symbols {
namespace {

class KallsymsImage final : public Image {
 public:
  KallsymsImage(const FoundKallsyms& found, const Binary& binary, const Environment& environment,
                std::optional<Shortfall> no_dwarf)
      : symbols_(found.symbols),
        shift_(found.shift),
        mapping_end_(binary.kind == BinaryKind::kernel ? binary.end_address : 0),
        module_(binary.kind == BinaryKind::kernel ? "" : process::module_name(binary.path)),
        no_dwarf_(std::move(no_dwarf)),
        code_(binary, environment) {}

  std::optional<SymbolHit> symbol(const Mapping& /*mapping*/, std::uint64_t address,
                                  std::uint64_t /*time*/) const override {
    if (mapping_end_ != 0 && address >= mapping_end_ && !symbols_->is_kernel_text(address - shift_))
      return std::nullopt;
    return symbols_->find(address - shift_, module_);
  }

  const Shortfall* shortfall(const Site& /*site*/) const override { return no_dwarf_ ? &*no_dwarf_ : nullptr; }

  FunctionCode code_around(const Site& site, std::uint64_t address) const override {
    return code_.around(site, address, [this](std::uint64_t at) {
      const std::optional<SymbolHit> own = symbols_->find(at - shift_, module_);
      return own ? own : symbols_->find(at - shift_, "");
    });
  }

 private:
  std::shared_ptr<const Kallsyms> symbols_;
  std::uint64_t shift_;
  std::uint64_t mapping_end_;  ///< The kernel's; 0 for a module.
  std::string module_;
  std::optional<Shortfall> no_dwarf_;
  KernelCode code_;
};

/// The recording itself gives its name.
class FunctionImage final : public Image {
 public:
  explicit FunctionImage(std::string name) : name_(std::move(name)) {}

  std::optional<SymbolHit> symbol(const Mapping& mapping, std::uint64_t address,
                                  std::uint64_t /*time*/) const override {
    return SymbolHit{name_, mapping.to_file_offset(address)};
  }

 private:
  std::string name_;
};

LoadedImage from_kallsyms(const FoundKallsyms& found, const Binary& binary, const Environment& environment,
                          std::optional<Shortfall> no_dwarf = {}) {
  if (!found.symbols) return {nullptr, found.status, found.reason};
  return {std::make_unique<KallsymsImage>(found, binary, environment, std::move(no_dwarf)), BinaryStatus::ok, {}};
}

/// The first that has names; or else the first failure that says more than that nothing was there.
LoadedImage better_of(LoadedImage first, LoadedImage second) {
  const bool second_wins = !first.image && (second.image || first.status == BinaryStatus::missing);
  return second_wins ? std::move(second) : std::move(first);
}

/// A kallsyms has all the names, so a vmlinux that was refused matters only if its DWARF is wanted, and the user has
/// pointed to it. One in /boot may be for root alone, and one in the current directory may be any.
std::optional<Shortfall> loss_by_refusal(const LoadedImage& vmlinux, const SymbolOptions& options) {
  const auto is_about = [&](const std::string& directory) { return vmlinux.reason.starts_with(directory + '/'); };
  const bool was_meant = !options.vmlinux.empty() || std::ranges::any_of(options.debug_directories, is_about);
  return was_meant && (options.inline_frames || options.source_lines) ? lack_of_dwarf(vmlinux.reason) : std::nullopt;
}

/// How far a module's first function may lie from its start. On arm64 the loader may put veneers before it.
std::uint64_t room_before_code(const Metadata& metadata) {
  return metadata.arch == "aarch64" || metadata.arch == "arm64" ? 64 << 10 : 4 << 10;
}

}  // namespace

LoadedImage KernelImages::load(const Binary& binary, const Binary* kernel) {
  if (binary.kind == BinaryKind::kernel) return load_kernel(binary);
  if (binary.kind == BinaryKind::module) return load_module(binary, kernel != nullptr ? *kernel : Binary());
  return {std::make_unique<FunctionImage>(binary.name), BinaryStatus::ok, {}};
}

LoadedImage KernelImages::load_kernel(const Binary& kernel) {
  if (!environment_.options.kallsyms.empty()) {
    LoadedImage listed = from_kallsyms(kallsyms_of(kernel), kernel, environment_);
    if (listed.image || environment_.options.vmlinux.empty()) return listed;
  }
  LoadedImage file = load_vmlinux(kernel, environment_);
  if (file.image) return file;
  LoadedImage listed =
      from_kallsyms(kallsyms_of(kernel), kernel, environment_, loss_by_refusal(file, environment_.options));
  if (file.status == BinaryStatus::missing && !listed.image && !file.reason.empty())
    listed.reason += "; " + file.reason;
  LoadedImage local = better_of(std::move(file), std::move(listed));
  if (local.image) return local;
  // Last, as it has hundreds of megabytes.
  LoadedImage downloaded = download_vmlinux(kernel, environment_.options);
  if (!downloaded.image && !downloaded.reason.empty()) local.reason += "; " + downloaded.reason;
  return better_of(std::move(downloaded), std::move(local));
}

/// kallsyms has all of a module's code where it really is; a file cannot tell where the loader put every section.
LoadedImage KernelImages::load_module(const Binary& module, const Binary& kernel) {
  LoadedImage listed = load_listed_module(module, kernel);
  if (listed.image) return listed;
  return better_of(load_module_file(module, environment_), std::move(listed));
}

LoadedImage KernelImages::load_listed_module(const Binary& module, const Binary& kernel) {
  const FoundKallsyms& found = kallsyms_of(kernel);
  if (!found.symbols) return {nullptr, found.status, found.reason};
  const std::string name = process::module_name(module.path);
  const auto start = found.symbols->code_start(name);
  if (!start) return {nullptr, BinaryStatus::missing, "kallsyms does not list it, and its file was not found"};
  if (found.shift != 0 || *start - module.reference_address >= room_before_code(environment_.metadata)) {
    return {nullptr, BinaryStatus::mismatched, "kallsyms has it at another address, and its file was not found"};
  }
  if (found.is_live && !module.build_id.empty()) {
    const std::vector<std::byte> loaded = running_.build_id(name);
    if (!loaded.empty() && !same_build_id(module.build_id, loaded)) {
      return {nullptr, BinaryStatus::mismatched, "another build of it is loaded now"};
    }
  }
  return from_kallsyms(found, module, environment_);
}

const FoundKallsyms& KernelImages::kallsyms_of(const Binary& kernel) {
  const auto identity = std::tie(kernel.path, kernel.build_id, kernel.reference_address);
  if (searched_for_ != identity) {
    kallsyms_ = find_kallsyms(kernel, environment_, running_);
    searched_for_ = identity;
  }
  return kallsyms_;
}

}  // namespace perfmill::symbols
