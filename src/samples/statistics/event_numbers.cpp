#include "samples/statistics/event_numbers.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace perfmill::samples {
namespace {

bool is_about_sampling(std::string_view term) {
  constexpr std::array<std::string_view, 5> kTerms{"period=", "freq=", "call-graph=", "stack-size=", "max-stack="};
  return std::ranges::any_of(kTerms, [term](std::string_view start) { return term.starts_with(start); });
}

/// `cycles/period=9/upp` and `cycles:u` both give `cycles:u`.
std::string counted_by(std::string_view name) {
  std::string counted;
  std::string_view modifiers;
  if (const std::size_t open = name.find('/'), close = name.rfind('/'); open != close) {
    counted = name.substr(0, open);
    for (std::size_t begin = open + 1; begin < close;) {
      const std::size_t end = std::min(name.find(',', begin), close);
      const std::string_view term = name.substr(begin, end - begin);
      if (!is_about_sampling(term)) counted.append("/").append(term);
      begin = end + 1;
    }
    modifiers = name.substr(close + 1);
  } else {
    const std::size_t colon = name.rfind(':');
    const bool has_modifiers =
        colon != std::string_view::npos && name.find_first_not_of("ukhpPGHISDWe", colon + 1) == std::string_view::npos;
    counted = has_modifiers ? name.substr(0, colon) : name;
    if (has_modifiers) modifiers = name.substr(colon + 1);
  }
  counted += ':';
  // perf adds H by itself where it likes, and the others left out choose a way of sampling.
  for (const char scope : std::string_view("ukhGI")) {
    if (modifiers.find(scope) != std::string_view::npos) counted += scope;
  }
  return counted;
}

}  // namespace

std::vector<std::pair<std::size_t, std::size_t>> pair_event_names(std::span<const std::string> before,
                                                                  std::span<const std::string> after) {
  std::map<std::size_t, std::size_t> pairs;
  std::vector<bool> is_taken(after.size());
  const auto pair_by = [&](auto name_of) {
    std::multimap<std::string, std::size_t> free;
    for (std::size_t later = 0; later < after.size(); ++later) {
      if (!is_taken[later]) free.emplace(name_of(after[later]), later);
    }
    for (std::size_t earlier = 0; earlier < before.size(); ++earlier) {
      const auto [first, end] = free.equal_range(name_of(before[earlier]));
      if (first == end || !pairs.emplace(earlier, first->second).second) continue;
      is_taken[first->second] = true;
      free.erase(first);
    }
  };
  pair_by([](const std::string& name) { return name; });
  pair_by(counted_by);
  return {pairs.begin(), pairs.end()};
}

const std::vector<std::uint32_t>& EventNumbers::of(std::span<const Event> events) {
  if (events.size() == numbers_.size()) return numbers_;
  const std::span<const Event> fresh = events.subspan(numbers_.size());
  std::vector<bool> is_taken(names_.size());
  for (const std::uint32_t number : numbers_) is_taken[number] = true;
  std::vector<std::uint32_t> free;
  std::vector<std::string> free_names;
  for (std::uint32_t number = 0; number < earlier_; ++number) {
    if (is_taken[number]) continue;
    free.push_back(number);
    free_names.push_back(names_[number]);
  }
  std::vector<std::string> fresh_names;
  for (const Event& event : fresh) fresh_names.emplace_back(event.name());
  std::map<std::size_t, std::uint32_t> paired;
  for (const auto& [before, after] : pair_event_names(free_names, fresh_names)) paired[after] = free[before];

  for (std::size_t index = 0; index < fresh.size(); ++index) {
    const auto [number, is_new] = paired.try_emplace(index, static_cast<std::uint32_t>(names_.size()));
    numbers_.push_back(number->second);
    if (!is_new) continue;
    names_.push_back(fresh_names[index]);
    attrs_.push_back(fresh[index].attr());
  }
  return numbers_;
}

std::vector<std::uint32_t> EventNumbers::end_run(std::span<const Event> events) {
  of(events);
  for (const Event& event : events) {
    if (numbers_[event.index()] >= earlier_) names_[numbers_[event.index()]] = event.name();
  }
  earlier_ = names_.size();
  return std::exchange(numbers_, {});
}

}  // namespace perfmill::samples
