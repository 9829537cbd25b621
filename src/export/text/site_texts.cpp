#include "export/text/site_texts.hpp"

namespace perfmill::exporting {

void SiteTexts::copy(const SiteAddress& where, Text& out) {
  const Entry& entry = of(where);
  if (entry.address == where.address) return out.add({entry.bytes, entry.size});
  for (const Part* part = &parts_[entry.first_part];; ++part) {
    write_address(where.address, out);
    out.add({entry.bytes + part->begin, part->end - part->begin});
    if (part->end == entry.size) return;
  }
}

const SiteTexts::Entry& SiteTexts::make(const SiteAddress& where) {
  const auto first_part = static_cast<std::uint32_t>(parts_.size());
  draft_.clear();
  for (std::size_t part = 0; part < count_parts(*where.site); ++part) {
    write_address(where.address, draft_);
    const auto begin = static_cast<std::uint32_t>(draft_.size());
    write_part(*where.site, part, draft_);
    parts_.push_back({begin, static_cast<std::uint32_t>(draft_.size())});
  }

  constexpr std::size_t kBlockSize = 256 << 10;
  const std::string_view text = draft_.view();
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < text.size() + Text::kSlack) {
    blocks_.emplace_back().reserve(std::max(text.size() + Text::kSlack, kBlockSize));
  }
  std::vector<char>& block = blocks_.back();
  const char* const bytes = block.data() + block.size();
  block.insert(block.end(), text.begin(), text.end());
  size_ += text.size();
  if (where.id >= entries_.size()) entries_.resize(where.id + 1);
  return entries_[where.id] = {bytes, parts_.back().end, first_part, where.address};
}

void SiteTexts::trim() {
  constexpr std::size_t kMostBytes = std::size_t{6} << 20;
  if (size_ > kMostBytes) clear();
}

void SiteTexts::clear() {
  entries_.clear();
  parts_.clear();
  blocks_.clear();
  size_ = 0;
}

}  // namespace perfmill::exporting
