#pragma once

#include <string>
#include <vector>

#include "support/process.hpp"

namespace perfmill::test {

/// Runs the command under caps on memory and CPU time, which only a cost out of all proportion exceeds.
Outcome run_capped(const std::vector<std::string>& arguments, std::string_view input = {});

}  // namespace perfmill::test
