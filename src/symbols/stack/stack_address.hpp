#pragma once

#include <cstdint>

#include "perfmill/record_type.hpp"

namespace perfmill::symbols {

struct StackAddress {
  std::uint64_t address = 0;
  CpuMode cpu_mode{};
};

}  // namespace perfmill::symbols
