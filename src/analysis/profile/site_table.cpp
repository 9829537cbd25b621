#include "analysis/profile/site_table.hpp"

#include <algorithm>

namespace perfmill::analysis {

Index SiteTable::add(const Location& location) {
  const std::lock_guard lock(mutex_);
  const KnownBinary* const binary = location.mapping.binary ? add_binary(location.mapping) : nullptr;
  const std::uint64_t offset = binary != nullptr ? location.mapping.to_file_offset(location.address) : location.address;
  const bool is_kernel = location.cpu_mode == CpuMode::kernel || location.cpu_mode == CpuMode::guest_kernel;
  const auto fresh = static_cast<Index>(sites_.size());
  // JIT code can have several names at one address.
  const std::uint32_t hash =
      hash_of(reinterpret_cast<std::uintptr_t>(binary), offset, std::hash<std::string_view>()(location.symbol));
  const Index found = index_.find_or_add(hash, fresh, [&](Index row) {
    const Site& site = sites_[row];
    return site.binary == binary && site.offset == offset && site.is_kernel == is_kernel &&
           site.symbol == location.symbol;
  });
  if (found != fresh) return found;

  Site& site = sites_.emplace_back(Site{binary, offset, is_kernel, keep(location.symbol), location.frames});
  for (Frame& frame : site.frames) {
    frame.function = keep(frame.function);
    frame.file = keep(frame.file);
  }
  return fresh;
}

const SiteTable::KnownBinary* SiteTable::add_binary(const Mapping& mapping) {
  const Extent seen{mapping.file_offset, mapping.to_file_offset(mapping.end), mapping.start - mapping.file_offset};
  const auto key = std::tie(mapping.binary->kind, mapping.binary->name, mapping.binary->build_id);
  auto known = binaries_.find(key);
  if (known == binaries_.end()) known = binaries_.emplace(key, seen).first;
  Extent& extent = known->second;
  extent = {std::min(extent.begin, seen.begin), std::max(extent.end, seen.end), std::min(extent.bias, seen.bias)};
  return &*known;
}

std::string_view SiteTable::keep(std::string_view text) {
  const auto known = texts_.find(text);
  return known != texts_.end() ? *known : *texts_.emplace(text).first;
}

/// Copies each site into the profile when it is first asked for.
class SiteTable::Renumbering {
 public:
  Renumbering(const std::vector<Site>& sites, Profile& profile)
      : sites_(sites), profile_(profile), numbers_(sites.size(), kNone) {}

  void operator()(Index& site) {
    if (site == kNone) return;
    if (numbers_[site] == kNone) numbers_[site] = copy(sites_[site]);
    site = numbers_[site];
  }

 private:
  template <class Key, class Row, class Make>
  static Index number(std::map<Key, Index>& known, const Key& key, std::vector<Row>& table, Make make) {
    const auto [found, is_new] = known.try_emplace(key, static_cast<Index>(table.size()));
    if (is_new) table.push_back(make());
    return found->second;
  }

  Index copy(const Site& site) {
    const Index binary = site.binary != nullptr ? binary_of(*site.binary) : kNone;
    const std::uint64_t address = site.offset + (site.binary != nullptr ? site.binary->second.bias : 0);
    Profile::Site copied{address, binary, function_of(site.symbol, binary), site.is_kernel};
    for (const Frame& frame : site.frames) {
      copied.lines.push_back({function_of(frame.function, binary), file_of(frame.file), frame.line});
    }
    profile_.sites.push_back(std::move(copied));
    return static_cast<Index>(profile_.sites.size() - 1);
  }

  Index binary_of(const KnownBinary& known) {
    return number(binaries_, &known, profile_.binaries, [&known] {
      const auto& [kind, name, build_id] = known.first;
      const Extent& extent = known.second;
      return Profile::Binary{kind, name, build_id, extent.begin + extent.bias, extent.end + extent.bias, extent.begin};
    });
  }

  // Equal texts are one object, so their addresses stand for them.
  Index function_of(std::string_view name, Index binary) {
    return number(functions_, std::pair(name.data(), binary), profile_.functions, [&] {
      return Profile::Function{std::string(name), binary};
    });
  }
  Index file_of(std::string_view path) {
    return path.empty() ? kNone : number(files_, path.data(), profile_.files, [&] { return std::string(path); });
  }

  const std::vector<Site>& sites_;
  Profile& profile_;
  std::vector<Index> numbers_;
  std::map<const KnownBinary*, Index> binaries_;
  std::map<std::pair<const char*, Index>, Index> functions_;
  std::map<const char*, Index> files_;
};

void SiteTable::finish(Profile& profile) const {
  Renumbering renumber(sites_, profile);
  for (Index& site : profile.stack_sites) renumber(site);
  for (Profile::Stack& stack : profile.stacks) renumber(stack.own_site);
  for (Profile::Access& access : profile.accesses) renumber(access.site);
  for (Profile::Branch& branch : profile.branches) {
    renumber(branch.from);
    renumber(branch.to);
  }
}

}  // namespace perfmill::analysis
