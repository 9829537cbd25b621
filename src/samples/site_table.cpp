#include "samples/site_table.hpp"

#include <algorithm>
#include <memory>

#include "symbols/stack/known_functions.hpp"
#include "symbols/stack/unwind_table.hpp"

namespace perfmill::samples {

using base::Index;

namespace {

/// A link-time address decides all names. Other code, such as a JIT's, can have several symbols at one offset.
bool is_same_site(const SiteTable::Row& a, const SiteTable::Row& b) {
  return a.offset == b.offset && a.build == b.build && a.loaded == b.loaded && a.cpu_mode == b.cpu_mode &&
         a.is_return_address == b.is_return_address && a.linked_address == b.linked_address && a.kept == b.kept &&
         (a.linked_address || (a.symbol.data() == b.symbol.data() && a.symbol_offset == b.symbol_offset));
}

std::optional<std::uint64_t> unnamed_start_of(const SiteTable::Row& site) {
  const symbols::UnwindTable* const table =
      site.symbol.empty() && site.linked_address ? site.image()->unwind_table() : nullptr;
  const auto entry =
      table != nullptr ? table->entry_at(*site.linked_address - (site.is_named_by_call ? 1 : 0)) : std::nullopt;
  return entry ? std::optional(entry->start) : std::nullopt;
}

}  // namespace

struct SiteTable::Lookup {
  const Code& code;
  const Mapping& mapping;
  std::uint64_t address;
  std::uint64_t time;

  /// With `back` 1, for the call before a return address. The offset is that of the address itself.
  symbols::SymbolHit symbol(unsigned back) const {
    const std::optional<symbols::SymbolHit> hit = code.image()->symbol(mapping, address - back, time);
    return hit ? symbols::SymbolHit{hit->name, hit->offset + back} : symbols::SymbolHit();
  }
};

SiteTable::Code SiteTable::keep(std::shared_ptr<const Binary> binary, const std::shared_ptr<const Binary>& corrected,
                                const symbols::LoadedImage& loaded) {
  const std::lock_guard lock(mutex_);
  Code code{binaries_.emplace_back(std::move(binary)).get(), &loaded};
  std::vector<Index>& namesakes = builds_by_name_[corrected->name];
  for (const Index known : namesakes) {
    const Binary& other = *builds[known].binary;
    if (other.kind == corrected->kind && other.build_id == corrected->build_id) code.build = known;
  }
  if (code.build != base::kNone) return code;
  namesakes.push_back(code.build = base::next_index(builds));
  builds.push_back({corrected, namesakes.front()});
  return code;
}

void SiteTable::cover(Index build, const Mapping& mapping) {
  const std::lock_guard lock(mutex_);
  Build& covered = builds[build];
  covered.begin = std::min(covered.begin, mapping.file_offset);
  covered.end = std::max(covered.end, mapping.to_file_offset(mapping.end));
  covered.bias = std::min(covered.bias, mapping.start - mapping.file_offset);
}

const SiteTable::Row& SiteTable::find(const Code& code, const Mapping* mapping, symbols::StackAddress where,
                                      std::uint64_t time) {
  const symbols::Image* const image = code.image();
  Row site{{.binary = code.binary,
            .offset = mapping != nullptr ? mapping->to_file_offset(where.address) : where.address,
            .cpu_mode = where.cpu_mode},
           code.loaded,
           nullptr,
           code.build};
  std::optional<symbols::KeptSite> kept;
  if (image != nullptr) {
    site.is_return_address = where.kind == symbols::AddressKind::return_address && where.address != mapping->start;
    kept = image->kept_site(site.offset, site.is_return_address, time);
  }
  if (kept) {
    restore(site, *kept, {code, *mapping, where.address, time});
  } else if (image != nullptr) {
    site.linked_address = image->link_time_address(*mapping, where.address);
    if (!site.linked_address) name_symbol(site, {code, *mapping, where.address, time});
  }
  const std::uint32_t hash =
      base::hash_of(site.offset, site.build, reinterpret_cast<std::uintptr_t>(site.symbol.data()));
  const auto matches = [&](SiteId id) { return is_same_site((*this)[id], site); };
  std::unique_lock lock(mutex_, std::defer_lock);
  if (reads_dwarf) {
    // A symbol is found sooner than the lock is taken once more, but DWARF is not.
    lock.lock();
    if (const SiteId known = site_index_.find(hash, matches); known != base::kNone) return (*this)[known];
    lock.unlock();
  }

  std::vector<Frame> frames;
  if (image != nullptr) {
    const Lookup lookup{code, *mapping, where.address, time};
    if (site.linked_address && !kept) name_symbol(site, lookup);
    describe(site, lookup, reads_dwarf, frames);
  }
  std::optional<std::uint64_t> unnamed_start;
  if (splits_unnamed) unnamed_start = kept ? kept->unnamed_start : unnamed_start_of(site);

  lock.lock();
  site.id = base::next_index(*this);
  const SiteId found = site_index_.find_or_add(hash, site.id, matches);
  return found != site.id ? (*this)[found] : add(site, unnamed_start);
}

/// The site's frames are then a view of `frames`.
void SiteTable::describe(Row& site, const Lookup& lookup, bool reads_dwarf, std::vector<Frame>& frames) {
  const symbols::Image& image = *lookup.code.image();
  const bool is_kept = site.kept != base::kNone;
  if (reads_dwarf && is_kept) image.kept_source(site.kept, frames);
  if (reads_dwarf && !is_kept)
    image.source(lookup.mapping, lookup.address - (site.is_named_by_call ? 1 : 0), lookup.time, frames);
  // DWARF may know the outermost function by an alias, or without its scope.
  if (!frames.empty() && !frames.back().is_inlined && !site.symbol.empty()) frames.back().function = site.symbol;
  const Frame plain{site.symbol};
  site.frames = frames.empty() ? std::span(&plain, 1) : std::span<const Frame>(frames);
  site.has_dwarf = image.has_dwarf();
  if (!is_kept) site.shortfall = image.shortfall(site);
  site.frames = frames;
}

void SiteTable::restore(Row& site, const symbols::KeptSite& kept, const Lookup& lookup) {
  site.kept = kept.number;
  site.linked_address = kept.linked_address;
  site.symbol = kept.symbol.name;
  site.symbol_offset = kept.symbol.offset;
  site.is_named_by_call = kept.is_named_by_call;
  site.shortfall = kept.shortfall;
  if (kept.has_after_call)
    site.after_call = &find(lookup.code, &lookup.mapping, {lookup.address, site.cpu_mode}, lookup.time);
}

void SiteTable::name_symbol(Row& site, const Lookup& lookup) {
  symbols::SymbolHit hit = lookup.symbol(0);
  const symbols::SymbolHit call = site.is_return_address ? lookup.symbol(1) : hit;
  site.is_named_by_call = site.is_return_address;
  if (call.name.data() != hit.name.data() || call.offset != hit.offset) {
    // At the edge of a function, the address either follows a call that never returns, or was put on the stack by hand.
    const symbols::UnwindTable* const table = site.linked_address ? lookup.code.image()->unwind_table() : nullptr;
    if (symbols::is_trampoline(hit.name) || (table != nullptr && table->ends_call(*site.linked_address - 1) == false)) {
      site.is_named_by_call = false;
    } else {
      site.after_call = &find(lookup.code, &lookup.mapping, {lookup.address, site.cpu_mode}, lookup.time);
      hit = call;
    }
  }
  site.symbol = hit.name;
  site.symbol_offset = hit.offset;
}

FunctionId SiteTable::number_unnamed(Index build, std::uint64_t start) {
  const auto [known, is_new] = unnamed_functions_.try_emplace({build, start}, base::next_index(functions));
  if (is_new) functions.push_back({.frame = {}, .build = build, .unnamed_start = start});
  return known->second;
}

const SiteTable::Row& SiteTable::add(Row& site, std::optional<std::uint64_t> unnamed_start) {
  const Index build = site.build != base::kNone ? builds[site.build].first_of_name : base::kNone;
  site.function_id = number_function(site.symbol, build);
  site.split_function_id = unnamed_start ? number_unnamed(build, *unnamed_start) : site.function_id;
  const Function& function = functions[site.function_id];
  site.is_interrupt_entry = function.is_interrupt_entry;
  site.starts_thread = function.starts_thread;
  site.starts_fiber = function.starts_fiber;
  std::pmr::polymorphic_allocator<> allocator(&memory_);
  if (site.frames.empty()) {
    site.frames = {&function.frame, 1};
  } else {
    Frame* const kept = allocator.allocate_object<Frame>(site.frames.size());
    site.frames = {kept, std::uninitialized_copy(site.frames.begin(), site.frames.end(), kept)};
  }
  if (site.id % kRowsInChunk == 0) chunks_.push_back(allocator.allocate_object<Row>(kRowsInChunk));
  size_.store(site.id + 1, std::memory_order_relaxed);
  return *std::construct_at(chunks_.back() + site.id % kRowsInChunk, site);
}

FunctionId SiteTable::number_function(std::string_view name, Index build) {
  const Index fresh_place = base::next_index(name_places_);
  const Index place = name_place_index_.find_or_add(
      base::hash_of(reinterpret_cast<std::uintptr_t>(name.data()), build), fresh_place, [&](Index row) {
        return name_places_[row].text == name.data() && name_places_[row].size == name.size() &&
               name_places_[row].build == build;
      });
  if (place != fresh_place) return name_places_[place].function;

  const FunctionId fresh = base::next_index(functions);
  const FunctionId found = function_index_.find_or_add(
      base::hash_of(std::hash<std::string_view>()(name), build), fresh,
      [&](FunctionId id) { return functions[id].build == build && functions[id].frame.function == name; });
  if (found == fresh) {
    const bool is_kernel = build != base::kNone && builds[build].binary->kind == BinaryKind::kernel;
    functions.push_back({{name},
                         build,
                         symbols::is_interrupt_entry(name, is_kernel),
                         symbols::starts_thread(name),
                         symbols::starts_fiber(name)});
  }
  name_places_.push_back({name.data(), name.size(), build, found});
  return found;
}

StackId SiteTable::number_stack(const StackKey& key, const SiteId* key_sites) {
  const std::lock_guard lock(mutex_);
  return stacks.number(key, key_sites);
}

}  // namespace perfmill::samples
