#include <algorithm>

#include "base/parse.hpp"
#include "format/tracepoints/field.hpp"
#include "perfmill/error.hpp"
#include "perfmill/tracepoint.hpp"

namespace perfmill {

TracepointFormat TracepointFormat::parse(std::string_view system, std::string_view text, unsigned long_size) {
  const std::string_view name = base::line_after(text, "name:");
  const auto id = base::to_number<std::uint64_t>(base::line_after(text, "ID:"));
  if (name.empty()) throw Error(ErrorCode::damaged, "the format has no name");
  if (!id) throw Error(ErrorCode::damaged, "the format has no ID");

  TracepointFormat parsed;
  parsed.system_ = system;
  parsed.name_ = name;
  parsed.id_ = *id;
  parsed.text_ = text;
  bool all_common = true;
  while (!text.empty()) {
    // The print format may hold line breaks, so it takes the rest of the text.
    if (base::take_prefix(text, "print fmt:")) {
      parsed.print_format_ = base::trimmed(text);
      break;
    }
    std::string_view line = base::trimmed(base::take_until(text, '\n'));
    if (!base::take_prefix(line, "field:") && !base::take_prefix(line, "field special:")) continue;
    TracepointField& field = parsed.fields_.emplace_back(format::parse_tracepoint_field(line, long_size));
    all_common = all_common && field.name.starts_with("common_");
    field.is_common = all_common;
  }
  return parsed;
}

const TracepointField* TracepointFormat::find(std::string_view name) const {
  const auto field = std::find_if(fields_.begin(), fields_.end(), [&](const auto& f) { return f.name == name; });
  return field != fields_.end() ? &*field : nullptr;
}

}  // namespace perfmill
