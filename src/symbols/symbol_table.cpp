#include "symbols/symbol_table.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <deque>
#include <mutex>
#include <numeric>
#include <string>
#include <tuple>
#include <vector>

#include "base/index_table.hpp"
#include "symbols/elf/demangle.hpp"

namespace perfmill::symbols {
namespace {

std::uint64_t saturating_sum(std::uint64_t a, std::uint64_t b) { return a + std::min(b, ~a); }

/// Among aliases the greater wins, where all else is equal.
auto rank_of(std::string_view name) {
  const auto underscores = static_cast<std::ptrdiff_t>(std::min(name.find_first_not_of('_'), name.size()));
  return std::tuple(!name.empty(), -underscores, name.size(),
                    !name.starts_with("SyS") && !name.starts_with("compat_SyS"));
}

}  // namespace

struct SymbolTable::Contents {
  struct Entry {
    std::uint64_t start = 0;
    std::uint32_t size = 0;
    std::uint32_t name_offset = 0;
    /// The last entry at an earlier start that may reach beyond this one, for addresses that this one does not hold.
    base::Index outer = base::kNone;
    std::uint8_t strings = 0;  ///< Into `string_tables`.
    Symbol::Binding binding{};
    bool has_type = false;
  };
  /// The alias that stands for all entries of one start.
  struct Chosen {
    std::string name;
    std::uint64_t end = 0;
    bool has_size = false;
  };
  struct StringTable {
    Bytes bytes;
    const ElfFile* file = nullptr;  ///< Null for `own_names`.
  };

  bool demangles = false;
  std::string own_names;
  std::vector<StringTable> string_tables{StringTable()};
  std::vector<Entry> entries;              ///< By start, and then in the order of their source.
  std::vector<base::Index> bucket_starts;  ///< Into `entries`, for equal stretches of addresses.
  std::uint64_t lowest = 0;
  int bucket_shift = 0;

  std::mutex mutex;
  std::deque<Chosen> all_chosen;
  std::vector<std::atomic<const Chosen*>> chosen;  ///< By the last entry of each start.

  std::size_t bucket_of(std::uint64_t address) const {
    return std::min<std::uint64_t>((address - lowest) >> bucket_shift, bucket_starts.size() - 2);
  }

  /// A counting sort into buckets of a few entries each, which then also serve to find an address.
  void sort() {
    const auto [first, last] = std::ranges::minmax_element(entries, {}, &Entry::start);
    lowest = first->start;
    const std::size_t count = entries.size() / 2 + 1;
    bucket_shift = std::min(64 - std::countl_zero((last->start - lowest) / count), 63);
    bucket_starts.assign(count + 1, 0);
    for (const Entry& entry : entries) ++bucket_starts[bucket_of(entry.start)];
    std::inclusive_scan(bucket_starts.begin(), bucket_starts.end(), bucket_starts.begin());
    std::vector<Entry> sorted = base::large_table<Entry>(entries.size());
    sorted.resize(entries.size());
    for (std::size_t index = entries.size(); index-- > 0;)
      sorted[--bucket_starts[bucket_of(entries[index].start)]] = entries[index];
    entries = std::move(sorted);
    for (std::size_t bucket = 0; bucket < count; ++bucket) {
      sort_bucket(entries.data() + bucket_starts[bucket], entries.data() + bucket_starts[bucket + 1]);
    }
  }

  static void sort_bucket(Entry* first, Entry* end) {
    constexpr std::ptrdiff_t kMostForInsertion = 64;
    if (end - first > kMostForInsertion)
      return static_cast<void>(std::ranges::stable_sort(first, end, {}, &Entry::start));
    for (Entry* next = first; next != end; ++next) {
      for (Entry* at = next; at != first && at[-1].start > at->start; --at) std::swap(at[-1], *at);
    }
  }

  /// As in perf, a symbol without a size reaches to the next entry. So of several such aliases, only the last has one.
  std::uint64_t end_of(std::size_t index) const {
    const Entry& entry = entries[index];
    if (entry.size != 0) return saturating_sum(entry.start, entry.size);
    if (index + 1 < entries.size()) return entries[index + 1].start;
    return saturating_sum(entry.start, -entry.start % kSmallestPage + kSmallestPage);
  }

  void link_nested() {
    std::vector<std::pair<base::Index, std::uint64_t>> open;  // Entries, and how far their longest alias reaches.
    std::uint64_t reach = 0;
    for (base::Index index = 0; index < entries.size(); ++index) {
      reach = std::max(reach, end_of(index));
      if (index + 1 < entries.size() && entries[index + 1].start == entries[index].start) continue;
      while (!open.empty() && open.back().second <= entries[index].start) open.pop_back();
      if (!open.empty()) entries[index].outer = open.back().first;
      open.emplace_back(index, std::exchange(reach, 0));
    }
  }

  std::string name_of(const Entry& entry) const {
    const auto [bytes, file] = string_tables[entry.strings];
    const std::string name(detail::up_to_nul(bytes.subspan(entry.name_offset)));
    if (file != nullptr && file->has_changed()) return {};
    return demangles && looks_mangled(name) ? demangle(name) : name;
  }

  Chosen choose(std::size_t last) const {
    const auto rank_at = [this](std::size_t index) {
      const Entry& entry = entries[index];
      return std::tuple(end_of(index) != entry.start, entry.has_type, entry.binding != Symbol::Binding::weak,
                        entry.binding == Symbol::Binding::global);
    };
    std::size_t first = last;
    auto best_rank = rank_at(last);
    for (; first > 0 && entries[first - 1].start == entries[last].start; --first)
      best_rank = std::max(best_rank, rank_at(first - 1));
    std::optional<Chosen> best;
    // Aliases may share one long name, so that a small file could otherwise ask for quadratic work.
    constexpr std::size_t kMostNameBytes = 64 << 20;
    for (std::size_t index = first, bytes = 0; index <= last && bytes < kMostNameBytes; ++index) {
      if (rank_at(index) != best_rank) continue;
      std::string name = name_of(entries[index]);
      bytes += name.size();
      if (!best || rank_of(name) > rank_of(best->name))
        best = {std::move(name), end_of(index), entries[index].size != 0};
    }
    return *best;
  }

  const Chosen& chosen_at(std::size_t last) {
    if (const Chosen* const known = chosen[last].load(std::memory_order_acquire)) return *known;
    Chosen fresh = choose(last);
    const std::lock_guard lock(mutex);
    if (chosen[last] == nullptr) chosen[last] = &all_chosen.emplace_back(std::move(fresh));
    return *chosen[last];
  }

  void add(const Symbol& symbol, std::size_t strings, std::size_t name_offset) {
    entries.push_back({.start = symbol.start,
                       .size = static_cast<std::uint32_t>(std::min<std::uint64_t>(symbol.size, base::kNone)),
                       .name_offset = static_cast<std::uint32_t>(name_offset),
                       .strings = static_cast<std::uint8_t>(strings),
                       .binding = symbol.binding,
                       .has_type = symbol.has_type});
  }
};

SymbolTable::SymbolTable(bool demangle) : contents_(std::make_unique<Contents>()) { contents_->demangles = demangle; }
SymbolTable::SymbolTable(SymbolTable&& other) noexcept = default;
SymbolTable& SymbolTable::operator=(SymbolTable&& other) noexcept = default;
SymbolTable::~SymbolTable() = default;

void SymbolTable::add(const Symbol& symbol) {
  contents_->add(symbol, 0, contents_->own_names.size());
  contents_->own_names.append(symbol.name).push_back('\0');
}

void SymbolTable::use_strings(const ElfFile& file, Bytes strings, std::size_t symbol_count) {
  contents_->string_tables.push_back({strings, &file});
  // .dynsym, which may follow, is no longer than .symtab. Room that is never touched costs no memory.
  base::make_room(contents_->entries, empty() ? 2 * symbol_count : symbol_count);
}

void SymbolTable::add(const Symbol& symbol, std::uint32_t name_offset) {
  contents_->add(symbol, contents_->string_tables.size() - 1, name_offset);
}

void SymbolTable::finish() {
  if (empty()) return;
  contents_->string_tables.front().bytes = std::as_bytes(std::span(contents_->own_names));
  contents_->chosen = std::vector<std::atomic<const Contents::Chosen*>>(base::next_index(contents_->entries));
  contents_->sort();
  contents_->link_nested();
}

bool SymbolTable::empty() const { return contents_->entries.empty(); }

std::optional<SymbolHit> SymbolTable::find(std::uint64_t address) const {
  Contents& table = *contents_;
  if (empty() || address < table.lowest) return std::nullopt;
  const Contents::Entry* const entries = table.entries.data();
  const std::size_t bucket = table.bucket_of(address);
  const Contents::Entry* const next =
      std::ranges::upper_bound(entries + table.bucket_starts[bucket], entries + table.bucket_starts[bucket + 1],
                               address, {}, &Contents::Entry::start);
  // Of nested symbols, the inner one starts later.
  for (auto index = static_cast<base::Index>(next - entries - 1); index != base::kNone; index = entries[index].outer) {
    const Contents::Chosen& chosen = table.chosen_at(index);
    if (address < chosen.end && !chosen.name.empty())
      return SymbolHit{chosen.name, address - entries[index].start, chosen.has_size, chosen.end - entries[index].start};
  }
  return std::nullopt;
}

}  // namespace perfmill::symbols
