#include "symbols/elf/dwarf_file.hpp"

#include <gelf.h>

#include <algorithm>
#include <array>

#include "symbols/elf/unpack.hpp"

namespace perfmill::symbols {
namespace {

bool tells_of_functions_or_lines(std::string_view section) {
  constexpr std::array<std::string_view, 6> kOthers{".debug_loc", ".debug_mac",     ".debug_frame",
                                                    ".debug_pub", ".debug_gnu_pub", ".debug_aranges"};
  return std::ranges::none_of(kOthers, [&](std::string_view other) { return section.starts_with(other); });
}

/// The file is mapped privately, so this changes only what libdw sees.
template <class Change>
void edit_header(const ElfSection& section, Change change) {
  GElf_Shdr header;
  if (gelf_getshdr(section.handle, &header) == nullptr) return;
  change(header);
  gelf_update_shdr(section.handle, &header);
}

}  // namespace

DwarfFile::DwarfFile(std::unique_ptr<ElfFile> file) : file_(std::move(file)) {
  for (const ElfSection& section : file_->sections()) {
    if ((section.flags & SHF_COMPRESSED) == 0 || !section.name.starts_with(".debug_")) continue;
    if (tells_of_functions_or_lines(section.name)) {
      unpack(section);
    } else {
      // Or else libdw would unpack it too.
      edit_header(section, [](GElf_Shdr& header) { header.sh_type = SHT_NOBITS; });
    }
  }
  dwarf_ = dwarf_begin_elf(file_->get(), DWARF_C_READ, nullptr);
}

DwarfFile::~DwarfFile() { dwarf_end(dwarf_); }

void DwarfFile::unpack(const ElfSection& section) {
  constexpr GElf_Word kZstd = 2;  // libelf knows it only since 0.189, and only in some builds.
  GElf_Chdr compression;
  if (gelf_getchdr(section.handle, &compression) == nullptr || compression.ch_type != kZstd) return;
  const std::size_t header_size = file_->is_64_bit() ? sizeof(Elf64_Chdr) : sizeof(Elf32_Chdr);
  const Bytes packed = section.bytes();
  if (packed.size() < header_size) return;
  std::vector<std::byte>& bytes =
      unpacked_.emplace_back(unpack_whole(*io::Decoder::zstd(), packed.subspan(header_size)));

  for (Elf_Data* data : {elf_getdata(section.handle, nullptr), elf_rawdata(section.handle, nullptr)}) {
    if (data == nullptr) return;
    data->d_buf = bytes.data();
    data->d_size = bytes.size();
    data->d_type = ELF_T_BYTE;
  }
  edit_header(section, [](GElf_Shdr& header) { header.sh_flags &= ~std::uint64_t{SHF_COMPRESSED}; });
}

}  // namespace perfmill::symbols
