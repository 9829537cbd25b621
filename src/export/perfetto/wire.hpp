#pragma once

#include <algorithm>
#include <cstring>
#include <protozero/varint.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "base/escape.hpp"
#include "export/perfetto/schema.hpp"

namespace perfmill::perfetto {

/// Encodes protobuf. A trace is millions of tiny nested messages, and protozero's writer would move each of them to
/// shorten its length. This one expects a length of one byte, and moves only a longer message.
class Wire {
 public:
  std::string_view view() const { return {bytes_.data(), size_}; }
  void clear() { size_ = 0; }

  void number(auto field, auto value) {
    char* at = tag(field, kVarint, 0);
    at += protozero::add_varint_to_buffer(at, static_cast<std::uint64_t>(value));
    size_ = static_cast<std::size_t>(at - bytes_.data());
  }

  void bytes(auto field, std::string_view value) {
    char* at = tag(field, kDelimited, value.size());
    at += protozero::add_varint_to_buffer(at, value.size());
    size_ = static_cast<std::size_t>(std::ranges::copy(value, at).out - bytes_.data());
  }

  /// Bytes that are not UTF-8 become `\xNN`.
  void text(auto field, std::string_view value) {
    escaped_.clear();
    base::append_utf8(escaped_, value);
    bytes(field, escaped_);
  }

  /// `fill` writes the message's fields.
  void message(auto field, auto fill) {
    const char* const length = tag(field, kDelimited, 0);
    const std::size_t start = size_ = static_cast<std::size_t>(length + 1 - bytes_.data());
    fill();
    if (size_ - start >= 0x80) [[unlikely]] {
      return widen_length(start);
    }
    bytes_[start - 1] = static_cast<char>(size_ - start);
  }

  void packet(std::uint64_t sequence, auto fill) {
    message(Trace::packet, [&] {
      number(Packet::sequence_id, sequence);
      fill();
    });
  }

  void packet_at(std::uint64_t time, std::uint64_t sequence, auto field, auto fill) {
    packet(sequence, [&] {
      number(Packet::timestamp, time);
      message(field, fill);
    });
  }

 private:
  static constexpr unsigned kVarint = 0;
  static constexpr unsigned kDelimited = 2;
  static constexpr std::size_t kTagAndVarint = 12;

  /// Makes room for the tag, a varint and `more`, and returns the place after the tag.
  char* tag(auto field, unsigned type, std::size_t more) {
    make_room(kTagAndVarint + more);
    char* const at = bytes_.data() + size_;
    return at + protozero::add_varint_to_buffer(at, static_cast<unsigned>(field) << 3 | type);
  }

  void make_room(std::size_t size) {
    if (size_ + size > bytes_.size()) [[unlikely]] {
      bytes_.resize(2 * (size_ + size));
    }
  }

  [[gnu::noinline]] void widen_length(std::size_t start) {
    const std::size_t length = size_ - start;
    const auto more = static_cast<std::size_t>(protozero::length_of_varint(length) - 1);
    make_room(more);
    std::memmove(&bytes_[start + more], &bytes_[start], length);
    protozero::add_varint_to_buffer(&bytes_[start - 1], length);
    size_ += more;
  }

  std::vector<char> bytes_;
  std::size_t size_ = 0;
  std::string escaped_;
};

}  // namespace perfmill::perfetto
