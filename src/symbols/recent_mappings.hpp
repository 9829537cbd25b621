#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "perfmill/process.hpp"

namespace perfmill::symbols {

/// A mapping, as one of its users' caches has it. The same place in a binary has one key in all processes.
struct KeyedRange {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t bias = 0;  ///< An address less this is its offset in the key.
  std::uint32_t code = 0;  ///< The rest of the key: the user's number for what is mapped.

  bool holds(std::uint64_t address) const { return address - start < size; }
};

/// The few mappings in which one thread has lately met addresses, for each of the address spaces that it met lately.
class RecentMappings {
 public:
  /// `make()` gives the range of an address that none of them holds. It is not kept if it does not hold that either.
  template <class Make>
  KeyedRange find(const AddressSpace& space, std::uint64_t address, Make make) {
    Space& known = spaces_[space.version() % kSpaces];
    if (known.version != space.version()) {
      known.version = space.version();
      known.added = 0;
    }
    for (std::size_t index = 0; index < std::min(known.added, kRanges); ++index) {
      if (known.ranges[index].holds(address)) return known.ranges[index];
    }
    const KeyedRange range = make();
    if (range.holds(address)) known.ranges[known.added++ % kRanges] = range;
    return range;
  }

  void clear() {
    for (Space& space : spaces_) space.added = 0;
  }

 private:
  static constexpr std::size_t kSpaces = 61;
  static constexpr std::size_t kRanges = 16;

  struct Space {
    std::uint64_t version = 0;
    std::size_t added = 0;
    std::array<KeyedRange, kRanges> ranges{};
  };

  std::vector<Space> spaces_ = std::vector<Space>(kSpaces);
};

}  // namespace perfmill::symbols
