#pragma once

#include <bit>
#include <unordered_map>

#include "perfmill/named_samples.hpp"
#include "samples/locations.hpp"
#include "samples/symbolizer_state.hpp"
#include "symbols/stack/stack_walker.hpp"

namespace perfmill::detail {

/// Finds the sites of addresses for one thread. Most stacks are new, but most of their addresses are not, so it caches
/// what the shared SiteTable has answered for each address and address space.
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
    const symbols::LoadedImage* loaded = nullptr;
    base::Index build = base::kNone;
    samples::ProblemCount* problem = nullptr;
    bool depends_on_time = false;

    bool is_plain() const { return problem == nullptr && !depends_on_time; }
  };
  /// Aligned, so that none lies in two cache lines.
  struct alignas(32) Slot {
    std::uint64_t address = 0;
    std::uint64_t space = ~std::uint64_t{0};  ///< The address space's version, the CPU mode and the AddressKind.
    const Site* site = nullptr;
    SiteId id = 0;
    /// Into `binaries_`, if the site needs more than this slot: it has a problem to count, its names depend on the
    /// time, or it is an interrupt entry.
    base::Index special_binary = base::kNone;
  };

  SiteAddress find_in_stack(std::size_t depth, const NamedSample& sample);
  void start(const NamedSample& sample);
  SiteAddress find(symbols::StackAddress where, const ThreadState& thread, std::uint64_t time, Role role);
  void count(samples::ProblemCount& count) const;
  Slot& add(symbols::StackAddress where, const AddressSpace& space, std::uint64_t tag, std::uint64_t time);
  base::Index know(const std::shared_ptr<const Binary>& binary);
  std::size_t home_of(std::uint64_t address, std::uint64_t tag) const;
  Slot& slot_of(std::uint64_t address, std::uint64_t tag);
  void make_room();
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
  std::vector<KnownBinary> binaries_;
  std::unordered_map<std::shared_ptr<const Binary>, base::Index> binary_index_;

  std::optional<std::uint64_t> sample_number_;
  std::optional<SiteStack> stack_;  ///< That sample's, once it was asked for.
  std::vector<symbols::StackAddress> walked_;
  std::vector<SiteAddress> addresses_;
};

/// The site that a sample's own cost goes to.
inline SiteAddress own_site(const NamedSample& sample, const SiteStack& stack) {
  const auto& addresses = stack.addresses;
  const bool starts_at_ip = !addresses.empty() && addresses[0].address == sample.ip().value_or(addresses[0].address);
  return starts_at_ip ? addresses[0] : sample.site();
}

}  // namespace perfmill::detail
