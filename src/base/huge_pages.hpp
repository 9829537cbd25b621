#pragma once

#include <cstddef>
#include <vector>

namespace perfmill::base {

/// Asks for huge pages where whole ones fit into that memory. They spare a large table most page faults and TLB misses.
void prefer_huge_pages(void* memory, std::size_t size);

/// Empty, with room for so many items.
template <class Item>
std::vector<Item> large_table(std::size_t capacity) {
  std::vector<Item> items;
  items.reserve(capacity);
  prefer_huge_pages(items.data(), capacity * sizeof(Item));
  return items;
}

}  // namespace perfmill::base
