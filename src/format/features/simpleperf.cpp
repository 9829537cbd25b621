#include <cstdint>

#include "format/cursor.hpp"
#include "format/features/sections.hpp"

namespace perfmill::format {
namespace {

/// One field of a protocol buffer message.
struct ProtobufField {
  std::uint64_t number = 0;
  bool is_delimited = false;  ///< It has `bytes` (a string, a message or a packed list) rather than a `value`.
  std::uint64_t value = 0;
  Bytes bytes;
};

std::uint64_t read_varint(Cursor& cursor) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    const std::uint64_t byte = cursor.read<std::uint8_t>();
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) return value;
  }
  throw Error(ErrorCode::damaged, "a number in it is too long");
}

ProtobufField read_protobuf_field(Cursor& cursor) {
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

SimpleperfFile read_file(Cursor cursor) {
  SimpleperfFile file{
      .path = std::string(cursor.c_string()), .kind = SimpleperfFileKind{cursor.u32()}, .min_address = cursor.u64()};
  file.symbols = read_list(cursor, 13, [](Cursor& in) {
    return SimpleperfSymbol{.address = in.u64(), .size = in.u32(), .name = std::string(in.c_string())};
  });
  if (cursor.at_end()) return file;  // Older versions stop here.
  if (file.kind == SimpleperfFileKind::dex) {
    file.dex_offsets = read_list(cursor, 8, [](Cursor& in) { return in.u64(); });
  } else if (file.kind == SimpleperfFileKind::elf || file.kind == SimpleperfFileKind::module) {
    file.min_address_offset = cursor.u64();
  }
  return file;
}

SimpleperfSymbol decode_symbol(Bytes message) {
  SimpleperfSymbol symbol;
  for_each_protobuf_field(message, [&](const ProtobufField& field) {
    if (field.number == 1) symbol.address = field.value;
    if (field.number == 2) symbol.size = static_cast<std::uint32_t>(field.value);
    if (field.number == 3) symbol.name = detail::as_text(field.bytes);
  });
  return symbol;
}

/// Adds the values of field 1, packed or not.
void decode_offsets(Bytes message, std::vector<std::uint64_t>& offsets) {
  for_each_protobuf_field(message, [&](const ProtobufField& field) {
    if (field.number != 1) return;
    if (!field.is_delimited) offsets.push_back(field.value);
    for (Cursor packed(field.bytes, false); !packed.at_end();) offsets.push_back(read_varint(packed));
  });
}

/// The value of field 1, which is left out when it is 0.
std::uint64_t decode_offset(Bytes message) {
  std::uint64_t offset = 0;
  for_each_protobuf_field(message, [&](const ProtobufField& field) {
    if (field.number == 1) offset = field.value;
  });
  return offset;
}

SimpleperfFile decode_file(Bytes message) {
  enum Number : std::uint8_t { path = 1, kind, min_address, symbol, dex, elf, kernel_module };
  SimpleperfFile file;
  for_each_protobuf_field(message, [&](const ProtobufField& field) {
    if (field.number == path) file.path = detail::as_text(field.bytes);
    if (field.number == kind) file.kind = static_cast<SimpleperfFileKind>(field.value);
    if (field.number == min_address) file.min_address = field.value;
    if (field.number == symbol) file.symbols.push_back(decode_symbol(field.bytes));
    if (field.number == dex) decode_offsets(field.bytes, file.dex_offsets);
    if (field.number == elf || field.number == kernel_module) file.min_address_offset = decode_offset(field.bytes);
  });
  return file;
}

SimpleperfUnwindFile decode_unwind_file(Bytes message, std::uint64_t offset) {
  SimpleperfUnwindFile file{.offset = offset};
  for_each_protobuf_field(message, [&](const ProtobufField& field) {
    if (field.number == 1) file.path = detail::as_text(field.bytes);
    if (field.number == 2) file.size = field.value;
  });
  return file;
}

}  // namespace

std::map<std::string, std::string> parse_simpleperf_info(Cursor cursor) {
  std::map<std::string, std::string> info;
  while (!cursor.at_end()) {
    const std::string key(cursor.c_string());
    if (!key.empty()) info[key] = cursor.c_string();
  }
  return info;
}

std::vector<SimpleperfFile> parse_simpleperf_files(Cursor cursor) {
  std::vector<SimpleperfFile> files;
  while (!cursor.at_end()) files.push_back(read_file({cursor.bytes(cursor.u32()), cursor.swapped()}));
  return files;
}

std::vector<SimpleperfFile> parse_simpleperf_files2(Cursor cursor) {
  std::vector<SimpleperfFile> files;
  while (!cursor.at_end()) files.push_back(decode_file(cursor.bytes(cursor.u32())));
  return files;
}

std::vector<SimpleperfUnwindFile> parse_simpleperf_unwind_files(Bytes message) {
  std::vector<SimpleperfUnwindFile> files;
  std::uint64_t offset = 0;
  for_each_protobuf_field(message, [&](const ProtobufField& field) {
    if (field.number == 1) offset += files.emplace_back(decode_unwind_file(field.bytes, offset)).size;
  });
  return files;
}

}  // namespace perfmill::format
