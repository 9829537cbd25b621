#include "format/salvage/damage_log.hpp"

#include <algorithm>

#include "perfmill/error.hpp"

namespace perfmill::format {
namespace {

constexpr std::size_t kMostEntries = 1000;

}  // namespace

void DamageLog::add(Damage damage) {
  if (is_strict_) {
    const bool has_place = damage.kind != DamageKind::missing_file;
    const std::string place = has_place ? "at offset " + std::to_string(damage.offset) + ", " : "";
    throw Error(ErrorCode::damaged, place + damage.message, has_place ? std::optional(damage.offset) : std::nullopt);
  }
  const auto is_same = [&](const Damage& known) {
    return known.kind == damage.kind && known.file == damage.file && known.offset == damage.offset;
  };
  if (entries_.size() > kMostEntries) {
    entries_.back().skipped += damage.skipped;
  } else if (std::ranges::none_of(entries_, is_same)) {
    if (entries_.size() == kMostEntries) damage.message = "there is more damage, in too many places to list";
    entries_.push_back(std::move(damage));
  }
}

void DamageLog::add_gap(Damage damage) {
  const auto overlaps = [&](const Damage& known) {
    return known.file == damage.file && known.offset < damage.offset + damage.skipped &&
           damage.offset < known.offset + known.skipped;
  };
  if (std::pair(damage.file, damage.offset) >= gaps_known_before_) {
    gaps_known_before_ = {damage.file, damage.offset + std::max<std::uint64_t>(damage.skipped, 1)};
  } else if (entries_.size() > kMostEntries || std::ranges::any_of(entries_, overlaps)) {
    return;
  }
  add(std::move(damage));
}

void DamageLog::add_cut(Damage damage) {
  const auto known = std::ranges::find_if(entries_, [&](const Damage& entry) {
    return entry.file == damage.file && (entry.kind == DamageKind::unfinished || entry.kind == DamageKind::truncated);
  });
  if (known == entries_.end()) {
    add(std::move(damage));
  } else if (damage.offset <= known->offset) {
    known->offset = damage.offset;
    known->skipped = damage.skipped;
  }
}

}  // namespace perfmill::format
