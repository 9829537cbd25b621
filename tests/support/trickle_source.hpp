#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

#include "perfmill/source.hpp"

namespace perfmill::test {

/// Like a slow pipe: it cannot seek, and its reads are of varying lengths from 1 to `longest_read` bytes.
class TrickleSource : public ByteSource {
 public:
  TrickleSource(std::string bytes, std::size_t longest_read) : bytes_(std::move(bytes)), longest_read_(longest_read) {}

  std::size_t read(std::uint64_t /*offset*/, std::span<std::byte> into) override {
    const std::size_t length = std::min({into.size(), bytes_.size() - position_, 1 + reads_++ * 7919 % longest_read_});
    if (length != 0) std::memcpy(into.data(), bytes_.data() + position_, length);
    position_ += length;
    return length;
  }

 private:
  std::string bytes_;
  std::size_t longest_read_;
  std::size_t position_ = 0;
  std::size_t reads_ = 0;
};

inline std::unique_ptr<ByteSource> trickle(std::string bytes, std::size_t longest_read = 1000) {
  return std::make_unique<TrickleSource>(std::move(bytes), longest_read);
}

}  // namespace perfmill::test
