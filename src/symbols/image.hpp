#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "perfmill/metadata.hpp"
#include "perfmill/symbols.hpp"
#include "symbols/elf/elf_file.hpp"

namespace perfmill::symbols {

class LiveFiles;
class PackedNames;
class RecordedFiles;

/// All that finding a binary may depend on. It never changes, unlike the Recording that it was copied from.
struct Environment {
  SymbolOptions options;
  Metadata metadata;
  std::string recording_directory;  ///< Empty unless the recording is one. It may have a `kcore_dir`.
  /// When the recording's file was last written, in seconds since 1970; empty for a pipe.
  std::optional<std::int64_t> recorded_at;
  /// These two read what they tell when first asked. Either may be null.
  std::shared_ptr<RecordedFiles> recorded_files{};
  std::shared_ptr<LiveFiles> live_files{};
  std::shared_ptr<const PackedNames> packed{};  ///< Null unless the recording is packed.
  bool reads_names = true;                      ///< If not, load_elf() only finds the binary, for Image::file().
};

class UnwindTable;

struct SymbolHit {
  std::string_view name;
  std::uint64_t offset = 0;
  bool has_size = true;    ///< If not, the symbol was only taken to reach up to the next.
  std::uint64_t size = 0;  ///< 0 if its end is not known.
};

/// Why an image that is in use cannot tell all about some of its addresses.
struct Shortfall {
  BinaryStatus status = BinaryStatus::incomplete;
  std::string reason;  ///< A short clause for the user.
};

/// The unwind rules that a runtime gave for code that it generated.
struct GeneratedEhFrame {
  Bytes bytes;                ///< In the form of an .eh_frame section.
  std::uint64_t address = 0;  ///< Where the bytes are taken to lie in the process, as their pointers are relative.
  bool is_swapped = false;
  std::shared_ptr<const void> owner;  ///< Keeps the bytes.
};

struct InstructionSet {
  std::uint16_t machine = 0;  ///< As in an ELF header.
  bool is_64_bit = false;
  bool is_big_endian = false;
  bool is_thumb = false;
};

/// Some lines of a source file.
struct SourceText {
  bool is_newer = false;  ///< Than the binary.
  std::map<std::uint32_t, std::string> lines;
};

/// One function, as far as its image has it. Addresses are objdump's, or the running program's for code without a
/// file. It may be used as long as the image lives.
struct FunctionCode {
  std::uint64_t site_address = 0;  ///< Of the site that it was asked for by.
  std::uint64_t start = 0;
  std::vector<std::byte> bytes{};
  InstructionSet instruction_set{};
  std::string remark{};  ///< A clause on why there are no bytes, or on how they differ from those that ran.
  std::optional<std::int64_t> built_at{};  ///< In seconds since 1970.
  /// As Image::source(). May be empty, as may the next.
  std::function<void(std::uint64_t, std::vector<Frame>&)> source{};
  /// What an instruction refers to. The name is empty for a function that has only an unwind entry.
  std::function<std::optional<SymbolHit>(std::uint64_t)> symbol{};
  /// The text that the image has of a source file, or null.
  std::function<const SourceText*(const std::string& path)> source_text{};
};

/// For a site of which nothing but the symbol is known.
inline FunctionCode no_code(const Site& site, std::uint64_t address, std::string why) {
  return {.site_address = address, .start = address - site.symbol_offset, .remark = std::move(why)};
}

/// What naming an address once came to.
struct KeptSite {
  std::uint32_t number = 0;  ///< Among those of its image.
  std::optional<std::uint64_t> linked_address;
  std::optional<std::uint64_t> unnamed_start;
  SymbolHit symbol;
  bool is_named_by_call = false;
  bool has_after_call = false;
  const Shortfall* shortfall = nullptr;
};

/// The names in one binary. Several threads ask at once, and the texts live as long as the image.
/// Addresses are those of the running program, within `mapping`.
class Image {
 public:
  Image() = default;
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;
  virtual ~Image() = default;

  /// An image without the binary may have kept whole answers. Such a one stands for all other questions on the address.
  virtual std::optional<KeptSite> kept_site(std::uint64_t /*offset*/, bool /*is_return_address*/,
                                            std::uint64_t /*time*/) const {
    return std::nullopt;
  }
  /// As source(), for a KeptSite.
  virtual void kept_source(std::uint32_t /*number*/, std::vector<Frame>& /*frames*/) const {}

  virtual std::optional<SymbolHit> symbol(const Mapping& mapping, std::uint64_t address, std::uint64_t time) const = 0;
  /// Appends what debug information says of the address, innermost function first; nothing if there is none.
  /// The outermost takes the symbol's name, if there is one.
  virtual void source(const Mapping& /*mapping*/, std::uint64_t /*address*/, std::uint64_t /*time*/,
                      std::vector<Frame>& /*frames*/) const {}
  /// Why a site lacks something, once symbol() and source() have filled it in; null if it lacks nothing. Sites with one
  /// cause get the same object, which lives as long as the image.
  virtual const Shortfall* shortfall(const Site& /*site*/) const { return nullptr; }
  virtual std::optional<GeneratedEhFrame> generated_eh_frame(std::uint64_t /*address*/, std::uint64_t /*time*/) const {
    return std::nullopt;
  }
  /// Whether a runtime has ever listed code at the address.
  virtual bool is_generated(std::uint64_t /*address*/) const { return false; }
  virtual bool has_dwarf() const { return false; }
  /// The address that the linker gave it, if the image is of a program or library.
  virtual std::optional<std::uint64_t> link_time_address(const Mapping& /*mapping*/, std::uint64_t /*address*/) const {
    return std::nullopt;
  }
  /// The address as objdump and addr2line have it. Unlike Site::linked_address, a vmlinux gives one too.
  virtual std::optional<std::uint64_t> address_in_file(const Site& site) const { return site.linked_address; }
  /// The function around a site, which had that address in a running program.
  virtual FunctionCode code_around(const Site& site, std::uint64_t address) const {
    return no_code(site, address, "the recording has only its name");
  }
  /// Whether an address can have had several names, as JIT code's can. If not, `time` is of no account.
  virtual bool depends_on_time() const { return false; }
  /// Of the file that the names are from, if that is a program or library.
  virtual Bytes build_id() const { return {}; }
  /// The program, library or vmlinux itself; null if it is not at hand.
  virtual const ElfFile* file() const { return nullptr; }
  /// Null unless the image has the binary's own file.
  virtual const UnwindTable* unwind_table() const { return nullptr; }
};

struct LoadedImage {
  std::unique_ptr<const Image> image;  ///< Null if there is nothing to go by.
  BinaryStatus status = BinaryStatus::missing;
  std::string reason;  ///< Unless it is ok: a short clause for the user.
  /// Replaces Binary::build_id where that may be another file's. The id is empty if the right one is not known.
  std::optional<std::vector<std::byte>> own_build_id{};
};

/// For a file of which ElfFile::has_changed() holds once its symbols are read.
inline LoadedImage changed_while_read(const ElfFile& file) {
  return {nullptr, BinaryStatus::unreadable, file.path() + " was changed while it was read"};
}

// None of these throws for what it finds or fails to find.
LoadedImage load_elf(const Binary& binary, const Environment& environment);
LoadedImage load_vdso(const Binary& binary, const Environment& environment);
/// From the symbol table that the recording itself holds for the binary; null `image` if there is none.
LoadedImage load_embedded(const Binary& binary, const Environment& environment);

}  // namespace perfmill::symbols
