#pragma once

#include <deque>

#include "base/index_table.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill::samples {

/// Joins sites with the mappings of one process, for the part of the API that gives a Location.
class Locations {
 public:
  /// `number` is the sample's. A location lives until one of another sample is asked for.
  const Location& of(std::uint64_t number, const SiteAddress& where, const ThreadState& thread);
  Stack of(std::uint64_t number, const SiteStack& stack, const ThreadState& thread);
  void clear();

 private:
  struct Row : Location {
    SiteId site = 0;
    std::uint64_t space = 0;  ///< The address space's version.
  };

  std::uint64_t last_key_ = 0;
  std::uint64_t number_ = 0;
  std::deque<Row> rows_;
  base::IndexTable index_;
  std::vector<const Location*> stack_;
  std::vector<std::uint64_t> keys_;
};

}  // namespace perfmill::samples
