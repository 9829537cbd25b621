#pragma once

#include <string>

#include "export/ctf/clock.hpp"
#include "perfmill/ctf.hpp"

namespace perfmill::ctf::raw {

/// Fills a directory that holds only an empty index directory.
CtfSummary write(const Recording& recording, const std::string& directory, const CtfOptions& options,
                 const TraceClock& clock);

}  // namespace perfmill::ctf::raw
