#pragma once

#include "base/path.hpp"
#include "export/script/fields.hpp"
#include "export/text/spliced_text.hpp"
#include "perfmill/script.hpp"

namespace perfmill::script {

using exporting::SplicedText;
using exporting::Text;

/// The fields that say something of an address.
inline constexpr Fields kLocationFields{Field::sym, Field::symoff, Field::dso, Field::dsoff, Field::srcline};

using base::file_name;

/// `name+0x1f`, or `[unknown]`.
void add_symbol(std::string_view name, const Location& location, bool with_offset, Text& out);
/// ` (path)`, if the fields ask for it.
void add_binary(const Location& location, Fields fields, Text& out);
/// Both, as the fields ask for them, each after a space.
void add_names(const Location& location, Fields fields, Text& out);

/// Keeps the finished text of the locations of one StackResolver, in one style.
class LocationTexts {
 public:
  struct Style {
    Fields fields;
    bool is_in_stack = false;  ///< Whole lines, rather than the column of a sample's own address.

    bool operator==(const Style&) const = default;
  };

  LocationTexts(Style style, const ScriptOptions& options) : style_(style), options_(options), text_(options.escape) {}

  Style style() const { return style_; }

  void add(const Location& location, Text& out);
  void add(const Stack& stack, SplicedText& out);

 private:
  std::string_view text_of(const Location& location);
  void write_stack_lines(const Location& location);
  void write_frame(const Location& location, const Frame& frame);
  void write_source_line(const Location& location, const Frame& frame);

  Style style_;
  const ScriptOptions& options_;
  exporting::LocationCache cache_;
  Text text_;
};

}  // namespace perfmill::script
