#pragma once

#include <cstddef>
#include <vector>

#include "perfmill/metadata.hpp"
#include "perfmill/symbols.hpp"
#include "symbols/stack/stack_address.hpp"

namespace perfmill::symbols {

/// Whether its branches are the calls that have not yet returned, as with `--call-graph lbr`.
bool has_branch_callchain(const Sample& sample);

/// How many calls the hardware remembers.
std::size_t branch_capacity(const Event& event, const Metadata& metadata);

/// Puts those calls in the place of the callers that the kernel found for the address at `user_start`.
StackEnd list_branch_callchain(const Sample& sample, std::size_t capacity, std::size_t user_start, std::size_t limit,
                               std::vector<StackAddress>& addresses);

}  // namespace perfmill::symbols
