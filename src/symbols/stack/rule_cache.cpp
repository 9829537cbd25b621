#include "symbols/stack/rule_cache.hpp"

#include <algorithm>

#include "symbols/stack/known_functions.hpp"
#include "symbols/stack/rule_compiler.hpp"
#include "symbols/stack/unwind_table.hpp"

namespace perfmill::symbols {

CodeSite describe_code(const Image& image, const Mapping& mapping, std::uint64_t address) {
  const UnwindTable& table = *image.unwind_table();
  CodeSite site = table.describe(mapping.to_file_offset(address));
  // Only Go has rules that lead beyond the start of a stack.
  if (site.kind != CodeSite::Kind::has_rules || table.has_go_code()) {
    site.starts_stack = starts_stack(image.symbol(mapping, address, 0).value_or(SymbolHit()).name);
  }
  return site;
}

std::optional<FrameRules> RuleCache::generated_rules(const CodeSite& site, std::uint64_t address, std::uint64_t time,
                                                     const Architecture& architecture) {
  const auto given = site.jit_image != nullptr ? site.jit_image->generated_eh_frame(address, time) : std::nullopt;
  if (!given) return std::nullopt;
  const CallFrames frames({.section = {given->bytes, given->address},
                           .is_swapped = given->is_swapped,
                           .word_size = architecture.word_size});
  const std::optional<FrameEntry> entry = frames.find(address);
  return entry ? compile_rules(frames, *entry, address, architecture) : std::nullopt;
}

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
  Sites& sites = sites_of(mapping->binary);
  const UnwindTable* const table = sites.image != nullptr ? sites.image->unwind_table() : nullptr;
  if (table == nullptr) {
    const bool is_jit =
        mapping->binary->kind == BinaryKind::jit || (sites.image != nullptr && sites.image->is_generated(address));
    return is_jit ? sites.jit : no_binary_;
  }
  const auto [known, is_new] = sites.by_file_offset.try_emplace(mapping->to_file_offset(address));
  if (is_new) {
    known->second = describe_code(*sites.image, *mapping, address);
    ++site_count_;
  }
  return known->second;
}

RuleCache::Sites& RuleCache::sites_of(const std::shared_ptr<const Binary>& binary) {
  if (const auto known = by_binary_.find(binary); known != by_binary_.end()) return *known->second;
  const Image* const image = images_.get(*binary).image.get();
  Sites& sites = by_image_[image];
  sites.image = sites.jit.jit_image = image;
  return *(by_binary_[binary] = &sites);
}

}  // namespace perfmill::symbols
