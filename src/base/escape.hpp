#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/hex.hpp"

// How values are spelled in text. Each function appends to `out`.
namespace perfmill::base {

/// Control characters and bytes that are not UTF-8 become `\xNN`.
void append_printable(std::string& out, std::string_view text);
/// Only bytes that are not UTF-8 become `\xNN`.
void append_utf8(std::string& out, std::string_view text);
/// Appends a quoted JSON string. A byte that is not UTF-8 becomes the visible text `\xNN`, as JSON cannot hold it.
void append_json_string(std::string& out, std::string_view text);

/// `0x` and lower-case digits.
void append_hex(std::string& out, std::uint64_t value);
void append_decimal(std::string& out, std::uint64_t value);
void append_decimal(std::string& out, std::int64_t value);
/// The shortest form that reads back as the same value.
void append_decimal(std::string& out, double value);

}  // namespace perfmill::base
