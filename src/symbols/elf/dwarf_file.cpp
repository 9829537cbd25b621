#include "symbols/elf/dwarf_file.hpp"

#include <elf.h>

#include "symbols/elf/dwarf_cursor.hpp"
#include "symbols/elf/unpack.hpp"

namespace perfmill::symbols {

DwarfFile::DwarfFile(std::unique_ptr<ElfFile> file) : file_(std::move(file)) {
  for (const ElfSection& section : file_->sections()) {
    std::string name(section.name);
    if (name.starts_with(".zdebug_")) name.erase(1, 1);
    if (!name.starts_with(".debug_") || section.type == SHT_NOBITS) continue;
    if (const auto [place, is_new] = sections_.try_emplace(name); is_new) read_header(section, place->second);
  }
}

Bytes DwarfFile::section(std::string_view name) const {
  const auto found = sections_.find(name);
  if (found == sections_.end()) return {};
  const Section& section = found->second;
  if (section.packing == Packing::none) return section.stored;
  std::call_once(section.unpacking, [&] { unpack(section); });
  return section.unpacked;
}

std::span<std::byte> DwarfFile::edit(std::string_view name) {
  is_edited_ = true;
  // They are in a private mapping, or were unpacked.
  const Bytes bytes = section(name);
  return {const_cast<std::byte*>(bytes.data()), bytes.size()};
}

UnitSection::Contents DwarfFile::units(std::string_view name) const {
  const auto found = sections_.find(name);
  // zstd cannot go on from a saved state.
  if (found == sections_.end() || is_edited_ || found->second.packing > Packing::zlib) {
    return {.bytes = section(name), .swapped = file_->is_swapped()};
  }
  const Section& section = found->second;
  const auto unpacked_size = section.packing == Packing::zlib ? std::optional(section.unpacked_size) : std::nullopt;
  return {section.stored, unpacked_size, file_.get(), file_->is_swapped()};
}

void DwarfFile::read_header(const ElfSection& from, Section& section) const {
  constexpr std::uint64_t kZstd = 2;  // Older versions of elf.h lack it.
  constexpr std::string_view kOlderMark = "ZLIB";
  section.stored = from.bytes();
  DwarfCursor in(section.stored, 0, file_->is_swapped());
  if ((from.flags & SHF_COMPRESSED) != 0) {
    const unsigned word = file_->is_64_bit() ? 8 : 4;
    const std::uint64_t type = in.take(word).fixed(4);
    section.packing = type == ELFCOMPRESS_ZLIB ? Packing::zlib : type == kZstd ? Packing::zstd : Packing::unknown;
    section.unpacked_size = in.fixed(word);
    in.take(word);  // The alignment.
  } else if (from.name.starts_with(".zdebug_") && detail::as_text(section.stored).starts_with(kOlderMark)) {
    in = DwarfCursor(section.stored, kOlderMark.size(), std::endian::native != std::endian::big);
    section.packing = Packing::zlib;
    section.unpacked_size = in.fixed(8);
  }
  section.stored = section.stored.subspan(in.offset());
  if (section.packing == Packing::zlib && section.unpacked_size / Inflater::kMostExpansion > section.stored.size()) {
    section.packing = Packing::unknown;
  }
}

void DwarfFile::unpack(const Section& section) const {
  if (section.packing == Packing::zstd) {
    section.unpacked = unpack_whole(*io::Decoder::zstd(), section.stored);
  } else if (section.packing == Packing::zlib) {
    section.unpacked.resize(section.unpacked_size);
    if (!Inflater(section.stored).read_last(section.unpacked)) section.unpacked.clear();
  }
  if (section.unpacked.size() != section.unpacked_size) has_failed_ = true;
  if (!is_edited_) release_around(*file_, section.stored);
}

}  // namespace perfmill::symbols
