#include "borrowing.hpp"

#include <algorithm>

#include "console.hpp"
#include "perfmill/borrowing.hpp"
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

}  // namespace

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
