#include "analysis/profile/totals.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/profile/unnamed_code.hpp"

namespace perfmill::analysis {

void Totals::add(Profile::Index event, std::uint64_t period, const SiteAddress& own, const SiteStack& stack) {
  if (event >= has_stacks_.size()) has_stacks_.resize(event + 1);
  if (stack.end != StackEnd::not_recorded) has_stacks_[event] = true;
  const std::uint64_t sample = ++samples_;
  const auto count = [=, this](const SiteAddress& where) {
    if (where.id >= functions_.size() || functions_[where.id] == Profile::kNone) [[unlikely]] {
      learn(*where.site);
    }
    Running& running = running_[functions_[where.id]];
    if (running.event != event) [[unlikely]] {
      settle(functions_[where.id]);
      running.event = event;
    }
    // A sample counts once. Recursion would make a branch here hard to predict.
    const bool is_new = std::exchange(running.last_sample, sample) != sample;
    running.samples += static_cast<std::uint64_t>(is_new);
    running.period += period & -static_cast<std::uint64_t>(is_new);
  };
  count(own);
  for (const SiteAddress& where : stack.addresses) count(where);
}

void Totals::learn(const Site& site) {
  if (site.id >= functions_.size()) functions_.resize(site.id + 1, Profile::kNone);
  const FunctionId function = samples::row_of(site).split_function_id;
  if (function >= running_.size()) running_.resize(function + 1);
  functions_[site.id] = function;
}

void Totals::settle(FunctionId function) {
  const Running running = std::exchange(running_[function], {});
  if (running.samples == 0) return;
  auto& [samples, period] = settled_[std::uint64_t{running.event} << 32 | function];
  samples += running.samples;
  period += running.period;
}

std::vector<Profile::Total> Totals::join(std::deque<Totals>& parts, const samples::SiteTable& table) {
  const auto has_stacks = [&parts](Profile::Index event) {
    return std::ranges::any_of(
        parts, [event](const Totals& part) { return event < part.has_stacks_.size() && part.has_stacks_[event]; });
  };
  std::map<std::tuple<Profile::Index, std::string_view, std::string_view>, std::pair<std::uint64_t, std::uint64_t>>
      joined;
  std::deque<std::string> made_names;
  for (Totals& part : parts) {
    for (FunctionId function = 0; function < part.running_.size(); ++function) part.settle(function);
    for (const auto& [key, sum] : part.settled_) {
      const auto event = static_cast<Profile::Index>(key >> 32);
      if (!has_stacks(event)) continue;
      const auto& function = table.functions[static_cast<FunctionId>(key)];
      const auto binary =
          function.build != Profile::kNone ? std::string_view(table.builds[function.build].binary->name) : "";
      const std::string_view name = function.unnamed_start
                                        ? made_names.emplace_back(name_of_unnamed(binary, *function.unnamed_start))
                                        : function.frame.function;
      auto& [samples, period] = joined[{event, binary, name}];
      samples += sum.first;
      period += sum.second;
    }
  }
  std::vector<Profile::Total> totals;
  for (const auto& [key, sum] : joined) {
    const auto& [event, binary, function] = key;
    totals.push_back({event, std::string(binary), std::string(function), sum.first, sum.second});
  }
  return totals;
}

}  // namespace perfmill::analysis
