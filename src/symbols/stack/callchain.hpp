#pragma once

#include <cstddef>
#include <vector>

#include "perfmill/symbols.hpp"
#include "symbols/stack/stack_address.hpp"

namespace perfmill::symbols {

struct ListedCallchain {
  static constexpr std::size_t kNoUserPart = ~std::size_t{0};

  StackEnd end = StackEnd::complete;
  std::size_t user_start = kNoUserPart;  ///< The index of the first address after the user marker.
};

/// Replaces `addresses` with the first `limit` of those that the kernel found.
ListedCallchain list_callchain(const Sample& sample, const ThreadState& thread, std::size_t limit,
                               std::size_t kernel_limit, std::vector<StackAddress>& addresses);

}  // namespace perfmill::symbols
