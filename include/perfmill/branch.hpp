#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "perfmill/bytes.hpp"
#include "perfmill/flags.hpp"

namespace perfmill {

/// The kernel's extended types follow its first sixteen.
enum class BranchType : std::uint8_t {
  unknown,
  cond,
  uncond,
  ind,
  call,
  ind_call,
  ret,
  syscall,
  sysret,
  cond_call,
  cond_ret,
  eret,
  irq,
  serror,
  no_tx,
  fault_algn = 16,
  fault_data,
  fault_inst,
  arch_1,
  arch_2,
  arch_3,
  arch_4,
  arch_5,
};
/// Like the type and the privilege, it is `unknown` unless the hardware tells and `perf record -j` asked.
enum class BranchSpeculation : std::uint8_t { unknown, spec_wrong_path, non_spec_correct_path, spec_correct_path };
enum class BranchPrivilege : std::uint8_t { unknown, user, kernel, hypervisor };

std::string_view name_of(BranchType);
std::string_view name_of(BranchSpeculation);
std::string_view name_of(BranchPrivilege);

/// One entry of a BranchStack. It lives as long as the sample.
class Branch {
 public:
  Branch(detail::Unchecked /*tag*/, const std::byte* entry, const std::byte* counters, bool swapped)
      : entry_(entry), counters_(counters), swapped_(swapped) {}

  /// The address of the branch instruction, and of its target.
  std::uint64_t from() const { return word(entry_); }
  std::uint64_t to() const { return word(entry_ + 8); }
  /// Neither of the two is set where the hardware does not tell.
  bool mispredicted() const { return flag(0, 1) != 0; }
  bool predicted() const { return flag(1, 1) != 0; }
  /// Of hardware transactions.
  bool in_transaction() const { return flag(2, 1) != 0; }
  bool aborted() const { return flag(3, 1) != 0; }
  bool not_taken() const { return flag(33, 1) != 0; }
  /// Since the branch before; 0 where the hardware does not tell.
  std::uint16_t cycles() const { return static_cast<std::uint16_t>(flag(4, 16)); }
  BranchType type() const { return static_cast<BranchType>(flag(20, 4) == 15 ? 16 + flag(26, 4) : flag(20, 4)); }
  BranchSpeculation speculation() const { return static_cast<BranchSpeculation>(flag(24, 2)); }
  BranchPrivilege privilege() const { return static_cast<BranchPrivilege>(flag(30, 3)); }
  /// Event counts, packed as the PMU's capabilities `branch_counter_nr` and `branch_counter_width` say.
  std::optional<std::uint64_t> counters() const {
    return counters_ != nullptr ? std::optional(word(counters_)) : std::nullopt;
  }

 private:
  std::uint64_t word(const std::byte* at) const { return detail::load<std::uint64_t>(at, swapped_); }
  std::uint64_t flag(unsigned first, unsigned width) const {
    return detail::bitfield(word(entry_ + 16), first, width, swapped_);
  }

  const std::byte* entry_;
  const std::byte* counters_;
  bool swapped_;
};

/// The branches that led to a sample, newest first.
class BranchStack {
 public:
  using value_type = Branch;

  BranchStack() = default;
  BranchStack(detail::Unchecked /*tag*/, const std::byte* field, bool has_index, bool has_counters, bool swapped)
      : entries_(field + (has_index ? 16 : 8)),
        size_(detail::load<std::uint64_t>(field, swapped)),
        has_index_(has_index),
        has_counters_(has_counters),
        swapped_(swapped) {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  Branch operator[](std::size_t index) const {
    return {{}, entries_ + 24 * index, has_counters_ ? entries_ + 24 * size_ + 8 * index : nullptr, swapped_};
  }
  detail::IndexIterator<BranchStack> begin() const { return {*this, 0}; }
  detail::IndexIterator<BranchStack> end() const { return {*this, size_}; }

  /// The newest entry's place in the hardware's ring; all ones where the hardware does not tell.
  std::optional<std::uint64_t> hardware_index() const {
    return has_index_ ? std::optional(detail::load<std::uint64_t>(entries_ - 8, swapped_)) : std::nullopt;
  }

 private:
  const std::byte* entries_ = nullptr;
  std::size_t size_ = 0;
  bool has_index_ = false;
  bool has_counters_ = false;
  bool swapped_ = false;
};

}  // namespace perfmill
