#include "perfmill/sample.hpp"

#include <algorithm>

namespace perfmill {

CounterValue Counters::operator[](std::size_t index) const {
  const std::size_t times = 0U + format_.has(ReadField::time_enabled) + format_.has(ReadField::time_running);
  const std::size_t each = 1U + format_.has(ReadField::id) + format_.has(ReadField::lost);
  // A single counter's value comes before the times; a group's values come after them.
  const bool is_group = format_.has(ReadField::group);
  const std::size_t value = is_group ? 1 + times + each * index : 0;
  std::size_t next = is_group ? value + 1 : 1 + times;
  CounterValue counter{.value = word(value)};
  if (format_.has(ReadField::id)) counter.id = word(next++);
  if (format_.has(ReadField::lost)) counter.lost = word(next);
  return counter;
}

std::optional<std::uint64_t> Counters::time_enabled() const {
  if (!format_.has(ReadField::time_enabled)) return std::nullopt;
  return word(1);
}

std::optional<std::uint64_t> Counters::time_running() const {
  if (!format_.has(ReadField::time_running)) return std::nullopt;
  return word(format_.has(ReadField::time_enabled) ? 2 : 1);
}

Counters Sample::counters() const {
  const std::size_t offset = find(Slot::read);
  if (offset == 0) return {};
  return {{}, &record().bytes()[offset], layout().read_format, swapped()};
}

std::optional<TracepointValue> Sample::field(std::string_view name) const {
  const TracepointField* const found = layout().tracepoint != nullptr ? layout().tracepoint->find(name) : nullptr;
  return found != nullptr ? field(*found) : std::nullopt;
}

BranchStack Sample::branches() const {
  const std::size_t offset = find(Slot::branch_stack);
  if (offset == 0) return {};
  return {{}, &record().bytes()[offset], layout().has_branch_index, layout().has_branch_counters, swapped()};
}

std::optional<Registers> Sample::registers(Slot slot, std::uint64_t mask) const {
  const std::size_t offset = find(slot);
  if (offset == 0) return std::nullopt;
  const RegisterAbi abi{at<std::uint64_t>(offset)};
  if (abi == RegisterAbi::none) return Registers{};
  return Registers{abi, mask, words(offset + 8, static_cast<std::size_t>(std::popcount(mask)))};
}

std::optional<Registers> Sample::user_registers() const {
  return registers(Slot::regs_user, layout().user_register_mask);
}

std::optional<Registers> Sample::interrupt_registers() const {
  return registers(Slot::regs_intr, layout().interrupt_register_mask);
}

std::optional<UserStack> Sample::user_stack() const {
  const std::size_t offset = find(Slot::stack_user);
  if (offset == 0) return std::nullopt;
  const auto capacity = at<std::uint64_t>(offset);
  const std::uint64_t used = capacity == 0 ? 0 : std::min(capacity, at<std::uint64_t>(offset + 8 + capacity));
  return UserStack{record().bytes().subspan(offset + 8, used), capacity};
}

std::optional<Weight> Sample::weight() const {
  const std::optional<std::uint64_t> whole = word(Slot::weight);
  if (!whole) return std::nullopt;
  if (!format().has(SampleField::weight_struct)) return Weight{.value = *whole};
  return Weight{*whole & 0xffffffffU, static_cast<std::uint16_t>(*whole >> 32),
                static_cast<std::uint16_t>(*whole >> 48)};
}

std::optional<DataSource> Sample::data_source() const {
  const std::optional<std::uint64_t> whole = word(Slot::data_src);
  return whole ? std::optional(DataSource(*whole)) : std::nullopt;
}

std::optional<Transaction> Sample::transaction() const {
  const std::optional<std::uint64_t> whole = word(Slot::transaction);
  return whole ? std::optional(Transaction{*whole}) : std::nullopt;
}

Bytes Sample::aux() const {
  const std::size_t offset = find(Slot::aux);
  return offset != 0 ? record().bytes().subspan(offset + 8, at<std::uint64_t>(offset)) : Bytes();
}

}  // namespace perfmill
