#pragma once

#include <cstdint>
#include <string>

namespace perfmill::test {

/// SplitMix64. Unlike the standard distributions, it gives the same values for a seed everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t word() {
    std::uint64_t value = state_ += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
  }
  std::uint64_t below(std::uint64_t limit) { return word() % limit; }
  bool one_in(std::uint64_t times) { return below(times) == 0; }
  std::string bytes(std::size_t count) {
    std::string text(count, '\0');
    for (char& byte : text) byte = static_cast<char>(word());
    return text;
  }

 private:
  std::uint64_t state_;
};

}  // namespace perfmill::test
