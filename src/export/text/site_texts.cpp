#include "export/text/site_texts.hpp"

#include <cstring>

namespace perfmill::exporting {

void SiteTexts::copy(const SiteAddress& where, Text& out) {
  const Entry& entry = of(where);
  if (entry.address == where.address) return out.add_with_slack({entry.bytes, entry.size});
  for (std::size_t index = 0;; ++index) {
    const Part part = part_of(entry, index);
    write_address(where.address, out);
    out.add_with_slack({entry.bytes + part.begin, part.end - part.begin});
    if (part.end == entry.size) return;
  }
}

void SiteTexts::readdress(Entry& entry, std::uint64_t address) {
  draft_.clear();
  write_address(address, draft_);
  if (draft_.size() != part_of(entry, 0).begin) return;
  entry.address = address;
  for (std::size_t index = 0, at = 0; at != entry.size; at = part_of(entry, index++).end) {
    std::ranges::copy(draft_.view(), entry.bytes + at);
  }
}

inline SiteTexts::Part SiteTexts::part_of(const Entry& entry, std::size_t index) {
  Part part;
  std::memcpy(&part, entry.bytes - (index + 1) * sizeof part, sizeof part);
  return part;
}

SiteTexts::Entry& SiteTexts::make(const SiteAddress& where) {
  parts_.clear();
  draft_.clear();
  for (std::size_t part = 0; part < count_parts(*where.site); ++part) {
    write_address(where.address, draft_);
    const auto begin = static_cast<std::uint32_t>(draft_.size());
    write_part(*where.site, part, draft_);
    parts_.push_back({begin, static_cast<std::uint32_t>(draft_.size())});
  }

  constexpr std::size_t kBlockSize = 256 << 10;
  const std::string_view text = draft_.view();
  const std::size_t size = parts_.size() * sizeof(Part) + text.size();
  if (blocks_.empty() || blocks_.back().capacity() - blocks_.back().size() < size + Text::kSlack) {
    blocks_.emplace_back().reserve(std::max(size + Text::kSlack, kBlockSize));
  }
  std::vector<char>& block = blocks_.back();
  std::ranges::reverse(parts_);
  const std::string_view parts = detail::as_text(std::as_bytes(std::span(parts_)));
  block.insert(block.end(), parts.begin(), parts.end());
  char* const bytes = block.data() + block.size();
  block.insert(block.end(), text.begin(), text.end());
  size_ += size;
  if (where.id >= entries_.size()) entries_.resize(where.id + 1);
  return entries_[where.id] = {bytes, parts_.front().end, round_, where.address};
}

void SiteTexts::release() {
  constexpr std::size_t kMostBytes = std::size_t{6} << 20;
  if (size_ > kMostBytes) clear();
  ++round_;
}

void SiteTexts::clear() {
  entries_.clear();
  blocks_.clear();
  size_ = 0;
}

}  // namespace perfmill::exporting
