#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "perfmill/bytes.hpp"

namespace perfmill {

/// One field of a tracepoint, as its format file describes it.
struct TracepointField {
  enum class Kind : std::uint8_t {
    integer,  ///< Of 1, 2, 4 or 8 bytes. Pointers, enumerations and bool are integers.
    string,   ///< An array of char, up to its first NUL.
    array,    ///< Of integers. Arrays of u8, and anything of an odd size such as a struct, are arrays of bytes.
    strings,  ///< A fixed number of dynamic strings, as a probe's `string[N]` argument gives.
  };
  enum class Location : std::uint8_t {
    fixed,     ///< `size` bytes at `offset`.
    data_loc,  ///< A 32-bit word at `offset` gives place and length (`__data_loc`).
    rel_loc,   ///< The same, counted from the end of that word (`__rel_loc`).
    rest,      ///< From `offset` to the end of the payload (declared with size 0).
  };

  std::string name;
  std::string type;  ///< The C declaration without the name, such as `unsigned long[6]`.
  Kind kind = Kind::integer;
  Location location = Location::fixed;
  std::uint32_t offset = 0;  ///< Into Sample::raw().
  std::uint32_t size = 0;
  std::uint32_t element_size = 0;  ///< Of the integer, or of each of an array's; 1 for text.
  bool is_signed = false;
  bool is_address = false;  ///< An unsigned pointer or `long`: best shown in hex.
  bool is_common = false;   ///< One of the `common_` fields that all tracepoints start with.
};

std::string_view name_of(TracepointField::Kind);
std::string_view name_of(TracepointField::Location);

/// The value of one field in one sample. It lives as long as the sample.
class TracepointValue {
 public:
  static std::optional<TracepointValue> read(detail::Unchecked, const TracepointField& field, Bytes payload,
                                             bool swapped);

  const TracepointField& field() const { return *field_; }
  /// The field's bytes, in the producer's order; for a dynamic field those that it points to.
  Bytes bytes() const { return bytes_; }
  /// The number of integers or strings: 1 unless it is an array of them.
  std::size_t size() const;
  /// An integer, or an element of an array; sign-extended if the field is signed. Here and in as_string(), an index
  /// without an element is an Error (invalid_argument).
  std::uint64_t as_unsigned(std::size_t index = 0) const;
  std::int64_t as_signed(std::size_t index = 0) const { return static_cast<std::int64_t>(as_unsigned(index)); }
  /// A string, or one of several. It may hold any bytes but NUL.
  std::string_view as_string(std::size_t index = 0) const;

 private:
  TracepointValue(const TracepointField& field, Bytes payload, Bytes bytes, bool swapped)
      : field_(&field), payload_(payload), bytes_(bytes), swapped_(swapped) {}

  const TracepointField* field_;
  Bytes payload_;
  Bytes bytes_;
  bool swapped_;
};

/// A tracefs `format` file.
class TracepointFormat {
 public:
  /// `long_size` is the recording kernel's. Throws Error (damaged) if the text is no format.
  static TracepointFormat parse(std::string_view system, std::string_view text, unsigned long_size);

  /// The two halves of a name such as `sched:sched_switch`.
  const std::string& system() const { return system_; }
  const std::string& name() const { return name_; }
  /// Equals Attr::tracepoint_id() of its event.
  std::uint64_t id() const { return id_; }
  /// The common ones first.
  std::span<const TracepointField> fields() const { return fields_; }
  /// Null if there is none of that name.
  const TracepointField* find(std::string_view name) const;
  /// What follows `print fmt: `.
  const std::string& print_format() const { return print_format_; }
  /// The whole file.
  const std::string& text() const { return text_; }
  /// repair() made it up for a format that was gone. It has the common fields only.
  bool is_placeholder() const;

 private:
  TracepointFormat() = default;

  std::string system_;
  std::string name_;
  std::uint64_t id_ = 0;
  std::vector<TracepointField> fields_;
  std::string print_format_;
  std::string text_;
};

}  // namespace perfmill
