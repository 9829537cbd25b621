#pragma once

#include <atomic>

#include "perfmill/error.hpp"

namespace perfmill::io {

inline void throw_if_cancelled(const std::atomic<bool>* cancel) {
  if (cancel != nullptr && cancel->load(std::memory_order_relaxed)) throw Error(ErrorCode::cancelled, "interrupted");
}

}  // namespace perfmill::io
