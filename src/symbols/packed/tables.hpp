#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "symbols/image.hpp"

// What a packed recording holds, as docs/pack.md describes it. A number that refers to a row counts from 1, and 0 is
// for none. Texts are views, into the section or into what the packer keeps.
namespace perfmill::symbols::packed {

/// What tells a recording's binaries apart, beside their build ids.
struct Key {
  BinaryKind kind{};
  std::string name;
  std::string file;  ///< The path, or for JIT code the jitdump.
  std::string jit;   ///< For a file of generated code, the name of its process's JIT code.
  std::uint64_t inode = 0;
  std::uint64_t generation = 0;
  std::uint64_t reference_address = 0;

  /// Without `jit`.
  static Key of(const Binary& binary);
  auto operator<=>(const Key&) const = default;
};

struct FrameRow {
  std::uint64_t function = 0;  ///< A text, as is `file`.
  std::uint64_t file = 0;
  std::uint64_t line = 0;
  std::uint64_t is_inlined = 0;
  std::uint64_t caller = 0;  ///< An earlier frame.
  std::uint64_t start_line = 0;

  auto operator<=>(const FrameRow&) const = default;
};

/// Texts, and stacks of inlined functions.
struct Frames {
  static constexpr std::size_t kDeepest = 1024;

  std::vector<std::string_view> texts;
  std::vector<FrameRow> rows;

  std::string_view text(std::uint64_t number) const { return number != 0 ? texts[number - 1] : std::string_view(); }
};

struct SiteRow {
  static constexpr std::uint64_t kIsReturnAddress = 1;
  static constexpr std::uint64_t kIsNamedByCall = 2;
  static constexpr std::uint64_t kHasAfterCall = 4;
  static constexpr std::uint64_t kIsLinked = 8;
  static constexpr std::uint64_t kIsInFile = 16;
  static constexpr std::uint64_t kHasUnnamedStart = 32;

  std::uint64_t offset = 0;
  std::uint64_t since = 0;  ///< The time from which it replaces an earlier site of its offset and kind.
  std::uint64_t flags = 0;
  std::uint64_t symbol = 0;         ///< A text.
  std::uint64_t symbol_start = 0;   ///< As an offset.
  std::uint64_t bias = 0;           ///< From the offset to the address that objdump has.
  std::uint64_t unnamed_start = 0;  ///< Such an address.
  std::uint64_t frame = 0;          ///< The innermost.
  std::uint64_t shortfall = 0;
  std::uint64_t function = 0;  ///< In the binary's Code.

  bool has(std::uint64_t flag) const { return (flags & flag) != 0; }
  auto place() const { return std::tuple(offset, has(kIsReturnAddress), since); }
};

struct Sites {
  Frames frames;
  std::vector<Shortfall> shortfalls;
  std::vector<SiteRow> rows;  ///< By place().
};

/// From this address to the next, instructions come from that frame.
struct OriginRow {
  std::uint64_t address = 0;
  std::uint64_t frame = 0;
};

/// What an instruction refers to. The name is 0 for a function that has only an unwind entry.
struct TargetRow {
  std::uint64_t address = 0;
  std::uint64_t name = 0;
  std::uint64_t offset = 0;
};

struct Function {
  std::uint64_t start = 0;
  std::uint64_t bias = 0;  ///< From a site's offset to its address among those of `bytes`.
  std::vector<std::byte> bytes;
  InstructionSet instruction_set;
  std::string remark;
  std::optional<std::int64_t> built_at;
  std::vector<OriginRow> origins;  ///< By address, as are `targets`.
  std::vector<TargetRow> targets;
};

struct Code {
  Frames frames;
  std::vector<Function> functions;
  std::map<std::string, SourceText, std::less<>> sources;
};

struct Entry {
  Key key;
  std::vector<std::byte> recorded_build_id;
  BinaryStatus status{};
  std::string reason;
  std::optional<std::vector<std::byte>> own_build_id;  ///< As in LoadedImage.
  std::vector<std::byte> build_id;                     ///< Of the file that the names are from.
  bool has_dwarf = false;
  bool depends_on_time = false;
  /// These two are compressed. The first is empty if the binary could not be named.
  std::string sites;
  std::string code;
};

/// What `doctor` said of the original as a file. The members are those of perfmill::Finding.
struct FileFinding {
  std::uint8_t kind = 0;
  std::uint64_t count = 0;
  std::optional<std::uint64_t> total;
  std::string unit;
  std::string message;
  std::vector<std::string> details;
  std::string remedy;
};

struct Contents {
  std::optional<std::int64_t> recorded_at;  ///< As in Environment.
  bool is_demangled = false;
  FullDumps full_dumps;
  std::vector<Entry> entries;
  std::vector<FileFinding> findings;
  std::string why_no_map_file;  ///< For the JIT code that has no entry.
};

}  // namespace perfmill::symbols::packed
