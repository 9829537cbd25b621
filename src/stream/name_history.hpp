#pragma once

#include <deque>
#include <string>
#include <unordered_map>
#include <vector>

#include "stream/moment.hpp"

namespace perfmill::stream {

/// When each thread had one of some names. Threads that never did take no memory.
class NameHistory {
 public:
  explicit NameHistory(std::vector<std::string> names);

  /// Takes the records in causal order.
  void add(const Record& record);
  /// For those who never look back: keeps memory from growing with the threads that ended long ago.
  void forget_the_dead(const Record& record);
  bool had_name(std::int32_t tid, Moment moment) const;

 private:
  struct Change {
    Moment moment;
    bool has_name = false;
  };

  struct Thread {
    std::vector<Change> changes;
    std::uint64_t exit_number = 0;  ///< 0 while it lives.
  };

  bool is_wanted(std::string_view name) const;
  void set(std::int32_t tid, Change change);

  std::vector<std::string> names_;
  std::unordered_map<std::int32_t, Thread> threads_;
  std::deque<std::int32_t> exits_;  ///< The latest ones.
  std::uint64_t exit_count_ = 0;
};

}  // namespace perfmill::stream
