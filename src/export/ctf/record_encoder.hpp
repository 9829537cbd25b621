#pragma once

#include <map>
#include <string>

#include "export/ctf/encoding.hpp"
#include "export/ctf/event_classes.hpp"
#include "perfmill/record.hpp"

namespace perfmill::ctf {

/// Such as `perf_mmap2`.
std::string class_name(RecordType type);

/// Makes events of the kernel records that are not samples of a known event. Their classes are declared as they occur.
class RecordEncoder {
 public:
  RecordEncoder(EventClasses& classes, bool swapped) : classes_(&classes), swapped_(swapped) {}

  /// Appends the event, and gives its size. `variant` is a set of Variant bits.
  std::size_t encode(const Record& record, std::uint64_t stamp, unsigned variant, EventBuffer& buffer);

 private:
  std::uint32_t class_for(RecordType type, const std::string& shape);

  EventClasses* classes_;
  bool swapped_;
  std::map<RecordType, std::map<std::string, std::uint32_t>> class_by_shape_;
};

}  // namespace perfmill::ctf
