#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <unordered_map>

namespace perfmill::arrow {

/// Stands for a text of one Names.
enum class Name : std::uint32_t { null };

/// Gives each text a number, from 1 in the order of their coming. It keeps them as valid UTF-8.
class Names {
 public:
  Name intern(std::string_view text);
  std::string_view operator[](Name name) const { return texts_[static_cast<std::size_t>(name) - 1]; }
  std::size_t size() const { return texts_.size(); }
  /// Roughly the memory that it takes.
  std::size_t footprint() const { return footprint_; }
  void clear();

 private:
  std::deque<std::string> texts_;
  std::unordered_map<std::string_view, Name> numbers_;
  std::size_t footprint_ = 0;
};

}  // namespace perfmill::arrow
