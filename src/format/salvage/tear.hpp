#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>

#include "format/salvage/salvage.hpp"

namespace perfmill::format {

/// Tells whether damage began inside the record that ends where a gap starts. Records have no checksum, and that one's
/// header is whole, so the evidence is whether it ends as the records before it did, or as the gap begins.
class TearDetector {
 public:
  /// Takes note of good records, in file order.
  void learn(std::span<const Record> records);

  bool is_torn(const Record& last, const Gap& gap) const;

 private:
  static constexpr std::size_t kRemembered = 64;
  static constexpr std::size_t kEndingSize = 64;

  struct Ending {
    RecordType type{};
    std::optional<std::size_t> event;  ///< Not its layout, which each declaration about the event replaces.
    std::array<std::byte, kEndingSize> bytes{};
    std::size_t size = 0;
  };

  std::vector<Bytes> endings_like(const Record& record) const;
  bool is_torn_by_fill(const Record& last, const Gap& gap, std::byte fill) const;

  std::array<Ending, kRemembered> endings_{};
  std::size_t next_ = 0;
};

}  // namespace perfmill::format
