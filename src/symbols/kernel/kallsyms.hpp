#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "symbols/image.hpp"

namespace perfmill::symbols {

/// The text of /proc/kallsyms or of a System.map, by address. A module is named as there, `[ext4]`; the kernel is "".
class Kallsyms {
 public:
  /// Lines of any other form are passed over.
  explicit Kallsyms(std::string text);
  Kallsyms(const Kallsyms&) = delete;
  Kallsyms& operator=(const Kallsyms&) = delete;
  ~Kallsyms() = default;

  bool empty() const { return entries_.empty(); }
  /// The kernel shows zeros to those who may not know its addresses.
  bool hides_addresses() const { return !empty() && entries_.back().address == 0; }

  std::optional<std::uint64_t> address_of(std::string_view kernel_symbol) const;
  /// The address of a module's first function.
  std::optional<std::uint64_t> code_start(std::string_view module) const;
  /// Whether the kernel itself has code there. It lists no sizes, and often no data, so find() reaches over gaps.
  bool is_kernel_text(std::uint64_t address) const;
  std::optional<SymbolHit> find(std::uint64_t address, std::string_view module) const;

 private:
  /// Part of `text_`, in half the room of a string_view.
  struct Piece {
    std::uint32_t offset = 0;
    std::uint32_t size = 0;
  };
  struct Entry {
    std::uint64_t address = 0;
    Piece name;
    Piece module;
  };

  void add(std::string_view line);
  void note_text_bound(std::uint64_t address, char type, std::string_view name);
  Piece piece_of(std::string_view part) const;
  std::string_view text_of(Piece piece) const { return std::string_view(text_).substr(piece.offset, piece.size); }

  std::string text_;
  std::vector<Entry> entries_;  ///< By address, and then in the text's order.
  std::map<std::string_view, std::uint64_t> code_starts_;
  /// Where the kernel's symbols turn from code to anything else, or back; true for code.
  std::map<std::uint64_t, bool> text_bounds_;
  std::pair<std::uint64_t, std::uint64_t> init_text_;  ///< Its start and end; 0 if not listed.
};

}  // namespace perfmill::symbols
