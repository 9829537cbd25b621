#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "export/arrow/names.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill::arrow {

/// A Frame with its Location, in values that outlast them.
struct Site {
  std::uint64_t address = 0;
  std::uint64_t symbol_offset = 0;
  Name symbol{};
  Name function{};
  Name binary{};
  Name file{};
  std::uint32_t line = 0;
  bool is_inlined = false;
};

/// Resolves the samples of one Batch for all columns at once.
class Sites {
 public:
  using Index = std::uint32_t;

  Sites(const Symbolizer& symbolizer, Names& names) : resolver_(symbolizer), names_(names) {}

  void start_batch();
  void add_leaf(const Sample& sample, const ThreadState& thread);
  void add_stack(const Sample& sample, const ThreadState& thread);

  const Site& operator[](Index index) const { return sites_[index]; }
  /// The innermost frame at a row's own address. All of it is empty if it has none.
  const Site& leaf(std::size_t row) const { return sites_[leaves_[row]]; }
  /// The frames of all stacks, and by row where they end.
  std::span<const Index> frames() const { return frames_; }
  std::span<const std::size_t> stack_limits() const { return stack_limits_; }
  StackEnd stack_end(std::size_t row) const { return stack_ends_[row]; }

  std::size_t footprint() const { return sites_.size() * sizeof(Site); }
  /// Forgets all that refers to the Names.
  void clear();

 private:
  struct Known {
    std::uint64_t key = 0;
    Index first = 0;
    Index end = 0;
  };

  Known find(std::uint64_t key, const Location& location);
  Known learn(const Location& location);

  StackResolver resolver_;
  Names& names_;
  std::vector<Site> sites_{Site()};
  std::vector<Known> known_;  ///< By the low bits of Location::key, which counts up.

  std::vector<Index> leaves_;
  std::vector<Index> frames_;
  std::vector<std::size_t> stack_limits_;
  std::vector<StackEnd> stack_ends_;
};

}  // namespace perfmill::arrow
