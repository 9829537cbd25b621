#include "symbols/symbol_table.hpp"

#include <algorithm>
#include <limits>
#include <mutex>
#include <string>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "symbols/elf/demangle.hpp"
#include "symbols/elf/range_map.hpp"

namespace perfmill::symbols {
namespace {

struct Entry {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::size_t name_offset = 0;
  std::uint32_t name_size = 0;
  Symbol::Binding binding{};
  bool has_type = false;
  bool has_size = false;
};

std::uint64_t saturating_sum(std::uint64_t a, std::uint64_t b) {
  return a + std::min(b, std::numeric_limits<std::uint64_t>::max() - a);
}

/// Among aliases the greater wins: first by this, and then by the name.
auto rank_of(const Entry& entry) {
  return std::tuple(entry.end != entry.start, entry.has_type, entry.binding != Symbol::Binding::weak,
                    entry.binding == Symbol::Binding::global);
}

auto rank_of(std::string_view name) {
  const auto underscores = static_cast<std::ptrdiff_t>(std::min(name.find_first_not_of('_'), name.size()));
  return std::tuple(-underscores, name.size(), !name.starts_with("SyS") && !name.starts_with("compat_SyS"));
}

void extend_unsized(std::vector<Entry>& entries) {
  for (std::size_t index = 0; index < entries.size(); ++index) {
    Entry& entry = entries[index];
    if (entry.end != entry.start) continue;
    entry.end = index + 1 < entries.size() ? entries[index + 1].start
                                           : saturating_sum(entry.start, -entry.start % kSmallestPage + kSmallestPage);
  }
}

}  // namespace

struct SymbolTable::Contents {
  bool demangles = false;
  std::string names;
  std::vector<Entry> entries;
  RangeMap by_address;

  std::mutex mutex;
  std::unordered_map<std::size_t, std::string> demangled;  ///< By entry.

  std::string_view name_of(const Entry& entry) const { return {names.data() + entry.name_offset, entry.name_size}; }

  auto rank_of_name(const Entry& entry) const {
    const std::string_view name = name_of(entry);
    return demangles && looks_mangled(name) ? rank_of(demangle(name)) : rank_of(name);
  }

  bool is_better(const Entry& challenger, const Entry& holder) const {
    if (rank_of(challenger) != rank_of(holder)) return rank_of(challenger) > rank_of(holder);
    return name_of(challenger) != name_of(holder) && rank_of_name(challenger) > rank_of_name(holder);
  }

  void drop_aliases() {
    std::size_t kept = 0;
    for (const Entry& entry : entries) {
      if (kept == 0 || entries[kept - 1].start != entry.start) {
        entries[kept++] = entry;
      } else if (is_better(entry, entries[kept - 1])) {
        entries[kept - 1] = entry;
      }
    }
    entries.resize(kept);
  }

  std::string_view shown_name(std::size_t index) {
    const std::string_view name = name_of(entries[index]);
    if (!demangles || !looks_mangled(name)) return name;
    const std::lock_guard lock(mutex);
    const auto [place, is_new] = demangled.try_emplace(index);
    if (is_new) place->second = demangle(name);
    return place->second;
  }
};

SymbolTable::SymbolTable(bool demangle) : contents_(std::make_unique<Contents>()) { contents_->demangles = demangle; }
SymbolTable::SymbolTable(SymbolTable&& other) noexcept = default;
SymbolTable& SymbolTable::operator=(SymbolTable&& other) noexcept = default;
SymbolTable::~SymbolTable() = default;

void SymbolTable::add(const Symbol& symbol) {
  contents_->entries.push_back({symbol.start, saturating_sum(symbol.start, symbol.size), contents_->names.size(),
                                static_cast<std::uint32_t>(symbol.name.size()), symbol.binding, symbol.has_type,
                                symbol.size != 0});
  contents_->names += symbol.name;
}

void SymbolTable::finish() {
  std::vector<Entry>& entries = contents_->entries;
  if (!std::ranges::is_sorted(entries, {}, &Entry::start)) std::ranges::stable_sort(entries, {}, &Entry::start);
  // In this order, as in perf: of several aliases without a size only the last gets one, and so it wins.
  extend_unsized(entries);
  contents_->drop_aliases();

  // Of nested symbols the inner one starts later, and so has the higher number.
  std::vector<RangeMap::Range> ranges;
  ranges.reserve(entries.size());
  for (const Entry& entry : entries) ranges.push_back({entry.start, entry.end, ranges.size()});
  contents_->by_address = RangeMap(std::move(ranges));
}

bool SymbolTable::empty() const { return contents_->entries.empty(); }

std::optional<SymbolHit> SymbolTable::find(std::uint64_t address) const {
  const std::optional<std::size_t> index = contents_->by_address.find(address);
  if (!index) return std::nullopt;
  const Entry& entry = contents_->entries[*index];
  return SymbolHit{contents_->shown_name(*index), address - entry.start, entry.has_size};
}

}  // namespace perfmill::symbols
