#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "export/arrow/buffer.hpp"
#include "export/arrow/field.hpp"
#include "export/arrow/names.hpp"
#include "perfmill/arrow_abi.hpp"

namespace perfmill::arrow {

/// The values of a Field, as they are collected. Each worker fills a column of its own with the rows of one Batch, and
/// these pieces are then joined into the one that is exported.
class Column {
 public:
  explicit Column(const Field& field);

  std::size_t size() const { return size_; }
  Column& child(std::size_t index = 0) { return children_[index]; }

  /// Room for integers, booleans or Names, which the caller must write.
  template <class T>
  T* extend(std::size_t count) {
    size_ += count;
    return values_.extend<T>(count);
  }
  /// For an integer or boolean that is written already. Name::null needs no mark.
  void mark_null(std::size_t row) { nulls_.push_back(static_cast<std::uint32_t>(row)); }

  template <class T>
  void add(T value) {
    *extend<T>(1) = value;
  }
  template <class T>
  void add(std::optional<T> value) {
    if (!value) mark_null(size_);
    add(value.value_or(T()));
  }
  void add_null();
  void add_bytes(Bytes bytes);
  void add_text(std::string_view text);
  /// Makes a row of the child's values up to this one.
  void end_list(std::size_t end) { add(checked_offset(end)); }
  void end_list() { end_list(child().size()); }
  /// Counts rows that each child has got.
  void end_structures(std::size_t count = 1) { size_ += count; }

  /// Moves the rows of `piece`, whose Names are those of `names`, to the end.
  void take(Column& piece, const Names& names);
  /// Tells a piece that the column which took its rows has been exported.
  void forget_dictionary();
  /// Moves all rows out. A column of Names must have got them by take().
  void export_to(ArrowArray& out);

 private:
  static std::int32_t checked_offset(std::size_t offset);
  bool has_offsets() const;
  void clear();
  void take_names(Column& piece, const Names& names);
  void take_names_as_texts(const Column& piece, const Names& names);
  void take_offsets(const Column& piece);

  Field::Kind kind_;
  std::size_t width_;
  std::size_t size_ = 0;
  std::vector<std::uint32_t> nulls_;
  Buffer values_;  ///< For texts, binaries and lists: 0, and where each ends.
  Buffer bytes_;
  std::vector<Column> children_;
  std::string scratch_;

  std::optional<Names> dictionary_;    ///< Of a joined column.
  std::vector<std::int32_t> indices_;  ///< Of a piece: by Name, the place in that dictionary, or -1.
};

}  // namespace perfmill::arrow
