#include "samples/site_resolver.hpp"

#include <algorithm>
#include <utility>

namespace perfmill::detail {
namespace {

constexpr unsigned kShapeShift = 5;
constexpr unsigned kKindShift = 3;

std::uint32_t tag_of(symbols::StackAddress where, const symbols::KeyedRange& range) {
  return range.code << kShapeShift | static_cast<std::uint32_t>(where.kind) << kKindShift |
         static_cast<std::uint32_t>(where.cpu_mode);
}

/// Without a build id that turned out to be another file's.
std::shared_ptr<const Binary> as_loaded(const std::shared_ptr<const Binary>& binary,
                                        const symbols::LoadedImage& loaded) {
  if (!loaded.own_build_id) return binary;
  const auto corrected = std::make_shared<Binary>(*binary);
  corrected->build_id = *loaded.own_build_id;
  return corrected;
}

}  // namespace

SiteResolver::SiteResolver(const Symbolizer& symbolizer, bool merges_unmapped_callers)
    : shared_(symbolizer.shared_),
      tally_(shared_->add_tally()),
      walker_(shared_->images, tally_.dumps),
      merges_unmapped_callers_(merges_unmapped_callers) {
  const std::lock_guard lock(shared_->mutex);
  table_ = shared_->sites;
}

SiteStack SiteResolver::stack(const NamedSample& sample) {
  start(sample);
  if (stack_) return *stack_;
  const ThreadState& thread = sample.thread();
  StackEnd end = walker_.walk(sample, thread, walked_);
  if (end == StackEnd::not_recorded && walked_.empty() && sample.ip()) {
    walked_.push_back({*sample.ip(), sample.record().cpu_mode()});
  }
  find_keys(thread);
  // Copied, as the compiler must take each store below for a change to the originals.
  const symbols::StackAddress* const walked = walked_.data();
  const Key* const keys = keys_.data();
  const Slot* const slots = slots_.data();
  const int shift = hash_shift_;
  SiteAddress* const addresses = addresses_.data();
  std::size_t size = walked_.size();
  for (std::size_t depth = 0; depth < size; ++depth) {
    const Slot slot = slots[home_of(keys[depth], shift)];
    if (slot.has(keys[depth]) && !slot.is_special) [[likely]] {
      addresses[depth] = {walked[depth].address, &row(slot.id), slot.id};
    } else if (!find_in_stack(depth, sample)) {
      size = depth + 1;
      end = StackEnd::complete;
    }
  }
  stack_ = {{addresses, size}, end};
  ++tally_.stack_ends[static_cast<std::size_t>(end)];
  count_walk(sample.event());
  return *stack_;
}

/// False if the addresses after this one are no callers.
[[gnu::noinline]] bool SiteResolver::find_in_stack(std::size_t depth, const NamedSample& sample) {
  const Role role = depth != 0 ? Role::caller : Role::own;
  const bool is_merged = keys_[depth].tag == kNowhere.tag && keys_[depth].offset == kNowhere.offset;
  addresses_[depth] = find(is_merged ? symbols::StackAddress() : walked_[depth], keys_[depth], sample.thread(),
                           sample.time().value_or(0), role);
  addresses_[depth].address = walked_[depth].address;
  if (!slot_of(keys_[depth]).is_special || depth + 1 == walked_.size()) return true;
  const samples::SiteTable::Row& site = row(addresses_[depth].id);
  if (site.is_interrupt_entry && walked_[depth + 1].kind == symbols::AddressKind::return_address) {
    symbols::StackAddress& interrupted = walked_[depth + 1];
    interrupted.kind = symbols::AddressKind::exact;
    const symbols::KeyedRange range = range_of(interrupted, sample.thread());
    const bool is_nowhere = range.code == 0 && merges_unmapped_callers_;
    keys_[depth + 1] = is_nowhere ? kNowhere : Key{interrupted.address - range.bias, tag_of(interrupted, range)};
  }
  return !site.starts_fiber || role == Role::own;
}

/// By the keys alone, as the sites are not in the core's cache.
inline void SiteResolver::count_walk(const Event& event) {
  const std::span<const SiteAddress> addresses = stack_->addresses;
  const auto is_kernel = [this](std::size_t depth) { return walked_[depth].cpu_mode == CpuMode::kernel; };
  const auto is_code = [this](std::size_t depth) { return shapes_[keys_[depth].tag >> kShapeShift].second.is_code; };
  const std::size_t size = addresses.size();
  tally_.walks.add(event, *stack_, size > 1 && !is_kernel(size - 2) && is_code(size - 1), [&] {
    std::size_t first = 0;
    while (first < size && is_kernel(first)) ++first;
    std::size_t end = first;
    while (end < size && is_code(end)) ++end;
    return addresses.subspan(first, end - first);
  });
}

inline void SiteResolver::find_keys(const ThreadState& thread) {
  make_room(walked_.size());
  if (keys_.size() < walked_.size()) {
    keys_.resize(walked_.size());
    addresses_.resize(walked_.size());
  }
  symbols::KeyedRange range;
  CpuMode mode{};
  const Slot* const slots = slots_.data();
  const int shift = hash_shift_;
  for (Key* key = keys_.data(); const symbols::StackAddress where : walked_) {
    if (!range.holds(where.address) || where.cpu_mode != mode) {
      range = range_of(where, thread);
      mode = where.cpu_mode;
      if (range.code == 0 && merges_unmapped_callers_ && key != keys_.data()) {
        *key++ = kNowhere;
        continue;
      }
    }
    *key = {where.address - range.bias, tag_of(where, range)};
    // The table is too large for the nearest caches. Asked for together, its misses overlap.
    __builtin_prefetch(&slots[home_of(*key++, shift)]);
  }
}

SiteAddress SiteResolver::leaf(const NamedSample& sample) {
  start(sample);
  return find({sample.ip().value_or(0), sample.record().cpu_mode()}, sample.thread(), sample.time().value_or(0),
              Role::own);
}

SiteAddress SiteResolver::locate(const Record& record, const ThreadState& thread, std::uint64_t address,
                                 std::optional<CpuMode> cpu_mode) {
  if (!cpu_mode) cpu_mode = thread.kernel.find(address) != nullptr ? CpuMode::kernel : CpuMode::user;
  return find({address, *cpu_mode}, thread, record.time().value_or(0), Role::other);
}

bool SiteResolver::renew_table() {
  constexpr std::size_t kMostSites = 1 << 18;
  if (table_->size() < kMostSites) return false;
  forget_addresses();
  chunks_.clear();
  binaries_.clear();
  locations.clear();
  stack_.reset();
  const std::lock_guard lock(shared_->mutex);
  if (shared_->sites == table_) {
    shared_->sites = std::make_shared<samples::SiteTable>(shared_->images.environment().options);
  }
  table_ = shared_->sites;
  return true;
}

inline void SiteResolver::start(const NamedSample& sample) {
  if (std::exchange(sample_number_, sample.number_) == sample.number_) return;
  ++tally_.samples;
  stack_.reset();
}

inline void SiteResolver::count(samples::ProblemCount& count) const {
  if (std::exchange(count.last_sample, tally_.samples) != tally_.samples) ++count.problem.samples;
}

inline SiteAddress SiteResolver::find(symbols::StackAddress where, const ThreadState& thread, std::uint64_t time,
                                      Role role) {
  make_room(1);
  const symbols::KeyedRange range = range_of(where, thread);
  return find(where, {where.address - range.bias, tag_of(where, range)}, thread, time, role);
}

inline SiteAddress SiteResolver::find(symbols::StackAddress where, Key key, const ThreadState& thread,
                                      std::uint64_t time, Role role) {
  const Slot* slot = &slot_of(key);
  if (!slot->has(key)) slot = &add(where, key, thread, time);
  const samples::SiteTable::Row* site = &row(slot->id);
  if (!slot->is_special) return {where.address, site, slot->id};

  const KnownBinary& binary = shapes_[key.tag >> kShapeShift].second;
  if (binary.depends_on_time) {
    const std::uint64_t back = site->is_named_by_call ? 1 : 0;
    const auto now = binary.code.image()->symbol(*mapping_at(where, thread), where.address - back, time);
    const bool holds = now ? now->name.data() == site->symbol.data() && now->offset + back == site->symbol_offset
                           : site->symbol.empty();
    if (!holds) site = &row(add(where, key, thread, time).id);
  }
  if (role != Role::other && binary.problem != nullptr) count(*binary.problem);
  // Nearly every stack has a caller that a distribution's binary cannot name, so only the sample's own address counts.
  if (role == Role::own && site->shortfall != nullptr) {
    const auto [known, is_new] = tally_.problems.try_emplace(site->shortfall);
    if (is_new)
      known->second.add({site->binary->name, site->binary->kind, site->shortfall->status, site->shortfall->reason});
    count(known->second);
  }
  return {where.address, site, site->id};
}

[[gnu::noinline]] const SiteResolver::Slot& SiteResolver::add(symbols::StackAddress where, Key key,
                                                              const ThreadState& thread, std::uint64_t time) {
  using samples::SiteTable;
  const Mapping* const mapping = mapping_at(where, thread);
  const KnownBinary& binary = shapes_[mapping != nullptr ? key.tag >> kShapeShift : 0].second;
  const SiteTable::Row& site = table_->find(binary.code, mapping, where, time);
  const std::size_t chunk = site.id / SiteTable::kRowsInChunk;
  if (chunk >= chunks_.size()) chunks_.resize(chunk + 1);
  chunks_[chunk] = &site - site.id % SiteTable::kRowsInChunk;

  const bool may_count_shortfall = site.shortfall != nullptr && where.kind == symbols::AddressKind::exact;
  const bool is_special = binary.problem != nullptr || binary.depends_on_time || may_count_shortfall ||
                          site.is_interrupt_entry || site.starts_fiber;
  Slot& slot = slot_of(key);
  if (!slot.has(key)) ++used_slots_;
  return slot = {key.offset, key.tag, site.id & 0x7fffffffU, is_special};
}

inline symbols::KeyedRange SiteResolver::range_of(symbols::StackAddress where, const ThreadState& thread) {
  if (where.cpu_mode != CpuMode::kernel && where.cpu_mode != CpuMode::user) return {};
  const auto make = [&] {
    const Mapping* const mapping = mapping_at(where, thread);
    return mapping != nullptr ? describe(*mapping, where.address) : symbols::KeyedRange();
  };
  return where.cpu_mode == CpuMode::kernel ? kernel_mappings_.find(thread.kernel, where.address, make)
                                           : user_mappings_.find(thread.user, where.address, make);
}

symbols::KeyedRange SiteResolver::describe(const Mapping& mapping, std::uint64_t address) {
  const KnownBinary& binary = know(mapping.binary);
  table_->cover(binary.code.build, mapping);
  const symbols::Image* const image = binary.code.image();
  const bool goes_by_offsets = image == nullptr || image->link_time_address(mapping, address);
  const Shape shape{binary.code.loaded, binary.code.build, mapping.file_offset,
                    goes_by_offsets ? mapping.end - mapping.start : 0,
                    goes_by_offsets ? std::min<std::uint64_t>(mapping.start >> 32, 1) : mapping.start};
  const base::Index fresh = base::next_index(shapes_);
  const base::Index found =
      shape_index_.find_or_add(base::hash_of(shape.build, shape.file_offset, shape.size, shape.start), fresh,
                               [&](base::Index known) { return shapes_[known].first == shape; });
  if (found == fresh) shapes_.emplace_back(shape, binary);
  return {mapping.start, mapping.end - mapping.start, goes_by_offsets ? mapping.start : 0, found};
}

const Mapping* SiteResolver::mapping_at(symbols::StackAddress where, const ThreadState& thread) {
  if (where.cpu_mode != CpuMode::kernel) return samples::mapping_of(where, thread.user);
  if (const Mapping* const mapping = samples::mapping_of(where, thread.kernel)) return mapping;
  init_text_ = shared_->images.kernel_text_beyond_mapping(thread.kernel, where.address);
  return init_text_ ? &*init_text_ : nullptr;
}

const SiteResolver::KnownBinary& SiteResolver::know(const std::shared_ptr<const Binary>& binary) {
  if (const auto known = binaries_.find(binary.get()); known != binaries_.end()) return known->second;
  const symbols::LoadedImage& loaded = shared_->images.get(*binary);
  samples::ProblemCount* const problem = loaded.status != BinaryStatus::ok ? &tally_.problems[&loaded] : nullptr;
  if (problem != nullptr) problem->add({binary->name, binary->kind, loaded.status, loaded.reason});
  return binaries_[binary.get()] = {table_->keep(binary, as_loaded(binary, loaded), loaded), problem,
                                    loaded.image && loaded.image->depends_on_time(),
                                    binary->kind != BinaryKind::anonymous};
}

inline std::size_t SiteResolver::home_of(Key key, int shift) {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return ((key.offset + (std::uint64_t{key.tag} << 40)) * kGoldenRatio) >> shift;
}

inline SiteResolver::Slot& SiteResolver::slot_of(Key key) {
  for (std::size_t index = home_of(key, hash_shift_);; ++index) {
    Slot& slot = slots_[index & (slots_.size() - 1)];
    if (slot.has(key) || slot.tag == kEmptyTag) return slot;
  }
}

inline void SiteResolver::make_room(std::size_t slots) {
  while (2 * (used_slots_ + slots) > slots_.size()) [[unlikely]] grow();
}

[[gnu::noinline]] void SiteResolver::grow() {
  constexpr std::size_t kMostSlots = 1 << 20;
  if (slots_.size() >= kMostSlots && used_slots_ != 0) return forget_addresses();
  --hash_shift_;
  const std::vector<Slot> old = std::exchange(slots_, base::large_table<Slot>(2 * slots_.size()));
  slots_.resize(2 * old.size());
  // Callers come back far more often than sampled addresses do, so they get the slots where the search for them starts.
  for (const bool of_callers : {true, false}) {
    for (const Slot& slot : old) {
      const bool is_caller = (slot.tag & 3U << kKindShift) != 0;
      if (slot.tag != kEmptyTag && is_caller == of_callers) slot_of({slot.offset, slot.tag}) = slot;
    }
  }
}

void SiteResolver::forget_addresses() {
  std::ranges::fill(slots_, Slot());
  used_slots_ = 0;
  user_mappings_.clear();
  kernel_mappings_.clear();
  shapes_.resize(1);
  shape_index_ = {};
}

}  // namespace perfmill::detail
