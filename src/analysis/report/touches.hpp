#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "base/index_table.hpp"
#include "io/file.hpp"
#include "perfmill/named_samples.hpp"

namespace perfmill::analysis {

/// The samples of one instruction at one address, on one CPU and thread.
struct Touch {
  std::uint64_t space = 0;  ///< The process's number, or one of the two below.
  std::uint64_t place = 0;  ///< The address in that space.
  const Site* site = nullptr;
  std::uint32_t cpu = base::kNone;
  std::int32_t tid = -1;
  std::uint64_t address = 0;
  std::uint64_t latency = 0;
  std::int32_t pid = -1;
  std::uint32_t loads = 0;
  std::uint32_t stores = 0;
  std::uint32_t contended = 0;
  std::uint64_t timed = 0;

  static constexpr std::uint64_t kPhysical = ~std::uint64_t{0};
  static constexpr std::uint64_t kKernel = kPhysical - 1;

  auto key() const { return std::tie(space, place, site, cpu, tid); }
};

/// Sums touches. In a large heap nearly every sample has a new address, so those beyond a bound wait in a temporary
/// file, in shares that each hold whole cache lines.
class Touches {
 public:
  Touches(std::uint64_t line_size, std::string temp_directory)
      : line_size_(line_size), temp_directory_(std::move(temp_directory)) {}

  void add(const Touch& touch);
  /// Once, after all are added. Gives each line's touches, sorted by place.
  void for_each_line(const std::function<void(std::span<const Touch>)>& visit);

 private:
  static constexpr std::size_t kMostInMemory = 1 << 18;
  static constexpr std::size_t kShares = 1024;

  struct Extent {
    std::uint64_t offset;
    std::size_t touches;
  };

  void sum(const Touch& touch);
  void put_aside();
  void visit_lines(const std::function<void(std::span<const Touch>)>& visit);
  void clear();

  std::uint64_t line_size_;
  std::string temp_directory_;
  std::vector<Touch> all_;
  base::IndexTable index_;
  io::File file_;
  std::uint64_t file_size_ = 0;
  std::array<std::vector<Extent>, kShares> shares_;
};

}  // namespace perfmill::analysis
