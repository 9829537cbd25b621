#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "perfmill/bytes.hpp"
#include "perfmill/flags.hpp"

namespace perfmill {

/// In this and the other sets of flags, `not_available` says that the hardware does not tell.
enum class MemoryOperation : std::uint8_t { not_available = 1, load = 2, store = 4, prefetch = 8, execute = 16 };

/// The older way to say where the data was. Hit or miss is told here in either way.
enum class MemoryLevel : std::uint16_t {
  not_available = 1 << 0,
  hit = 1 << 1,
  miss = 1 << 2,
  l1 = 1 << 3,
  fill_buffer = 1 << 4,
  l2 = 1 << 5,
  l3 = 1 << 6,
  local_ram = 1 << 7,
  remote_ram_1_hop = 1 << 8,
  remote_ram_2_hops = 1 << 9,
  remote_cache_1_hop = 1 << 10,
  remote_cache_2_hops = 1 << 11,
  io = 1 << 12,
  uncached = 1 << 13,
};

/// The newer way.
enum class MemoryLevelNumber : std::uint8_t {
  unset,
  l1,
  l2,
  l3,
  l4,
  l2_miss_buffer,
  memory_side_cache,
  l0,
  uncached,
  cxl,
  io,
  any_cache,
  fill_buffer,
  ram,
  persistent_memory,
  not_available,
};

/// What other caches answered.
enum class Snoop : std::uint8_t {
  not_available = 1,
  none = 2,
  hit = 4,
  miss = 8,
  hit_modified = 16,
  forward = 32,
  peer = 64,
};
enum class MemoryLock : std::uint8_t { not_available = 1, locked = 2 };
/// How the address was translated.
enum class Tlb : std::uint8_t { not_available = 1, hit = 2, miss = 4, l1 = 8, l2 = 16, walker = 32, fault = 64 };
enum class MemoryBlock : std::uint8_t { not_available = 1, data = 2, address = 4 };

/// Values from 8 are the machine's memory regions 0 to 7.
enum class MemoryRegion : std::uint8_t {
  none,
  reserved,
  local_shared_cache,
  local_private_cache,
  other_io,
  other_shared_cache,
  other_private_cache,
  mmio,
};

std::string_view name_of(MemoryOperation);
std::string_view name_of(MemoryLevel);
std::string_view name_of(MemoryLevelNumber);
std::string_view name_of(Snoop);
std::string_view name_of(MemoryLock);
std::string_view name_of(Tlb);
std::string_view name_of(MemoryBlock);
std::string_view name_of(MemoryRegion);

/// Where in the memory hierarchy a sampled access was served.
class DataSource {
 public:
  explicit DataSource(std::uint64_t word) : word_(word) {}

  std::uint64_t word() const { return word_; }
  Flags<MemoryOperation> operation() const { return Flags<MemoryOperation>(bits(0, 5)); }
  Flags<MemoryLevel> level() const { return Flags<MemoryLevel>(bits(5, 14)); }
  MemoryLevelNumber level_number() const { return static_cast<MemoryLevelNumber>(bits(33, 4)); }
  bool is_remote() const { return bits(37, 1) != 0; }
  /// 0: another core of the node; 1: another node of the socket; 2: another socket; 3: another board.
  std::optional<unsigned> hops() const {
    return bits(43, 3) != 0 ? std::optional(static_cast<unsigned>(bits(43, 3) - 1)) : std::nullopt;
  }
  Flags<Snoop> snoop() const { return Flags<Snoop>(bits(19, 5) | bits(38, 2) << 5); }
  Flags<MemoryLock> lock() const { return Flags<MemoryLock>(bits(24, 2)); }
  Flags<Tlb> tlb() const { return Flags<Tlb>(bits(26, 7)); }
  /// Why a load could not be forwarded from a store.
  Flags<MemoryBlock> block() const { return Flags<MemoryBlock>(bits(40, 3)); }
  MemoryRegion region() const { return static_cast<MemoryRegion>(bits(46, 5)); }

  /// Such as `load`; empty if the hardware does not tell.
  std::string operation_name() const;
  /// Such as `l1 hit` or `remote ram hit`, by whichever of the two ways the hardware uses; likewise.
  std::string level_name() const;

 private:
  std::uint64_t bits(unsigned first, unsigned width) const { return detail::bits(word_, first, width); }

  std::uint64_t word_;
};

}  // namespace perfmill
