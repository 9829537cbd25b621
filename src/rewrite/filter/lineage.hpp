#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "perfmill/kernel_records.hpp"
#include "stream/moment.hpp"

namespace perfmill::rewrite {

/// Tracks which tasks' names and mappings the samples depend on, and until when. A reused id is a new task.
class Lineage {
 public:
  using Moment = stream::Moment;

  // Call these first, in causal order.
  void add(const Fork& fork);
  void add_sample(std::int32_t pid, std::int32_t tid, Moment moment);
  /// Extends what each task needs to the ancestors that it inherited its name and mappings from.
  void settle();

  bool needs_name(std::int32_t tid, Moment moment) const;
  bool needs_mappings(std::int32_t pid, Moment moment) const;
  bool has_samples(std::int32_t tid, Moment moment) const;
  /// Whether the thread is needed at any time.
  bool needs(std::int32_t tid) const;

  std::uint64_t sampled_threads() const;
  std::uint64_t other_needed_threads() const;

 private:
  struct Task {
    Moment birth;
    // Indexes of earlier tasks.
    std::optional<std::size_t> parent;
    std::optional<std::size_t> parent_process;  ///< Set for a process: whose mappings it starts with.
    std::optional<std::size_t> process;         ///< Set for any thread but the main one.
    std::optional<Moment> name_needed_until;
    std::optional<Moment> mappings_needed_until;
    bool has_samples = false;
  };

  std::size_t current(std::int32_t tid);
  const Task* find(std::int32_t tid, Moment moment) const;
  void need(std::size_t thread, std::optional<std::size_t> process, Moment moment);

  std::vector<Task> tasks_;
  std::unordered_map<std::int32_t, std::vector<std::size_t>> by_id_;
};

}  // namespace perfmill::rewrite
