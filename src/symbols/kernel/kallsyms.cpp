#include "symbols/kernel/kallsyms.hpp"

#include <algorithm>

#include "symbols/symbol_table.hpp"
#include "symbols/text_file.hpp"

namespace perfmill::symbols {
namespace {

constexpr std::size_t kShortLine = 32;

bool is_code(char type) { return type == 'T' || type == 't' || type == 'W' || type == 'w'; }
bool is_data(char type) { return type == 'D' || type == 'd' || type == 'B' || type == 'b'; }

/// Assemblers leave these in modules, inside functions.
bool is_marker(std::string_view name) { return name.starts_with('$') || name.starts_with(".L") || name == "L0"; }

/// No sizes are given, so the last symbol of the kernel or a module gets the rest of its page and one more.
std::uint64_t size_of_last(std::uint64_t address) { return (0 - address) % kSmallestPage + kSmallestPage; }

}  // namespace

Kallsyms::Kallsyms(std::string text) : text_(std::move(text)) {
  entries_.reserve(text_.size() / kShortLine);
  Lines lines(std::string_view(text_).substr(0, kLargestWholeFile));
  for (std::string_view line; lines.next(line);) add(line);

  // The kernel's own symbols, which are most, come first and in order.
  const auto by_address = [](const Entry& left, const Entry& right) { return left.address < right.address; };
  const auto rest = std::is_sorted_until(entries_.begin(), entries_.end(), by_address);
  std::stable_sort(rest, entries_.end(), by_address);
  std::inplace_merge(entries_.begin(), rest, entries_.end(), by_address);
}

void Kallsyms::add(std::string_view line) {
  const auto address = take_hex(line);
  if (!address) return;
  const std::string_view type = take_word(line);
  if (type.size() != 1) return;
  const std::string_view name = take_word(line);
  if (name.empty() || is_marker(name)) return;
  const std::string_view module = line.starts_with('[') ? take_word(line) : line.substr(0, 0);
  if (module.empty()) note_text_bound(*address, type[0], name);
  if (!is_code(type[0]) && !is_data(type[0])) return;
  entries_.push_back({*address, piece_of(name), piece_of(module)});
  if (!module.empty() && is_code(type[0])) {
    std::uint64_t& start = code_starts_.try_emplace(module, *address).first->second;
    start = std::min(start, *address);
  }
}

void Kallsyms::note_text_bound(std::uint64_t address, char type, std::string_view name) {
  // The linker's marks for the ends of sections may have the type of code.
  const bool is_end =
      name == "_etext" || name == "_einittext" || name == "_edata" || name == "__init_end" || name == "_end";
  const bool is_text = is_code(type) && !is_end;
  const auto last = text_bounds_.rbegin();
  if (last == text_bounds_.rend() || last->second != is_text || address < last->first) {
    text_bounds_[address] = is_text;
  }
  if (name == "_sinittext") init_text_.first = address;
  if (name == "_einittext") init_text_.second = address;
}

bool Kallsyms::is_kernel_text(std::uint64_t address) const {
  if (init_text_.first != 0 && address >= init_text_.first && address < init_text_.second) return true;
  if (init_text_.second != 0 && address >= init_text_.second) return false;
  const auto next = text_bounds_.upper_bound(address);
  return next != text_bounds_.begin() && std::prev(next)->second;
}

Kallsyms::Piece Kallsyms::piece_of(std::string_view part) const {
  return {static_cast<std::uint32_t>(part.data() - text_.data()), static_cast<std::uint32_t>(part.size())};
}

std::optional<std::uint64_t> Kallsyms::address_of(std::string_view kernel_symbol) const {
  for (const Entry& entry : entries_) {
    if (entry.module.size == 0 && text_of(entry.name) == kernel_symbol) return entry.address;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> Kallsyms::code_start(std::string_view module) const {
  const auto found = code_starts_.find(module);
  if (found == code_starts_.end()) return std::nullopt;
  return found->second;
}

std::optional<SymbolHit> Kallsyms::find(std::uint64_t address, std::string_view module) const {
  const auto next = std::ranges::upper_bound(entries_, address, {}, &Entry::address);
  if (next == entries_.begin()) return std::nullopt;
  const Entry& entry = *std::prev(next);  // Of aliases, perf too takes the last.
  if (text_of(entry.module) != module) return std::nullopt;
  const std::uint64_t offset = address - entry.address;
  const bool is_last = next == entries_.end() || text_of(next->module) != module;
  if (is_last && offset >= size_of_last(entry.address)) return std::nullopt;
  return SymbolHit{text_of(entry.name), offset, true,
                   is_last ? size_of_last(entry.address) : next->address - entry.address};
}

}  // namespace perfmill::symbols
