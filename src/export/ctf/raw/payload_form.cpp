#include "export/ctf/raw/payload_form.hpp"

#include <algorithm>

namespace perfmill::ctf::raw {
namespace {

using Kind = TracepointField::Kind;
using Location = TracepointField::Location;

constexpr std::uint32_t kLocatorSize = 4;
/// Each takes four of the 255 bytes that an event's lengths may have.
constexpr std::size_t kMostPieces = 48;

std::uint32_t width_of(const TracepointField& field) { return std::max(field.element_size, 1U); }

std::string element_type(const TracepointField& field) {
  if (field.kind == Kind::string) return Members::kCharacter;
  const Notation number = field.is_signed ? Notation::signed_decimal : Notation::decimal;
  return integer_type(width_of(field), field.is_address ? Notation::hex : number);
}

TracepointField locator_of(const TracepointField& piece) {
  return {.name = "perf_" + piece.name + "_location",
          .offset = piece.offset,
          .size = kLocatorSize,
          .element_size = kLocatorSize,
          .is_address = true};
}

}  // namespace

std::optional<PayloadForm> PayloadForm::of(const TracepointFormat& format) {
  PayloadForm form;
  for (const TracepointField& field : format.fields()) {
    if (field.kind != Kind::strings) {
      (field.location == Location::fixed ? form.fixed_ : form.pieces_).push_back(field);
      continue;
    }
    for (std::uint32_t index = 0; index < field.size / kLocatorSize && form.pieces_.size() <= kMostPieces; ++index) {
      form.pieces_.push_back({.name = field.name + "_" + std::to_string(index),
                              .kind = Kind::string,
                              .location = field.location == Location::fixed ? Location::data_loc : field.location,
                              .offset = field.offset + index * kLocatorSize,
                              .size = kLocatorSize});
    }
  }
  if (form.pieces_.size() > kMostPieces) return std::nullopt;
  for (const TracepointField& piece : form.pieces_) {
    if (piece.location != Location::rest) form.fixed_.push_back(locator_of(piece));
  }
  std::ranges::stable_sort(form.fixed_, {}, &TracepointField::offset);
  for (const TracepointField& field : form.fixed_) {
    if (field.offset < form.fixed_size_ || field.size < width_of(field)) return std::nullopt;
    const std::uint32_t width = width_of(field);
    form.fixed_size_ = std::uint64_t{field.offset} + (field.kind == Kind::integer ? width : field.size / width * width);
  }
  return form;
}

void PayloadForm::declare(Members& members) const {
  std::uint64_t at = 0;
  for (const TracepointField& field : fixed_) {
    if (field.offset > at) members.array(Members::byte(), "perf_padding_" + std::to_string(at), field.offset - at);
    const std::size_t count = field.kind == Kind::integer ? 1 : field.size / width_of(field);
    if (field.kind == Kind::integer) {
      members.add(element_type(field), field.name);
    } else {
      members.array(element_type(field), field.name, count);
    }
    at = field.offset + count * width_of(field);
  }
  for (const TracepointField& piece : pieces_) {
    members.measured(Members::byte(), "perf_" + piece.name + "_padding");
    members.measured(element_type(piece), piece.name);
  }
  members.measured(Members::byte(), "perf_padding");
}

bool PayloadForm::measure_pieces(Bytes payload, bool swapped, Encoder& out) const {
  const std::byte* at = payload.data() + fixed_size_;
  for (const TracepointField& piece : pieces_) {
    const std::optional<TracepointValue> value = TracepointValue::read({}, piece, payload, swapped);
    if (!value) return false;
    const std::byte* const begin = value->bytes().empty() ? at : value->bytes().data();
    if (begin < at) return false;
    const std::size_t count = value->bytes().size() / width_of(piece);
    out.put(static_cast<std::uint16_t>(begin - at));
    out.put(static_cast<std::uint16_t>(count));
    at = begin + count * width_of(piece);
  }
  out.put(static_cast<std::uint16_t>(payload.data() + payload.size() - at));
  return true;
}

}  // namespace perfmill::ctf::raw
