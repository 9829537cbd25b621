#include "symbols/jit/java_names.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "base/parse.hpp"

// The descriptors are those of the Java Virtual Machine Specification, section 4.3.
namespace perfmill::symbols {
namespace {

bool take_class(std::string_view& rest, std::string& text) {
  const std::size_t end = rest.find(';');
  if (!rest.starts_with('L') || end == std::string_view::npos || end == 1) return false;
  std::ranges::replace_copy(rest.substr(1, end - 1), std::back_inserter(text), '/', '.');
  rest.remove_prefix(end + 1);
  return true;
}

bool take_type(std::string_view& rest, std::string& text) {
  constexpr std::string_view kLetters = "BCDFIJSZV";
  constexpr std::array kPrimitives{"byte", "char", "double", "float", "int", "long", "short", "boolean", "void"};
  const std::size_t dimensions = rest.find_first_not_of('[');
  if (dimensions == std::string_view::npos) return false;
  rest.remove_prefix(dimensions);
  if (const std::size_t primitive = kLetters.find(rest.front()); primitive != std::string_view::npos) {
    text += kPrimitives[primitive];
    rest.remove_prefix(1);
  } else if (!take_class(rest, text)) {
    return false;
  }
  for (std::size_t i = 0; i < dimensions; ++i) text += "[]";
  return true;
}

bool take_method(std::string_view& rest, std::string& text) {
  if (!take_class(rest, text)) return false;
  const std::size_t open = rest.find('(');
  if (open == std::string_view::npos || open == 0) return false;
  // perf shows a constructor as `Type<init>`.
  if (!rest.starts_with('<')) text += '.';
  text += rest.substr(0, open + 1);
  rest.remove_prefix(open + 1);
  for (bool is_first = true; !base::take_prefix(rest, ")"); is_first = false) {
    if (!is_first) text += ", ";
    if (!take_type(rest, text)) return false;
  }
  text += ')';
  std::string result_type;
  return take_type(rest, result_type);
}

}  // namespace

std::string demangle_java(std::string_view name) {
  std::string text;
  std::string_view rest = name;
  return take_method(rest, text) && rest.empty() ? text : std::string(name);
}

}  // namespace perfmill::symbols
