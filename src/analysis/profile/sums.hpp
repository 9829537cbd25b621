#pragma once

#include <optional>
#include <span>

#include "base/index_table.hpp"
#include "perfmill/profile.hpp"

namespace perfmill::analysis {

using base::hash_of;
using base::Index;
using base::IndexTable;
using base::kNone;

struct StackKey {
  std::span<const Index> sites;
  Index own_site = kNone;
  StackEnd end = StackEnd::not_recorded;
  std::uint32_t hash = 0;
};

/// Adds to the tables of a profile, so that each row is there once. One thread at a time.
class Sums {
 public:
  Sums(Profile& profile, std::uint32_t most_slices);

  // Finding a known stack is a chain of cache misses. These steps, taken in turn some samples ahead, let them overlap.
  void prefetch_slot(std::uint32_t stack_hash) const { stacks_.prefetch(stack_hash); }
  /// Gives the stack that it probably is, or kNone.
  Index prefetch_stack(std::uint32_t stack_hash);
  void prefetch_contents(Index stack) const;

  Index stack(const StackKey& key);
  Index thread(const ThreadState& state);

  /// Sets the entry's slice from the time.
  void add(Profile::Entry entry, std::optional<std::uint64_t> time);
  /// The entry's period is a time from `begin` on, which its slices share.
  void add_span(Profile::Entry entry, std::uint64_t begin);
  void add(const Profile::Branch& branch);
  void add(const Profile::Access& access);
  /// Makes the profile's time reach that far.
  void cover(std::uint64_t time);

 private:
  Index slice_of(std::uint64_t time) const;
  void merge(const Profile::Entry& entry);
  void halve_slices();

  Profile& profile_;
  std::uint32_t most_slices_;
  unsigned slice_bits_ = 10;
  IndexTable stacks_;
  /// Most stacks have one entry, which is found without hashing.
  std::vector<Index> first_entries_;
  IndexTable further_entries_;
  IndexTable branches_;
  IndexTable accesses_;
  IndexTable threads_;
};

}  // namespace perfmill::analysis
