#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "symbols/elf/dwarf_cursor.hpp"
#include "symbols/image.hpp"

namespace perfmill::symbols {

/// The pclntab of Go 1.16 and later: the functions, lines and inlined calls that the runtime needs for its own stack
/// traces, and that stripping therefore leaves. Addresses are link-time ones. Several threads may ask at once.
class GoTable {
 public:
  /// Null unless the file has such a table. The file must outlive it.
  static std::unique_ptr<GoTable> open(const ElfFile& file);

  std::optional<SymbolHit> symbol(std::uint64_t address) const;
  /// As DwarfSource::find().
  void source(std::uint64_t address, bool wants_inlined, bool wants_lines, std::vector<Frame>& frames) const;

 private:
  enum class Version : std::uint8_t { go_1_16, go_1_18, go_1_20 };
  struct Function;

  explicit GoTable(const ElfFile& file) : file_(file), word_size_(file.is_64_bit() ? 8 : 4) {}

  bool read_header(std::uint64_t address);
  bool read_module(const ElfSection& data, std::uint64_t header, std::uint64_t end_of_table);

  DwarfCursor at(std::uint64_t address) const;
  std::uint64_t pointer_at(std::uint64_t address) const;
  std::uint64_t entry_of(std::uint64_t index) const;
  std::optional<Function> function_at(std::uint64_t address) const;
  std::optional<std::uint32_t> value_at(std::uint64_t table, std::uint64_t offset) const;
  std::string_view text_at(std::uint64_t address) const;

  const ElfFile& file_;
  const unsigned word_size_;
  Version version_{};
  std::uint64_t instruction_size_ = 0;
  std::uint64_t function_count_ = 0;
  // The addresses of the table's parts.
  std::uint64_t names_ = 0;
  std::uint64_t units_ = 0;
  std::uint64_t files_ = 0;
  std::uint64_t values_ = 0;
  std::uint64_t functions_ = 0;
  // What offsets count from, since Go 1.18.
  std::uint64_t text_ = 0;
  std::uint64_t function_data_ = 0;
  std::vector<Bytes> relocation_tables_;

  mutable std::mutex mutex_;
  /// The addresses and values of the pointers that the linker left to the loader; read when one is first met.
  mutable std::optional<std::vector<std::pair<std::uint64_t, std::uint64_t>>> relocations_;
  mutable std::unordered_map<std::uint64_t, std::string> texts_;  ///< Copies, as the file may change.
};

}  // namespace perfmill::symbols
