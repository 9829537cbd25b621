#pragma once

#include <gtest/gtest.h>

#include <bit>
#include <stdexcept>
#include <string>
#include <vector>

#include "perfmill/recording.hpp"
#include "support/files.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {

/// All the records of a recording, in file order, kept alive.
class StoredRecords {
 public:
  explicit StoredRecords(std::string_view bundled_name) { load(Recording::open(recording_path(bundled_name))); }
  explicit StoredRecords(const RecordingBuilder& builder) {
    const std::string bytes = builder.build();
    load(Recording::open_memory(bytes_of(bytes)));
  }

  template <class View>
  std::vector<View> all() const {
    std::vector<View> views;
    for (const Batch& batch : batches_) {
      for (const Record& record : batch) {
        if (const auto view = record.as<View>()) views.push_back(*view);
      }
    }
    return views;
  }

  template <class View>
  View nth(std::size_t index = 0) const {
    return all<View>().at(index);
  }

  template <class View>
  View at_offset(std::uint64_t offset) const {
    for (const View& view : all<View>()) {
      if (view.record().offset() == offset) return view;
    }
    throw std::out_of_range("no such record at " + std::to_string(offset));
  }

 private:
  void load(const Recording& recording) {
    Reader reader = recording.records(Order::file);
    for (Batch batch; reader.next(batch);) batches_.push_back(batch);
    EXPECT_TRUE(recording.is_complete()) << recording.damage().front().message;
  }

  std::vector<Batch> batches_;
};

/// For tests of hand-built records, which follow the declaration of one event with id 7.
class InEitherByteOrder : public testing::TestWithParam<std::endian> {
 protected:
  InEitherByteOrder() { builder.event({.ids = {7}}); }

  static Encoder body() { return Encoder(GetParam()); }

  RecordingBuilder builder{{.order = GetParam()}};
};

inline auto both_byte_orders() { return testing::Values(std::endian::little, std::endian::big); }

inline std::string byte_order_name(const testing::TestParamInfo<std::endian>& info) {
  return info.param == std::endian::big ? "Big" : "Little";
}

inline std::string text_of(Bytes bytes) { return std::string(detail::as_text(bytes)); }

inline std::string hex_digits_of(Bytes bytes) {
  std::string digits;
  for (const std::byte byte : bytes) {
    digits += "0123456789abcdef"[std::to_integer<int>(byte) / 16];
    digits += "0123456789abcdef"[std::to_integer<int>(byte) % 16];
  }
  return digits;
}

inline std::vector<std::uint64_t> values_of(Words words) {
  std::vector<std::uint64_t> values;
  for (const std::uint64_t word : words) values.push_back(word);
  return values;
}

}  // namespace perfmill::test
