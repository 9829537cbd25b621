#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "export/fields/field_sink.hpp"

namespace perfmill::exporting {

/// Appends indented `name: value` lines to a string. An object or list that fits on one line is put on one, so nothing
/// is written until the outermost value ends. The outermost object has a line for each member, unindented if it has no
/// name.
class TextSink final : public FieldSink {
 public:
  explicit TextSink(std::string& out) : out_(out) {}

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
  enum class Kind : std::uint8_t { scalar, hex_dump, object, list };

  /// Nodes are stored in pre-order.
  struct Node {
    Kind kind;
    std::size_t name_at;  ///< An offset into `spelling_`. The value follows the name.
    std::size_t value_at;
    std::size_t value_end;
    std::size_t next;   ///< The index of the first node after this one's subtree.
    std::size_t width;  ///< The width of name and value, if they were on one line.
  };

  void begin_node(Kind kind, std::string_view name);
  void end_node();

  std::string_view name(const Node& node) const;
  std::string_view value(const Node& node) const;
  void write_outermost();
  void write_lines(std::size_t index, std::size_t indent, bool is_item);
  void write_children(std::size_t index, std::size_t indent);
  void write_on_one_line(std::size_t index);

  std::string& out_;
  std::vector<Node> nodes_;
  std::vector<std::size_t> open_;
  std::string spelling_;
};

}  // namespace perfmill::exporting
