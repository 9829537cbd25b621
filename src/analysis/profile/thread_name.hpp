#pragma once

#include <string>

#include "perfmill/profile.hpp"

namespace perfmill::analysis {

/// A thread without a name is `:TID`, as in perf, or `:TID@HOST`, so that it is not summed with others. Empty without
/// either.
inline std::string shown_name(const Profile::Thread& thread) {
  if (!thread.name.empty() || thread.tid == -1) return thread.name;
  return ':' + std::to_string(thread.tid) + (thread.host.empty() ? "" : '@' + thread.host);
}

}  // namespace perfmill::analysis
