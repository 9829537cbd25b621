#pragma once

#include <map>
#include <optional>
#include <span>
#include <unordered_map>

#include "analysis/profile/timeline.hpp"
#include "base/index_table.hpp"
#include "samples/stack_table.hpp"

namespace perfmill::analysis {

using base::hash_of;
using base::Index;
using base::IndexTable;
using base::kNone;

/// Adds to the tables of a profile, so that each row is there once. One thread at a time.
class Sums {
 public:
  Sums(Profile& profile, const ProfileOptions& options, const TimelineRequest* timeline);

  /// The threads that follow are of this host, and have these values unless they are given others. Their times are
  /// moved to follow those so far.
  void begin_run(std::string_view host, std::vector<KeyValue> values);
  /// Moves the times of the run's loss and throttling likewise.
  void move_spans(Statistics& statistics);

  /// Takes what StackTable::prefetch() takes.
  void prefetch(const samples::StackKey& near, const samples::StackKey& middle, const samples::StackKey& far);
  Index stack(const samples::StackKey& key, const SiteId* sites);
  /// Moves the stacks into the profile, and names the processes.
  void finish();
  /// Also notes the name that its process has in the samples that follow.
  Index thread(const ThreadState& state, const std::vector<KeyValue>& values);
  Index thread(const ThreadState& state) { return thread(state, run_values_); }

  /// Sets the entry's slice from the time.
  void add(Profile::Entry entry, std::optional<std::uint64_t> time);
  /// The entry's period is a time from `begin` on, which its slices share.
  void add_span(Profile::Entry entry, std::uint64_t begin);
  void add(const Profile::Branch& branch);
  void add(const Profile::Access& access);
  /// Makes the profile's time reach that far.
  void cover(std::uint64_t time) { reach(moved(time)); }

 private:
  /// The samples of each process, by its number and the name that it had.
  using ProcessNames = std::map<std::pair<std::uint64_t, std::string>, std::uint64_t>;

  std::uint64_t moved(std::uint64_t time) {
    if (!run_start_) return time;
    if (!first_of_run_) first_of_run_ = time;
    return *run_start_ + (time - std::min(time, *first_of_run_));
  }
  void reach(std::uint64_t time);
  void name_processes();
  Index slice_of(std::uint64_t time) const;
  /// The row of the entries that has this one's key. If there is none, `fresh` becomes that row.
  Index find_or_add(const Profile::Entry& entry, Index fresh);
  void merge(const Profile::Entry& entry);
  void halve_slices();

  Profile& profile_;
  samples::StackTable<Profile::Stack> stacks_;
  std::uint32_t most_slices_;
  bool by_thread_;
  const TimelineRequest* timeline_;
  std::uint64_t wait_entries_ = 0;
  unsigned slice_bits_ = 10;
  /// Most stacks have one entry, which is found without hashing.
  std::vector<Index> first_entries_;
  /// By slice: samples come in time order, so the table in use is small enough for the CPU's cache.
  std::unordered_map<Index, IndexTable> further_entries_;
  std::pair<const Index, IndexTable>* latest_slice_ = nullptr;
  IndexTable branches_;
  IndexTable accesses_;
  IndexTable threads_;
  std::string host_;
  std::vector<KeyValue> run_values_;
  std::optional<std::uint64_t> run_start_;  ///< Where `first_of_run_` is moved to; empty if times stay as they are.
  std::optional<std::uint64_t> first_of_run_;
  std::uint64_t first_process_ = 0;  ///< Each run numbers its processes anew.
  ProcessNames process_names_;
  std::vector<ProcessNames::iterator> latest_process_names_;  ///< By thread.
};

}  // namespace perfmill::analysis
