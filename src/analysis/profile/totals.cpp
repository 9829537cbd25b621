#include "analysis/profile/totals.hpp"

#include <algorithm>

namespace perfmill::analysis {

void Totals::add(Index event, std::uint64_t period, const Location& own, const Stack& stack) {
  if (event >= has_stacks_.size()) has_stacks_.resize(event + 1);
  if (stack.end != StackEnd::not_recorded) has_stacks_[event] = true;

  const std::uint64_t sample = ++samples_;
  const auto count = [=, this](Index function) {
    Running& running = running_[function];
    if (running.event != event) [[unlikely]] {
      settle(function);
      running.event = event;
    }
    // A sample counts once. Recursion would make a branch here hard to predict.
    const bool is_new = std::exchange(running.last_sample, sample) != sample;
    running.samples += static_cast<std::uint64_t>(is_new);
    running.period += period & -static_cast<std::uint64_t>(is_new);
  };
  count(functions_.of(own.key, [&] { return number(own); }));
  const std::span<const std::uint64_t> keys = stack.keys;
  for (std::size_t depth = 0; depth < keys.size(); ++depth) {
    count(functions_.of(keys[depth], [&] { return number(*stack.locations[depth]); }));
  }
}

Index Totals::number(const Location& location) {
  const Binary* const binary = location.mapping.binary.get();
  const auto [known, is_new] = numbers_.try_emplace(Names(binary != nullptr ? binary->name : "", location.symbol),
                                                    static_cast<Index>(names_.size()));
  if (is_new) {
    names_.push_back(&known->first);
    running_.emplace_back();
  }
  return known->second;
}

void Totals::settle(Index function) {
  const Running running = std::exchange(running_[function], {});
  if (running.samples == 0) return;
  auto& [samples, period] = settled_[std::uint64_t{running.event} << 32 | function];
  samples += running.samples;
  period += running.period;
}

std::vector<Profile::Total> Totals::join(std::deque<Totals>& shares) {
  const auto has_stacks = [&shares](Index event) {
    return std::ranges::any_of(
        shares, [event](const Totals& share) { return event < share.has_stacks_.size() && share.has_stacks_[event]; });
  };
  std::map<std::pair<Index, Names>, std::pair<std::uint64_t, std::uint64_t>> joined;
  for (Totals& share : shares) {
    for (Index function = 0; function < share.running_.size(); ++function) share.settle(function);
    for (const auto& [key, sum] : share.settled_) {
      const auto event = static_cast<Index>(key >> 32);
      if (!has_stacks(event)) continue;
      auto& [samples, period] = joined[{event, *share.names_[static_cast<Index>(key)]}];
      samples += sum.first;
      period += sum.second;
    }
  }
  std::vector<Profile::Total> totals;
  for (const auto& [key, sum] : joined) {
    const auto& [binary, function] = key.second;
    totals.push_back({key.first, binary, function, sum.first, sum.second});
  }
  return totals;
}

}  // namespace perfmill::analysis
