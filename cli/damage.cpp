#include "damage.hpp"

#include <algorithm>

#include "console.hpp"
#include "perfmill/borrowing.hpp"
#include "perfmill/metadata.hpp"
#include "perfmill/tracepoint.hpp"

namespace perfmill::cli {
namespace {

using Item = Borrowing::Item;

std::string listed(const std::vector<std::string>& items) {
  constexpr std::size_t kMostItems = 8;
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i == kMostItems) return text + " and " + std::to_string(items.size() - i) + " more";
    text += (i == 0 ? "" : i + 1 == items.size() ? " and " : ", ") + items[i];
  }
  return text;
}

void tell_of_lender(const Borrowing::Lender& lender, std::span<const Event> events) {
  if (lender.loans.empty()) return note("borrowed nothing from " + lender.path);
  for (const Item item : {Item::name, Item::format}) {
    std::vector<std::string> names;
    for (const Borrowing::Loan& loan : lender.loans) {
      if (loan.item == item) names.emplace_back(events[loan.event].name());
    }
    if (names.empty()) continue;
    note("borrowed " + counted(names.size(), item == Item::name ? "name" : "format") + " from " + lender.path + ": " +
         listed(names));
  }
  if (lender.agrees_in.empty()) return warn("nothing shows whether " + lender.path + " is of the same boot");
  note(lender.path + " has the same " + listed(lender.agrees_in));
}

std::string describe(const Damage& damage, const Recordings::Run& run) {
  const std::string& file = run.files[damage.file];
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

void warn_of_damage(const Recordings::Run& run) {
  constexpr std::size_t kMostLines = 10;
  const std::vector<Damage> damage = folded(run.damage);
  const std::string kept = "; kept " + counted(run.records_read, "record");
  for (std::size_t i = 0; i < damage.size() && i < kMostLines; ++i) {
    warn(describe(damage[i], run) + (i + 1 == damage.size() ? kept : ""));
  }
  if (damage.size() > kMostLines) {
    std::uint64_t skipped = 0;
    for (const Damage& rest : std::span(damage).subspan(kMostLines)) skipped += rest.skipped;
    warn("there is more damage further on; skipped " + counted(skipped, "byte") + " there" + kept + " in all");
  }
}

void warn_of_damage(const Recording& recording) {
  warn_of_damage({.files = {recording.files().begin(), recording.files().end()},
                  .damage = {recording.damage().begin(), recording.damage().end()},
                  .records_read = recording.records_read()});
  suggest_borrowing(recording);
}

void tell_of_left_out(const Recordings& recordings) {
  constexpr std::size_t kMostDuplicates = 10;
  std::size_t duplicates = 0;
  for (const Recordings::LeftOut& file : recordings.left_out()) {
    if (!file.is_duplicate) {
      warn(file.reason + "; it is left out");
    } else if (++duplicates <= kMostDuplicates) {
      note(file.reason);
    }
  }
  if (duplicates > kMostDuplicates) note("left out " + counted(duplicates - kMostDuplicates, "more duplicate"));
}

void tell_of_borrowing(const Recording& recording) {
  constexpr std::size_t kMostLines = 10;
  const Borrowing& borrowing = recording.borrowing();
  for (const Borrowing::Lender& lender : borrowing.lenders) tell_of_lender(lender, recording.events());
  if (borrowing.payloads_unfit != 0) {
    warn("the formats fit all but " + std::to_string(borrowing.payloads_unfit) + " of " +
         counted(borrowing.payloads_checked, "payload") + "; the rest seem to be damaged");
  } else if (borrowing.payloads_checked != 0) {
    note("the formats fit " + counted(borrowing.payloads_checked, "payload") + ", which is all");
  }
  const std::span missing(borrowing.missing);
  for (const auto& [event, item, reason] : missing.first(std::min(missing.size(), kMostLines))) {
    warn(std::string(recording.events()[event].name()) +
         (item == Item::name ? " is a name made from the attr: " : " still has no format: ") + reason);
  }
  if (missing.size() > kMostLines) warn("more is missing, for " + counted(missing.size() - kMostLines, "other event"));
}

void suggest_borrowing(const Recording& recording) {
  const auto lacks_format = [](const Event& event) {
    return event.attr().tracepoint_id() && (event.tracepoint() == nullptr || event.tracepoint()->is_placeholder());
  };
  const auto count = static_cast<std::uint64_t>(std::ranges::count_if(recording.events(), lacks_format));
  if (count == 0 || !recording.borrowing().lenders.empty()) return;
  note("the format of " + counted(count, "tracepoint") +
       " is missing; borrow it from the same boot with --like OTHER.data or --tracefs /sys/kernel/tracing");
}

}  // namespace perfmill::cli
