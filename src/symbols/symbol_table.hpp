#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "symbols/image.hpp"

namespace perfmill::symbols {

/// The smallest of any architecture.
inline constexpr std::uint64_t kSmallestPage = 4096;

struct Symbol {
  enum class Binding : std::uint8_t { local, global, weak };

  std::uint64_t start = 0;
  std::uint64_t size = 0;  ///< 0 extends to the next symbol.
  std::string_view name;   ///< Mangled; the table keeps a copy.
  Binding binding = Binding::global;
  bool has_type = true;
  bool is_thumb = false;
};

/// Symbols by address, with perf's choice among aliases. A name is read, chosen and demangled only when an
/// address first falls in its symbol.
class SymbolTable {
 public:
  explicit SymbolTable(bool demangle);
  SymbolTable(SymbolTable&& other) noexcept;
  SymbolTable& operator=(SymbolTable&& other) noexcept;
  ~SymbolTable();

  /// In the order of their source, and then finish() once.
  void add(const Symbol& symbol);
  /// These two leave the names in a string table of `file`, which must outlive the SymbolTable.
  void use_strings(const ElfFile& file, Bytes strings, std::size_t symbol_count);
  void add(const Symbol& symbol, std::uint32_t name_offset);
  void finish();

  bool empty() const;
  /// Several threads may ask at once. The name lives as long as the table.
  std::optional<SymbolHit> find(std::uint64_t address) const;

 private:
  struct Contents;
  std::unique_ptr<Contents> contents_;
};

}  // namespace perfmill::symbols
