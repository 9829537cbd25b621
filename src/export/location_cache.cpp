#include "export/location_cache.hpp"

#include <algorithm>

namespace perfmill::exporting {

LocationCache::Slot LocationCache::keep_made(std::uint64_t key) {
  constexpr std::size_t kBlockSize = 256 << 10;
  const std::size_t needed = made_.size() + kSlack;
  if (blocks_->empty() || blocks_->back().capacity() - blocks_->back().size() < needed) {
    blocks_->emplace_back().reserve(std::max(needed, kBlockSize));
  }
  std::vector<char>& block = blocks_->back();
  const char* const bytes = block.data() + block.size();
  block.insert(block.end(), made_.begin(), made_.end());
  size_ += made_.size();
  return {bytes, static_cast<std::uint32_t>(made_.size()), round_of(key)};
}

void LocationCache::forget_all() {
  blocks_ = std::make_shared<Blocks>();
  size_ = 0;
  std::ranges::fill(slots_, Slot());
}

}  // namespace perfmill::exporting
