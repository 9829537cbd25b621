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
void add_symbol(std::string_view name, const Site& site, bool with_offset, Text& out);
/// ` (path)`, if the fields ask for it.
void add_binary(const Site& site, Fields fields, Text& out);
/// Both, as the fields ask for them, each after a space.
void add_names(const Site& site, Fields fields, Text& out);

/// The text of sites in one style.
class LocationTexts final : public exporting::SiteTexts {
 public:
  struct Style {
    Fields fields;
    bool is_in_stack = false;  ///< Whole lines, rather than the column of a sample's own address.

    bool operator==(const Style&) const = default;
  };

  LocationTexts(Style style, const ScriptOptions& options)
      : SiteTexts(options.escape), style_(style), options_(options) {}

  Style style() const { return style_; }

 private:
  /// In a stack, each frame is a part.
  std::size_t count_parts(const Site& site) const override;
  void write_address(std::uint64_t address, Text& out) override;
  void write_part(const Site& site, std::size_t part, Text& out) override;
  void write_source_line(const Site& site, const Frame& frame, Text& out) const;

  Style style_;
  const ScriptOptions& options_;
};

}  // namespace perfmill::script
