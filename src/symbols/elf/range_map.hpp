#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace perfmill::symbols {

/// Numbers by address, from ranges that may overlap in any way. Where they do, the highest number counts.
class RangeMap {
 public:
  struct Range {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    std::size_t number = 0;
  };

  RangeMap() = default;
  explicit RangeMap(std::vector<Range> ranges);

  std::optional<std::size_t> find(std::uint64_t address) const;
  const std::vector<Range>& ranges() const { return disjoint_; }

 private:
  std::vector<Range> disjoint_;
};

}  // namespace perfmill::symbols
