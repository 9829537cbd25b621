#include "symbols/elf/dwarf_file.hpp"

#include <gelf.h>

#include <algorithm>

#include "symbols/elf/unpack.hpp"

namespace perfmill::symbols {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return name.starts_with(prefix); });
}

/// These tell nothing of functions or lines, but libdw would unpack them.
bool is_needless(std::string_view name) {
  return starts_with_any(name, {".debug_loc", ".debug_mac", ".debug_frame", ".debug_pub", ".debug_gnu_pub",
                                ".debug_names", ".debug_aranges"});
}

/// These are followed here instead. libdw would open any path unchecked, and reads packages only since 0.191.
bool leads_elsewhere(std::string_view name) {
  return starts_with_any(name, {".gnu_debugaltlink", ".debug_cu_index", ".debug_tu_index"});
}

/// The file is mapped privately, so this changes only what libdw sees.
template <class Change>
void edit_header(const ElfSection& section, Change change) {
  GElf_Shdr header;
  if (gelf_getshdr(section.handle, &header) == nullptr) return;
  change(header);
  gelf_update_shdr(section.handle, &header);
}

/// libdw refuses a file that has only strings, as dwz's may. But dwz leaves the name `.debug_info` unused in it, and
/// libdw is content with any section of that name.
void pass_off_as_dwarf(const ElfFile& file) {
  const ElfSection* const names = file.section(".shstrtab");
  const ElfSection* spare = file.section(".debug_sup");
  if (spare == nullptr) spare = file.section(".note.gnu.build-id");
  if (names == nullptr || spare == nullptr) return;
  const std::size_t name = detail::as_text(names->bytes()).find(".debug_info");
  if (name == std::string_view::npos) return;
  edit_header(*spare, [&](GElf_Shdr& header) { header.sh_name = static_cast<GElf_Word>(name); });
}

}  // namespace

DwarfFile::DwarfFile(std::unique_ptr<ElfFile> file) : file_(std::move(file)) {
  for (const ElfSection& section : file_->sections()) {
    if (is_needless(section.name) || leads_elsewhere(section.name)) {
      edit_header(section, [](GElf_Shdr& header) { header.sh_name = 0; });
    } else if (section.name.starts_with(".debug_")) {
      unpack(section);
    }
  }
  if (!file_->has_dwarf() && file_->section(".debug_str") != nullptr) {
    pass_off_as_dwarf(*file_);
  }
}

DwarfFile::DwarfFile(std::unique_ptr<ElfFile> file, std::string_view only_section) : file_(std::move(file)) {
  if (const ElfSection* const section = file_->section(only_section)) {
    unpack(*section);
  } else if (const ElfSection* const older = file_->section(std::string(only_section).insert(1, "z"))) {
    elf_compress_gnu(older->handle, 0, 0);
  }
}

DwarfHandle DwarfFile::begin() const { return {dwarf_begin_elf(file_->get(), DWARF_C_READ, nullptr), &dwarf_end}; }

Bytes DwarfFile::section(std::string_view name) const {
  const ElfSection* found = file_->section(name);
  // The older way to compress, which begin() undoes.
  if (found == nullptr) found = file_->section(std::string(name).insert(1, "z"));
  const Elf_Data* data = found != nullptr ? elf_getdata(found->handle, nullptr) : nullptr;
  if (data == nullptr || data->d_buf == nullptr) return {};
  return {static_cast<const std::byte*>(data->d_buf), data->d_size};
}

void DwarfFile::substitute(std::string_view name, Bytes contents) {
  const ElfSection* found = file_->section(name);
  if (found == nullptr) return;
  for (Elf_Data* data : {elf_getdata(found->handle, nullptr), elf_rawdata(found->handle, nullptr)}) {
    if (data == nullptr) continue;
    data->d_buf = const_cast<std::byte*>(contents.data());
    data->d_size = contents.size();
    data->d_type = ELF_T_BYTE;
  }
}

void DwarfFile::unpack(const ElfSection& section) {
  constexpr GElf_Word kZstd = 2;  // libelf knows it only since 0.189, and only in some builds.
  GElf_Chdr compression;
  if (gelf_getchdr(section.handle, &compression) == nullptr) return;
  if (compression.ch_type != kZstd) {
    elf_compress(section.handle, 0, 0);
    return;
  }
  const std::size_t header_size = file_->is_64_bit() ? sizeof(Elf64_Chdr) : sizeof(Elf32_Chdr);
  const Bytes packed = section.bytes();
  if (packed.size() < header_size) return;
  substitute(section.name, unpacked_.emplace_back(unpack_whole(*io::Decoder::zstd(), packed.subspan(header_size))));
  edit_header(section, [](GElf_Shdr& header) { header.sh_flags &= ~std::uint64_t{SHF_COMPRESSED}; });
}

}  // namespace perfmill::symbols
