#pragma once

#include <mutex>

#include "symbols/image.hpp"

namespace perfmill::symbols {

/// The code of a kernel or module that is named by kallsyms, which has none. It is from the copy that
/// `perf record --kcore` made, or else from the ELF file. Neither is looked for before it is needed.
class KernelCode {
 public:
  /// `environment` must outlive it.
  KernelCode(Binary binary, const Environment& environment) : binary_(std::move(binary)), environment_(environment) {}

  /// As Image::code_around(). `listed` finds what kallsyms has at an address of the running kernel.
  FunctionCode around(const Site& site, std::uint64_t address,
                      const std::function<std::optional<SymbolHit>(std::uint64_t)>& listed) const;

 private:
  Binary binary_;
  const Environment& environment_;
  mutable std::once_flag opening_kcore_;
  mutable std::unique_ptr<ElfFile> kcore_;
  mutable std::once_flag loading_file_;
  mutable LoadedImage file_;
};

}  // namespace perfmill::symbols
