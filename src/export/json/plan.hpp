#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/recording.hpp"
#include "perfmill/sample.hpp"
#include "printfmt/printer.hpp"

namespace perfmill::json {

/// What is the same for all samples of one layout. Its texts are finished JSON, each with the comma before it.
struct Plan {
  struct Field {
    const TracepointField* field;
    std::string key;
  };

  bool has_cpu_key = false;
  std::string event;  ///< Key and value.
  std::vector<Field> fields;
  std::optional<printfmt::Printer> printer;  ///< If there are fields.
};

/// Makes each plan when its first sample comes. They live as long as it does.
class Planner {
 public:
  explicit Planner(const Recording& recording) : recording_(recording) {}

  const Plan& of(const Record& sample) {
    const detail::Layout& layout = *frame_of(sample).layout;
    return layout.serial < plans_.size() && plans_[layout.serial] ? *plans_[layout.serial] : add(layout);
  }

 private:
  const Plan& add(const detail::Layout& layout);
  void add_fields(const TracepointFormat& format, Plan& plan);

  const Recording& recording_;
  /// Settled on opening, as what a stream has declared by the time of a sample depends on where batches end.
  bool has_cpus_ = any_event_has_cpu(recording_);
  std::optional<TracingData> tracing_;              ///< A copy, as reading may change the recording's.
  std::vector<std::unique_ptr<const Plan>> plans_;  ///< By Layout::serial.

  static bool any_event_has_cpu(const Recording& recording);
};

}  // namespace perfmill::json
