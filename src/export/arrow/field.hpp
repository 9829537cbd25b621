#pragma once

#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace perfmill::arrow {

/// The name and type of a column, or of a part of one. Any value may be null.
struct Field {
  enum class Kind : std::uint8_t {
    integer,
    boolean,
    name,  ///< Text through a dictionary.
    text,
    binary,
    list,
    structure,
  };

  std::string name;
  Kind kind = Kind::integer;
  std::size_t width = 0;  ///< In bytes, of an integer or boolean.
  bool is_signed = false;
  std::vector<Field> children;

  template <class T>
  static Field number(std::string name) {
    return {std::move(name), std::is_same_v<T, bool> ? Kind::boolean : Kind::integer, sizeof(T), std::is_signed_v<T>};
  }
  /// A list of such values, under this one's name.
  Field listed() const {
    Field list{.name = name, .kind = Kind::list, .children = {*this}};
    list.children.front().name = "item";
    return list;
  }
};

}  // namespace perfmill::arrow
