#include "analysis/profile/renumber.hpp"

#include <unordered_map>

namespace perfmill::analysis {
namespace {

class Renumbering {
 public:
  using Index = Profile::Index;

  Renumbering(samples::SiteTable& table, Profile& profile) : table_(table), profile_(profile) {}

  void operator()(Index& site) {
    site = site < sites_.size() && sites_[site] != Profile::kNone ? sites_[site] : add_site(site);
  }

  std::vector<const samples::SiteTable::Row*> site_rows;  ///< By the new numbers.

 private:
  /// The new number of the row that had the number `old`. `make` gives the row, the first time.
  template <class Row, class Make>
  static Index copy_once(Index old, std::vector<Index>& numbers, std::vector<Row>& rows, Make make) {
    if (old == Profile::kNone) return old;
    if (old >= numbers.size()) numbers.resize(old + 1, Profile::kNone);
    if (numbers[old] == Profile::kNone) [[unlikely]] {
      rows.push_back(make());
      numbers[old] = static_cast<Index>(rows.size() - 1);
    }
    return numbers[old];
  }

  [[gnu::noinline]] Index add_site(Index site) {
    return copy_once(site, sites_, profile_.sites, [&] { return copy(table_[site]); });
  }

  Profile::Site copy(const samples::SiteTable::Row& site) {
    site_rows.push_back(&site);
    Profile::Site copied{site.offset + (site.binary ? table_.builds[site.build].bias : 0), binary_of(site.build),
                         function_of(site.symbol, site.build),
                         site.cpu_mode == CpuMode::kernel || site.cpu_mode == CpuMode::guest_kernel};
    for (const Frame& frame : site.frames) {
      copied.lines.push_back(
          {function_of(frame.function, site.build), file_of(frame.file), frame.line, frame.start_line});
    }
    if (site.image() != nullptr) copied.linked_address = site.image()->address_in_file(site);
    copied.unnamed_start = table_.functions[site.split_function_id].unnamed_start;
    return copied;
  }

  Index binary_of(Index build) {
    return copy_once(build, binaries_, profile_.binaries, [&] {
      const auto& [binary, first_of_name, begin, end, bias] = table_.builds[build];
      return Profile::Binary{binary->kind, binary->name, binary->build_id, begin + bias, end + bias, begin};
    });
  }

  Index function_of(std::string_view name, Index build) {
    return copy_once(table_.number_function(name, build), functions_, profile_.functions, [&] {
      return Profile::Function{std::string(name), binary_of(build)};
    });
  }

  Index file_of(std::string_view path) {
    if (path.empty()) return Profile::kNone;
    const auto [known, is_new] = files_.try_emplace(path, base::next_index(profile_.files));
    if (is_new) profile_.files.emplace_back(path);
    return known->second;
  }

  samples::SiteTable& table_;
  Profile& profile_;
  std::vector<Index> sites_;
  std::vector<Index> functions_;
  std::vector<Index> binaries_;
  std::unordered_map<std::string_view, Index> files_;
};

}  // namespace

std::vector<const samples::SiteTable::Row*> take_tables(samples::SiteTable& table, Profile& profile) {
  Renumbering renumber(table, profile);
  for (Profile::Index& site : profile.stack_sites) renumber(site);
  for (Profile::Stack& stack : profile.stacks) renumber(stack.own_site);
  for (Profile::Access& access : profile.accesses) renumber(access.site);
  for (Profile::Branch& branch : profile.branches) {
    renumber(branch.from);
    renumber(branch.to);
  }
  return std::move(renumber.site_rows);
}

}  // namespace perfmill::analysis
