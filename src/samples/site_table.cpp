#include "samples/site_table.hpp"

#include <algorithm>

#include "symbols/stack/known_functions.hpp"
#include "symbols/stack/unwind_table.hpp"

namespace perfmill::samples {

using base::Index;

namespace {

bool has_image(const SiteTable::Code& code) { return code.loaded != nullptr && code.loaded->image; }

void find_symbol(SiteTable::Row& site, const SiteTable::Code& code, std::uint64_t address, std::uint64_t time) {
  const std::uint64_t back = site.is_named_by_call ? 1 : 0;
  const std::optional<symbols::SymbolHit> hit = code.loaded->image->symbol(*code.mapping, address - back, time);
  site.symbol = hit ? hit->name : std::string_view();
  site.symbol_offset = hit ? hit->offset + back : 0;
}

/// A link-time address decides all names. Other code, such as a JIT's, can have several symbols at one offset.
bool is_same_site(const SiteTable::Row& a, const SiteTable::Row& b) {
  return a.offset == b.offset && a.build == b.build && a.loaded == b.loaded && a.cpu_mode == b.cpu_mode &&
         a.is_return_address == b.is_return_address && a.linked_address == b.linked_address &&
         (a.linked_address || (a.symbol.data() == b.symbol.data() && a.symbol_offset == b.symbol_offset));
}

}  // namespace

Index SiteTable::add_build(const std::shared_ptr<const Binary>& binary) {
  const std::lock_guard lock(mutex_);
  std::vector<Index>& namesakes = builds_by_name_[binary->name];
  for (const Index known : namesakes) {
    if (builds[known].binary->kind == binary->kind && builds[known].binary->build_id == binary->build_id) return known;
  }
  namesakes.push_back(base::next_index(builds));
  builds.push_back({binary, namesakes.front()});
  return namesakes.back();
}

const SiteTable::Row& SiteTable::find(const Code& code, symbols::StackAddress where, std::uint64_t time) {
  const std::uint64_t address = where.address;
  const Mapping* const mapping = code.mapping;
  Row site{{.offset = mapping != nullptr ? mapping->to_file_offset(address) : address, .cpu_mode = where.cpu_mode},
           code.loaded,
           code.build};
  if (has_image(code)) {
    site.is_named_by_call = site.is_return_address =
        where.kind == symbols::AddressKind::return_address && address != mapping->start;
    site.linked_address = code.loaded->image->link_time_address(*mapping, address);
    if (!site.linked_address) name_symbol(site, code, address, time);
  }
  const std::uint32_t hash =
      base::hash_of(site.offset, site.build, reinterpret_cast<std::uintptr_t>(site.symbol.data()));
  const auto matches = [&](SiteId id) { return is_same_site(sites[id], site); };

  std::unique_lock lock(mutex_);
  if (mapping != nullptr) {
    Build& build = builds[code.build];
    build.begin = std::min(build.begin, mapping->file_offset);
    build.end = std::max(build.end, mapping->to_file_offset(mapping->end));
    build.bias = std::min(build.bias, mapping->start - mapping->file_offset);
  }
  if (const SiteId known = site_index_.find(hash, matches); known != base::kNone) return sites[known];

  // Reading DWARF is slow, so other threads go on meanwhile. One of them may add the same site.
  lock.unlock();
  name(site, code, address, time);
  lock.lock();
  site.id = base::next_index(sites);
  if (const SiteId known = site_index_.find_or_add(hash, site.id, matches); known != site.id) return sites[known];
  site.function_id = number_function(site.symbol, mapping != nullptr ? builds[site.build].first_of_name : base::kNone);
  size_.store(sites.size() + 1, std::memory_order_relaxed);
  return sites.emplace_back(std::move(site));
}

void SiteTable::name(Row& site, const Code& code, std::uint64_t address, std::uint64_t time) {
  if (code.mapping != nullptr) site.binary = code.mapping->binary;
  if (has_image(code)) {
    if (site.linked_address) name_symbol(site, code, address, time);
    if (reads_dwarf_)
      code.loaded->image->source(*code.mapping, address - (site.is_named_by_call ? 1 : 0), time, site.frames);
    site.has_dwarf = code.loaded->image->has_dwarf();
    site.is_interrupt_entry = symbols::is_interrupt_entry(site.symbol, site.cpu_mode == CpuMode::kernel);
    site.starts_thread = symbols::starts_thread(site.symbol);
  }
  if (site.frames.empty()) site.frames.emplace_back();
  // DWARF may know the outermost function by an alias, or without its scope.
  if (!site.frames.back().is_inlined && !site.symbol.empty()) site.frames.back().function = site.symbol;
  if (has_image(code)) site.shortfall = code.loaded->image->shortfall(site);
}

void SiteTable::name_symbol(Row& site, const Code& code, std::uint64_t address, std::uint64_t time) {
  find_symbol(site, code, address, time);
  if (!site.is_return_address) return;
  const symbols::Image& image = *code.loaded->image;
  const symbols::SymbolHit next = image.symbol(*code.mapping, address, time).value_or(symbols::SymbolHit());
  if (next.name.data() == site.symbol.data() && next.offset == site.symbol_offset) return;
  // At the edge of a function, the address either follows a call that never returns, or was put on the stack by hand.
  const symbols::UnwindTable* const table = site.linked_address ? image.unwind_table() : nullptr;
  if (symbols::is_trampoline(next.name) || (table != nullptr && table->ends_call(*site.linked_address - 1) == false)) {
    site.is_named_by_call = false;
    find_symbol(site, code, address, time);
  } else {
    site.after_call = &find(code, {address, site.cpu_mode}, time);
  }
}

FunctionId SiteTable::number_function(std::string_view name, Index build) {
  const FunctionId fresh = base::next_index(functions);
  const FunctionId found = function_index_.find_or_add(
      base::hash_of(std::hash<std::string_view>()(name), build), fresh,
      [&](FunctionId id) { return functions[id].build == build && functions[id].name == name; });
  if (found == fresh) functions.push_back({name, build});
  return found;
}

StackId SiteTable::number_stack(const StackKey& key, const SiteId* key_sites) {
  const std::lock_guard lock(mutex_);
  return stacks.number(key, key_sites);
}

}  // namespace perfmill::samples
