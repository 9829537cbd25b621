#pragma once

#include <cstdint>
#include <string_view>

#include "perfmill/bytes.hpp"

namespace perfmill::exporting {

/// Takes a tree of named values, so that one description of a thing serves every output format.
/// The items of a list have empty names.
class FieldSink {
 public:
  FieldSink() = default;
  FieldSink(const FieldSink&) = delete;
  FieldSink& operator=(const FieldSink&) = delete;
  virtual ~FieldSink() = default;

  virtual void number(std::string_view name, std::uint64_t value) = 0;
  virtual void signed_number(std::string_view name, std::int64_t value) = 0;
  /// An address or a bit word.
  virtual void hex(std::string_view name, std::uint64_t value) = 0;
  virtual void real(std::string_view name, double value) = 0;
  virtual void boolean(std::string_view name, bool value) = 0;
  /// `value` may hold any bytes: the sink escapes them.
  virtual void text(std::string_view name, std::string_view value) = 0;
  virtual void bytes(std::string_view name, Bytes value) = 0;
  /// A field whose value is not known, such as JSON's null.
  virtual void unknown(std::string_view name) = 0;

  virtual void begin_object(std::string_view name) = 0;
  virtual void end_object() = 0;
  virtual void begin_list(std::string_view name) = 0;
  virtual void end_list() = 0;
};

}  // namespace perfmill::exporting
