#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace perfmill {

/// A set of CPUs, by the kernel's numbers.
class CpuSet {
 public:
  /// From the kernel's list form, such as `0-3,8`. Throws Error (invalid_argument) for anything else, and as insert()
  /// does.
  static CpuSet parse(std::string_view list);

  /// Adds `first` to `last`, both included; nothing if `first` is greater. Throws Error for a number beyond any
  /// machine's.
  void insert(std::uint32_t first, std::uint32_t last);

  bool contains(std::uint32_t cpu) const;
  std::size_t size() const;
  bool empty() const { return ranges_.empty(); }
  /// Ascending.
  std::vector<std::uint32_t> cpus() const;
  /// In the list form.
  std::string to_string() const;
  bool operator==(const CpuSet&) const = default;

 private:
  struct Range {
    std::uint32_t first;
    std::uint32_t last;
    bool operator==(const Range&) const = default;
  };

  std::vector<Range> ranges_;
};

}  // namespace perfmill
