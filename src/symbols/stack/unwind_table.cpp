#include "symbols/stack/unwind_table.hpp"

#include <gelf.h>

#include <utility>

#include "symbols/stack/known_code.hpp"
#include "symbols/stack/rule_compiler.hpp"

namespace perfmill::symbols {

UnwindTable::UnwindTable(std::vector<std::unique_ptr<ElfFile>> files) : files_(std::move(files)) {
  Elf* const binary = files_.front()->get();
  GElf_Ehdr header;
  if (gelf_getehdr(binary, &header) == nullptr) return;
  architecture_ = find_architecture(header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8);
  entry_point_ = header.e_entry;
  eh_frame_.reset(dwarf_getcfi_elf(binary));
}

CodeSite UnwindTable::describe(std::uint64_t file_offset) {
  if (architecture_ == nullptr) return {.kind = CodeSite::Kind::foreign};
  CodeSite site{.kind = CodeSite::Kind::no_rules, .architecture = architecture_};
  const auto address = files_.front()->address_at(file_offset);
  if (!address) return site;

  constexpr std::uint64_t kLongestEntryCode = 128;
  site.ends_call = ends_call(*files_.front(), *architecture_, *address);
  if (auto rules = rules_at(*address)) {
    site.kind = CodeSite::Kind::has_rules;
    site.rules = std::move(*rules);
  } else if (entry_point_ != 0 && *address - entry_point_ < kLongestEntryCode) {
    site.kind = CodeSite::Kind::entry_point;
  }
  return site;
}

std::optional<FrameRules> UnwindTable::rules_at(std::uint64_t address) {
  // This comes first because what old kernels say of their trampoline skips the interrupted function.
  if (auto rules = signal_return_rules(*files_.front(), *architecture_, address)) return rules;
  if (auto rules = compile_rules(eh_frame_.get(), address, *architecture_)) return rules;
  if (auto rules = compile_rules(debug_frame(), address, *architecture_)) return rules;
  return plt_rules(*files_.front(), *architecture_, address);
}

/// Opening DWARF unpacks all its sections, so that waits until .eh_frame has failed.
Dwarf_CFI* UnwindTable::debug_frame() {
  if (!std::exchange(has_sought_dwarf_, true)) {
    for (const auto& file : files_) {
      if (dwarf_ || (file->section(".debug_frame") == nullptr && file->section(".zdebug_frame") == nullptr)) continue;
      dwarf_.reset(dwarf_begin_elf(file->get(), DWARF_C_READ, nullptr));
    }
  }
  return dwarf_ ? dwarf_getcfi(dwarf_.get()) : nullptr;
}

}  // namespace perfmill::symbols
