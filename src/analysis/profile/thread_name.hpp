#pragma once

#include <string>

#include "perfmill/profile.hpp"

namespace perfmill::analysis {

/// A thread without a name is `:TID`, as in perf, so that it is not summed with others. Empty without either.
inline std::string shown_name(const Profile::Thread& thread) {
  return thread.name.empty() && thread.tid != -1 ? ':' + std::to_string(thread.tid) : thread.name;
}

}  // namespace perfmill::analysis
