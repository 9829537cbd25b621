#pragma once

#include <cstdint>
#include <memory>
#include <unordered_map>
#include <vector>

#include "perfmill/process.hpp"
#include "symbols/image_cache.hpp"
#include "symbols/stack/frame_rules.hpp"

namespace perfmill::symbols {

/// For an image that has an unwind table.
CodeSite describe_code(const Image& image, const Mapping& mapping, std::uint64_t address);

/// Finds what is known of the code at an address. Each place in a binary is compiled once for all its processes.
class RuleCache {
 public:
  explicit RuleCache(ImageCache& images) : images_(images) {}

  /// The site lives until trim().
  const CodeSite& find(const AddressSpace& space, std::uint64_t address) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    Slot& slot = recent_[((address + (space.version() << 40)) * kGoldenRatio) >> (64 - kSlotBits)];
    if (slot.site == nullptr || slot.address != address || slot.version != space.version()) [[unlikely]] {
      slot = {address, space.version(), &look_up(space, address)};
    }
    return *slot.site;
  }
  /// For JIT code, whose rules depend on the time. Empty if the runtime gave none.
  static std::optional<FrameRules> generated_rules(const CodeSite& site, std::uint64_t address, std::uint64_t time,
                                                   const Architecture& architecture);

  /// Starts anew if it has grown too large.
  void trim();

 private:
  static constexpr unsigned kSlotBits = 13;

  struct Slot {
    std::uint64_t address = 0;
    std::uint64_t version = 0;
    const CodeSite* site = nullptr;
  };
  struct Sites {
    const Image* image = nullptr;
    CodeSite jit{.kind = CodeSite::Kind::jit};
    std::unordered_map<std::uint64_t, CodeSite> by_file_offset;
  };

  const CodeSite& look_up(const AddressSpace& space, std::uint64_t address);
  Sites& sites_of(const std::shared_ptr<const Binary>& binary);

  ImageCache& images_;
  std::vector<Slot> recent_ = std::vector<Slot>(std::size_t{1} << kSlotBits);
  std::unordered_map<const Image*, Sites> by_image_;
  std::unordered_map<std::shared_ptr<const Binary>, Sites*> by_binary_;
  std::size_t site_count_ = 0;

  const CodeSite unmapped_{.kind = CodeSite::Kind::unmapped};
  const CodeSite no_binary_{.kind = CodeSite::Kind::no_binary};
};

}  // namespace perfmill::symbols
