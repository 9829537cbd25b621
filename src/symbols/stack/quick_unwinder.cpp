#include "symbols/stack/quick_unwinder.hpp"

#include <utility>

#include "base/index_table.hpp"
#include "symbols/stack/unwind_table.hpp"

namespace perfmill::symbols {
namespace {

constexpr unsigned kOffsetBits = 40;

/// The offset of a value that is saved in the frame; empty for any other rule.
std::optional<std::int16_t> saved_at(const Rule& rule) {
  const auto offset = static_cast<std::int16_t>(rule.offset);
  const bool is_saved =
      rule.base == Rule::Base::frame_address && rule.is_in_memory && offset == rule.offset && offset != 0;
  return is_saved ? std::optional(offset) : std::nullopt;
}

AddressKind kind_at(std::size_t depth) { return depth == 0 ? AddressKind::exact : AddressKind::call; }

std::optional<StackEnd> end_after_failed_read(const StackDump& stack) {
  return stack.was_too_short() ? std::optional(StackEnd::stack_dump_exhausted) : std::nullopt;
}

}  // namespace

std::optional<StackEnd> QuickUnwinder::unwind(const AddressSpace& space, const Architecture& architecture,
                                              std::uint64_t address, const RegisterFile& registers, StackDump stack,
                                              std::size_t limit, std::vector<StackAddress>& addresses) {
  if (!architecture.frame_pointer || architecture.word_size != 8) return std::nullopt;
  std::uint64_t stack_pointer = stack.start();
  std::optional<std::uint64_t> frame_pointer = registers.get(*architecture.frame_pointer);
  KeyedRange range;
  for (std::size_t depth = 0; depth < limit; ++depth) {
    if (!range.holds(address))
      range = recent_.find(space, address, [&] { return range_of(space, architecture, address); });
    const Step step = step_at(range, address, depth != 0, space);
    if (step.kind == Step::Kind::other || (step.kind == Step::Kind::from_frame_pointer && !frame_pointer))
      return std::nullopt;
    addresses.push_back({address, CpuMode::user, kind_at(depth)});
    if (step.kind == Step::Kind::outermost) return StackEnd::complete;

    const std::uint64_t frame_address =
        (step.kind == Step::Kind::from_stack_pointer ? stack_pointer : *frame_pointer) + step.frame_address;
    // A function that has made a call has used the stack.
    if (frame_address < stack_pointer + (depth == 0 ? 0 : architecture.word_size)) return std::nullopt;
    const auto return_address = step.return_address != 0 ? stack.read(frame_address + step.return_address, 8)
                                                         : registers.get(*architecture.link_register);
    if (!return_address) return end_after_failed_read(stack);
    if (*return_address == 0) return StackEnd::complete;
    if (step.frame_pointer != 0) {
      frame_pointer = stack.read(frame_address + step.frame_pointer, 8);
      if (!frame_pointer) return std::nullopt;
    }
    stack_pointer = frame_address;
    address = (*return_address & architecture.code_mask) - 1;
  }
  // The limit is the reason only if the stack goes on.
  const bool goes_on = recent_.find(space, address, [&] { return range_of(space, architecture, address); }).code != 0;
  return goes_on ? std::optional(StackEnd::depth_limit) : std::nullopt;
}

inline QuickUnwinder::Step QuickUnwinder::step_at(const KeyedRange& range, std::uint64_t address, bool is_caller,
                                                  const AddressSpace& space) {
  if (range.code == 0) return {};
  const std::uint64_t key =
      (std::uint64_t{range.code} << kOffsetBits | (address - range.bias)) << 1 | (is_caller ? 1 : 0);
  const auto slot_for = [this](std::uint64_t wanted) -> Slot& {
    for (std::size_t index = base::hash_of(wanted);; ++index) {
      Slot& slot = slots_[index & (slots_.size() - 1)];
      if (slot.key == wanted || slot.key == 0) return slot;
    }
  };
  if (const Slot& slot = slot_for(key); slot.key == key) [[likely]] {
    return slot.step;
  }
  if (2 * ++used_slots_ > slots_.size()) {
    constexpr std::size_t kMostSlots = 1 << 18;
    std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(std::min(4 * slots_.size(), kMostSlots)));
    if (old.size() == kMostSlots) {
      old.clear();
      used_slots_ = 1;
    }
    for (const Slot& slot : old) slot_for(slot.key) = slot;
  }
  const CodeSite site = describe_code(*codes_[range.code], *space.find(address), address);
  return (slot_for(key) = {key, compile(site, is_caller)}).step;
}

QuickUnwinder::Step QuickUnwinder::compile(const CodeSite& site, bool is_caller) {
  const FrameRules& rules = site.rules;
  if (site.kind != CodeSite::Kind::has_rules || rules.is_signal_frame) return {};
  if (is_caller && site.precedes_function && site.table->ends_call(site.linked_address) == false) return {};
  if (rules.is_outermost || (is_caller && site.starts_stack)) return {.kind = Step::Kind::outermost};

  const Architecture& architecture = *site.architecture;
  const Rule& frame = rules.frame_address;
  const bool is_from_stack = frame.source == architecture.stack_pointer;
  if (frame.base != Rule::Base::register_value || (!is_from_stack && frame.source != architecture.frame_pointer))
    return {};
  if (frame.offset < 0 || frame.offset >= 1 << 23) return {};
  Step step{.kind = is_from_stack ? Step::Kind::from_stack_pointer : Step::Kind::from_frame_pointer};
  step.frame_address = frame.offset & 0x7fffff;

  const Rule& returns = rules.return_address;
  const bool is_in_link_register =
      !is_caller && returns.base == Rule::Base::register_value && returns.source == architecture.link_register;
  if (!is_in_link_register && !saved_at(returns)) return {};
  step.return_address = saved_at(returns).value_or(0);
  for (const Rule& rule : rules.registers) {
    if (rule.target == architecture.stack_pointer || (rule.target == architecture.frame_pointer && !saved_at(rule)))
      return {};
    if (rule.target == architecture.frame_pointer) step.frame_pointer = saved_at(rule).value_or(0);
  }
  return step;
}

KeyedRange QuickUnwinder::range_of(const AddressSpace& space, const Architecture& architecture, std::uint64_t address) {
  const Mapping* const mapping = space.find(address);
  if (mapping == nullptr || !mapping->is_executable) return {};
  KeyedRange range{mapping->start, mapping->end - mapping->start, mapping->start - mapping->file_offset};
  if (mapping->binary->kind == BinaryKind::jit) return range;
  const auto [met, is_first] = binary_images_.try_emplace(mapping->binary);
  if (is_first) met->second = images_.get(*mapping->binary).image.get();
  const Image* const image = met->second;
  const UnwindTable* const table = image != nullptr ? image->unwind_table() : nullptr;
  const bool fits_key =
      (mapping->file_offset | range.size) >> (kOffsetBits - 1) == 0 && codes_.size() >> (63 - kOffsetBits) == 0;
  if (table == nullptr || table->architecture() != &architecture || !fits_key) return range;
  const auto [known, is_new] = code_numbers_.try_emplace(image, base::next_index(codes_));
  if (is_new) codes_.push_back(image);
  range.code = known->second;
  return range;
}

}  // namespace perfmill::symbols
