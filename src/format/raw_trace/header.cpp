#include "format/raw_trace/header.hpp"

#include <algorithm>
#include <array>

#include "format/cursor.hpp"
#include "format/limits.hpp"
#include "format/raw_trace/stored_form.hpp"
#include "format/writer/byte_builder.hpp"

namespace perfmill::format::raw_trace {
namespace {

// A value is stored as its place in one of these, so that the enumerations are free to change.
constexpr std::array kByteOrders{std::endian::little, std::endian::big};
constexpr std::array kContainers{Container::file, Container::pipe, Container::directory};
constexpr std::array kDamageKinds{DamageKind::unfinished, DamageKind::truncated,   DamageKind::zeroed,
                                  DamageKind::text,       DamageKind::garbage,     DamageKind::compression,
                                  DamageKind::feature,    DamageKind::missing_file};

constexpr std::size_t kSmallestAttr = 64;

template <class T, std::size_t N>
std::size_t code_of(T value, const std::array<T, N>& values) {
  return static_cast<std::size_t>(std::ranges::find(values, value) - values.begin());
}

void require(bool holds, const char* otherwise) {
  if (!holds) throw Error(ErrorCode::damaged, otherwise);
}

template <class T, std::size_t N>
T read_code(Cursor& in, const std::array<T, N>& values) {
  const std::uint32_t code = in.u32();
  require(code < N, "it holds an unknown code");
  return values[code];
}

std::vector<std::byte> read_blob(Cursor& in) {
  const Bytes bytes = in.bytes(in.u32());
  return {bytes.begin(), bytes.end()};
}

std::vector<std::uint64_t> read_numbers(Cursor& in) {
  std::vector<std::uint64_t> numbers(in.count(8));
  for (std::uint64_t& number : numbers) number = in.u64();
  return numbers;
}

}  // namespace

std::vector<std::byte> Header::encode() const {
  ByteBuilder out(std::endian::little);
  const auto numbers = [&](const std::vector<std::uint64_t>& values) {
    out.u32(values.size());
    for (const std::uint64_t value : values) out.u64(value);
  };
  out.text(kHeaderMagic).u32(kVersion).u32(code_of(byte_order, kByteOrders)).u32(code_of(container, kContainers));
  numbers(file_ends);
  out.u32(events.size());
  for (const StoredEvent& event : events) {
    out.u32(event.attr.size()).bytes(event.attr);
    numbers(event.ids);
    out.u32(event.name.size()).text(event.name);
  }
  out.u32(features.size());
  for (const auto& [feature, body] : features)
    out.u32(static_cast<std::uint32_t>(feature)).u32(body.size()).bytes(body);
  out.u32(damage.size());
  for (const Damage& entry : damage) {
    out.u32(code_of(entry.kind, kDamageKinds)).u32(entry.file).u64(entry.offset).u64(entry.skipped);
    out.u32(entry.message.size()).text(entry.message);
  }
  return out.take();
}

Header Header::decode(Bytes bytes) {
  Cursor in(bytes, kLittleIsSwapped);
  require(detail::as_text(in.bytes(kHeaderMagic.size())) == kHeaderMagic, "it does not start as it should");
  if (const std::uint32_t version = in.u32(); version != kVersion) {
    throw Error(ErrorCode::unsupported, "the raw CTF trace has version " + std::to_string(version) +
                                            ", which needs a later release of perfmill");
  }
  Header header;
  header.byte_order = read_code(in, kByteOrders);
  header.container = read_code(in, kContainers);
  header.file_ends = read_numbers(in);
  kFileLimit.check(header.file_ends.size());
  require(!header.file_ends.empty() && std::ranges::is_sorted(header.file_ends), "its counts of records are wrong");
  for (std::size_t left = in.count(kSmallestAttr); left != 0; --left) {
    header.events.push_back({read_blob(in), read_numbers(in), std::string(in.string())});
    require(header.events.back().attr.size() >= kSmallestAttr, "an event's attr is too short");
  }
  for (std::size_t left = in.count(8); left != 0; --left) {
    const Feature feature{in.u32()};
    header.features[feature] = read_blob(in);
  }
  for (std::size_t left = in.count(28); left != 0; --left) {
    header.damage.push_back({read_code(in, kDamageKinds), in.u32(), in.u64(), in.u64(), std::string(in.string())});
    require(header.damage.back().file < header.file_ends.size(), "it tells of a file that there was not");
  }
  require(in.at_end(), "it goes on after its end");
  return header;
}

}  // namespace perfmill::format::raw_trace
