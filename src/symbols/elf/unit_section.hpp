#pragma once

#include <array>
#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "symbols/elf/elf_file.hpp"
#include "symbols/elf/inflater.hpp"

namespace perfmill::symbols {

/// Gives back the memory of a part of a file, and of the pages that the kernel mapped along with it. None of them may
/// have been written to.
void release_around(const ElfFile& file, Bytes part);

/// A section of units that each start with their length, as .debug_info and .debug_line. Only the units that are in use
/// take memory. A zlib stream is unpacked as far as it is needed, in stretches of whole units; of each stretch only the
/// state of the stream at its start is kept. Several threads may ask at once.
class UnitSection {
 public:
  struct Contents {
    Bytes bytes;
    std::optional<std::uint64_t> unpacked_size;  ///< If `bytes` are a zlib stream.
    const ElfFile* mapped_from = nullptr;        ///< If the pages of `bytes` may be given back to it.
    bool swapped = false;
  };

  struct Piece {
    std::uint64_t offset = 0;
    Bytes bytes;  ///< With the length; empty if they cannot be read.
    std::shared_ptr<const void> keeper;
  };

  struct Extent {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
  };

  explicit UnitSection(Contents contents);

  std::uint64_t size() const { return contents_.unpacked_size.value_or(contents_.bytes.size()); }
  /// The unit that starts there.
  Piece at(std::uint64_t offset);
  /// Of the unit that holds the byte. It takes the lengths of all units before.
  std::optional<Extent> extent_holding(std::uint64_t offset);
  /// Where the unit after this one starts, or else size().
  std::uint64_t next(std::uint64_t offset) { return extent_holding(offset).value_or(Extent{.end = size()}).end; }
  /// While at(offset) would wait for another thread, this gives each unit that the stream passes, once.
  std::optional<std::uint64_t> spare_unit_before(std::uint64_t offset);
  /// Whether the stream was found to be corrupt.
  bool has_failed() const { return has_failed_; }

 private:
  using Unpacked = std::shared_ptr<const std::vector<std::byte>>;

  struct Stretch {
    Extent extent;
    std::shared_ptr<const Inflater> start;
    std::weak_ptr<const std::vector<std::byte>> unpacked;
  };

  bool reach(std::unique_lock<std::mutex>& lock, std::uint64_t offset);
  void advance(std::unique_lock<std::mutex>& lock);
  bool unpack(Inflater& inflater, std::uint64_t start, std::uint64_t end, std::vector<std::byte>& bytes);
  void remember(Stretch& stretch, const Unpacked& bytes);
  std::uint64_t length_of(Bytes unit, std::uint64_t offset) const;
  void release(Bytes bytes) const;

  const Contents contents_;
  std::atomic<bool> has_failed_ = false;

  std::mutex mutex_;
  std::condition_variable advanced_;
  bool is_advancing_ = false;
  Inflater frontier_;                     ///< Belongs to the thread that advances.
  std::vector<std::uint64_t> starts_{0};  ///< Of the units so far, and then the end of the last.
  std::vector<Stretch> stretches_;
  std::array<Unpacked, 4> recent_;
  std::size_t remembered_ = 0;
  std::uint64_t next_spare_ = 0;
};

}  // namespace perfmill::symbols
