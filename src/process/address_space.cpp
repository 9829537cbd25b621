#include <utility>

#include "perfmill/process.hpp"

// A treap whose nodes never change: a new version copies one path and shares the rest, so a fork costs nothing and an
// mmap little, however many mappings there are.
namespace perfmill {

struct detail::MappingNode {
  Mapping mapping;
  std::shared_ptr<const MappingNode> left;
  std::shared_ptr<const MappingNode> right;
};

namespace {

using Tree = std::shared_ptr<const detail::MappingNode>;

/// A file cannot foresee our addresses, so it cannot choose mappings that unbalance the tree.
std::uint64_t priority(const Tree& node) {
  static constexpr char kSalt = 0;
  std::uint64_t bits = node->mapping.start ^ reinterpret_cast<std::uintptr_t>(&kSalt);
  for (int round = 0; round < 2; ++round) bits = (bits ^ (bits >> 32)) * 0x9e3779b97f4a7c15;
  return bits;
}

Tree node(const Mapping& mapping, Tree left = {}, Tree right = {}) {
  return std::make_shared<const detail::MappingNode>(detail::MappingNode{mapping, std::move(left), std::move(right)});
}

/// All of `left` lies below all of `right`.
Tree join(const Tree& left, const Tree& right) {
  if (!left || !right) return left ? left : right;
  return priority(left) > priority(right) ? node(left->mapping, left->left, join(left->right, right))
                                          : node(right->mapping, join(left, right->left), right->right);
}

/// What lies below `end`; a mapping that reaches past it is cut.
Tree below(const Tree& tree, std::uint64_t end) {
  if (!tree) return {};
  if (tree->mapping.start >= end) return below(tree->left, end);
  Mapping kept = tree->mapping;
  kept.end = std::min(kept.end, end);
  return node(kept, tree->left, below(tree->right, end));
}

/// The mappings that start at or above `start`.
Tree from(const Tree& tree, std::uint64_t start) {
  if (!tree) return {};
  if (tree->mapping.start < start) return from(tree->right, start);
  return node(tree->mapping, from(tree->left, start), tree->right);
}

/// Puts `middle` in the place of all that `range` overlaps. Only the subtree that it belongs in is split.
Tree replace(const Tree& tree, const Mapping& range, const Tree& middle) {
  if (tree && (!middle || priority(tree) > priority(middle))) {
    const Mapping& own = tree->mapping;
    if (range.end <= own.start) return node(own, replace(tree->left, range, middle), tree->right);
    if (range.start >= own.end) return node(own, tree->left, replace(tree->right, range, middle));
  }
  return join(join(below(tree, range.start), middle), from(tree, range.end));
}

}  // namespace

const Mapping* AddressSpace::find(std::uint64_t address) const {
  for (const detail::MappingNode* at = root_.get(); at != nullptr;) {
    if (address >= at->mapping.start && address < at->mapping.end) return &at->mapping;
    at = (address < at->mapping.start ? at->left : at->right).get();
  }
  return nullptr;
}

const Mapping* AddressSpace::at_or_below(detail::Unchecked /*tag*/, std::uint64_t address) const {
  const Mapping* found = nullptr;
  for (const detail::MappingNode* at = root_.get(); at != nullptr;) {
    if (address >= at->mapping.start) found = &at->mapping;
    at = (address < at->mapping.start ? at->left : at->right).get();
  }
  return found;
}

AddressSpace AddressSpace::with(detail::Unchecked /*tag*/, const Mapping& mapping, std::uint64_t version) const {
  if (mapping.end <= mapping.start) return *this;
  Tree middle = mapping.binary ? node(mapping) : Tree();
  if (const Mapping* const overlapped = find(mapping.end); overlapped != nullptr && overlapped->start < mapping.end) {
    Mapping rest = *overlapped;
    rest.file_offset = rest.to_file_offset(mapping.end);
    rest.start = mapping.end;
    middle = join(middle, node(rest));
  }
  AddressSpace changed;
  changed.root_ = replace(root_, mapping, middle);
  changed.version_ = version;
  return changed;
}

}  // namespace perfmill
