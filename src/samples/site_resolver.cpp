#include "samples/site_resolver.hpp"

#include <algorithm>
#include <utility>

namespace perfmill::detail {
namespace {

std::uint64_t tag_of(symbols::StackAddress where, std::uint64_t version) {
  return version << 5 | static_cast<std::uint64_t>(where.kind) << 3 | static_cast<std::uint64_t>(where.cpu_mode);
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
  const StackEnd end = walker_.walk(sample, thread, walked_);
  if (end == StackEnd::not_recorded && walked_.empty() && sample.ip()) {
    walked_.push_back({*sample.ip(), sample.record().cpu_mode()});
  }
  ++tally_.stack_ends[static_cast<std::size_t>(end)];
  if (addresses_.size() < walked_.size()) addresses_.resize(walked_.size());

  // Copied, as the compiler must take each store below for a change to the originals.
  const std::uint64_t user = thread.user.version();
  const std::uint64_t kernel = thread.kernel.version();
  const auto tag_for = [=](symbols::StackAddress where) {
    return tag_of(where, where.cpu_mode == CpuMode::kernel ? kernel : user);
  };
  // The table is too large for the nearest caches. Asked for together, its misses overlap.
  for (const symbols::StackAddress where : walked_) {
    __builtin_prefetch(&slots_[home_of(where.address, tag_for(where))]);
  }
  for (SiteAddress* next = addresses_.data(); const symbols::StackAddress where : walked_) {
    const std::uint64_t tag = tag_for(where);
    const Slot& slot = slots_[home_of(where.address, tag)];
    if (slot.address == where.address && slot.space == tag && slot.special_binary == base::kNone) [[likely]] {
      *next++ = {where.address, slot.site, slot.id};
    } else {
      *next = find_in_stack(static_cast<std::size_t>(next - addresses_.data()), sample);
      ++next;
    }
  }
  stack_ = {std::span(addresses_).first(walked_.size()), end};
  tally_.walks.add(sample.event(), *stack_);
  return *stack_;
}

SiteAddress SiteResolver::find_in_stack(std::size_t depth, const NamedSample& sample) {
  const ThreadState& thread = sample.thread();
  symbols::StackAddress where = walked_[depth];
  // The kernel has code outside its mappings.
  const bool may_merge = depth != 0 && merges_unmapped_callers_ && where.cpu_mode != CpuMode::kernel;
  if (may_merge && samples::mapping_of(where, thread.user) == nullptr) where = {};
  const SiteAddress found = find(where, thread, sample.time().value_or(0), depth != 0 ? Role::caller : Role::own);
  if (samples::row_of(*found.site).is_interrupt_entry && depth + 1 < walked_.size()) {
    symbols::AddressKind& next = walked_[depth + 1].kind;
    if (next == symbols::AddressKind::return_address) next = symbols::AddressKind::exact;
  }
  return found;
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
  constexpr std::size_t kMostSites = 1 << 17;
  if (table_->size() < kMostSites) return false;
  forget_addresses();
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
  const AddressSpace& space = where.cpu_mode == CpuMode::kernel ? thread.kernel : thread.user;
  const std::uint64_t tag = tag_of(where, space.version());
  const Slot* slot = &slot_of(where.address, tag);
  if (slot->site == nullptr) slot = &add(where, space, tag, time);
  if (slot->special_binary == base::kNone) return {where.address, slot->site, slot->id};

  const KnownBinary binary = binaries_[slot->special_binary];
  if (binary.depends_on_time) {
    const std::uint64_t back = samples::row_of(*slot->site).is_named_by_call ? 1 : 0;
    const auto now = binary.loaded->image->symbol(*samples::mapping_of(where, space), where.address - back, time);
    const bool holds =
        now ? now->name.data() == slot->site->symbol.data() && now->offset + back == slot->site->symbol_offset
            : slot->site->symbol.empty();
    if (!holds) slot = &add(where, space, tag, time);
  }
  if (role != Role::other && binary.problem != nullptr) count(*binary.problem);
  // Nearly every stack has a caller that a distribution's binary cannot name, so only the sample's own address counts.
  const symbols::Shortfall* const shortfall = samples::row_of(*slot->site).shortfall;
  if (role == Role::own && shortfall != nullptr) {
    const auto [known, is_new] = tally_.problems.try_emplace(shortfall);
    if (is_new)
      known->second.add({slot->site->binary->name, slot->site->binary->kind, shortfall->status, shortfall->reason});
    count(known->second);
  }
  return {where.address, slot->site, slot->id};
}

[[gnu::noinline]] SiteResolver::Slot& SiteResolver::add(symbols::StackAddress where, const AddressSpace& space,
                                                        std::uint64_t tag, std::uint64_t time) {
  make_room();
  samples::SiteTable::Code code{samples::mapping_of(where, space)};
  std::optional<Mapping> init_text;
  if (code.mapping == nullptr && where.cpu_mode == CpuMode::kernel) {
    init_text = shared_->images.kernel_text_beyond_mapping(space, where.address);
    if (init_text) code.mapping = &*init_text;
  }
  base::Index special_binary = base::kNone;
  if (code.mapping != nullptr) {
    const base::Index index = know(code.mapping->binary);
    const KnownBinary& binary = binaries_[index];
    code = {code.mapping, binary.loaded, binary.build};
    special_binary = index;
  }
  const samples::SiteTable::Row& site = table_->find(code, where, time);
  const bool may_count_shortfall = site.shortfall != nullptr && where.kind == symbols::AddressKind::exact;
  if (code.mapping != nullptr && binaries_[special_binary].is_plain() && !may_count_shortfall &&
      !site.is_interrupt_entry) {
    special_binary = base::kNone;
  }
  ++used_slots_;
  return slot_of(where.address, tag) = {where.address, tag, &site, site.id, special_binary};
}

base::Index SiteResolver::know(const std::shared_ptr<const Binary>& binary) {
  if (const auto known = binary_index_.find(binary); known != binary_index_.end()) return known->second;
  const symbols::LoadedImage& loaded = shared_->images.get(*binary);
  samples::ProblemCount* const problem = loaded.status != BinaryStatus::ok ? &tally_.problems[&loaded] : nullptr;
  if (problem != nullptr) problem->add({binary->name, binary->kind, loaded.status, loaded.reason});
  const base::Index index = binary_index_[binary] = base::next_index(binaries_);
  binaries_.push_back({&loaded, table_->add_build(as_loaded(binary, loaded)), problem,
                       loaded.image && loaded.image->depends_on_time()});
  return index;
}

inline std::size_t SiteResolver::home_of(std::uint64_t address, std::uint64_t tag) const {
  constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
  return ((address + (tag << 40)) * kGoldenRatio) >> hash_shift_;
}

inline SiteResolver::Slot& SiteResolver::slot_of(std::uint64_t address, std::uint64_t tag) {
  for (std::size_t index = home_of(address, tag);; ++index) {
    Slot& slot = slots_[index & (slots_.size() - 1)];
    if (slot.site == nullptr || (slot.address == address && slot.space == tag)) return slot;
  }
}

void SiteResolver::make_room() {
  constexpr std::size_t kMostSlots = 1 << 17;
  if (2 * used_slots_ < slots_.size()) return;
  // By now most slots are of processes that have ended, and the table still has the sites of the others.
  if (slots_.size() == kMostSlots) return forget_addresses();
  --hash_shift_;
  std::vector<Slot> used = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
  std::erase_if(used, [](const Slot& slot) { return slot.site == nullptr; });
  // What was met first is met most, and so gets the slot where the search for it starts.
  std::ranges::sort(used, {}, &Slot::id);
  for (const Slot& slot : used) slot_of(slot.address, slot.space) = slot;
}

void SiteResolver::forget_addresses() {
  std::ranges::fill(slots_, Slot());
  used_slots_ = 0;
  binaries_.clear();
  binary_index_.clear();
}

}  // namespace perfmill::detail
