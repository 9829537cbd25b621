#include "format/spe/memory.hpp"

#include <algorithm>
#include <array>

#include "perfmill/data_source.hpp"

namespace perfmill::format::spe {
namespace {

using Level = MemoryLevel;
using Number = MemoryLevelNumber;

// Parts of a DataSource's word.
constexpr std::uint64_t part(Level level) { return static_cast<std::uint64_t>(level) << 5; }
constexpr std::uint64_t part(Level level, Number number) {
  return part(level) | static_cast<std::uint64_t>(number) << 33;
}
constexpr std::uint64_t part(Snoop snoop) { return static_cast<std::uint64_t>(snoop) << 19; }
constexpr std::uint64_t part(Tlb tlb) { return static_cast<std::uint64_t>(tlb) << 26; }

constexpr std::uint64_t kLevelBits = std::uint64_t{0x3fff} << 5;
constexpr std::uint64_t kSnoopBits = std::uint64_t{0x1f} << 19;
constexpr std::uint64_t kRemote = std::uint64_t{1} << 37;
constexpr std::uint64_t kPeer = std::uint64_t{1} << 39;
constexpr std::uint64_t kHit = part(Level::hit);
constexpr std::uint64_t kMiss = part(Level::miss);
constexpr std::uint64_t kNoLevel = part(Level::not_available, Number::not_available);
constexpr std::uint64_t kL1 = part(Level::l1, Number::l1);
constexpr std::uint64_t kL2 = part(Level::l2, Number::l2);
constexpr std::uint64_t kL3 = part(Level::l3, Number::l3);
constexpr std::uint64_t kUnshared = part(Snoop::none);
constexpr std::uint64_t kModified = part(Snoop::hit_modified);

constexpr std::uint64_t kOwnL1 = kL1 | kHit | kUnshared;
constexpr std::uint64_t kOwnL2 = kL2 | kHit | kUnshared;
constexpr std::uint64_t kPeerCore = kL2 | kHit | kPeer;
constexpr std::uint64_t kCluster = kL3 | kHit | kPeer;
constexpr std::uint64_t kSystemCache = kL3 | kHit | part(Snoop::hit);
constexpr std::uint64_t kOtherChip = kNoLevel | kRemote | kPeer;
constexpr std::uint64_t kRam = part(Level::local_ram, Number::ram) | kHit | kUnshared;
constexpr std::uint64_t kFarCluster = part(Level::remote_cache_1_hop, Number::l3) | kHit | kPeer;
constexpr std::uint64_t kFarSocket = part(Level::remote_cache_2_hops, Number::any_cache) | kRemote | kPeer;
constexpr std::uint64_t kFarRam = part(Level::remote_ram_1_hop, Number::ram) | kHit | kRemote;
constexpr std::uint64_t kDevice = part(Level::io, Number::io) | kHit | kUnshared;

/// By Core::Sources, and by the packet's number. 0 for a number without a known meaning.
constexpr std::array<std::array<std::uint64_t, 19>, 4> kSources{{
    {},
    {kOwnL1, 0, 0, 0, 0, 0, 0, 0, kOwnL2, kPeerCore, kCluster, kSystemCache, kCluster, kOtherChip, kRam},
    {kPeerCore, 0, 0, kSystemCache, 0, kOtherChip, 0, kRam, kOwnL1, kOwnL2},
    {kPeerCore, kPeerCore | kModified, kSystemCache, kL3 | kHit | kModified, kFarCluster, kFarCluster | kModified,
     kFarSocket, kFarSocket | kModified, kRam, kFarRam, 0, 0, 0, kDevice, 0, 0, kOwnL2, kL2 | kHit | kModified, kOwnL1},
}};

std::uint64_t told_by_source(const Operation& operation, Core::Sources sources) {
  const auto& table = kSources[static_cast<std::size_t>(sources)];
  const std::uint64_t told = operation.source < table.size() ? table[operation.source] : 0;
  if (!operation.is_store() || sources == Core::Sources::unknown) return told;
  // These cores do not tell where a store went.
  return sources == Core::Sources::ampere && told == 0 ? 0 : kNoLevel | part(Snoop::not_available);
}

/// The nearest cache that had the data, or else the farthest that lacked it.
std::uint64_t level_of_load(const Operation& load) {
  if (load.has(kL1Access) && !load.has(kL1Refill)) return kL1 | kHit;
  if (load.has(kRecentlyFetched)) return part(Level::fill_buffer, Number::fill_buffer) | kHit;
  if (load.has(kL2Access) && !load.has(kL2Miss)) return kL2 | kHit;
  if (load.has(kLastLevelMiss)) return kL3 | kMiss;
  if (load.has(kLastLevelAccess)) return kL3 | kHit;
  if (load.has(kL2Miss)) return kL2 | kMiss;
  return load.has(kL1Refill) ? kL1 | kMiss : kNoLevel;
}

/// The farthest cache that it reached.
std::uint64_t level_of_store(const Operation& store) {
  if (store.has(kLastLevelAccess | kLastLevelMiss)) return kL3 | (store.has(kLastLevelMiss) ? kMiss : kHit);
  if (store.has(kL2Access | kL2Miss)) return kL2 | (store.has(kL2Miss) ? kMiss : kHit);
  if (store.has(kL1Access | kL1Refill)) return kL1 | (store.has(kL1Refill) ? kMiss : kHit);
  return kNoLevel;
}

Snoop snoop_of(const Operation& operation, Core core) {
  if (operation.has(kDataSnooped)) return operation.has(kDataModified) ? Snoop::hit_modified : Snoop::hit;
  return core.tells_snoops ? Snoop::none : Snoop::not_available;
}

}  // namespace

Core Core::of(std::uint64_t midr, std::uint64_t event_filter) {
  // The implementer and the part: Neoverse N1, N2 and V1 to V3, Cortex-A78 and X1 and their heirs, and NVIDIA Olympus.
  constexpr auto kLikeArm =
      std::to_array<std::uint64_t>({0x41'd0c, 0x41'd40, 0x41'd44, 0x41'd49, 0x41'd4b, 0x41'd4c, 0x41'd4d, 0x41'd4e,
                                    0x41'd4f, 0x41'd81, 0x41'd82, 0x41'd84, 0x41'd85, 0x41'd87, 0x41'd89, 0x4e'010});
  const std::uint64_t model = (midr >> 24 & 0xffU) << 12 | (midr >> 4 & 0xfffU);
  Core core{.tells_snoops = (event_filter & kDataSnooped) != 0};
  if (std::ranges::count(kLikeArm, model) != 0) core.sources = Sources::arm;
  if (model == 0xc0'ac4) core.sources = Sources::ampere;
  if (model == 0x48'd06) core.sources = Sources::hisilicon;
  return core;
}

std::uint64_t data_source_of(const Operation& operation, Core core) {
  std::uint64_t word = told_by_source(operation, core.sources);
  const bool has_level = (word & kLevelBits) != 0;
  if (operation.is_load()) {
    word |= static_cast<std::uint64_t>(MemoryOperation::load) | (has_level ? 0 : level_of_load(operation));
  } else if (operation.is_store()) {
    word |= static_cast<std::uint64_t>(MemoryOperation::store) | (has_level ? 0 : level_of_store(operation));
  } else {
    word |= static_cast<std::uint64_t>(MemoryOperation::not_available) | (has_level ? 0 : kNoLevel);
  }
  if ((word & kSnoopBits) == 0) word |= part(snoop_of(operation, core));
  if (operation.has(kRemoteAccess)) word |= kRemote;
  if (operation.has(kTlbAccess | kTlbWalk)) {
    word |= part(Tlb::walker) | part(operation.has(kTlbWalk) ? Tlb::miss : Tlb::hit);
  }
  return word;
}

}  // namespace perfmill::format::spe
