#include "perfmill/error.hpp"
#include "perfmill/tracepoint.hpp"

namespace perfmill {
namespace {

using Kind = TracepointField::Kind;
using Location = TracepointField::Location;

constexpr std::size_t kLocatorSize = 4;

std::optional<Bytes> slice(Bytes payload, std::uint64_t offset, std::uint64_t size) {
  if (offset + size > payload.size()) return std::nullopt;
  return payload.subspan(offset, size);
}

/// What the field's `index`th locator points to. The locator itself must lie inside the payload.
std::optional<Bytes> follow(const TracepointField& field, std::size_t index, Bytes payload, bool swapped) {
  const std::size_t at = field.offset + index * kLocatorSize;
  const auto locator = detail::load<std::uint32_t>(payload.data() + at, swapped);
  const std::size_t base = field.location == Location::rel_loc ? at + kLocatorSize : 0;
  const std::uint32_t size = locator >> 16;
  // A probe that could not fetch its argument stores no bytes, and its offset means nothing.
  return size == 0 ? Bytes() : slice(payload, base + (locator & 0xffff), size);
}

std::optional<Bytes> locate(const TracepointField& field, Bytes payload, bool swapped) {
  const std::optional<Bytes> own = slice(payload, field.offset, field.size);
  if (!own || field.location == Location::fixed) return own;
  if (field.location == Location::rest) return payload.subspan(field.offset);
  if (field.kind != Kind::strings) return follow(field, 0, payload, swapped);
  for (std::size_t index = 0; index < field.size / kLocatorSize; ++index) {
    if (!follow(field, index, payload, swapped)) return std::nullopt;
  }
  return own;
}

template <class Signed>
std::uint64_t widen(const std::byte* at, bool is_signed, bool swapped) {
  const auto value = detail::load<std::make_unsigned_t<Signed>>(at, swapped);
  return is_signed ? static_cast<std::uint64_t>(std::int64_t{static_cast<Signed>(value)}) : value;
}

[[noreturn]] void throw_no_element(const TracepointField& field, std::size_t index) {
  throw Error(ErrorCode::invalid_argument, "the field " + field.name + " has no element " + std::to_string(index));
}

}  // namespace

std::optional<TracepointValue> TracepointValue::read(detail::Unchecked /*tag*/, const TracepointField& field,
                                                     Bytes payload, bool swapped) {
  const std::optional<Bytes> bytes = locate(field, payload, swapped);
  if (!bytes) return std::nullopt;
  return TracepointValue(field, payload, *bytes, swapped);
}

std::size_t TracepointValue::size() const {
  if (field_->kind == Kind::array) return bytes_.size() / field_->element_size;
  return field_->kind == Kind::strings ? bytes_.size() / kLocatorSize : 1;
}

std::uint64_t TracepointValue::as_unsigned(std::size_t index) const {
  const std::size_t width = field_->element_size;
  if (index >= bytes_.size() || (index + 1) * width > bytes_.size()) throw_no_element(*field_, index);
  const std::byte* at = bytes_.data() + index * width;
  switch (width) {
    case 8:
      return widen<std::int64_t>(at, field_->is_signed, swapped_);
    case 4:
      return widen<std::int32_t>(at, field_->is_signed, swapped_);
    case 2:
      return widen<std::int16_t>(at, field_->is_signed, swapped_);
    default:
      return widen<std::int8_t>(at, field_->is_signed, swapped_);
  }
}

std::string_view TracepointValue::as_string(std::size_t index) const {
  const bool is_list = field_->kind == Kind::strings;
  if (index >= (is_list ? size() : 1)) throw_no_element(*field_, index);
  return detail::up_to_nul(is_list ? follow(*field_, index, payload_, swapped_).value_or(Bytes()) : bytes_);
}

}  // namespace perfmill
