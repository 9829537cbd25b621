#pragma once

#include <bit>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "export/ctf/tsdl.hpp"

namespace perfmill::ctf::raw {

/// The fields of a raw event, in the order of the record's bytes. What CTF needs to know of a record but cannot read
/// from it is hoisted: declared ahead of the record, in the order in which it is asked for.
class Members {
 public:
  struct Part {
    const char* name;
    unsigned bits;
  };
  /// Stands for a field that others take their length from.
  using Length = std::size_t;

  static constexpr const char* kCharacter = "integer { size = 8; align = 8; encoding = UTF8; }";
  static std::string byte() { return integer_type(1, Notation::hex); }
  /// A member of a C bitfield: compilers and CTF fill a word from the same end, in both byte orders.
  static std::string bitfield(unsigned bits);

  explicit Members(std::endian byte_order) : byte_order_(byte_order) {}

  Length add(std::string type, std::string name);
  Length number(std::size_t bytes, std::string name, Notation notation = Notation::decimal) {
    return add(integer_type(bytes, notation), std::move(name));
  }
  Length hoist(std::size_t bytes, std::string name, Notation notation = Notation::decimal);
  void array(std::string type, std::string name, std::size_t count);
  void sequence(std::string type, std::string name, Length length);
  /// With a hoisted length, called `perf_NAME_size`.
  void measured(std::string type, const std::string& name, std::size_t length_bytes = 2);
  /// The parts of an integer, from its lowest bit up.
  void split(std::initializer_list<Part> parts);
  void record_header(bool is_sample);

  /// As FieldList::text().
  std::string text() const;

 private:
  struct Member {
    std::string type;
    std::string name;
    bool is_hoisted = false;
    std::optional<std::size_t> count;
    std::optional<Length> length;
  };

  std::endian byte_order_;
  std::vector<Member> members_;
};

}  // namespace perfmill::ctf::raw
