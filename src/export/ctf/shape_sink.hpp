#pragma once

#include <string>
#include <vector>

#include "export/ctf/encoding.hpp"
#include "export/ctf/tsdl.hpp"
#include "export/fields/field_sink.hpp"

namespace perfmill::ctf {

/// Encodes whatever is described to it, and notes its shape: the names and types, without the values. Descriptions
/// of equal shape can share an event class. Objects become structs, and lists sequences. So a list's items
/// must be alike, and not lists or bytes themselves; otherwise it throws Error (unsupported).
class ShapeSink : public exporting::FieldSink {
 public:
  ShapeSink(EventBuffer& buffer, bool swapped) : buffer_(buffer), swapped_(swapped) {}

  const std::string& shape() const { return shape_; }
  static FieldList declare(std::string_view shape);

  void number32(std::string_view name, std::uint32_t value);
  void signed_number32(std::string_view name, std::int32_t value);
  void number(std::string_view name, std::uint64_t value) override;
  void signed_number(std::string_view name, std::int64_t value) override;
  void hex(std::string_view name, std::uint64_t value) override;
  void real(std::string_view name, double value) override;
  void boolean(std::string_view name, bool value) override;
  void text(std::string_view name, std::string_view value) override;
  void bytes(std::string_view name, Bytes value) override;
  void unknown(std::string_view /*name*/) override {}

  void begin_object(std::string_view name) override;
  void end_object() override;
  void begin_list(std::string_view name) override;
  void end_list() override;

 private:
  /// An object or a list that has not ended yet.
  struct Nest {
    bool is_list = false;
    std::size_t length_at = 0;  ///< In the buffer.
    std::uint32_t length = 0;
    std::size_t item_begin = 0;  ///< Where the shape of the first item begins and ends.
    std::size_t item_end = 0;
  };

  template <class T>
  void put(T value);
  template <class T>
  void scalar(char code, std::string_view name, T value);
  void begin_value(char code, std::string_view name);
  void end_value();

  EventBuffer& buffer_;
  bool swapped_;
  std::string shape_;
  std::vector<Nest> nests_;
};

}  // namespace perfmill::ctf
