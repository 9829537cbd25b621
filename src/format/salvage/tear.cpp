#include "format/salvage/tear.hpp"

#include <algorithm>

#include "format/salvage/sniff.hpp"

namespace perfmill::format {
namespace {

std::size_t trailing(Bytes bytes, std::byte value) {
  const auto other = std::find_if(bytes.rbegin(), bytes.rend(), [value](std::byte byte) { return byte != value; });
  return static_cast<std::size_t>(other - bytes.rbegin());
}

std::size_t longest_text(Bytes bytes) {
  std::size_t longest = 0;
  std::size_t current = 0;
  for (const std::byte byte : bytes) longest = std::max(longest, current = is_text_byte(byte) ? current + 1 : 0);
  return longest;
}

/// Records mostly end in a small number, an address or padding, whose top byte is all zeros or all ones.
bool ends_in_a_usual_word(const Record& record) {
  const std::uint64_t top = frame_of(record).at<std::uint64_t>(record.bytes().size() - 8) >> 56;
  return top == 0 || top == 0xff;
}

std::optional<std::size_t> event_index(const Record& record) {
  const Event* const event = record.event();
  return event != nullptr ? std::optional<std::size_t>(event->index()) : std::nullopt;
}

}  // namespace

void TearDetector::learn(std::span<const Record> records) {
  for (const Record& record : records.last(std::min(records.size(), kRemembered))) {
    Ending& ending = endings_[next_++ % kRemembered];
    ending.type = record.type();
    ending.event = event_index(record);
    ending.size = std::min(record.bytes().size(), kEndingSize);
    std::copy_n(record.bytes().last(ending.size).data(), ending.size, ending.bytes.data());
  }
}

std::vector<Bytes> TearDetector::endings_like(const Record& record) const {
  std::vector<Bytes> like;
  for (const Ending& ending : endings_) {
    if (ending.type == record.type() && ending.event == event_index(record)) {
      like.push_back(Bytes(ending.bytes).first(ending.size));
    }
  }
  return like;
}

bool TearDetector::is_torn(const Record& last, const Gap& gap) const {
  const Bytes body = last.bytes().subspan(kHeaderSize);
  if (gap.starts_with_a_type || body.size() < 8 || Catalog::is_declaration(last.type())) return false;
  if (gap.is_only_text && gap.ends_a_line) return false;
  // Text inserted into a record pushes as many of the record's bytes past its end, and those form the gap.
  if (gap.kind != DamageKind::text && longest_text(body) >= gap.size) return true;
  if (gap.fill) return is_torn_by_fill(last, gap, *gap.fill);
  if (is_compressed(last.type())) return !gap.is_only_text || std::ranges::all_of(body.last(8), is_text_byte);
  if (gap.kind == DamageKind::text && !is_text_byte(body.back())) return false;
  // Record-like garbage leaves a normal-looking end. Assume a tear, unless the gap starts at a sector boundary.
  if (gap.resembles_records) return gap.offset % kSectorSize != 0;

  const std::vector<Bytes> like = endings_like(last);
  if (std::ranges::any_of(like, [&](Bytes ending) { return std::ranges::equal(ending.last(2), body.last(2)); })) {
    return false;
  }
  const bool top_byte_is_last = last.byte_order() == std::endian::little;
  return !(top_byte_is_last && ends_in_a_usual_word(last));
}

/// The record ends in the gap's fill byte. It is torn if it has more of that byte than similar records end with.
bool TearDetector::is_torn_by_fill(const Record& last, const Gap& gap, std::byte fill) const {
  const std::size_t filled = trailing(last.bytes(), fill);
  if (filled == 0) return false;
  if (is_compressed(last.type())) return fill != std::byte{0} || filled >= 8;
  std::vector<std::size_t> usual;
  for (const Bytes ending : endings_like(last)) usual.push_back(trailing(ending, fill));
  if (usual.empty()) usual = {0, fill == std::byte{0} ? std::size_t{8} : 0};
  const auto [least, most] = std::ranges::minmax(usual);

  // Disks lose whole sectors. Other fills that end at a record boundary probably start at one too.
  const std::uint64_t into_sector = gap.offset % kSectorSize;
  const bool covers_sector_edge = into_sector != 0 && into_sector <= filled;
  if (covers_sector_edge) return into_sector > least;
  const bool may_start_at_record = into_sector == 0 || gap.is_only_fill;
  return filled > (may_start_at_record ? most : least) && !(most == kEndingSize && may_start_at_record);
}

}  // namespace perfmill::format
