#include <algorithm>
#include <cctype>
#include <set>
#include <tuple>

#include "analysis/annotate/listing.hpp"
#include "analysis/annotate/source_files.hpp"
#include "analysis/profile/profile_pass.hpp"
#include "analysis/profile/unnamed_code.hpp"
#include "analysis/report/short_names.hpp"
#include "base/path.hpp"

namespace perfmill {
namespace analysis {
namespace {

struct FunctionHits {
  SampledFunction function;
  std::map<Profile::Index, Hits> by_site;
};

/// Where a site is among those of its binary.
std::uint64_t position_of(const Site& site) { return site.linked_address.value_or(site.offset); }

std::vector<FunctionHits> sum_by_function(const Profile& profile, const ProfilePass& pass) {
  // The event, the binary, what tells namesakes apart, and the function's start.
  using Key = std::tuple<Profile::Index, Profile::Index, const void*, std::optional<std::uint64_t>>;
  std::map<Key, std::size_t> numbers;
  std::vector<FunctionHits> all;
  for (const Profile::Entry& entry : profile.entries) {
    const Profile::Index index = profile.stacks[entry.stack].own_site;
    const Profile::Site& site = profile.sites[index];
    const samples::SiteTable::Row& row = pass.row(index);
    // Without a build id, a path may have held several programs. A JIT has one text for each compilation.
    const void* identity = row.linked_address && !profile.binaries[site.binary].build_id.empty() ? nullptr : row.loaded;
    if (!row.linked_address && !row.symbol.empty()) identity = row.symbol.data();
    const auto start = row.symbol.empty() ? site.unnamed_start : position_of(row) - row.symbol_offset;
    const auto [known, is_new] = numbers.try_emplace({entry.event, site.binary, identity, start}, all.size());
    if (is_new) {
      const std::string binary = site.binary != Profile::kNone ? profile.binaries[site.binary].name : "";
      all.push_back(
          {{entry.event, site.unnamed_start ? name_of_unnamed(binary, *start) : std::string(row.symbol), binary}});
    }
    FunctionHits& hits = all[known->second];
    hits.function.samples += entry.samples;
    hits.function.period += entry.period;
    hits.by_site[index].samples += entry.samples;
    hits.by_site[index].period += entry.period;
  }
  std::ranges::stable_sort(all, [](const FunctionHits& left, const FunctionHits& right) {
    const SampledFunction& a = left.function;
    const SampledFunction& b = right.function;
    return std::tie(a.event, b.period, b.samples, a.name) < std::tie(b.event, a.period, a.samples, b.name);
  });
  return all;
}

/// Such as `the hottest are a, b and 7 more`. Those that have `typed` in them are more likely meant.
std::string offer(const std::vector<FunctionHits>& all, std::string SampledFunction::*member,
                  const std::string& typed) {
  constexpr std::size_t kMostOffered = 8;
  const auto is_like = [&](const FunctionHits& each) {
    const std::string& name = each.function.*member;
    const auto is_same = [](unsigned char a, unsigned char b) { return std::tolower(a) == std::tolower(b); };
    return std::search(name.begin(), name.end(), typed.begin(), typed.end(), is_same) != name.end();
  };
  const bool has_like = std::ranges::any_of(all, is_like);
  std::vector<std::string_view> names;
  names.reserve(all.size());
  for (const FunctionHits& each : all) names.push_back(each.function.name);
  const ShortNames shown(names);
  std::set<std::string_view> seen;
  std::string list;
  for (const FunctionHits& each : all) {
    const std::string& name = each.function.*member;
    if (name.empty() || (has_like && !is_like(each)) || !seen.insert(name).second || seen.size() > kMostOffered)
      continue;
    list += list.empty() ? "" : ", ";
    list += member == &SampledFunction::name ? shown(name) : base::file_name(name);
  }
  if (seen.empty()) return "no sampled code has a name";
  if (seen.size() > kMostOffered) list += " and " + std::to_string(seen.size() - kMostOffered) + " more";
  return (has_like ? "names like it are " : "the hottest are ") + list;
}

/// Keeps those for which `fits(its name, one of wanted)` holds.
void keep_wanted(std::vector<FunctionHits>& all, std::string SampledFunction::*member,
                 const std::vector<std::string>& wanted, bool (*fits)(std::string_view, std::string_view)) {
  if (wanted.empty() || all.empty()) return;
  for (const std::string& typed : wanted) {
    if (std::ranges::any_of(all, [&](const FunctionHits& each) { return fits(each.function.*member, typed); }))
      continue;
    const char* const what =
        member == &SampledFunction::name ? "no sample is in a function called '" : "no sample is in a binary called '";
    throw Error(ErrorCode::invalid_argument, what + typed + "'; " + offer(all, member, typed));
  }
  std::erase_if(all, [&](const FunctionHits& each) {
    return std::ranges::none_of(wanted, [&](const std::string& typed) { return fits(each.function.*member, typed); });
  });
}

ProfileOptions profile_options_of(const AnnotateOptions& options) {
  for (const std::string& event : options.selection.events) {
    if (event == "off-cpu" || event == "wall-clock") {
      throw Error(ErrorCode::invalid_argument,
                  "no instruction runs in a wait; `report --event " + event + " -s srcline` shows its lines");
    }
  }
  ProfileOptions profile{.selection = options.selection,
                         .symbols = options.symbols,
                         .stacks = false,
                         .threads = options.threads,
                         .by_thread = false,
                         .split_unnamed = true};
  profile.symbols.source_lines = true;
  return profile;
}

}  // namespace
}  // namespace analysis

class Annotator::State {
 public:
  State(const Recordings& recordings, AnnotateOptions options)
      : options_(std::move(options)), sources_(options_), pass_(recordings, analysis::profile_options_of(options_)) {
    pass_.leave_dwarf_unread();
    profile = pass_.run();
    std::vector<analysis::FunctionHits> all = analysis::sum_by_function(profile, pass_);
    try {
      keep_wanted(all, &SampledFunction::binary, options_.binaries, [](std::string_view name, std::string_view typed) {
        return name == typed || base::file_name(name) == typed;
      });
      keep_wanted(all, &SampledFunction::name, with_callers_of_inlined(all), analysis::is_called);
    } catch (const Error& error) {
      // A missing binary may be why.
      if (profile.symbols.problems.empty()) throw;
      const BinaryProblem& worst = profile.symbols.problems.front();
      throw Error(error.code(), error.what() + ("; " + worst.name + " lacks names: " + worst.reason));
    }
    for (analysis::FunctionHits& each : all) {
      functions.push_back(std::move(each.function));
      hits_.push_back(std::move(each.by_site));
    }
  }

  Annotation annotate(std::size_t function) {
    const Profile::Index first = hits_.at(function).begin()->first;
    const samples::SiteTable::Row& row = pass_.row(first);
    symbols::FunctionCode code = code_around(row, profile.sites[first].address);
    std::map<std::uint64_t, analysis::Hits> by_address;
    for (const auto& [site, hits] : hits_[function]) {
      analysis::Hits& sum =
          by_address[code.site_address + (analysis::position_of(pass_.row(site)) - analysis::position_of(row))];
      sum.samples += hits.samples;
      sum.period += hits.period;
    }
    Annotation annotation = list_function(functions[function], code, by_address, options_.intel_syntax);
    sources_.quote(code, annotation);
    return annotation;
  }

  Profile profile;
  std::vector<SampledFunction> functions;

 private:
  /// The functions of the options, with each that is only inlined replaced by those that it is inlined into.
  std::vector<std::string> with_callers_of_inlined(const std::vector<analysis::FunctionHits>& all) const {
    std::vector<std::string> names;
    for (const std::string& typed : options_.functions) {
      const std::size_t known = names.size();
      const auto is_meant = [&](const analysis::FunctionHits& each) {
        return analysis::is_called(each.function.name, typed);
      };
      const bool is_symbol = std::ranges::any_of(all, is_meant);
      for (const analysis::FunctionHits& each : std::span(all).first(is_symbol ? 0 : all.size())) {
        if (!each.function.name.empty() && has_inlined(each, typed)) names.push_back(each.function.name);
      }
      if (names.size() == known) names.push_back(typed);
    }
    return names;
  }

  bool has_inlined(const analysis::FunctionHits& function, const std::string& typed) const {
    const Profile::Index first = function.by_site.begin()->first;
    const symbols::FunctionCode code = code_around(pass_.row(first), profile.sites[first].address);
    if (!code.source) return false;
    std::vector<Frame> frames;
    for (const auto& [site, hits] : function.by_site) {
      code.source(
          code.site_address + (analysis::position_of(pass_.row(site)) - analysis::position_of(pass_.row(first))),
          frames);
    }
    return std::ranges::any_of(
        frames, [&](const Frame& frame) { return frame.is_inlined && analysis::is_called(frame.function, typed); });
  }

  static symbols::FunctionCode code_around(const samples::SiteTable::Row& row, std::uint64_t address) {
    if (row.image() != nullptr) return row.image()->code_around(row, address);
    const bool has_reason = row.loaded != nullptr && !row.loaded->reason.empty();
    return symbols::no_code(row, address, has_reason ? row.loaded->reason : "no file is known to be mapped there");
  }

  const AnnotateOptions options_;
  analysis::SourceFiles sources_;
  analysis::ProfilePass pass_;
  std::vector<std::map<Profile::Index, analysis::Hits>> hits_;  ///< By function, and then by site.
};

Annotator::Annotator(const Recording& recording, const AnnotateOptions& options)
    : Annotator(Recordings(recording), options) {}
Annotator::Annotator(const Recordings& recordings, const AnnotateOptions& options)
    : state_(std::make_unique<State>(recordings, options)) {}
Annotator::Annotator(Annotator&& other) noexcept = default;
Annotator& Annotator::operator=(Annotator&& other) noexcept = default;
Annotator::~Annotator() = default;

const Profile& Annotator::profile() const { return state_->profile; }
const std::vector<SampledFunction>& Annotator::functions() const { return state_->functions; }
Annotation Annotator::annotate(std::size_t function) { return state_->annotate(function); }

}  // namespace perfmill
