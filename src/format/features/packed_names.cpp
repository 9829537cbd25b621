#include "format/features/packed_names.hpp"

#include <algorithm>

#include "io/encoder.hpp"

namespace perfmill::format {
namespace {

constexpr std::uint32_t kPackedNamesVersion = 1;
constexpr std::size_t kEnvelopeSize = 8;

}  // namespace

void check_packed_names(Cursor cursor) {
  if (const std::uint32_t version = cursor.u32(); version != kPackedNamesVersion) {
    throw Error(ErrorCode::unsupported,
                "the packed names have version " + std::to_string(version) + ", which needs a later perfmill");
  }
  const std::uint32_t checksum = cursor.u32();
  if (checksum != io::crc32_of(cursor.rest()))
    throw Error(ErrorCode::damaged, "the packed names do not fit their checksum");
}

std::string_view contents_of_packed_names(Bytes section) {
  const Bytes contents = section.subspan(std::min(kEnvelopeSize, section.size()));
  return {reinterpret_cast<const char*>(contents.data()), contents.size()};
}

std::vector<std::byte> encode_packed_names(std::string_view contents, std::endian order) {
  const Bytes bytes = std::as_bytes(std::span(contents));
  std::vector<std::byte> section(kEnvelopeSize + bytes.size());
  detail::store(section.data(), kPackedNamesVersion, order != std::endian::native);
  detail::store(&section[4], io::crc32_of(bytes), order != std::endian::native);
  std::ranges::copy(bytes, section.begin() + kEnvelopeSize);
  return section;
}

}  // namespace perfmill::format
