#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <memory_resource>
#include <mutex>

#include "base/brief_mutex.hpp"
#include "samples/stack_table.hpp"
#include "symbols/image.hpp"
#include "symbols/stack/frame_cursor.hpp"

namespace perfmill::samples {

/// Names and numbers the sites and functions of a pass, each once for all threads and processes. Its methods take a
/// lock, so each SiteResolver keeps their answers. The tables may be read once no thread is at work.
class SiteTable {
 public:
  /// The binaries that agree in kind, name and build id.
  struct Build {
    std::shared_ptr<const Binary> binary;
    base::Index first_of_name = 0;            ///< The first build that has this one's name.
    std::uint64_t begin = ~std::uint64_t{0};  ///< The file offsets of the mappings that have sites.
    std::uint64_t end = 0;
    std::uint64_t bias = ~std::uint64_t{0};  ///< The least distance from those offsets to their addresses.
  };
  struct Function {
    Frame frame;  ///< The only one of each site that DWARF says nothing of.
    base::Index build = base::kNone;
    bool is_interrupt_entry = false;
    bool starts_thread = false;
    bool starts_fiber = false;
    std::optional<std::uint64_t> unnamed_start{};  ///< See Row::split_function_id.
  };
  struct Stack {
    std::uint64_t first = 0;
    std::uint32_t size = 0;
    SiteId own_site = 0;
    StackEnd end{};
  };
  /// What an address lies in. Nothing is set if nothing is mapped there.
  struct Code {
    const Binary* binary = nullptr;  ///< From keep().
    const symbols::LoadedImage* loaded = nullptr;
    base::Index build = base::kNone;

    const symbols::Image* image() const { return loaded != nullptr ? loaded->image.get() : nullptr; }
  };
  struct Row : Site {
    const symbols::LoadedImage* loaded = nullptr;
    const symbols::Shortfall* shortfall = nullptr;
    base::Index build = base::kNone;
    /// `function_id`, except that with `splits_unnamed` each unwind entry of code without a symbol has its own.
    FunctionId split_function_id = 0;
    base::Index kept = base::kNone;  ///< KeptSite::number, if its image has kept it.
    /// A return address has the names of the call before it. If that call ends its function, this is the site that is
    /// named by the address itself, as perf names it.
    const Site* after_call = nullptr;
    bool is_return_address = false;
    bool is_named_by_call = false;  ///< It is a return address, and nothing shows that no call precedes it.
    bool is_interrupt_entry = false;
    bool starts_thread = false;
    bool starts_fiber = false;

    const symbols::Image* image() const { return loaded != nullptr ? loaded->image.get() : nullptr; }
  };
  /// Rows lie in arrays of this size, so that one row tells where its neighbours in number are.
  static constexpr SiteId kRowsInChunk = 1 << 10;

  explicit SiteTable(const SymbolOptions& options) : reads_dwarf(options.inline_frames || options.source_lines) {}

  /// `corrected` is the binary with the build id that turned out to be right.
  Code keep(std::shared_ptr<const Binary> binary, const std::shared_ptr<const Binary>& corrected,
            const symbols::LoadedImage& loaded);
  /// Widens the build by a mapping of it.
  void cover(base::Index build, const Mapping& mapping);
  /// `mapping` is null if the code is nothing.
  const Row& find(const Code& code, const Mapping* mapping, symbols::StackAddress where, std::uint64_t time);
  StackId number_stack(const StackKey& key, const SiteId* key_sites);
  /// Takes no lock. A profile numbers its inlined functions with it, after the pass.
  FunctionId number_function(std::string_view name, base::Index build);

  std::size_t size() const { return size_.load(std::memory_order_relaxed); }
  const Row& operator[](SiteId id) const { return chunks_[id / kRowsInChunk][id % kRowsInChunk]; }

  /// These two may be changed until the first site is found.
  bool reads_dwarf;
  bool splits_unnamed = false;

  std::vector<Build> builds;
  std::deque<Function> functions;
  StackTable<Stack> stacks;

 private:
  /// An image gives a name from the same place each time, so most names need not be read to be recognized.
  struct NamePlace {
    const char* text = nullptr;
    std::size_t size = 0;
    base::Index build = base::kNone;
    FunctionId function = 0;
  };
  struct Lookup;

  void restore(Row& site, const symbols::KeptSite& kept, const Lookup& lookup);
  static void describe(Row& site, const Lookup& lookup, bool reads_dwarf, std::vector<Frame>& frames);
  void name_symbol(Row& site, const Lookup& lookup);
  const Row& add(Row& site, std::optional<std::uint64_t> unnamed_start);
  FunctionId number_unnamed(base::Index build, std::uint64_t start);

  base::BriefMutex mutex_;
  std::atomic<std::size_t> size_ = 0;
  std::pmr::monotonic_buffer_resource memory_;  ///< Of rows and frames.
  std::vector<Row*> chunks_;
  base::IndexTable site_index_;
  std::vector<std::shared_ptr<const Binary>> binaries_;
  std::map<std::string, std::vector<base::Index>> builds_by_name_;
  base::IndexTable function_index_;
  std::vector<NamePlace> name_places_;
  base::IndexTable name_place_index_;
  std::map<std::pair<base::Index, std::uint64_t>, FunctionId> unnamed_functions_;  ///< By build and start.
};

/// Null if nothing is known to be mapped there. A call can be the last instruction of its mapping.
inline const Mapping* mapping_of(symbols::StackAddress where, const AddressSpace& space) {
  if (where.cpu_mode != CpuMode::kernel && where.cpu_mode != CpuMode::user) return nullptr;
  const Mapping* const mapping = space.find(where.address);
  return mapping == nullptr && where.kind == symbols::AddressKind::return_address ? space.find(where.address - 1)
                                                                                  : mapping;
}

/// Every site is a row of a SiteTable.
inline const SiteTable::Row& row_of(const Site& site) { return static_cast<const SiteTable::Row&>(site); }

}  // namespace perfmill::samples
