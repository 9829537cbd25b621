#pragma once

#include <atomic>

#include "stream/pipeline.hpp"

namespace perfmill::stream {

/// Calls `work(index)` for each index below `count` in parallel. Unlike with make_pieces(), a long job holds up no
/// other.
void work_in_any_order(std::size_t count, unsigned threads, const auto& work) {
  std::atomic<std::size_t> taken = 0;
  const auto work_on = [&](std::size_t /*piece*/, bool& /*result*/) {
    for (std::size_t index = taken++; index < count; index = taken++) work(index);
  };
  make_pieces<bool>(std::min<std::size_t>(count, thread_count(threads)), threads, work_on, [](bool /*result*/) {});
}

}  // namespace perfmill::stream
