#pragma once

#include <string>

#include "export/fields/field_sink.hpp"

namespace perfmill::exporting {

/// Appends a line of CSV for each object, which must be flat. A spreadsheet takes none of its texts for a formula.
class CsvSink final : public FieldSink {
 public:
  /// Whether the lines have the fields' names or their values.
  enum class Part : std::uint8_t { names, values };

  CsvSink(std::string& out, Part part) : out_(out), part_(part) {}

  void number(std::string_view name, std::uint64_t value) override;
  void signed_number(std::string_view name, std::int64_t value) override;
  void hex(std::string_view name, std::uint64_t value) override;
  void real(std::string_view name, double value) override;
  void boolean(std::string_view name, bool value) override;
  void text(std::string_view name, std::string_view value) override;
  void bytes(std::string_view name, Bytes value) override;
  void unknown(std::string_view name) override { begin_cell(name); }

  void begin_object(std::string_view /*name*/) override { is_first_ = true; }
  void end_object() override { out_ += '\n'; }
  void begin_list(std::string_view /*name*/) override {}
  void end_list() override {}

 private:
  /// Whether the value is wanted.
  bool begin_cell(std::string_view name);

  std::string& out_;
  Part part_;
  bool is_first_ = true;
};

}  // namespace perfmill::exporting
