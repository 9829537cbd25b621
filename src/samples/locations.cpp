#include "samples/locations.hpp"

#include <utility>

#include "samples/site_resolver.hpp"

namespace perfmill {

const Location& samples::Locations::of(std::uint64_t number, const SiteAddress& where, const ThreadState& thread) {
  constexpr std::size_t kMostRows = 1 << 16;
  if (std::exchange(number_, number) != number && rows_.size() >= kMostRows) clear();
  const Site& site = *where.site;
  const AddressSpace& space = site.cpu_mode == CpuMode::kernel ? thread.kernel : thread.user;
  const base::Index fresh = base::next_index(rows_);
  const base::Index found =
      index_.find_or_add(base::hash_of(where.address, space.version()), fresh, [&](base::Index row) {
        return rows_[row].site == where.id && rows_[row].address == where.address &&
               rows_[row].space == space.version();
      });
  if (found != fresh) return rows_[found];
  const Mapping* mapping =
      site.binary ? mapping_of({where.address, site.cpu_mode, symbols::AddressKind::return_address}, space) : nullptr;
  // The kernel's init text lies beyond its recorded mapping.
  if (site.binary && mapping == nullptr) mapping = space.at_or_below({}, where.address);
  return rows_.emplace_back(Row{{where.address,
                                 site.cpu_mode,
                                 mapping != nullptr ? *mapping : Mapping(),
                                 site.linked_address,
                                 site.symbol,
                                 site.symbol_offset,
                                 {site.frames.begin(), site.frames.end()},
                                 site.has_dwarf,
                                 ++last_key_},
                                where.id,
                                space.version()});
}

Stack samples::Locations::of(std::uint64_t number, const SiteStack& stack, const ThreadState& thread) {
  stack_.resize(stack.addresses.size());
  keys_.resize(stack_.size());
  for (std::size_t depth = 0; depth < stack_.size(); ++depth) {
    stack_[depth] = &of(number, stack.addresses[depth], thread);
    keys_[depth] = stack_[depth]->key;
  }
  return {stack_, keys_, stack.end};
}

void samples::Locations::clear() {
  rows_.clear();
  index_ = {};
}

class StackResolver::Cache : public detail::SiteResolver {
 public:
  using SiteResolver::SiteResolver;

  /// The caller has no pass to number its samples. Those that are made of one record differ in their bytes or event.
  std::uint64_t number_of(const Record& record, const ThreadState& thread) {
    const std::tuple identity(record.sequence(), record.bytes().data(), record.event());
    if (std::exchange(last_, identity) != identity) {
      renew_table();
      ++number_;
    }
    const std::pair spaces(thread.user.version(), thread.kernel.version());
    if (std::exchange(spaces_, spaces) != spaces) forget_stack();
    return number_;
  }

 private:
  std::tuple<std::uint64_t, const std::byte*, const Event*> last_;
  std::pair<std::uint64_t, std::uint64_t> spaces_;
  std::uint64_t number_ = 0;
};

StackResolver::StackResolver(const Symbolizer& symbolizer) : cache_(std::make_unique<Cache>(symbolizer)) {}
StackResolver::StackResolver(StackResolver&&) noexcept = default;
StackResolver& StackResolver::operator=(StackResolver&&) noexcept = default;
StackResolver::~StackResolver() = default;

Stack StackResolver::stack(const Sample& sample, const ThreadState& thread) {
  return NamedSample(sample.record(), thread, cache_.get(), cache_->number_of(sample.record(), thread)).stack();
}

const Location& StackResolver::leaf(const Sample& sample, const ThreadState& thread) {
  return NamedSample(sample.record(), thread, cache_.get(), cache_->number_of(sample.record(), thread)).leaf();
}

const Location& StackResolver::locate(const Record& record, const ThreadState& thread, std::uint64_t address,
                                      std::optional<CpuMode> cpu_mode) {
  const std::uint64_t number = cache_->number_of(record, thread);
  return cache_->locations.of(number, cache_->locate(record, thread, address, cpu_mode), thread);
}

}  // namespace perfmill
