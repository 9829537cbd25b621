#pragma once

#include <cstdint>
#include <optional>

#include "perfmill/attr_types.hpp"
#include "perfmill/bytes.hpp"

namespace perfmill {

/// The two optional members are there if the event's read format has them.
struct CounterValue {
  std::uint64_t value = 0;            ///< The count since the event was opened.
  std::optional<std::uint64_t> id;    ///< Descriptor::id.
  std::optional<std::uint64_t> lost;  ///< Records that the descriptor has failed to write so far.
};

/// A reading of one counter, or of each counter of a group, its leader first. It lives as long as the record.
class Counters {
 public:
  using value_type = CounterValue;

  Counters() = default;
  Counters(detail::Unchecked /*tag*/, const std::byte* data, Flags<ReadField> format, bool swapped)
      : data_(data), format_(format), swapped_(swapped) {}

  std::size_t size() const { return data_ == nullptr ? 0 : format_.has(ReadField::group) ? word(0) : 1; }
  bool empty() const { return size() == 0; }
  CounterValue operator[](std::size_t index) const;
  detail::IndexIterator<Counters> begin() const { return {*this, 0}; }
  detail::IndexIterator<Counters> end() const { return {*this, size()}; }

  /// Nanoseconds. Running is less than enabled where counters had to take turns.
  std::optional<std::uint64_t> time_enabled() const;
  std::optional<std::uint64_t> time_running() const;

 private:
  std::uint64_t word(std::size_t index) const { return detail::load<std::uint64_t>(data_ + 8 * index, swapped_); }

  const std::byte* data_ = nullptr;
  Flags<ReadField> format_;
  bool swapped_ = false;
};

}  // namespace perfmill
