#include "export/arrow/column.hpp"

#include <limits>

#include "base/escape.hpp"
#include "export/arrow/exported.hpp"
#include "perfmill/error.hpp"

namespace perfmill::arrow {
namespace {

using Kind = Field::Kind;

Buffer validity_of(std::size_t size, std::span<const std::uint32_t> nulls) {
  Buffer bitmap;
  if (nulls.empty()) return bitmap;
  auto* const bits = bitmap.extend<std::uint8_t>((size + 7) / 8);
  std::fill_n(bits, bitmap.size(), 0xff);
  for (const std::uint32_t row : nulls) bits[row / 8] &= static_cast<std::uint8_t>(~(1U << row % 8));
  return bitmap;
}

Buffer packed(std::span<const bool> values) {
  Buffer bitmap;
  auto* const bits = bitmap.extend<std::uint8_t>((values.size() + 7) / 8);
  std::fill_n(bits, bitmap.size(), 0);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (values[row]) bits[row / 8] |= static_cast<std::uint8_t>(1U << row % 8);
  }
  return bitmap;
}

/// The next batch will be much like this one, so it gets its room at once.
Buffer hand_over(Buffer& buffer) {
  Buffer next;
  next.reserve(buffer.size() + buffer.size() / 8);
  return std::exchange(buffer, std::move(next));
}

}  // namespace

Column::Column(const Field& field) : kind_(field.kind), width_(field.width) {
  for (const Field& child : field.children) children_.emplace_back(child);
  clear();
}

std::int32_t Column::checked_offset(std::size_t offset) {
  if (offset > std::numeric_limits<std::int32_t>::max()) {
    throw Error(ErrorCode::limit, "a column has more than 2 GiB in one batch");
  }
  return static_cast<std::int32_t>(offset);
}

bool Column::has_offsets() const { return kind_ == Kind::text || kind_ == Kind::binary || kind_ == Kind::list; }

void Column::clear() {
  size_ = 0;
  nulls_.clear();
  values_.clear();
  bytes_.clear();
  if (has_offsets()) *values_.extend<std::int32_t>(1) = 0;
}

void Column::add_null() {
  if (kind_ == Kind::name) return add(Name::null);
  mark_null(size_);
  if (has_offsets()) return add(values_.as<std::int32_t>().back());
  std::fill_n(values_.extend<std::byte>(width_), width_, std::byte{});
  for (Column& child : children_) child.add_null();
  ++size_;
}

void Column::add_bytes(Bytes bytes) {
  add(checked_offset(bytes_.size() + bytes.size()));
  bytes_.append(bytes);
}

void Column::add_text(std::string_view text) {
  scratch_.clear();
  base::append_utf8(scratch_, text);
  add_bytes(std::as_bytes(std::span(scratch_)));
}

void Column::take(Column& piece, const Names& names) {
  if (piece.kind_ != kind_) {
    take_names_as_texts(piece, names);
    return piece.clear();
  }
  for (const std::uint32_t row : piece.nulls_) mark_null(size_ + row);
  if (kind_ == Kind::name) {
    take_names(piece, names);
  } else if (has_offsets()) {
    take_offsets(piece);
  } else {
    values_.append_fresh(piece.values_.bytes());
  }
  bytes_.append_fresh(piece.bytes_.bytes());
  for (std::size_t index = 0; index < children_.size(); ++index) children_[index].take(piece.children_[index], names);
  size_ += piece.size_;
  piece.clear();
}

void Column::take_names(Column& piece, const Names& names) {
  if (!dictionary_) dictionary_.emplace();
  piece.indices_.resize(names.size() + 1, -1);
  const std::span<const Name> values = piece.values_.as<Name>();
  auto* const out = values_.extend_fresh<std::int32_t>(values.size());
  for (std::size_t row = 0; row < values.size(); ++row) {
    std::int32_t& index = piece.indices_[static_cast<std::size_t>(values[row])];
    if (index >= 0) [[likely]] {
      out[row] = index;
    } else if (values[row] == Name::null) {
      out[row] = 0;
      mark_null(size_ + row);
    } else {
      out[row] = index = static_cast<std::int32_t>(dictionary_->intern(names[values[row]])) - 1;
    }
  }
}

void Column::take_names_as_texts(const Column& piece, const Names& names) {
  for (const Name name : piece.values_.as<Name>()) {
    name == Name::null ? add_null() : add_bytes(std::as_bytes(std::span(names[name])));
  }
}

void Column::take_offsets(const Column& piece) {
  const std::int32_t start = values_.as<std::int32_t>().back();
  const std::span<const std::int32_t> offsets = piece.values_.as<std::int32_t>();
  checked_offset(static_cast<std::size_t>(start) + static_cast<std::size_t>(offsets.back()));
  std::ranges::transform(offsets.subspan(1), values_.extend_fresh<std::int32_t>(piece.size_),
                         [start](std::int32_t end) { return start + end; });
}

void Column::forget_dictionary() {
  indices_.clear();
  for (Column& child : children_) child.forget_dictionary();
}

void Column::export_to(ArrowArray& out) {
  ArrayParts parts(children_.size());
  parts.buffers.push_back(validity_of(size_, nulls_));
  if (kind_ != Kind::structure) {
    parts.buffers.push_back(kind_ == Kind::boolean ? packed(values_.as<bool>()) : hand_over(values_));
  }
  if (kind_ == Kind::text || kind_ == Kind::binary) parts.buffers.push_back(hand_over(bytes_));
  for (std::size_t index = 0; index < children_.size(); ++index)
    children_[index].export_to(parts.children[index].value);
  if (kind_ == Kind::name) {
    Column texts({.kind = Kind::text});
    for (std::size_t name = 1; dictionary_ && name <= dictionary_->size(); ++name) {
      texts.add_bytes(std::as_bytes(std::span((*dictionary_)[static_cast<Name>(name)])));
    }
    texts.export_to(parts.dictionary.value);
    dictionary_.reset();
  }
  const std::size_t size = size_;
  const std::size_t null_count = nulls_.size();
  clear();
  export_array(std::move(parts), size, null_count, out);
}

}  // namespace perfmill::arrow
