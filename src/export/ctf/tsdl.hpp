#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>

// The pieces of TSDL, the language of a trace's metadata. Any text of a recording is safe to pass.
namespace perfmill::ctf {

enum class Notation { decimal, signed_decimal, hex };

inline constexpr std::string_view kStringType = "string { encoding = UTF8; }";

std::string integer_type(std::size_t bytes, Notation notation = Notation::decimal);
/// A part of a byte. The parts are declared from its lowest bit up, and must fill it.
std::string bits_type(unsigned bits);
std::string string_literal(std::string_view text);

/// The members of a struct. Names are made legal and distinct in the way that perf does it.
class FieldList {
 public:
  void add(std::string_view type, std::string_view name);
  void add_array(std::string_view type, std::string_view name, std::size_t length);
  /// A 32-bit length, called `perf_NAME_size` unless it is named here, and so many elements.
  void add_sequence(std::string_view type, std::string_view name, std::string_view length_name = {});
  /// For a length that stands apart from its sequence: gives what add_counted() refers to it by.
  std::string add_count(std::string_view type, std::string_view name);
  void add_counted(std::string_view type, std::string_view name, const std::string& count);

  /// One member on each line.
  const std::string& text() const { return text_; }
  std::string struct_type() const;

 private:
  std::string identifier(std::string_view name);
  void declare(std::string_view type, std::string_view declarator);

  std::string text_;
  std::map<std::string, unsigned> duplicates_;  ///< For each name that readers will show, how often it came again.
};

}  // namespace perfmill::ctf
