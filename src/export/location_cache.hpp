#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "perfmill/symbols.hpp"

namespace perfmill::exporting {

/// Keeps the bytes that an exporter makes of each location of one StackResolver, in bounded memory.
class LocationCache {
 public:
  /// So many bytes after those of a location may be read.
  static constexpr std::size_t kSlack = 64;

  /// Gives `take(std::string_view)` the bytes of each location in turn. For one that is not known,
  /// `make(const Location&, std::string&)` appends them first. They live as long as the owner() does after the call.
  template <class Make, class Take>
  void for_each(const Stack& stack, Make make, Take take) {
    if (size_ > kMostBytes) forget_all();
    Slot* const slots = slots_.data();
    for (std::size_t index = 0; const std::uint64_t key : stack.keys) {
      Slot& slot = slots[key % kSlots];
      if (slot.round != round_of(key)) [[unlikely]] {
        made_.clear();
        make(*stack.locations[index], made_);
        slot = keep_made(key);
      }
      take(std::string_view(slot.bytes, slot.size));
      ++index;
    }
  }
  template <class Make, class Take>
  void for_each(const Location& location, Make make, Take take) {
    const Location* const only = &location;
    for_each({.locations = {&only, 1}, .keys = {&location.key, 1}}, make, take);
  }

  const auto& owner() const { return blocks_; }

 private:
  static constexpr std::size_t kSlots = 1 << 16;
  static constexpr std::size_t kMostBytes = std::size_t{6} << 20;

  /// None grows beyond its capacity, so no byte moves.
  using Blocks = std::vector<std::vector<char>>;
  struct Slot {
    const char* bytes = nullptr;
    std::uint32_t size = 0;
    std::uint32_t round = ~std::uint32_t{0};
  };

  /// The rest of the key. Keys count up, and never reach 2^48.
  static std::uint32_t round_of(std::uint64_t key) { return static_cast<std::uint32_t>(key / kSlots); }
  Slot keep_made(std::uint64_t key);
  void forget_all();

  std::vector<Slot> slots_ = std::vector<Slot>(kSlots);
  std::shared_ptr<Blocks> blocks_ = std::make_shared<Blocks>();
  std::size_t size_ = 0;
  std::string made_;
};

}  // namespace perfmill::exporting
