#include "symbols/elf/scope_index.hpp"

#include <dwarf.h>

#include <algorithm>
#include <unordered_map>

namespace perfmill::symbols {
namespace {

/// Whether the code of a function may be described within it.
bool may_hold_code(std::uint64_t tag) {
  switch (tag) {
    case DW_TAG_subprogram:
    case DW_TAG_inlined_subroutine:
    case DW_TAG_lexical_block:
    case DW_TAG_try_block:
    case DW_TAG_catch_block:
    case DW_TAG_namespace:
    case DW_TAG_module:
    case DW_TAG_class_type:
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_enumeration_type:
      return true;
    default:
      return false;
  }
}

}  // namespace

class ScopeIndex::Builder {
 public:
  Builder(ScopeIndex& index, const DwarfUnit& unit) : index_(index), unit_(unit) {}

  RangeMap walk() {
    const Abbreviations& layouts = *unit_.abbreviations;
    std::vector<Enclosing> enclosing(unit_.root_layout.has_children ? 1 : 0);  // At each depth.
    DwarfCursor in = unit_.cursor_at(unit_.first_child);
    while (!enclosing.empty() && !in.at_end()) {
      const std::uint64_t code = in.leb128();
      if (code == 0) {
        enclosing.pop_back();
        continue;
      }
      const Abbreviations::Layout* const layout = layouts.find(code);
      if (layout == nullptr) {
        in.fail();
        break;
      }
      Enclosing within = layout->tag == DW_TAG_subprogram ? Enclosing() : enclosing.back();
      if (layout->tag == DW_TAG_subprogram && layout->has_code) {
        within = add_function(layouts.read(in, *layout));
      } else if (layout->tag == DW_TAG_inlined_subroutine && within.scope != kNone) {
        within = add_scope(layouts.read(in, *layout), within);
      } else if (!layout->has_children || may_hold_code(layout->tag)) {
        layouts.skip(in, *layout);
      } else {
        layouts.skip_tree(in, *layout);
        continue;
      }
      if (layout->has_children) enclosing.push_back(within);
    }
    if (in.has_failed()) index_.is_whole_ = false;
    return RangeMap(std::move(ranges_));
  }

 private:
  static constexpr std::uint32_t kNone = ~std::uint32_t{0};

  struct Enclosing {
    std::uint32_t scope = kNone;
    std::uint32_t function = kNone;
  };

  Enclosing add_function(const DwarfEntry& entry) {
    const std::size_t known = ranges_.size();
    const auto number = static_cast<std::uint32_t>(index_.functions_.size());
    index_.visit(unit_.code.place_of(entry), [&](std::uint64_t start, std::uint64_t end) {
      ranges_.push_back({start, end, number});
    });
    if (ranges_.size() == known) return {};
    index_.functions_.push_back({index_.packed_.size()});
    return add_scope(entry, {.function = number});
  }

  Enclosing add_scope(const DwarfEntry& entry, Enclosing within) {
    const CodePlace place = unit_.code.place_of(entry);
    pack(place.start);
    pack(place.end == CodePlace::kList ? 0 : std::max(place.start, place.end) - place.start + 1);
    pack(within.scope != kNone ? scope_count_ - within.scope : 0);
    pack(number_name(entry));
    pack(entry[Attribute::call_line].number);
    pack(entry[Attribute::call_file].number_or(kNone));
    index_.functions_[within.function].packed_end = index_.packed_.size();
    return {scope_count_++, within.function};
  }

  void pack(std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) index_.packed_.push_back(static_cast<std::byte>(number | 0x80));
    index_.packed_.push_back(static_cast<std::byte>(number));
  }

  std::uint32_t number_name(const DwarfEntry& entry) {
    const auto number = static_cast<std::uint32_t>(index_.names_.size());
    const DwarfValue origin = entry[Attribute::abstract_origin];
    if (origin && !entry[Attribute::linkage_name] && !entry[Attribute::mips_linkage_name] && !entry[Attribute::name]) {
      const auto [place, is_new] = names_by_origin_.try_emplace(origin.form << 48 ^ origin.number, number);
      if (!is_new) return place->second;
    }
    index_.names_.push_back(find_name(entry, index_.start_lines_.emplace_back()));
    return number;
  }

  /// The name and the line are from the entry, or from the declaration that it refers to.
  Bytes find_name(DwarfEntry entry, std::uint32_t& start_line) {
    constexpr int kLongestChain = 16;
    constexpr std::array kBestFirst{Attribute::linkage_name, Attribute::mips_linkage_name, Attribute::name};
    std::size_t rank = kBestFirst.size();
    Bytes best;
    bool is_in_unit = false;
    const DwarfUnit* unit = &unit_;
    for (int step = 0; unit != nullptr && step < kLongestChain; ++step) {
      for (std::size_t better = 0; better < rank; ++better) {
        const DwarfValue value = entry[kBestFirst[better]];
        const Bytes text = unit->place_of_text(value, unit->piece.bytes);
        if (text.empty()) continue;
        rank = better;
        best = text;
        is_in_unit = value.form == DW_FORM_string;
      }
      if (start_line == 0) start_line = static_cast<std::uint32_t>(entry[Attribute::decl_line].number_or(0));
      if (rank == 0 && start_line != 0) break;
      const DwarfValue origin = entry[Attribute::abstract_origin];
      std::tie(unit, entry) = unit->follow(origin ? origin : entry[Attribute::specification]);
    }
    if (!is_in_unit) return best;
    const std::string& copy = index_.own_names_.emplace_back(text_in(best));
    return std::as_bytes(std::span(copy.c_str(), copy.size() + 1));
  }

  ScopeIndex& index_;
  const DwarfUnit& unit_;
  std::uint32_t scope_count_ = 0;
  std::vector<RangeMap::Range> ranges_;
  std::unordered_map<std::uint64_t, std::uint32_t> names_by_origin_;
};

ScopeIndex::ScopeIndex(const DwarfUnit& unit, CodeBounds code) : ranges_(unit.code), code_(code) {
  by_address_ = Builder(*this, unit).walk();
  packed_.shrink_to_fit();
  functions_.shrink_to_fit();
  names_.shrink_to_fit();
  start_lines_.shrink_to_fit();
}

const Scope* ScopeIndex::innermost(std::uint64_t address) {
  const std::optional<std::size_t> number = by_address_.find(address);
  if (!number) return nullptr;
  Function& function = functions_[*number];
  if (!function.scopes) function.scopes = std::make_unique<Scopes>(unpack(function));
  return &function.scopes->all[function.scopes->by_address.find(address).value_or(0)];
}

void ScopeIndex::visit(CodePlace place, const CodeRanges::Visitor& visitor) {
  if (!ranges_.visit(place, code_, list_bytes_read_, visitor)) is_whole_ = false;
}

ScopeIndex::Scopes ScopeIndex::unpack(const Function& function) {
  std::vector<Scope> all;
  std::vector<RangeMap::Range> ranges;
  const CodeRanges::Visitor add = [&](std::uint64_t start, std::uint64_t end) {
    ranges.push_back({start, end, all.size()});
  };
  DwarfCursor in(Bytes(packed_).first(function.packed_end), function.packed_start, /*swapped=*/false);
  const auto field = [&] { return static_cast<std::uint32_t>(in.leb128()); };
  while (!in.at_end()) {
    const std::uint64_t start = in.leb128();
    const std::uint64_t size_plus_one = in.leb128();
    visit({start, size_plus_one == 0 ? CodePlace::kList : start + size_plus_one - 1}, add);
    all.push_back({field(), field(), field(), field()});
  }
  all.shrink_to_fit();
  return {std::move(all), RangeMap(std::move(ranges))};
}

}  // namespace perfmill::symbols
