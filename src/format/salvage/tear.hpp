#pragma once

#include <array>
#include <optional>
#include <span>

#include "format/salvage/salvage.hpp"

namespace perfmill::format {

/// Guesses whether the last record before a gap is torn: damaged behind an intact header. Records have no checksum, so
/// its last bytes are compared with those of earlier records, and with the start of the gap.
class TearDetector {
 public:
  /// Remembers how good records end. Call it in file order.
  void learn(std::span<const Record> records);

  bool is_torn(const Record& last, const Gap& gap) const;

 private:
  static constexpr std::size_t kRemembered = 64;
  static constexpr std::size_t kEndingSize = 64;

  struct Ending {
    RecordType type{};
    std::optional<std::size_t> event;  ///< An index, as each declaration replaces the event's layout.
    std::array<std::byte, kEndingSize> bytes{};
    std::size_t size = 0;
  };

  std::vector<Bytes> endings_like(const Record& record) const;
  bool is_torn_by_fill(const Record& last, const Gap& gap, std::byte fill) const;

  std::array<Ending, kRemembered> endings_{};
  std::size_t next_ = 0;
};

}  // namespace perfmill::format
