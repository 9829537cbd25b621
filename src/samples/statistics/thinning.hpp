#pragma once

#include <string>

#include "perfmill/statistics.hpp"

namespace perfmill::samples {

/// For a tracepoint or a software counter. If samples have a period field, the kernel ignores a fixed period and
/// records every hit.
inline bool may_skip_hits(const Attr& attr) {
  return attr.frequency().has_value() || (attr.period() > 1U && !attr.sample_format().has(SampleField::period));
}

/// Such as `a, b, c and 4 more`; empty if no event is thinned.
inline std::string thinned_names(const Statistics& statistics) {
  constexpr std::size_t kMostNames = 3;
  std::string names;
  std::size_t count = 0;
  for (const EventStatistics& event : statistics.events) {
    if (event.is_thinned && ++count <= kMostNames) names.append(count == 1 ? "" : ", ").append(event.name);
  }
  return count <= kMostNames ? names : names + " and " + std::to_string(count - kMostNames) + " more";
}

}  // namespace perfmill::samples
