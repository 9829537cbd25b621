#pragma once

#include <deque>
#include <unordered_map>
#include <vector>

#include "perfmill/profile.hpp"
#include "samples/site_table.hpp"

namespace perfmill::analysis {

/// One thread's part of Profile::totals.
class Totals {
 public:
  /// `own` is the sample's own address, which the stack may lack.
  void add(Profile::Index event, std::uint64_t period, const SiteAddress& own, const SiteStack& stack);
  static std::vector<Profile::Total> join(std::deque<Totals>& parts, const samples::SiteTable& table);

 private:
  /// What a function has gathered since it last was in a stack of another event.
  struct Running {
    Profile::Index event = Profile::kNone;
    std::uint64_t last_sample = 0;
    std::uint64_t samples = 0;
    std::uint64_t period = 0;
  };

  void learn(const Site& site);
  void settle(FunctionId function);

  std::vector<FunctionId> functions_;  ///< By site. Unlike the sites themselves, this fits the core's cache.
  std::vector<Running> running_;       ///< By function.
  /// Samples and period, by event in the key's upper half and function in its lower.
  std::unordered_map<std::uint64_t, std::pair<std::uint64_t, std::uint64_t>> settled_;
  std::vector<bool> has_stacks_;  ///< By event.
  std::uint64_t samples_ = 0;
};

}  // namespace perfmill::analysis
