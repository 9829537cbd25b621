#include "export/arrow/sites.hpp"

namespace perfmill::arrow {
namespace {

constexpr std::size_t kMostKnown = 1 << 17;

}  // namespace

void Sites::start_batch() {
  leaves_.clear();
  frames_.clear();
  stack_limits_.clear();
  stack_ends_.clear();
}

inline Sites::Known Sites::find(std::uint64_t key, const Location& location) {
  const std::size_t slot = key % kMostKnown;
  if (slot >= known_.size()) known_.resize(slot + 1);
  if (known_[slot].key != key) known_[slot] = learn(location);
  return known_[slot];
}

void Sites::add_leaf(const Sample& sample, const ThreadState& thread) {
  const Location* const leaf = sample.ip() ? &resolver_.leaf(sample, thread) : nullptr;
  leaves_.push_back(leaf != nullptr ? find(leaf->key, *leaf).first : 0);
}

void Sites::add_stack(const Sample& sample, const ThreadState& thread) {
  const Stack stack = resolver_.stack(sample, thread);
  for (std::size_t depth = 0; depth < stack.keys.size(); ++depth) {
    const Known known = find(stack.keys[depth], *stack.locations[depth]);
    for (Index index = known.first; index != known.end; ++index) frames_.push_back(index);
  }
  stack_limits_.push_back(frames_.size());
  stack_ends_.push_back(stack.end);
}

Sites::Known Sites::learn(const Location& location) {
  const auto name = [this](std::string_view text) { return text.empty() ? Name::null : names_.intern(text); };
  const auto first = static_cast<Index>(sites_.size());
  const Name symbol = name(location.symbol);
  const Name binary = location.mapping.binary ? name(location.mapping.binary->name) : Name::null;
  for (const Frame& frame : location.frames) {
    sites_.push_back({.address = location.address,
                      .symbol_offset = location.symbol_offset,
                      .symbol = symbol,
                      .function = frame.function == location.symbol ? symbol : name(frame.function),
                      .binary = binary,
                      .file = name(frame.file),
                      .line = frame.line,
                      .is_inlined = frame.is_inlined});
  }
  return {location.key, first, static_cast<Index>(sites_.size())};
}

void Sites::clear() {
  sites_.resize(1);
  known_.clear();
}

}  // namespace perfmill::arrow
