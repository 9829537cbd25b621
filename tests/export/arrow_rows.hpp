#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>

#include "perfmill/arrow_abi.hpp"

// A consumer of Arrow's C interfaces that shares no code with the library.
namespace perfmill::test {

template <class T>
struct Released : T {
  Released() : T{} {}
  Released(const Released&) = delete;
  Released& operator=(const Released&) = delete;
  ~Released() {
    if (this->release != nullptr) this->release(this);
  }
};

template <class T>
T element(const ArrowArray& array, std::int64_t index) {
  return static_cast<const T*>(array.buffers[1])[index];
}

inline bool bit(const void* bitmap, std::int64_t index) {
  return (static_cast<const std::uint8_t*>(bitmap)[index / 8] >> (index % 8) & 1) != 0;
}

inline nlohmann::json scalar_at(char format, const ArrowArray& array, std::int64_t row) {
  switch (format) {
    case 'b':
      return bit(array.buffers[1], row);
    case 'c':
      return element<std::int8_t>(array, row);
    case 'C':
      return element<std::uint8_t>(array, row);
    case 's':
      return element<std::int16_t>(array, row);
    case 'S':
      return element<std::uint16_t>(array, row);
    case 'i':
      return element<std::int32_t>(array, row);
    case 'I':
      return element<std::uint32_t>(array, row);
    case 'l':
      return element<std::int64_t>(array, row);
    case 'L':
      return element<std::uint64_t>(array, row);
    default:
      const auto* const bytes = static_cast<const char*>(array.buffers[2]);
      return std::string(bytes + element<std::int32_t>(array, row), bytes + element<std::int32_t>(array, row + 1));
  }
}

inline nlohmann::json value_at(const ArrowSchema& schema, const ArrowArray& array, std::int64_t row) {
  if (row >= array.length) throw std::out_of_range("a row beyond its array");
  if (array.null_count != 0 && !bit(array.buffers[0], row)) return nullptr;
  if (schema.dictionary != nullptr) {
    return value_at(*schema.dictionary, *array.dictionary, element<std::int32_t>(array, row));
  }
  const std::string_view format = schema.format;
  if (format == "+s") {
    auto object = nlohmann::json::object();
    for (std::int64_t child = 0; child < schema.n_children; ++child) {
      object[schema.children[child]->name] = value_at(*schema.children[child], *array.children[child], row);
    }
    return object;
  }
  if (format != "+l") return scalar_at(format.front(), array, row);
  auto list = nlohmann::json::array();
  for (auto item = element<std::int32_t>(array, row); item < element<std::int32_t>(array, row + 1); ++item) {
    list.push_back(value_at(*schema.children[0], *array.children[0], item));
  }
  return list;
}

/// Such as `+s(time:L comm:i>u)`.
inline std::string describe(const ArrowSchema& schema) {
  std::string text = schema.format;
  if (schema.dictionary != nullptr) text += ">" + describe(*schema.dictionary);
  for (std::int64_t child = 0; child < schema.n_children; ++child) {
    text.append(child == 0 ? "(" : " ").append(schema.children[child]->name).append(":");
    text += describe(*schema.children[child]);
  }
  return schema.n_children != 0 ? text + ")" : text;
}

}  // namespace perfmill::test
