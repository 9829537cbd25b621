#pragma once

#include <algorithm>
#include <bit>
#include <span>

#include "base/index_table.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill::samples {

/// A stack that is yet to be numbered. Its sites are kept elsewhere.
struct StackKey {
  std::uint32_t size = 0;
  SiteId own_site = base::kNone;
  StackEnd end = StackEnd::not_recorded;
  std::uint32_t hash = 0;

  /// Appends the stack's sites to `sites`. A sample without a stack has just its own.
  static StackKey of(const SiteStack& stack, SiteId own_site, std::vector<SiteId>& sites) {
    const std::size_t size = std::max<std::size_t>(stack.addresses.size(), 1);
    sites.resize(sites.size() + size, own_site);
    std::uint64_t hash = 0;
    for (SiteId* next = sites.data() + sites.size() - size; const SiteAddress& where : stack.addresses) {
      *next++ = where.id;
      hash = std::rotl(hash, 13) + where.id * 0x2545f4914f6cdd1dU;
    }
    return {static_cast<std::uint32_t>(size), own_site, stack.end, base::hash_of(hash, own_site)};
  }
};

/// Numbers the distinct stacks, for one thread at a time. A Row has the members of Profile::Stack.
template <class Row>
class StackTable {
 public:
  StackId number(const StackKey& key, const SiteId* key_sites) {
    const StackId fresh = base::next_index(stacks);
    const StackId found = index_.find_or_add(key.hash, fresh, [&](StackId id) {
      const Row& known = stacks[id];
      return known.own_site == key.own_site && known.end == key.end && known.size == key.size &&
             std::equal(key_sites, key_sites + key.size, sites.data() + known.first);
    });
    if (found != fresh) return found;
    base::make_room(stacks, 1).push_back({sites.size(), key.size, key.own_site, key.end});
    base::make_room(sites, key.size);
    sites.insert(sites.end(), key_sites, key_sites + key.size);
    return fresh;
  }

  /// Finding a known stack is a chain of three cache misses. With the keys of three coming samples, nearest first, this
  /// lets the misses overlap. It returns the likely numbers of the nearer two, or kNone.
  std::pair<StackId, StackId> prefetch(const StackKey& near, const StackKey& middle, const StackKey& far) {
    index_.prefetch(far.hash);
    const std::pair likely(index_.guess(near.hash), index_.guess(middle.hash));
    if (likely.second != base::kNone) __builtin_prefetch(&stacks[likely.second]);
    if (likely.first == base::kNone) return likely;
    const Row& stack = stacks[likely.first];
    __builtin_prefetch(sites.data() + stack.first);
    __builtin_prefetch(sites.data() + stack.first + stack.size);
    return likely;
  }

  std::vector<Row> stacks;
  std::vector<SiteId> sites;

 private:
  base::IndexTable index_;
};

}  // namespace perfmill::samples
