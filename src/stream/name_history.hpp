#pragma once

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
  bool had_name(std::int32_t tid, Moment moment) const;

 private:
  struct Change {
    Moment moment;
    bool has_name = false;
  };

  bool is_wanted(std::string_view name) const;
  void set(std::int32_t tid, Change change);

  std::vector<std::string> names_;
  std::unordered_map<std::int32_t, std::vector<Change>> changes_;
};

}  // namespace perfmill::stream
