#pragma once

#include <bit>
#include <map>
#include <tuple>

#include "export/ctf/encoding.hpp"
#include "export/ctf/event_classes.hpp"
#include "perfmill/record.hpp"

namespace perfmill::ctf::raw {

/// The event classes of all records but the samples of known events. Each is declared when a record first needs it.
class RecordForms {
 public:
  RecordForms(std::endian byte_order, EventClasses& classes) : byte_order_(byte_order), classes_(&classes) {}

  /// Writes the record's hoisted length, if it has one, and gives its class.
  std::uint32_t measure(const Record& record, Encoder& out);

 private:
  std::endian byte_order_;
  EventClasses* classes_;
  /// By type, body, trailer, and whether bytes follow the body's fixed fields.
  std::map<std::tuple<RecordType, const void*, const detail::Layout*, bool>, std::uint32_t> class_ids_;
};

}  // namespace perfmill::ctf::raw
