#pragma once

#include <atomic>
#include <deque>
#include <map>
#include <mutex>

#include "samples/stack_table.hpp"
#include "symbols/image.hpp"
#include "symbols/stack/frame_cursor.hpp"

namespace perfmill::samples {

/// Names and numbers the sites and functions of a pass, each once for all threads and processes. find() and
/// add_build() take a lock, so each SiteResolver keeps their answers. The tables may be read once no thread is at work.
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
    std::string_view name;
    base::Index build = base::kNone;
  };
  struct Stack {
    std::uint64_t first = 0;
    std::uint32_t size = 0;
    SiteId own_site = 0;
    StackEnd end{};
  };
  /// What an address lies in. Nothing is set if nothing is mapped there.
  struct Code {
    const Mapping* mapping = nullptr;
    const symbols::LoadedImage* loaded = nullptr;
    base::Index build = base::kNone;
  };
  struct Row : Site {
    const symbols::LoadedImage* loaded = nullptr;
    base::Index build = base::kNone;
    const symbols::Shortfall* shortfall = nullptr;
    bool is_return_address = false;
    bool is_named_by_call = false;  ///< It is a return address, and nothing shows that no call precedes it.
    bool is_interrupt_entry = false;
    bool starts_thread = false;
  };

  explicit SiteTable(const SymbolOptions& options) : reads_dwarf_(options.inline_frames || options.source_lines) {}

  base::Index add_build(const std::shared_ptr<const Binary>& binary);
  const Row& find(const Code& code, symbols::StackAddress where, std::uint64_t time);
  /// StackTable::number() under the lock.
  StackId number_stack(const StackKey& key, const SiteId* key_sites);
  /// Takes no lock. A profile numbers its inlined functions with it, after the pass.
  FunctionId number_function(std::string_view name, base::Index build);
  std::size_t size() const { return size_.load(std::memory_order_relaxed); }

  std::vector<Build> builds;
  std::vector<Function> functions;
  std::deque<Row> sites;
  StackTable<Stack> stacks;

 private:
  void name(Row& site, const Code& code, std::uint64_t address, std::uint64_t time);
  void name_symbol(Row& site, const Code& code, std::uint64_t address, std::uint64_t time);

  bool reads_dwarf_;
  std::mutex mutex_;
  std::atomic<std::size_t> size_ = 0;
  std::map<std::string, std::vector<base::Index>> builds_by_name_;
  base::IndexTable function_index_;
  base::IndexTable site_index_;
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
