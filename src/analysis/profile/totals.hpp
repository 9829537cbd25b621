#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "analysis/profile/key_cache.hpp"

namespace perfmill::analysis {

/// One thread's share of Profile::totals, for the stacks of one StackResolver.
class Totals {
 public:
  /// `own` is the sample's own address, which the stack may lack.
  void add(Index event, std::uint64_t period, const Location& own, const Stack& stack);

  static std::vector<Profile::Total> join(std::deque<Totals>& shares);

 private:
  /// What a function has gathered since it last was in a stack of another event.
  struct Running {
    Index event = kNone;
    std::uint64_t last_sample = 0;
    std::uint64_t samples = 0;
    std::uint64_t period = 0;
  };
  using Names = std::pair<std::string, std::string>;  ///< The binary's and the function's.

  Index number(const Location& location);
  void settle(Index function);

  KeyCache functions_;
  std::map<Names, Index> numbers_;
  std::vector<const Names*> names_;  ///< By function, as is the next.
  std::vector<Running> running_;
  /// Samples and period, by event in the key's upper half and function in its lower.
  std::unordered_map<std::uint64_t, std::pair<std::uint64_t, std::uint64_t>> settled_;
  std::vector<bool> has_stacks_;  ///< By event.
  std::uint64_t samples_ = 0;
};

}  // namespace perfmill::analysis
