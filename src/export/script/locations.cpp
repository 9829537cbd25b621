#include "export/script/locations.hpp"

#include "samples/site_table.hpp"

namespace perfmill::script {
namespace {

bool is_kernel_code(const Binary& binary) {
  return binary.kind == BinaryKind::kernel || binary.kind == BinaryKind::module ||
         binary.kind == BinaryKind::kernel_code;
}

}  // namespace

void add_symbol(std::string_view name, const Site& site, bool with_offset, Text& out) {
  if (name.empty()) return out.add("[unknown]");
  out.add_foreign(name);
  if (!with_offset) return;
  out.add("+0x");
  out.add_hex(site.symbol_offset);
}

void add_binary(const Site& site, Fields fields, Text& out) {
  if (!fields.has(Field::dso)) return;
  const Binary* const binary = site.binary;
  if (binary == nullptr) return out.add(" ([unknown])");
  out.add(" (");
  out.add_foreign(binary->internal.vmlinux.empty() ? binary->name : binary->internal.vmlinux);
  if (fields.has(Field::dsoff) && !is_kernel_code(*binary)) {
    out.add("+0x");
    out.add_hex(site.offset);
  }
  out.add(')');
}

void add_names(const Site& site, Fields fields, Text& out) {
  if (fields.has(Field::sym)) {
    out.add(' ');
    add_symbol(site.symbol, site, fields.has(Field::symoff), out);
  }
  add_binary(site, fields, out);
}

std::size_t LocationTexts::count_parts(const Site& site) const {
  return style_.is_in_stack && options_.symbols.inline_frames && !site.symbol.empty() ? site.frames.size() : 1;
}

void LocationTexts::write_address(std::uint64_t address, Text& out) {
  if (style_.is_in_stack) out.add('\t');
  out.add_hex(address, 16);
}

void LocationTexts::write_part(const Site& site, std::size_t part, Text& out) {
  const Frame& frame = site.frames[part];
  const bool is_inlined = part + 1 < count_parts(site);
  if (is_inlined && style_.fields.has(Field::sym)) {
    out.add(' ');
    add_symbol(frame.function, site, style_.fields.has(Field::symoff), out);
  }
  const Site* const after_call = samples::row_of(site).after_call;
  // The symbol table names the outermost function, whatever DWARF calls it. perf takes a return address as it is.
  if (!is_inlined) add_names(after_call != nullptr ? *after_call : site, style_.fields, out);
  write_source_line(site, frame, out);
  if (style_.is_in_stack) out.add(is_inlined ? " (inlined)\n" : "\n");
}

void LocationTexts::write_source_line(const Site& site, const Frame& frame, Text& out) const {
  if (!style_.fields.has(Field::srcline) || !site.binary) return;
  out.add("\n  ");
  if (frame.file.empty() && site.has_dwarf) {
    out.add("??:0");
  } else if (frame.file.empty()) {
    out.add_foreign(file_name(site.binary->name));
    out.add('[');
    out.add_hex(site.linked_address.value_or(site.offset));
    out.add(']');
  } else {
    out.add_foreign(options_.full_source_paths ? frame.file : file_name(frame.file));
    out.add(':');
    out.add_decimal(frame.line);
  }
}

}  // namespace perfmill::script
