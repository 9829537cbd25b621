#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <new>
#include <span>
#include <utility>

#include "io/prefault.hpp"
#include "perfmill/bytes.hpp"

namespace perfmill::arrow {

/// Growing memory for values of one type. Unlike a vector, it does not zero what is about to be written.
class Buffer {
 public:
  Buffer() = default;
  Buffer(Buffer&& other) noexcept { *this = std::move(other); }
  Buffer& operator=(Buffer&& other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    return *this;
  }
  ~Buffer() { std::free(data_); }

  std::size_t size() const { return size_; }
  Bytes bytes() const { return {data_, size_}; }
  template <class T>
  std::span<const T> as() const {
    return {reinterpret_cast<const T*>(data_), size_ / sizeof(T)};
  }

  /// Room for more values, which the caller must write.
  template <class T>
  T* extend(std::size_t count) {
    const std::size_t size = size_ + count * sizeof(T);
    if (size > capacity_) [[unlikely]] {
      reserve(std::max(size, 2 * capacity_));
    }
    return reinterpret_cast<T*>(data_ + std::exchange(size_, size));
  }
  void append(Bytes bytes) {
    if (!bytes.empty()) std::memcpy(extend<std::byte>(bytes.size()), bytes.data(), bytes.size());
  }

  /// The same two for output, whose memory is new with each batch.
  template <class T>
  T* extend_fresh(std::size_t count) {
    T* const room = extend<T>(count);
    io::prefault(room, count * sizeof(T));
    return room;
  }
  void append_fresh(Bytes bytes) {
    if (!bytes.empty()) std::memcpy(extend_fresh<std::byte>(bytes.size()), bytes.data(), bytes.size());
  }

  void clear() { size_ = 0; }

  void reserve(std::size_t capacity) {
    if (capacity <= capacity_) return;
    void* const larger = std::realloc(data_, capacity);
    if (larger == nullptr) throw std::bad_alloc();
    data_ = static_cast<std::byte*>(larger);
    capacity_ = capacity;
  }

 private:
  std::byte* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace perfmill::arrow
