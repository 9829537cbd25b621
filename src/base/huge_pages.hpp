#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace perfmill::base {

/// Asks the kernel to back `memory` with huge pages, which spare a large table most page faults and TLB misses.
void prefer_huge_pages(void* memory, std::size_t size);

/// An empty vector with reserved capacity, in huge pages where possible.
template <class Item>
std::vector<Item> large_table(std::size_t capacity) {
  std::vector<Item> items;
  items.reserve(capacity);
  prefer_huge_pages(items.data(), capacity * sizeof(Item));
  return items;
}

/// A table grows fourfold, as room that is never touched costs no memory, and each copy costs page faults.
template <class Item>
std::vector<Item>& make_room(std::vector<Item>& items, std::size_t more) {
  if (items.capacity() - items.size() >= more) return items;
  std::vector<Item> larger = large_table<Item>(std::max(4 * items.capacity(), items.size() + more));
  larger.assign(items.begin(), items.end());
  return items = std::move(larger);
}

}  // namespace perfmill::base
