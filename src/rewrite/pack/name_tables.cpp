#include "rewrite/pack/name_tables.hpp"

#include <algorithm>

#include "rewrite/pack/code_packer.hpp"
#include "symbols/packed/encoding.hpp"

namespace perfmill::rewrite {
namespace {

namespace packed = symbols::packed;
using packed::SiteRow;
using SiteOfPass = samples::SiteTable::Row;
using Identity = std::pair<packed::Key, std::vector<std::byte>>;

/// Any process may. Without entries of their own, they stay one problem in a summary.
bool lacks_map_file(const SiteOfPass& site) {
  return site.binary != nullptr && site.binary->kind == BinaryKind::jit && site.image() == nullptr &&
         site.loaded->status == BinaryStatus::missing;
}

/// Each binary's sites, in an order that does not depend on which thread met a site first.
std::map<Identity, std::vector<const SiteOfPass*>> sites_by_binary(const samples::SiteTable& table,
                                                                   const Sightings& sightings) {
  std::map<Identity, std::vector<const SiteOfPass*>> all;
  std::unordered_map<const Binary*, std::vector<const SiteOfPass*>*> known;
  for (SiteId id = 0; id < table.size(); ++id) {
    const SiteOfPass& site = table[id];
    if (site.binary == nullptr || site.binary->kind == BinaryKind::anonymous) continue;
    if (lacks_map_file(site)) continue;
    std::vector<const SiteOfPass*>*& sites = known[site.binary];
    if (sites == nullptr) {
      packed::Key key = packed::Key::of(*site.binary);
      if (site.binary->internal.jit && site.image() != nullptr && !site.linked_address)
        key.jit = site.binary->internal.jit->name;
      sites = &all[{key, site.binary->build_id}];
    }
    sites->push_back(&site);
  }
  const auto order = [&sightings](const SiteOfPass* site) {
    const auto first = sightings.times.lower_bound(site->id);
    const std::uint64_t since = first != sightings.times.end() && first->first == site->id ? first->second : 0;
    return std::tuple(site->offset, site->is_return_address, since);
  };
  for (auto& [identity, sites] : all) std::ranges::sort(sites, {}, order);
  return all;
}

class BinaryPacker {
 public:
  BinaryPacker(const samples::SiteTable& table, const Sightings& sightings, std::span<const SiteOfPass* const> sites)
      : table_(table), sightings_(sightings), sites_(sites) {}

  void add_code(CodePacker& code) {
    // The symbol's text, as a JIT has one for each compilation, and the start.
    using Function = std::pair<const char*, std::optional<std::uint64_t>>;
    std::map<Function, std::size_t> numbers;
    std::vector<std::vector<const SiteOfPass*>> functions;
    for (const SiteOfPass* const site : sites_) {
      if (!sightings_.sampled.contains(site->id)) continue;
      const Function function = site->symbol.empty()
                                    ? Function(nullptr, unnamed_start_of(*site))
                                    : Function(site->symbol.data(), site->offset - site->symbol_offset);
      const auto [known, is_new] = numbers.try_emplace(function, functions.size());
      if (is_new) functions.emplace_back();
      functions[known->second].push_back(site);
    }
    for (const std::vector<const SiteOfPass*>& sites : functions) {
      const std::uint64_t number = code.add(sites, sightings_.sampled.at(sites.front()->id));
      for (const SiteOfPass* const site : sites) functions_[site->id] = number;
    }
  }

  const packed::Sites& pack() {
    for (const SiteOfPass* const site : sites_) {
      SiteRow row = row_of(*site);
      auto [time, end] = sightings_.times.equal_range(site->id);
      if (time == end) packed_.rows.push_back(row);
      for (; time != end; ++time) {
        row.since = time->second;
        packed_.rows.push_back(row);
      }
    }
    // The same place may have been met in two modes of the CPU. The one that has code is the one to keep.
    std::ranges::stable_sort(packed_.rows, {},
                             [](const SiteRow& row) { return std::pair(row.place(), row.function == 0); });
    const auto is_same_place = [](const SiteRow& left, const SiteRow& right) { return left.place() == right.place(); };
    packed_.rows.erase(std::unique(packed_.rows.begin(), packed_.rows.end(), is_same_place), packed_.rows.end());
    return packed_;
  }

 private:
  std::optional<std::uint64_t> unnamed_start_of(const SiteOfPass& site) const {
    return table_.functions[site.split_function_id].unnamed_start;
  }

  SiteRow row_of(const SiteOfPass& site) {
    const std::optional<std::uint64_t> in_file = site.image()->address_in_file(site);
    const std::optional<std::uint64_t> unnamed_start = unnamed_start_of(site);
    const auto function = functions_.find(site.id);
    const auto flag = [](bool is_set, std::uint64_t value) { return is_set ? value : 0; };
    return {.offset = site.offset,
            .flags = flag(site.is_return_address, SiteRow::kIsReturnAddress) |
                     flag(site.is_named_by_call, SiteRow::kIsNamedByCall) |
                     flag(site.after_call != nullptr, SiteRow::kHasAfterCall) |
                     flag(site.linked_address.has_value(), SiteRow::kIsLinked) |
                     flag(in_file.has_value(), SiteRow::kIsInFile) |
                     flag(unnamed_start.has_value(), SiteRow::kHasUnnamedStart),
            .symbol = frames_.symbol(site.symbol),
            .symbol_start = site.symbol.empty() ? 0 : site.offset - site.symbol_offset,
            .bias = in_file.value_or(site.linked_address.value_or(site.offset)) - site.offset,
            .unnamed_start = unnamed_start.value_or(0),
            .frame = frames_.stack(site.frames, site.symbol),
            .shortfall = shortfall_of(site.shortfall),
            .function = function != functions_.end() ? function->second : 0};
  }

  std::uint64_t shortfall_of(const symbols::Shortfall* shortfall) {
    if (shortfall == nullptr) return 0;
    const auto [known, is_new] = shortfalls_.try_emplace(shortfall, packed_.shortfalls.size() + 1);
    if (is_new) packed_.shortfalls.push_back(*shortfall);
    return known->second;
  }

  const samples::SiteTable& table_;
  const Sightings& sightings_;
  std::span<const SiteOfPass* const> sites_;
  packed::Sites packed_;
  FrameTable frames_{packed_.frames};
  std::unordered_map<const symbols::Shortfall*, std::uint64_t> shortfalls_;
  std::unordered_map<SiteId, std::uint64_t> functions_;
};

bool has_code(const symbols::Environment& environment) {
  return environment.packed && std::ranges::any_of(environment.packed->contents().entries,
                                                   [](const packed::Entry& entry) { return !entry.code.empty(); });
}

}  // namespace

packed::Contents pack_names(detail::SamplePass& pass, const Sightings& sightings, const PackOptions& options,
                            PackSummary& summary) {
  const symbols::Environment& environment = pass.resolver().environment();
  const samples::SiteTable& table = pass.resolver().table();
  const AnnotateOptions source_options{.symbols = options.symbols,
                                       .map_source_path = options.map_source_path,
                                       .source_directories = options.source_directories};
  analysis::SourceFiles sources(source_options);
  std::set<std::string> missing_sources;
  const bool packs_code = options.code || has_code(environment);

  packed::Contents contents{environment.recorded_at, options.symbols.demangle, summary.symbols.full_dumps};
  for (const auto& [identity, sites] : sites_by_binary(table, sightings)) {
    const symbols::LoadedImage& loaded = *sites.front()->loaded;
    packed::Entry& entry = contents.entries.emplace_back(
        packed::Entry{identity.first, identity.second, loaded.status, loaded.reason, loaded.own_build_id});
    if (!loaded.image) continue;
    entry.build_id.assign(loaded.image->build_id().begin(), loaded.image->build_id().end());
    entry.has_dwarf = loaded.image->has_dwarf();
    entry.depends_on_time = loaded.image->depends_on_time();

    BinaryPacker packer(table, sightings, sites);
    if (packs_code) {
      CodePacker code(sources, missing_sources);
      packer.add_code(code);
      entry.code = packed::encode(code.code());
      summary.functions +=
          std::ranges::count_if(code.code().functions, [](const auto& each) { return !each.bytes.empty(); });
    }
    const packed::Sites& rows = packer.pack();
    entry.sites = packed::encode(rows);
    ++summary.binaries;
    summary.addresses += rows.rows.size();
  }
  summary.missing_sources.assign(missing_sources.begin(), missing_sources.end());
  for (SiteId id = 0; id < table.size() && contents.why_no_map_file.empty(); ++id) {
    if (lacks_map_file(table[id])) contents.why_no_map_file = table[id].loaded->reason;
  }
  return contents;
}

}  // namespace perfmill::rewrite
