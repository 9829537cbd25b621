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

void LocationTexts::add(std::span<const Location* const> locations, Text& out) {
  // Each step misses the processor's nearest caches. Taken for all frames at once, the misses overlap.
  constexpr std::size_t kCacheLine = 64;
  trim();
  for (const Location* const location : locations) __builtin_prefetch(&slots_[location->key % kSlots]);
  found_.resize(locations.size());
  for (std::size_t i = 0; i < locations.size(); ++i) {
    const std::string_view text = text_of(found_[i] = slot_of(*locations[i]));
    for (std::size_t at = 0; at < text.size(); at += kCacheLine) __builtin_prefetch(&text[at]);
  }
  for (const Slot& slot : found_) out.add(text_of(slot));
}

void LocationTexts::fill(Slot& slot, const Location& location) {
  const std::size_t start = texts_.size();
  if (style_.is_in_stack) {
    write_stack_lines(location);
  } else {
    texts_.add_hex(location.address, 16);
    add_names(location, style_.fields, texts_);
    write_source_line(location, location.frames.front());
  }
  slot = {location.key, static_cast<std::uint32_t>(start), static_cast<std::uint32_t>(texts_.size() - start)};
}

void LocationTexts::write_stack_lines(const Location& location) {
  std::span<const Frame> frames = location.frames;
  if (!options_.symbols.inline_frames || location.symbol.empty()) frames = frames.first(1);
  for (const Frame& inlined : frames.first(frames.size() - 1)) write_frame(location, inlined);
  // The symbol table names the outermost function, whatever DWARF calls it.
  write_frame(location, {location.symbol, frames.back().file, frames.back().line});
}

void LocationTexts::write_frame(const Location& location, const Frame& frame) {
  texts_.add('\t');
  texts_.add_hex(location.address, 16);
  if (style_.fields.has(Field::sym)) {
    texts_.add(' ');
    add_symbol(frame.function, location, style_.fields.has(Field::symoff), texts_);
  }
  if (!frame.is_inlined) add_binary(location, style_.fields, texts_);
  write_source_line(location, frame);
  texts_.add(frame.is_inlined ? " (inlined)\n" : "\n");
}

void LocationTexts::write_source_line(const Location& location, const Frame& frame) {
  if (!style_.fields.has(Field::srcline) || !location.mapping.binary) return;
  texts_.add("\n  ");
  if (frame.file.empty() && location.has_dwarf) {
    texts_.add("??:0");
  } else if (frame.file.empty()) {
    texts_.add_foreign(file_name(location.mapping.binary->name));
    texts_.add('[');
    texts_.add_hex(location.linked_address.value_or(location.mapping.to_file_offset(location.address)));
    texts_.add(']');
  } else {
    texts_.add_foreign(options_.full_source_paths ? frame.file : file_name(frame.file));
    texts_.add(':');
    texts_.add_decimal(frame.line);
  }
}

}  // namespace perfmill::script
