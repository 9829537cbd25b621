#pragma once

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

}  // namespace perfmill::base
