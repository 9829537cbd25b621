#include "symbols/kernel/kernel_code.hpp"

#include "symbols/elf/code_bytes.hpp"
#include "symbols/kernel/kernel_files.hpp"

namespace perfmill::symbols {

FunctionCode KernelCode::around(const Site& site, std::uint64_t address,
                                const std::function<std::optional<SymbolHit>(std::uint64_t)>& listed) const {
  const std::optional<SymbolHit> function = listed(address);
  if (!function) return no_code(site, address, "kallsyms has no symbol there");
  std::call_once(opening_kcore_, [this] {
    const std::string& directory = environment_.recording_directory;
    if (!directory.empty()) kcore_ = ElfFile::open(directory + "/kcore_dir/kcore");
  });
  FunctionCode code = no_code(site, address, "");
  if (kcore_) {
    code.symbol = listed;
    read_code(*kcore_, function->size, code);
    if (!code.bytes.empty()) return code;
  }

  const bool is_module = binary_.kind == BinaryKind::module;
  std::call_once(loading_file_, [&, this] {
    file_ = is_module ? load_module_file(binary_, environment_) : load_vmlinux(binary_, environment_);
    if (file_.image || is_module) return;
    if (LoadedImage downloaded = download_vmlinux(binary_, environment_.options); downloaded.image) {
      file_ = std::move(downloaded);
    }
  });
  if (file_.image) {
    FunctionCode filed = file_.image->code_around(site, address);
    if (filed.site_address - filed.start == function->offset) return filed;
    code.remark = "its file and kallsyms disagree on where the function starts";
  } else if (!file_.reason.empty()) {
    code.remark = file_.reason;
  } else if (code.remark.empty()) {
    code.remark = std::string(is_module ? "its .ko file was not found; give --debug-dir"
                                        : "no vmlinux was found; give --vmlinux") +
                  ", or record with --kcore";
  }
  return code;
}

}  // namespace perfmill::symbols
