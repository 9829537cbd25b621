#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string_view>

#include "export/fields/field_sink.hpp"
#include "perfmill/flags.hpp"

// put() picks the FieldSink method for a value's type. An empty optional writes nothing.
namespace perfmill::exporting {

template <std::integral T>
void put(FieldSink& sink, std::string_view name, T value) {
  if constexpr (std::same_as<T, bool>) {
    sink.boolean(name, value);
  } else if constexpr (std::signed_integral<T>) {
    sink.signed_number(name, value);
  } else {
    sink.number(name, value);
  }
}

inline void put(FieldSink& sink, std::string_view name, double value) { sink.real(name, value); }
inline void put(FieldSink& sink, std::string_view name, std::string_view value) { sink.text(name, value); }
inline void put(FieldSink& sink, std::string_view name, Bytes value) { sink.bytes(name, value); }

template <NamedEnum Enum>
void put(FieldSink& sink, std::string_view name, Enum value) {
  if (const std::string_view known = name_of(value); !known.empty()) {
    sink.text(name, known);
  } else {
    sink.text(name, to_string(value));
  }
}

/// Writes the names of the flags that are set, as a list.
template <NamedEnum Enum>
void put(FieldSink& sink, std::string_view name, Flags<Enum> flags) {
  sink.begin_list(name);
  flags.for_each([&](Enum flag) { put(sink, "", flag); });
  sink.end_list();
}

template <class T>
void put(FieldSink& sink, std::string_view name, const std::optional<T>& value) {
  if (value) put(sink, name, *value);
}

inline void put_hex(FieldSink& sink, std::string_view name, std::optional<std::uint64_t> value) {
  if (value) sink.hex(name, *value);
}

/// Unlike put(), it writes the field even if the value is empty.
template <class T>
void put_or_unknown(FieldSink& sink, std::string_view name, const std::optional<T>& value) {
  value ? put(sink, name, *value) : sink.unknown(name);
}

inline void text_or_unknown(FieldSink& sink, std::string_view name, std::string_view text) {
  text.empty() ? sink.unknown(name) : sink.text(name, text);
}

template <class Range>
void put_list(FieldSink& sink, std::string_view name, const Range& values) {
  sink.begin_list(name);
  for (const auto& value : values) put(sink, "", value);
  sink.end_list();
}

inline void put_hex_list(FieldSink& sink, std::string_view name, Words values) {
  sink.begin_list(name);
  for (const std::uint64_t value : values) sink.hex("", value);
  sink.end_list();
}

/// Writes a list with an object for each item. describe(item) writes the object's members.
template <class Range, class Describe>
void put_objects(FieldSink& sink, std::string_view name, const Range& items, Describe describe) {
  sink.begin_list(name);
  for (const auto& item : items) {
    sink.begin_object("");
    describe(item);
    sink.end_object();
  }
  sink.end_list();
}

}  // namespace perfmill::exporting
