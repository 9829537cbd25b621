#include "export/fields/text_sink.hpp"

#include <algorithm>
#include <array>

#include "base/escape.hpp"

namespace perfmill::exporting {
namespace {

constexpr std::size_t kLineWidth = 120;
constexpr std::size_t kIndent = 2;
constexpr std::size_t kMostBytesOnOneLine = 32;
constexpr std::size_t kBytesPerRow = 16;

/// Whether the start or the end of the text would be invisible without quotes.
bool needs_quotes(std::string_view text) { return text.empty() || text.front() == ' ' || text.back() == ' '; }

void append_hex_dump_row(std::string& out, std::size_t offset, Bytes row) {
  std::array<std::byte, 4> position{};
  detail::store(position.data(), static_cast<std::uint32_t>(offset), std::endian::native != std::endian::big);
  base::append_hex_digits(out, position);
  out += ' ';
  const std::size_t text_column = out.size() + kBytesPerRow / 4 * 9 + 2;
  for (std::size_t at = 0; at < row.size(); at += 4) {
    out += ' ';
    base::append_hex_digits(out, row.subspan(at, std::min<std::size_t>(4, row.size() - at)));
  }
  out.resize(text_column, ' ');
  for (const char byte : detail::as_text(row)) out += byte >= ' ' && byte <= '~' ? byte : '.';
  out += '\n';
}

void append_hex_dump(std::string& out, Bytes bytes, std::size_t indent) {
  for (std::size_t offset = 0; offset < bytes.size(); offset += kBytesPerRow) {
    out.append(indent, ' ');
    append_hex_dump_row(out, offset, bytes.subspan(offset, std::min(kBytesPerRow, bytes.size() - offset)));
  }
}

}  // namespace

void TextSink::number(std::string_view name, std::uint64_t value) {
  begin_node(Kind::scalar, name);
  base::append_decimal(spelling_, value);
  end_node();
}

void TextSink::signed_number(std::string_view name, std::int64_t value) {
  begin_node(Kind::scalar, name);
  base::append_decimal(spelling_, value);
  end_node();
}

void TextSink::hex(std::string_view name, std::uint64_t value) {
  begin_node(Kind::scalar, name);
  base::append_hex(spelling_, value);
  end_node();
}

void TextSink::real(std::string_view name, double value) {
  begin_node(Kind::scalar, name);
  base::append_decimal(spelling_, value);
  end_node();
}

void TextSink::boolean(std::string_view name, bool value) { text(name, value ? "yes" : "no"); }

void TextSink::text(std::string_view name, std::string_view value) {
  const std::string_view quote = needs_quotes(value) ? "\"" : "";
  begin_node(Kind::scalar, name);
  spelling_ += quote;
  base::append_printable(spelling_, value);
  spelling_ += quote;
  end_node();
}

void TextSink::bytes(std::string_view name, Bytes value) {
  if (value.size() > kMostBytesOnOneLine) {
    begin_node(Kind::hex_dump, name);
    spelling_ += detail::as_text(value);
  } else {
    begin_node(Kind::scalar, name);
    if (value.empty()) spelling_ += "(none)";
    base::append_hex_digits(spelling_, value);
  }
  end_node();
}

void TextSink::unknown(std::string_view name) { text(name, "unknown"); }

void TextSink::begin_object(std::string_view name) { begin_node(Kind::object, name); }
void TextSink::end_object() { end_node(); }
void TextSink::begin_list(std::string_view name) { begin_node(Kind::list, name); }
void TextSink::end_list() { end_node(); }

void TextSink::begin_node(Kind kind, std::string_view name) {
  const std::size_t name_at = spelling_.size();
  base::append_printable(spelling_, name);
  const std::size_t label_width = name.empty() ? 0 : spelling_.size() - name_at + 2;
  open_.push_back(nodes_.size());
  nodes_.push_back({.kind = kind, .name_at = name_at, .value_at = spelling_.size(), .width = label_width});
}

void TextSink::end_node() {
  Node& node = nodes_[open_.back()];
  open_.pop_back();
  node.value_end = spelling_.size();
  node.next = nodes_.size();
  if (node.kind == Kind::scalar) node.width += value(node).size();
  if (node.kind == Kind::hex_dump) node.width += kLineWidth + 1;

  if (!open_.empty()) {
    nodes_[open_.back()].width += node.width + 2;  // A separator, or for the last child the brackets.
    return;
  }
  write_outermost();
  nodes_.clear();
  spelling_.clear();
}

std::string_view TextSink::name(const Node& node) const {
  return std::string_view(spelling_).substr(node.name_at, node.value_at - node.name_at);
}

std::string_view TextSink::value(const Node& node) const {
  return std::string_view(spelling_).substr(node.value_at, node.value_end - node.value_at);
}

void TextSink::write_outermost() {
  const Node& root = nodes_.front();
  if (root.kind != Kind::object) {
    write_lines(0, 0, false);
  } else if (name(root).empty()) {
    write_children(0, 0);
  } else {
    out_ += name(root);
    out_ += nodes_.size() > 1 ? ":\n" : "\n";
    write_children(0, kIndent);
  }
}

void TextSink::write_lines(std::size_t index, std::size_t indent, bool is_item) {
  const Node& node = nodes_[index];
  const std::size_t inner = indent + kIndent;
  const bool is_leaf = node.next == index + 1;
  const bool fits = is_leaf || (is_item ? inner : indent) + node.width <= kLineWidth;
  if (is_item && !fits) {
    const std::size_t line = out_.size();
    write_children(index, inner);
    out_[line + indent] = '-';  // The dash shares the first child's line.
    return;
  }

  out_.append(indent, ' ');
  if (is_item) {
    out_ += "- ";
  } else if (!name(node).empty()) {
    out_ += name(node);
    out_ += ": ";
  }
  if (node.kind == Kind::scalar) {
    out_ += value(node);
    out_ += '\n';
  } else if (node.kind == Kind::hex_dump) {
    base::append_decimal(out_, std::uint64_t{value(node).size()});
    out_ += " bytes\n";
    append_hex_dump(out_, std::as_bytes(std::span(value(node))), inner);
  } else if (fits) {
    write_on_one_line(index);
    out_ += '\n';
  } else {
    if (!name(node).empty()) out_.back() = '\n';
    write_children(index, inner);
  }
}

void TextSink::write_children(std::size_t index, std::size_t indent) {
  for (std::size_t child = index + 1; child != nodes_[index].next; child = nodes_[child].next) {
    write_lines(child, indent, nodes_[index].kind == Kind::list);
  }
}

void TextSink::write_on_one_line(std::size_t index) {
  const Node& node = nodes_[index];
  if (node.kind == Kind::scalar) {
    const bool seems_several = value(node).find(", ") != std::string_view::npos;
    if (seems_several) out_ += '"';
    out_ += value(node);
    if (seems_several) out_ += '"';
    return;
  }
  out_ += node.kind == Kind::list ? '[' : '{';
  for (std::size_t child = index + 1; child != node.next; child = nodes_[child].next) {
    if (child != index + 1) out_ += ", ";
    if (node.kind == Kind::object) {
      out_ += name(nodes_[child]);
      out_ += ": ";
    }
    write_on_one_line(child);
  }
  out_ += node.kind == Kind::list ? ']' : '}';
}

}  // namespace perfmill::exporting
