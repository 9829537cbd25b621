#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "export/fields/field_sink.hpp"

namespace perfmill::exporting {

/// Appends valid UTF-8 JSON to a string. The name of an outermost value is ignored, and a newline follows the value.
class JsonSink final : public FieldSink {
 public:
  enum class Style : std::uint8_t { compact, indented };

  explicit JsonSink(std::string& out, Style style = Style::compact) : out_(out), style_(style) {}

  void number(std::string_view name, std::uint64_t value) override;
  void signed_number(std::string_view name, std::int64_t value) override;
  void hex(std::string_view name, std::uint64_t value) override;
  void real(std::string_view name, double value) override;
  void boolean(std::string_view name, bool value) override;
  void text(std::string_view name, std::string_view value) override;
  void bytes(std::string_view name, Bytes value) override;
  void unknown(std::string_view name) override;

  void begin_object(std::string_view name) override;
  void end_object() override;
  void begin_list(std::string_view name) override;
  void end_list() override;

 private:
  void begin_value(std::string_view name);
  void end_value();
  void open(std::string_view name, char opener, char closer);
  void close();
  void break_line();

  std::string& out_;
  Style style_;
  std::string closers_;   ///< The closing brackets of the open objects and lists, outermost first.
  bool is_first_ = true;  ///< The innermost open object or list is still empty.
};

}  // namespace perfmill::exporting
