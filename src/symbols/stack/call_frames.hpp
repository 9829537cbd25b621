#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "symbols/elf/dwarf_cursor.hpp"

namespace perfmill::symbols {

/// Bytes, and the address that pointers in them are relative to.
struct PlacedBytes {
  Bytes bytes;
  std::uint64_t address = 0;
};

/// A frame description entry (FDE), with what it takes from its common entry (CIE).
struct FrameEntry {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t code_alignment = 0;
  std::int64_t data_alignment = 0;
  std::uint64_t return_column = 0;
  std::uint8_t pointer_encoding = 0;
  bool is_signal_frame = false;
  DwarfCursor initial_instructions{{}, 0, false};
  DwarfCursor instructions{{}, 0, false};
};

/// Finds entries in an .eh_frame or .debug_frame section. Several threads may ask at once. libdw is not used for this,
/// as it builds a tree of all entries for each thread, and cannot read the tables of generated code.
class CallFrames {
 public:
  struct Source {
    PlacedBytes section;
    PlacedBytes search_table;  ///< .eh_frame_hdr. Without it, the first search lists all entries.
    bool is_eh_frame = true;
    bool is_swapped = false;
    unsigned word_size = 8;
  };

  explicit CallFrames(const Source& source);

  /// The entry that starts last, but not after the address. It may end before the address.
  std::optional<FrameEntry> last_entry_at(std::uint64_t address) const;
  std::optional<FrameEntry> find(std::uint64_t address) const {
    std::optional<FrameEntry> entry = last_entry_at(address);
    return entry && address < entry->end ? entry : std::nullopt;
  }
  /// Reads a pointer in a DW_EH_PE encoding, from a cursor into the section.
  std::uint64_t read_pointer(DwarfCursor& in, std::uint8_t encoding) const;

  /// The address of the .eh_frame that an .eh_frame_hdr is for.
  static std::uint64_t section_address(const Source& source);

 private:
  struct Listed {
    std::uint64_t start = 0;
    std::uint64_t offset = 0;
  };

  std::optional<FrameEntry> read_entry(std::uint64_t offset) const;
  bool read_common_entry(std::uint64_t offset, FrameEntry& entry, bool& has_augmentation_data) const;
  void list_entries() const;

  Source source_;
  Bytes sorted_pairs_;  ///< The search table's rows: a function's start and its entry, as 32-bit distances.
  mutable std::once_flag listing_;
  mutable std::vector<Listed> listed_;
};

}  // namespace perfmill::symbols
