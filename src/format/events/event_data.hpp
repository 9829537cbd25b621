#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/cpu_set.hpp"
#include "perfmill/event.hpp"

namespace perfmill::detail {

/// The data behind an Event.
struct EventData {
  Attr attr;
  std::string name;
  bool has_recorded_name = false;
  bool is_decoded = false;
  std::vector<Descriptor> descriptors;
  std::vector<std::uint32_t> descriptors_by_id;  ///< Indexes into `descriptors`.
  std::string pmu_name;
  std::optional<std::size_t> group_leader;
  std::shared_ptr<const TracepointFormat> tracepoint;
  std::string unit;
  std::optional<double> scale;
  std::optional<CpuSet> cpus;
};

}  // namespace perfmill::detail
