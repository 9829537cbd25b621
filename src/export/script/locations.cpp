#include "export/script/locations.hpp"

namespace perfmill::script {
namespace {

bool is_kernel_code(const Binary& binary) {
  return binary.kind == BinaryKind::kernel || binary.kind == BinaryKind::module ||
         binary.kind == BinaryKind::kernel_code;
}

}  // namespace

void add_symbol(std::string_view name, const Location& location, bool with_offset, Text& out) {
  if (name.empty()) return out.add("[unknown]");
  out.add_foreign(name);
  if (!with_offset) return;
  out.add("+0x");
  out.add_hex(location.symbol_offset);
}

void add_binary(const Location& location, Fields fields, Text& out) {
  if (!fields.has(Field::dso)) return;
  const Binary* const binary = location.mapping.binary.get();
  if (binary == nullptr) return out.add(" ([unknown])");
  out.add(" (");
  out.add_foreign(binary->name);
  if (fields.has(Field::dsoff) && !is_kernel_code(*binary)) {
    out.add("+0x");
    out.add_hex(location.mapping.to_file_offset(location.address));
  }
  out.add(')');
}

void add_names(const Location& location, Fields fields, Text& out) {
  if (fields.has(Field::sym)) {
    out.add(' ');
    add_symbol(location.symbol, location, fields.has(Field::symoff), out);
  }
  add_binary(location, fields, out);
}

void LocationTexts::add(const Location& location, Text& out) {
  cache_.for_each(
      location, [this](const Location& unknown, std::string& text) { text += text_of(unknown); },
      [&out](std::string_view text) { out.add(text); });
}

void LocationTexts::add(const Stack& stack, SplicedText& out) {
  out.splice(cache_, stack, [this](const Location& unknown, std::string& text) { text += text_of(unknown); });
}

std::string_view LocationTexts::text_of(const Location& location) {
  text_.clear();
  if (style_.is_in_stack) {
    write_stack_lines(location);
  } else {
    text_.add_hex(location.address, 16);
    add_names(location, style_.fields, text_);
    write_source_line(location, location.frames.front());
  }
  return text_.view();
}

void LocationTexts::write_stack_lines(const Location& location) {
  std::span<const Frame> frames = location.frames;
  if (!options_.symbols.inline_frames || location.symbol.empty()) frames = frames.first(1);
  for (const Frame& inlined : frames.first(frames.size() - 1)) write_frame(location, inlined);
  // The symbol table names the outermost function, whatever DWARF calls it.
  write_frame(location, {location.symbol, frames.back().file, frames.back().line});
}

void LocationTexts::write_frame(const Location& location, const Frame& frame) {
  text_.add('\t');
  text_.add_hex(location.address, 16);
  if (style_.fields.has(Field::sym)) {
    text_.add(' ');
    add_symbol(frame.function, location, style_.fields.has(Field::symoff), text_);
  }
  if (!frame.is_inlined) add_binary(location, style_.fields, text_);
  write_source_line(location, frame);
  text_.add(frame.is_inlined ? " (inlined)\n" : "\n");
}

void LocationTexts::write_source_line(const Location& location, const Frame& frame) {
  if (!style_.fields.has(Field::srcline) || !location.mapping.binary) return;
  text_.add("\n  ");
  if (frame.file.empty() && location.has_dwarf) {
    text_.add("??:0");
  } else if (frame.file.empty()) {
    text_.add_foreign(file_name(location.mapping.binary->name));
    text_.add('[');
    text_.add_hex(location.linked_address.value_or(location.mapping.to_file_offset(location.address)));
    text_.add(']');
  } else {
    text_.add_foreign(options_.full_source_paths ? frame.file : file_name(frame.file));
    text_.add(':');
    text_.add_decimal(frame.line);
  }
}

}  // namespace perfmill::script
