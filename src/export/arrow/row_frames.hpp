#pragma once

#include <span>
#include <vector>

#include "export/arrow/names.hpp"
#include "perfmill/named_samples.hpp"

namespace perfmill::arrow {

/// One frame of a site, as the columns' values.
struct FrameValues {
  std::uint64_t symbol_offset = 0;
  Name symbol{};
  Name function{};
  Name binary{};
  Name file{};
  std::uint32_t line = 0;
  bool is_inlined = false;
};

/// The frames of one batch's rows, found once for all columns.
class RowFrames {
 public:
  using Index = std::uint32_t;

  explicit RowFrames(Names& names) : names_(names) {}

  void start_batch();
  void add_leaf(const NamedSample& sample);
  void add_stack(const NamedSample& sample);

  const FrameValues& operator[](Index index) const { return values_[index]; }
  /// The innermost frame at a row's own address. All of it is empty if it has none.
  const FrameValues& leaf(std::size_t row) const { return values_[leaves_[row]]; }
  /// The frames of all stacks, their addresses, and by row where they end.
  std::span<const Index> frames() const { return frames_; }
  std::span<const std::uint64_t> addresses() const { return addresses_; }
  std::span<const std::size_t> stack_limits() const { return stack_limits_; }
  StackEnd stack_end(std::size_t row) const { return stack_ends_[row]; }

  void forget_sites();

 private:
  struct Range {
    Index first = 0;
    Index end = 0;
  };

  Range values_of(const SiteAddress& where);
  Range add_values(const Site& site);

  Names& names_;
  std::vector<FrameValues> values_{FrameValues()};
  std::vector<Range> ranges_;  ///< Into `values_`, by site.

  std::vector<Index> leaves_;
  std::vector<Index> frames_;
  std::vector<std::uint64_t> addresses_;
  std::vector<std::size_t> stack_limits_;
  std::vector<StackEnd> stack_ends_;
};

}  // namespace perfmill::arrow
