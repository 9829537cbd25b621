#include "symbols/stack/rule_cache.hpp"

#include <algorithm>

#include "symbols/stack/unwind_table.hpp"

namespace perfmill::symbols {

struct RuleCache::Sites {
  explicit Sites(std::vector<std::unique_ptr<ElfFile>> files) : table(std::move(files)) {}

  UnwindTable table;
  std::unordered_map<std::uint64_t, CodeSite> by_file_offset;
};

RuleCache::RuleCache(ImageCache& images) : images_(images) {}
RuleCache::~RuleCache() = default;

void RuleCache::trim() {
  constexpr std::size_t kMostSites = 1 << 16;
  constexpr std::size_t kMostBinaries = 1 << 10;
  if (site_count_ < kMostSites && by_binary_.size() < kMostBinaries) return;
  std::ranges::fill(recent_, Slot());
  by_binary_.clear();
  by_image_.clear();
  site_count_ = 0;
}

const CodeSite& RuleCache::look_up(const AddressSpace& space, std::uint64_t address) {
  const Mapping* const mapping = space.find(address);
  if (mapping == nullptr || !mapping->is_executable) return unmapped_;
  if (mapping->binary->kind == BinaryKind::jit) return jit_;
  Sites* const sites = sites_of(mapping->binary);
  if (sites == nullptr) return no_binary_;

  const auto [known, is_new] = sites->by_file_offset.try_emplace(mapping->to_file_offset(address));
  if (is_new) {
    known->second = sites->table.describe(known->first);
    ++site_count_;
  }
  return known->second;
}

RuleCache::Sites* RuleCache::sites_of(const std::shared_ptr<const Binary>& binary) {
  if (const auto known = by_binary_.find(binary); known != by_binary_.end()) return known->second;
  const Image* const image = images_.get(*binary).image.get();
  const auto [known, is_new] = by_image_.try_emplace(image);
  if (is_new && image != nullptr) {
    auto files = image->open_elf_files();
    if (!files.empty()) known->second = std::make_unique<Sites>(std::move(files));
  }
  return by_binary_[binary] = known->second.get();
}

}  // namespace perfmill::symbols
