#include "symbols/elf/unit_section.hpp"

#include <algorithm>

#include "symbols/elf/dwarf_value.hpp"

namespace perfmill::symbols {

void release_around(const ElfFile& file, Bytes part) {
  constexpr std::uint64_t kMappedAtOnce = 2 << 20;  // The largest folio of the page cache.
  const Bytes whole = file.bytes();
  const std::uint64_t offset =
      reinterpret_cast<std::uintptr_t>(part.data()) - reinterpret_cast<std::uintptr_t>(whole.data());
  if (offset >= whole.size()) return;  // libelf has made a copy.
  const std::uint64_t start = offset - std::min(offset, kMappedAtOnce);
  file.release(start, std::min<std::uint64_t>(whole.size(), offset + part.size() + kMappedAtOnce) - start);
}

UnitSection::UnitSection(Contents contents) : contents_(contents), frontier_(contents.bytes) {}

UnitSection::Piece UnitSection::at(std::uint64_t offset) {
  if (offset >= size()) return {};
  if (!contents_.unpacked_size) {
    const Bytes rest = contents_.bytes.subspan(offset);
    const Bytes unit = rest.first(length_of(rest, offset));
    return {offset, unit, {nullptr, [this, unit](const void*) { release(unit); }}};
  }

  std::unique_lock lock(mutex_);
  if (!reach(lock, offset)) return {};
  const auto end_of = [](const Stretch& each) { return each.extent.end; };
  const std::size_t number = std::ranges::upper_bound(stretches_, offset, {}, end_of) - stretches_.begin();
  const Stretch stretch = stretches_[number];
  Unpacked bytes = stretch.unpacked.lock();
  const std::uint64_t unit_end = *std::ranges::upper_bound(starts_, offset);
  if (!bytes || stretch.extent.start + bytes->size() < unit_end) {
    // Only a second unit in a short time suggests that the rest of the stretch is wanted too.
    const std::uint64_t end = bytes ? stretch.extent.end : unit_end;
    lock.unlock();
    Inflater inflater = *stretch.start;
    std::vector<std::byte> again;
    if (!unpack(inflater, stretch.extent.start, end, again)) return {};
    bytes = std::make_shared<const std::vector<std::byte>>(std::move(again));
    lock.lock();
    remember(stretches_[number], bytes);
  }
  const Bytes rest = Bytes(*bytes).subspan(offset - stretch.extent.start);
  return {offset, rest.first(std::min<std::uint64_t>(rest.size(), length_of(rest, offset))), std::move(bytes)};
}

std::optional<UnitSection::Extent> UnitSection::extent_holding(std::uint64_t offset) {
  std::unique_lock lock(mutex_);
  if (offset >= size() || !reach(lock, offset)) return std::nullopt;
  const auto next = std::ranges::upper_bound(starts_, offset);
  return Extent{*(next - 1), *next};
}

std::optional<std::uint64_t> UnitSection::spare_unit_before(std::uint64_t offset) {
  if (!contents_.unpacked_size) return std::nullopt;
  std::unique_lock lock(mutex_);
  for (; is_advancing_ && offset >= starts_.back(); advanced_.wait(lock)) {
    if (stretches_.empty()) continue;
    // Older stretches may be gone.
    const Stretch& oldest = stretches_[stretches_.size() - std::min(stretches_.size(), recent_.size() - 1)];
    const std::uint64_t spare = std::max(next_spare_, oldest.extent.start);
    if (spare == starts_.back()) continue;
    next_spare_ = *std::ranges::upper_bound(starts_, spare);
    return spare;
  }
  return std::nullopt;
}

bool UnitSection::reach(std::unique_lock<std::mutex>& lock, std::uint64_t offset) {
  while (offset >= starts_.back() && !has_failed_) {
    if (is_advancing_) {
      advanced_.wait(lock);
      continue;
    }
    const auto finish = [&lock](UnitSection* self) {
      if (!lock.owns_lock()) {  // An exception has left the frontier in the middle of a stretch.
        self->has_failed_ = true;
        lock.lock();
      }
      self->is_advancing_ = false;
      self->advanced_.notify_all();
    };
    is_advancing_ = true;
    const std::unique_ptr<UnitSection, decltype(finish)> finisher(this, finish);
    advance(lock);
  }
  return offset < starts_.back();
}

/// Adds a stretch. Meanwhile other threads can read the earlier ones.
void UnitSection::advance(std::unique_lock<std::mutex>& lock) {
  // The state at the start of a stretch takes 54 kB.
  constexpr std::uint64_t kShortestStretch = 256 << 10;
  constexpr std::uint64_t kMostStretches = 512;
  constexpr std::uint64_t kLongestLength = 12;
  const std::uint64_t start = starts_.back();
  const std::uint64_t goal = std::min(size(), start + std::max(kShortestStretch, size() / kMostStretches));
  lock.unlock();

  const bool is_packed = contents_.unpacked_size.has_value();
  const auto inflater = std::make_shared<const Inflater>(frontier_);
  std::vector<std::byte> unpacked;
  if (is_packed) unpacked.reserve(std::min(size() - start, 2 * (goal - start)));
  const auto has_up_to = [&](std::uint64_t end) {
    return !is_packed || unpack(frontier_, start, std::min(end, size()), unpacked);
  };
  std::vector<std::uint64_t> ends;
  std::uint64_t end = start;
  // To read a length may unpack a little of the next unit, which then belongs to this stretch too.
  while ((end < goal || end < start + unpacked.size()) && has_up_to(std::max(goal, end + kLongestLength))) {
    end += length_of(is_packed ? Bytes(unpacked).subspan(end - start) : contents_.bytes.subspan(end), end);
    ends.push_back(end);
  }
  const bool is_whole = has_up_to(end);
  if (!is_packed) release(contents_.bytes.subspan(start, end - start));
  const auto bytes = std::make_shared<const std::vector<std::byte>>(std::move(unpacked));

  lock.lock();
  if (!is_whole) return;
  if (is_packed) remember(stretches_.emplace_back(Stretch{{start, end}, inflater}), bytes);
  starts_.insert(starts_.end(), ends.begin(), ends.end());
}

/// Extends `bytes`, which are those from `start`, up to `end`.
bool UnitSection::unpack(Inflater& inflater, std::uint64_t start, std::uint64_t end, std::vector<std::byte>& bytes) {
  const std::size_t known = bytes.size();
  if (has_failed_ || start + known >= end) return !has_failed_;
  bytes.resize(end - start);
  const Bytes before = inflater.rest();
  const std::span<std::byte> added = std::span(bytes).subspan(known);
  if (!(end == size() ? inflater.read_last(added) : inflater.read(added))) has_failed_ = true;
  release(before.first(before.size() - inflater.rest().size()));
  return !has_failed_;
}

void UnitSection::remember(Stretch& stretch, const Unpacked& bytes) {
  stretch.unpacked = bytes;
  recent_[remembered_++ % recent_.size()] = bytes;
}

/// With the length's own bytes. A unit that claims more than there is has the rest of the section.
std::uint64_t UnitSection::length_of(Bytes unit, std::uint64_t offset) const {
  DwarfCursor in(unit, 0, contents_.swapped);
  const std::uint64_t length = read_initial_length(in).length;
  const std::uint64_t rest = size() - offset;
  return in.has_failed() || length > rest - in.offset() ? rest : in.offset() + length;
}

void UnitSection::release(Bytes bytes) const {
  if (contents_.mapped_from != nullptr) release_around(*contents_.mapped_from, bytes);
}

}  // namespace perfmill::symbols
