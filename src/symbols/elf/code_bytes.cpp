#include "symbols/elf/code_bytes.hpp"

#include <elf.h>

#include <algorithm>
#include <bit>

#include "symbols/elf/elf_symbols.hpp"

namespace perfmill::symbols {
namespace {

Bytes rest_of(const ElfFile& file, std::uint64_t offset, std::uint64_t size, std::uint64_t skipped) {
  const Bytes all = file.bytes();
  if (offset > all.size() || size > all.size() - offset || skipped >= size) return {};
  return all.subspan(offset + skipped, size - skipped);
}

Bytes rest_of(const ElfFile& file, const ElfSection& section, std::uint64_t address) {
  if (section.type == SHT_NOBITS || (section.flags & SHF_ALLOC) == 0) return {};
  return rest_of(file, section.file_offset, section.size, address - section.address);
}

Bytes bytes_at_address(const ElfFile& file, std::uint64_t address) {
  for (const ElfSection& section : file.sections()) {
    if (const Bytes bytes = rest_of(file, section, address); !bytes.empty()) return bytes;
  }
  if (file.is_debug_file()) return {};
  for (const ElfSegment& segment : file.segments()) {
    const Bytes bytes = rest_of(file, segment.file_offset, segment.file_size, address - segment.address);
    if (!bytes.empty()) return bytes;
  }
  return {};
}

std::optional<bool> is_thumb_function(const ElfFile& file, std::uint64_t start) {
  std::optional<bool> is_thumb;
  for_each_symbol(file, [&](const Symbol& symbol, const ElfSection&) {
    if (symbol.start == start && symbol.has_type) is_thumb = symbol.is_thumb;
  });
  return is_thumb;
}

}  // namespace

void read_code(const ElfFile& file, std::uint64_t size, FunctionCode& code, const ElfFile* symbols,
               const ElfSection* section) {
  constexpr std::uint64_t kLargestFunction = 16 << 20;
  const std::string name = file.path().empty() ? "its file" : file.path();
  if (!file.path().empty()) code.built_at = file.modified_at();
  code.instruction_set = {file.machine(), file.is_64_bit(),
                          file.is_swapped() != (std::endian::native == std::endian::big)};
  if (file.machine() == EM_ARM) {
    const std::optional<bool> is_thumb = is_thumb_function(symbols != nullptr ? *symbols : file, code.start);
    if (!is_thumb) {
      code.remark = "no symbol tells whether it is ARM or Thumb code";
      return;
    }
    code.instruction_set.is_thumb = *is_thumb;
  }
  Bytes bytes = section != nullptr ? rest_of(file, *section, code.start) : bytes_at_address(file, code.start);
  bytes = bytes.first(std::min<std::uint64_t>(bytes.size(), size));
  if (bytes.empty()) {
    code.remark = name + " does not have the code";
  } else if (bytes.size() > kLargestFunction) {
    code.remark = "it is larger than 16 MiB";
  } else if (std::vector<std::byte> copy(bytes.begin(), bytes.end()); file.has_changed()) {
    code.remark = name + " was changed while it was read";
  } else {
    code.bytes = std::move(copy);
  }
}

}  // namespace perfmill::symbols
