#pragma once

#include <cstdint>

#include "format/cursor.hpp"

namespace perfmill::format {

/// One field of a protocol buffer message.
struct ProtobufField {
  std::uint64_t number = 0;
  bool is_delimited = false;  ///< It has `bytes` (a string, a message or a packed list) rather than a `value`.
  std::uint64_t value = 0;
  Bytes bytes;
};

inline std::uint64_t read_varint(Cursor& cursor) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint64_t byte = cursor.read<std::uint8_t>();
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  throw Error(ErrorCode::damaged, "a number in it is too long");
}

inline ProtobufField read_protobuf_field(Cursor& cursor) {
  enum WireType : std::uint8_t { varint = 0, fixed64 = 1, delimited = 2, fixed32 = 5 };
  const std::uint64_t key = read_varint(cursor);
  const std::uint64_t number = key >> 3;
  switch (key & 7) {
    case varint:
      return {.number = number, .value = read_varint(cursor)};
    case fixed64:
      return {.number = number, .value = cursor.u64()};
    case fixed32:
      return {.number = number, .value = cursor.u32()};
    case delimited:
      return {.number = number, .is_delimited = true, .bytes = cursor.bytes(read_varint(cursor))};
    default:
      throw Error(ErrorCode::damaged, "it is no protocol buffer");
  }
}

/// Calls visit(const ProtobufField&) for each field, in order.
template <class Visit>
void for_each_protobuf_field(Bytes message, Visit visit) {
  for (Cursor cursor(message, std::endian::native == std::endian::big); !cursor.at_end();) {
    visit(read_protobuf_field(cursor));
  }
}

}  // namespace perfmill::format
