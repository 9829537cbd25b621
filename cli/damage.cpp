#include "damage.hpp"

#include <algorithm>

#include "borrowing.hpp"
#include "console.hpp"
#include "perfmill/metadata.hpp"

namespace perfmill::cli {
namespace {

std::string describe(const Damage& damage, const Recording& recording) {
  const std::string& file = recording.files()[damage.file];
  std::string text = (file.empty() ? "standard input" : file) + ": ";
  if (damage.kind != DamageKind::missing_file) text += "at offset " + std::to_string(damage.offset) + ", ";
  text += damage.message;
  return damage.skipped != 0 ? text + "; skipped " + counted(damage.skipped, "byte") : text;
}

/// In the order of the files, with one entry for all that has the same cause.
std::vector<Damage> folded(std::span<const Damage> all) {
  std::vector<Damage> sorted(all.begin(), all.end());
  std::ranges::stable_sort(sorted, {}, [](const Damage& damage) { return std::pair(damage.file, damage.offset); });
  std::vector<Damage> firsts;
  std::vector<std::uint64_t> repeats;
  for (const Damage& damage : sorted) {
    const auto first = std::ranges::find_if(
        firsts, [&](const Damage& known) { return known.file == damage.file && known.message == damage.message; });
    if (first == firsts.end()) {
      firsts.push_back(damage);
      repeats.push_back(0);
    } else {
      first->skipped += damage.skipped;
      ++repeats[first - firsts.begin()];
    }
  }
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    if (repeats[i] != 0) firsts[i].message += "; so too in " + counted(repeats[i], "later place");
  }
  return firsts;
}

}  // namespace

void warn_of_unreadable_formats(const Metadata& metadata) {
  if (!metadata.tracing_data || metadata.tracing_data->unreadable_formats.empty()) return;
  const std::vector<UnreadableFormat>& formats = metadata.tracing_data->unreadable_formats;
  const UnreadableFormat& first = formats.front();
  const std::string name = first.name.empty() ? "a tracepoint in " + first.system : first.system + ":" + first.name;
  const std::string others =
      formats.size() > 1 ? "; `perfmill info` lists " + counted(formats.size() - 1, "other such format") : "";
  warn("the format of " + name + " cannot be parsed (" + first.reason +
       "), so its samples have raw bytes instead of fields" + others);
}

void warn_of_damage(const Recording& recording) {
  constexpr std::size_t kMostLines = 10;
  const std::vector<Damage> damage = folded(recording.damage());
  const std::string kept = "; kept " + counted(recording.records_read(), "record");
  for (std::size_t i = 0; i < damage.size() && i < kMostLines; ++i) {
    warn(describe(damage[i], recording) + (i + 1 == damage.size() ? kept : ""));
  }
  if (damage.size() > kMostLines) {
    std::uint64_t skipped = 0;
    for (const Damage& rest : std::span(damage).subspan(kMostLines)) skipped += rest.skipped;
    warn("there is more damage further on; skipped " + counted(skipped, "byte") + " there" + kept + " in all");
  }
  suggest_borrowing(recording);
}

}  // namespace perfmill::cli
