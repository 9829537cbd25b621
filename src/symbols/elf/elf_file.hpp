#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/file.hpp"
#include "perfmill/bytes.hpp"

struct Elf;

namespace perfmill::symbols {

/// Opens a path that a recording names, which may be a FIFO or a device by now. Not open unless it is a regular file.
io::File open_regular(const std::string& path);

/// Whether they are one id, allowing for the zeros with which old producers pad a short one.
bool same_build_id(Bytes recorded, Bytes found);

/// An ELF file of any class and byte order, through libelf, which allows one thread at a time. It holds no descriptor.
class ElfFile {
 public:
  /// Null unless it is a regular file, and ELF.
  static std::unique_ptr<ElfFile> open(const std::string& path);
  static std::unique_ptr<ElfFile> from_memory(std::vector<std::byte> bytes);

  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  Elf* get() const { return elf_; }
  std::uint16_t machine() const;
  /// Empty if it has none.
  Bytes build_id() const;
  /// The link-time address of a byte of the file, by its loadable segments.
  std::optional<std::uint64_t> address_at(std::uint64_t file_offset) const;

 private:
  ElfFile() = default;

  Elf* elf_ = nullptr;
  std::vector<std::byte> memory_;
};

}  // namespace perfmill::symbols
