#include <algorithm>
#include <bit>
#include <deque>
#include <tuple>
#include <utility>

#include "samples/symbolizer_state.hpp"
#include "symbols/stack/stack_walker.hpp"

namespace perfmill {

/// Most stacks are new, but most of their addresses are not.
class StackResolver::Cache {
 public:
  explicit Cache(std::shared_ptr<Symbolizer::Shared> shared)
      : shared_(std::move(shared)),
        options_(shared_->images.environment().options),
        tally_(shared_->add_tally()),
        walker_(shared_->images, tally_.dumps) {}

  Stack stack(const Sample& sample, const ThreadState& thread) {
    start_sample(sample);
    // Another pass may give the same record in another form, or with other mappings.
    const std::tuple form(sample.record().is_derived(), thread.user.version(), thread.kernel.version());
    if (std::exchange(latest_form_, form) != form) latest_.reset();
    if (!latest_) latest_ = walk(sample, thread);
    return *latest_;
  }

  const Location& leaf(const Sample& sample, const ThreadState& thread) {
    start_sample(sample);
    return counted(find({sample.ip().value_or(0), sample.record().cpu_mode()}, thread)).entry->location;
  }

  const Location& locate(const Record& record, const ThreadState& thread, symbols::StackAddress address) {
    start_record(record);
    return find(address, thread).entry->location;
  }

 private:
  /// Resolvers share the first, but each may have the second.
  static constexpr std::size_t kMostLocations = 120'000;
  static constexpr std::size_t kLeastShare = 15'000;
  static constexpr std::size_t kFewestSlots = 1 << 10;
  static constexpr std::uint64_t kKeyMask = (std::uint64_t{1} << 63) - 1;

  struct Loaded {
    const symbols::Image* image = nullptr;
    symbols::ProblemCount* problem = nullptr;
    bool depends_on_time = false;
  };
  struct Entry {
    Location location;
    Loaded loaded;
  };
  /// Aligned, so that none lies in two cache lines.
  struct alignas(32) Slot {
    std::uint64_t address = 0;
    std::uint64_t space = 0;  ///< Its version, and the CPU mode.
    const Entry* entry = nullptr;
    std::uint64_t key : 63 = 0;
    bool is_plain : 1 = false;  ///< It is in use, its binary has no problem, and its name holds at any time.
  };

  Stack walk(const Sample& sample, const ThreadState& thread) {
    const StackEnd end = walker_.walk(sample, thread, addresses_);
    if (end == StackEnd::not_recorded && addresses_.empty() && sample.ip()) {
      addresses_.push_back({*sample.ip(), sample.record().cpu_mode()});
    }
    ++tally_.stack_ends[static_cast<std::size_t>(end)];
    const std::size_t depth = addresses_.size();
    if (stack_.size() < depth) {
      stack_.resize(depth);
      stack_keys_.resize(depth);
    }
    const Location** location = stack_.data();
    std::uint64_t* key = stack_keys_.data();
    // Copied, as the compiler must take each store below for a change to the originals.
    const std::uint64_t user = thread.user.version();
    const std::uint64_t kernel = thread.kernel.version();
    const auto tag_for = [=](CpuMode mode) { return tag_of(mode, mode == CpuMode::kernel ? kernel : user); };
    // The table is too large for the nearest caches. Asked for together, its misses overlap.
    for (const symbols::StackAddress where : addresses_) {
      __builtin_prefetch(&slots_[home_of(where.address, tag_for(where.cpu_mode))]);
    }
    for (const symbols::StackAddress where : addresses_) {
      const std::uint64_t tag = tag_for(where.cpu_mode);
      const Slot* slot = &slots_[home_of(where.address, tag)];
      if (slot->address != where.address || slot->space != tag || !slot->is_plain) [[unlikely]] {
        slot = &counted(find(where, thread));
      }
      *location++ = &slot->entry->location;
      *key++ = slot->key;
    }
    return {std::span(stack_).first(depth), std::span(stack_keys_).first(depth), end};
  }

  void start_sample(const Sample& sample) {
    start_record(sample.record());
    // A caller may ask for both the stack and the leaf.
    if (!std::exchange(is_counted_, true)) ++tally_.samples;
  }

  void start_record(const Record& record) {
    // The samples that one record expands into differ in their event.
    const std::pair identity(record.sequence(), record.event() != nullptr ? record.event()->index() : 0);
    time_ = record.time().value_or(0);
    if (std::exchange(last_record_, identity) == identity) return;
    is_counted_ = false;
    latest_.reset();
    const std::size_t kept = keys_ - keys_at_reset_;
    if (kept < kLeastShare || kept * shared_->resolvers.load(std::memory_order_relaxed) < kMostLocations) return;
    keys_at_reset_ = keys_;
    std::ranges::fill(slots_, Slot());
    entries_.clear();
    loaded_.clear();
  }

  const Slot& counted(const Slot& slot) {
    if (symbols::ProblemCount* const problem = slot.is_plain ? nullptr : slot.entry->loaded.problem) {
      if (std::exchange(problem->last_sample, tally_.samples) != tally_.samples) ++problem->samples;
    }
    return slot;
  }

  static const AddressSpace& space_of(symbols::StackAddress where, const ThreadState& thread) {
    return where.cpu_mode == CpuMode::kernel ? thread.kernel : thread.user;
  }

  static std::uint64_t tag_of(CpuMode mode, std::uint64_t version) {
    return version << 3 | static_cast<std::uint64_t>(mode);
  }

  const Slot& find(symbols::StackAddress where, const ThreadState& thread) {
    const std::uint64_t tag = tag_of(where.cpu_mode, space_of(where, thread).version());
    const Slot& slot = slot_of(where.address, tag);
    if (slot.is_plain || (slot.entry != nullptr && still_holds(*slot.entry))) [[likely]] {
      return slot;
    }
    return add(where, space_of(where, thread), tag);
  }

  std::size_t home_of(std::uint64_t address, std::uint64_t space) const {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    return ((address + (space << 40)) * kGoldenRatio) >> hash_shift_;
  }

  Slot& slot_of(std::uint64_t address, std::uint64_t space) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t index = home_of(address, space);
    while (slots_[index].entry != nullptr && (slots_[index].address != address || slots_[index].space != space)) {
      index = (index + 1) & mask;
    }
    return slots_[index];
  }

  bool still_holds(const Entry& entry) const {
    if (!entry.loaded.depends_on_time) return true;
    const Location& known = entry.location;
    const symbols::SymbolHit now =
        entry.loaded.image->symbol(known.mapping, known.address, time_).value_or(symbols::SymbolHit());
    return now.name.data() == known.symbol.data() && now.offset == known.symbol_offset;
  }

  [[gnu::noinline]] const Slot& add(symbols::StackAddress where, const AddressSpace& space, std::uint64_t tag) {
    if (2 * entries_.size() >= slots_.size()) grow();
    Entry& entry = entries_.emplace_back();
    entry.location = {.address = where.address, .cpu_mode = where.cpu_mode, .key = ++keys_};
    const bool is_host = where.cpu_mode == CpuMode::kernel || where.cpu_mode == CpuMode::user;
    if (const Mapping* const mapping = is_host ? space.find(where.address) : nullptr) {
      entry.location.mapping = *mapping;
      entry.loaded = load(mapping->binary);
    }
    name(entry.location, entry.loaded.image);
    const bool is_plain = entry.loaded.problem == nullptr && !entry.loaded.depends_on_time;
    return slot_of(where.address, tag) = {where.address, tag, &entry, keys_ & kKeyMask, is_plain};
  }

  void name(Location& location, const symbols::Image* image) const {
    if (image != nullptr) {
      if (const auto hit = image->symbol(location.mapping, location.address, time_)) {
        location.symbol = hit->name;
        location.symbol_offset = hit->offset;
      }
      if (options_.inline_frames || options_.source_lines) {
        image->source(location.mapping, location.address, time_, location.frames);
      }
      location.linked_address = image->link_time_address(location.mapping, location.address);
      location.has_dwarf = image->has_dwarf();
    }
    if (location.frames.empty()) location.frames.emplace_back();
    for (Frame& frame : location.frames) {
      // DWARF may know the outermost function by an alias, or without its scope.
      if (!frame.is_inlined && !location.symbol.empty()) frame.function = location.symbol;
    }
  }

  Loaded load(const std::shared_ptr<const Binary>& binary) {
    const auto [known, is_new] = loaded_.try_emplace(binary);
    if (is_new) {
      const symbols::LoadedImage& loaded = shared_->images.get(*binary);
      known->second.image = loaded.image.get();
      known->second.depends_on_time = loaded.image && loaded.image->depends_on_time();
      if (loaded.status != BinaryStatus::ok) {
        known->second.problem = &tally_.problems[&loaded];
        known->second.problem->add(binary->name, binary->kind);
      }
    }
    return known->second;
  }

  void grow() {
    --hash_shift_;
    std::vector<Slot> used = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    std::erase_if(used, [](const Slot& slot) { return slot.entry == nullptr; });
    // What was met first is met most, and so gets the slot where the search for it starts.
    std::ranges::sort(used, {}, [](const Slot& slot) -> std::uint64_t { return slot.key; });
    for (const Slot& slot : used) slot_of(slot.address, slot.space) = slot;
  }

  std::shared_ptr<Symbolizer::Shared> shared_;
  const SymbolOptions& options_;
  symbols::Tally& tally_;
  symbols::StackWalker walker_;

  std::vector<Slot> slots_ = std::vector<Slot>(kFewestSlots);
  int hash_shift_ = std::countl_zero(std::uint64_t{kFewestSlots - 1});
  std::deque<Entry> entries_;
  std::unordered_map<std::shared_ptr<const Binary>, Loaded> loaded_;
  std::uint64_t keys_ = 0;
  std::uint64_t keys_at_reset_ = 0;

  std::optional<std::pair<std::uint64_t, std::size_t>> last_record_;
  bool is_counted_ = false;
  std::optional<Stack> latest_;  ///< That record's, once it was asked for.
  std::tuple<bool, std::uint64_t, std::uint64_t> latest_form_;
  std::uint64_t time_ = 0;
  std::vector<symbols::StackAddress> addresses_;
  std::vector<const Location*> stack_;
  std::vector<std::uint64_t> stack_keys_;
};

StackResolver::StackResolver(const Symbolizer& symbolizer) : cache_(std::make_unique<Cache>(symbolizer.shared_)) {}
StackResolver::StackResolver(StackResolver&&) noexcept = default;
StackResolver& StackResolver::operator=(StackResolver&&) noexcept = default;
StackResolver::~StackResolver() = default;

Stack StackResolver::stack(const Sample& sample, const ThreadState& thread) { return cache_->stack(sample, thread); }

const Location& StackResolver::leaf(const Sample& sample, const ThreadState& thread) {
  return cache_->leaf(sample, thread);
}

const Location& StackResolver::locate(const Record& record, const ThreadState& thread, std::uint64_t address,
                                      std::optional<CpuMode> cpu_mode) {
  if (!cpu_mode) cpu_mode = thread.kernel.find(address) != nullptr ? CpuMode::kernel : CpuMode::user;
  return cache_->locate(record, thread, {address, *cpu_mode});
}

}  // namespace perfmill
