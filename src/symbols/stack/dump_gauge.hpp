#pragma once

#include <cstdint>
#include <map>
#include <utility>

#include "perfmill/symbols.hpp"

namespace perfmill::symbols {

/// Works out how large the stack dumps should have been. The order of the samples makes no difference.
class DumpGauge {
 public:
  void add(std::int32_t tid, std::uint64_t stack_pointer, const UserStack& dump, StackEnd end);
  void add(const DumpGauge& other);

  FullDumps result() const;

 private:
  static constexpr std::uint64_t kUnknown = ~std::uint64_t{0};

  struct Extent {
    std::uint64_t deepest_cut = kUnknown;  ///< The lowest stack pointer of a dump that was too small.
    std::uint64_t top = kUnknown;          ///< The lowest end of a dump that held a whole stack.
  };

  /// By thread and region of memory, as a thread gets another stack when it runs a new program.
  std::map<std::pair<std::int32_t, std::uint64_t>, Extent> extents_;
  std::uint64_t full_dumps_ = 0;
};

}  // namespace perfmill::symbols
