#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "perfmill/bytes.hpp"
#include "symbols/stack/architecture.hpp"

namespace perfmill::symbols {

/// The registers of one frame, as far as they can be told.
struct RegisterFile {
  std::array<std::uint64_t, kRegisterCount> values{};
  std::uint32_t known = 0;

  std::optional<std::uint64_t> get(std::uint64_t number) const {
    if (number >= kRegisterCount || ((known >> number) & 1U) == 0) return std::nullopt;
    return values[number];
  }
  void set(unsigned number, std::uint64_t value) {
    values[number] = value;
    known |= std::uint32_t{1} << number;
  }
};

/// The copy of the top of a stack, which is all the memory that a sample has.
class StackDump {
 public:
  StackDump(Bytes bytes, std::uint64_t start, bool swapped) : bytes_(bytes), start_(start), swapped_(swapped) {}

  std::uint64_t start() const { return start_; }
  std::size_t size() const { return bytes_.size(); }
  /// Whether the address could be on the same stack, however little of that was copied.
  bool could_reach(std::uint64_t address) const { return address >= start_ && address - start_ < kLargestStack; }
  /// Whether a read has failed that a longer dump could have served.
  bool was_too_short() const { return was_too_short_; }

  /// `size` is 1, 2, 4 or 8.
  [[gnu::always_inline]] std::optional<std::uint64_t> read(std::uint64_t address, std::uint64_t size) {
    const std::uint64_t offset = address - start_;
    if (offset > bytes_.size() || bytes_.size() - offset < size) {
      was_too_short_ = was_too_short_ || could_reach(address);
      return std::nullopt;
    }
    const std::byte* const at = bytes_.data() + offset;
    if (size == 8) return detail::load<std::uint64_t>(at, swapped_);
    if (size == 4) return detail::load<std::uint32_t>(at, swapped_);
    if (size == 2) return detail::load<std::uint16_t>(at, swapped_);
    if (size == 1) return detail::load<std::uint8_t>(at, swapped_);
    return std::nullopt;
  }

 private:
  static constexpr std::uint64_t kLargestStack = 1 << 30;

  Bytes bytes_;
  std::uint64_t start_;
  bool swapped_;
  bool was_too_short_ = false;
};

}  // namespace perfmill::symbols
