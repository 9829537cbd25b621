#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "perfmill/kernel_records.hpp"
#include "stream/moment.hpp"

namespace perfmill::rewrite {

/// Whose names and mappings some samples depend on, and up to when. An id that is used again is another task.
class Lineage {
 public:
  using Moment = stream::Moment;

  // These come first, in causal order.
  void add(const Fork& fork);
  void add_sample(std::int32_t pid, std::int32_t tid, Moment moment);
  /// Passes each task's needs on to those that it inherited from.
  void settle();

  bool dependencies_name(std::int32_t tid, Moment moment) const;
  bool dependencies_mappings(std::int32_t pid, Moment moment) const;
  bool has_samples(std::int32_t tid, Moment moment) const;
  /// At any time.
  bool dependencies(std::int32_t tid) const;

  std::uint64_t sampled_threads() const;
  std::uint64_t other_needed_threads() const;

 private:
  struct Task {
    Moment birth;
    // Indexes of earlier tasks.
    std::optional<std::size_t> parent;
    std::optional<std::size_t> parent_process;  ///< Only of a process, which starts with a copy of its mappings.
    std::optional<std::size_t> process;         ///< Only of another thread.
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
