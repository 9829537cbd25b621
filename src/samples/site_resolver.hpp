#pragma once

#include <bit>
#include <unordered_map>

#include "perfmill/named_samples.hpp"
#include "samples/locations.hpp"
#include "samples/symbolizer_state.hpp"
#include "symbols/recent_mappings.hpp"
#include "symbols/stack/stack_walker.hpp"

namespace perfmill::detail {

/// Finds the sites of addresses for one thread. Most stacks are new, but most of their addresses are not, so it caches
/// what the shared SiteTable has answered. The key is a place in a binary, so a new process finds the cache warm.
class SiteResolver {
 public:
  explicit SiteResolver(const Symbolizer& symbolizer, bool merges_unmapped_callers = false);

  /// These two count the sample in the summary, once.
  SiteStack stack(const NamedSample& sample);
  SiteAddress leaf(const NamedSample& sample);
  SiteAddress locate(const Record& record, const ThreadState& thread, std::uint64_t address,
                     std::optional<CpuMode> cpu_mode);
  /// Changes to an empty table if this one has grown large, and says so. All sites and numbers so far are then void.
  bool renew_table();
  /// For a sample that comes again with other mappings.
  void forget_stack() { stack_.reset(); }

  /// How the addresses of the last stack() were found, and perhaps some beyond its end.
  std::span<const symbols::StackAddress> walked() const { return walked_; }
  const symbols::Environment& environment() const { return shared_->images.environment(); }
  samples::SiteTable& table() const { return *table_; }
  samples::Locations locations;
  std::vector<SiteId> scratch;

  /// Notes that the caller gets numbers. NamedSamples renews the table only as long as it has given none.
  SiteResolver& numbering() {
    gave_numbers_ = true;
    return *this;
  }
  bool gave_numbers() const { return gave_numbers_; }

 private:
  static constexpr std::size_t kFewestSlots = 1 << 10;

  /// What an address is to its sample.
  enum class Role : std::uint8_t { own, caller, other };
  struct KnownBinary {
    samples::SiteTable::Code code;
    samples::ProblemCount* problem = nullptr;
    bool depends_on_time = false;
    bool is_code = false;
  };
  /// The mappings that give the same names to the same offsets.
  struct Shape {
    const symbols::LoadedImage* loaded = nullptr;
    base::Index build = base::kNone;
    std::uint64_t file_offset = 0;
    std::uint64_t size = 0;   ///< 0 if the names go by addresses, which are then the offsets.
    std::uint64_t start = 0;  ///< If the names go by offsets, only whether it is above 4 GiB.

    bool operator==(const Shape&) const = default;
  };
  struct Key {
    std::uint64_t offset;
    std::uint32_t tag;  ///< The shape's number, the AddressKind and the CPU mode.
  };
  static constexpr std::uint32_t kEmptyTag = ~std::uint32_t{0};
  static constexpr Key kNowhere{0, 0};  ///< That of the address 0 in an unknown mode.
  struct Slot {
    std::uint64_t offset = 0;
    std::uint32_t tag = kEmptyTag;
    SiteId id : 31 = 0;
    /// It has a problem to count, its names depend on the time, or it tells something of the next address.
    bool is_special : 1 = false;

    bool has(Key key) const { return offset == key.offset && tag == key.tag; }
  };

  void start(const NamedSample& sample);
  void find_keys(const ThreadState& thread);
  bool find_in_stack(std::size_t depth, const NamedSample& sample);
  void count_walk(const Event& event);
  SiteAddress find(symbols::StackAddress where, const ThreadState& thread, std::uint64_t time, Role role);
  SiteAddress find(symbols::StackAddress where, Key key, const ThreadState& thread, std::uint64_t time, Role role);
  void count(samples::ProblemCount& count) const;
  const Slot& add(symbols::StackAddress where, Key key, const ThreadState& thread, std::uint64_t time);

  symbols::KeyedRange range_of(symbols::StackAddress where, const ThreadState& thread);
  symbols::KeyedRange describe(const Mapping& mapping, std::uint64_t address);
  const Mapping* mapping_at(symbols::StackAddress where, const ThreadState& thread);
  const KnownBinary& know(const std::shared_ptr<const Binary>& binary);

  const samples::SiteTable::Row& row(SiteId id) const {
    return chunks_[id / samples::SiteTable::kRowsInChunk][id % samples::SiteTable::kRowsInChunk];
  }
  static std::size_t home_of(Key key, int shift);
  Slot& slot_of(Key key);
  void make_room(std::size_t slots);
  void grow();
  void forget_addresses();

  std::shared_ptr<Symbolizer::Shared> shared_;
  std::shared_ptr<samples::SiteTable> table_;
  samples::Tally& tally_;
  symbols::StackWalker walker_;
  bool merges_unmapped_callers_;
  bool gave_numbers_ = false;

  std::vector<Slot> slots_ = std::vector<Slot>(kFewestSlots);
  int hash_shift_ = std::countl_zero(std::uint64_t{kFewestSlots - 1});
  std::size_t used_slots_ = 0;
  std::vector<const samples::SiteTable::Row*> chunks_;

  symbols::RecentMappings user_mappings_;
  symbols::RecentMappings kernel_mappings_;
  std::optional<Mapping> init_text_;
  std::unordered_map<const Binary*, KnownBinary> binaries_;  ///< The table keeps them alive.
  std::vector<std::pair<Shape, KnownBinary>> shapes_{{}};    ///< The first is for what is not mapped.
  base::IndexTable shape_index_;

  std::optional<std::uint64_t> sample_number_;
  std::optional<SiteStack> stack_;  ///< That sample's, once it was asked for.
  std::vector<symbols::StackAddress> walked_;
  std::vector<Key> keys_;
  std::vector<SiteAddress> addresses_;
};

/// The site that a sample's own cost goes to.
inline SiteAddress own_site(const NamedSample& sample, const SiteStack& stack) {
  const auto& addresses = stack.addresses;
  const bool starts_at_ip = !addresses.empty() && addresses[0].address == sample.ip().value_or(addresses[0].address);
  return starts_at_ip ? addresses[0] : sample.site();
}

}  // namespace perfmill::detail
