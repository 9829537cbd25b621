#include "analysis/report/site_labels.hpp"

#include <algorithm>

#include "base/index_table.hpp"
#include "format/names/name_table.hpp"

namespace perfmill {

std::string_view name_of(ReportKey value) {
  return format::name_in_sequence(
      value, {"comm", "pid", "tid", "cpu", "dso", "symbol", "srcline", "address", "srcfile", "vaddr", "values"});
}

namespace analysis {
namespace {

std::uint32_t hash_of_label(const ReportLabel& label) {
  const std::hash<std::string> hash;
  return base::hash_of(hash(label.symbol), hash(label.dso), hash(label.file), label.line,
                       label.address.value_or(0) ^ label.vaddr.value_or(0) << 1);
}

}  // namespace

bool is_about_code(ReportKey key) { return key >= ReportKey::dso && key != ReportKey::values; }

SiteLabels::SiteLabels(const Profile& profile, const ReportOptions& options, const std::vector<ReportKey>& usual,
                       const CodeFilter& filter, const Rename& rename)
    : filter_(filter), of_no_site_(filter.is_everything() ? kUnknown : kLeftOut) {
  choose_keys(profile, options.keys.empty() ? usual : options.keys);

  base::IndexTable known;
  known.find_or_add(hash_of_label(labels_[kUnknown]), kUnknown, [](Index /*row*/) { return false; });
  const auto number = [&](const Profile::Site& site, const Profile::Line& line) {
    if (!filter.is_everything()) {
      ReportLabel code{function_name(profile, site, line.function)};
      if (site.binary != Profile::kNone) code.dso = profile.binaries[site.binary].name;
      if (rename) rename(code);
      if (!filter.keeps(code)) return kLeftOut;
    }
    ReportLabel label = label_of(profile, site, line);
    if (rename) rename(label);
    const Index found = known.find_or_add(hash_of_label(label), base::next_index(labels_),
                                          [&](Index row) { return labels_[row] == label; });
    if (found == labels_.size()) labels_.push_back(std::move(label));
    return found;
  };
  // Most reports give all sites of a function one label, whose texts then need copying only once.
  const bool is_by_function =
      std::ranges::none_of(keys_, [](ReportKey key) { return is_about_code(key) && key > ReportKey::symbol; });
  std::vector<Index> of_functions(profile.functions.size(), Profile::kNone);
  const auto add = [&](const Profile::Site& site, const Profile::Line& line) {
    if (!is_by_function || site.unnamed_start || profile.functions[line.function].binary != site.binary) {
      return of_sites_.push_back(number(site, line));
    }
    Index& label = of_functions[line.function];
    if (label == Profile::kNone) label = number(site, line);
    of_sites_.push_back(label);
  };
  for (const Profile::Site& site : profile.sites) {
    if (options.inline_frames) {
      for (const Profile::Line& line : site.lines) add(site, line);
    } else {
      add(site, {site.symbol, site.lines.front().file, site.lines.front().line});
    }
    starts_.push_back(of_sites_.size());
  }
}

void SiteLabels::choose_keys(const Profile& profile, const std::vector<ReportKey>& wanted) {
  for (const ReportKey key : wanted) {
    if (!has(key)) keys_.push_back(key);
  }
  if (has(ReportKey::values)) sample_keys_ = profile.sample_keys;
  const auto id =
      std::ranges::find_if(keys_, [](ReportKey key) { return key == ReportKey::pid || key == ReportKey::tid; });
  adds_host_ = id != keys_.end() && std::ranges::count(sample_keys_, "host") == 0 &&
               std::ranges::any_of(profile.threads, [](const Profile::Thread& thread) { return !thread.host.empty(); });
  if (adds_host_) sample_keys_.emplace_back("host");
  if (adds_host_ && !has(ReportKey::values)) keys_.insert(id, ReportKey::values);
  if (!has(ReportKey::dso)) {
    const auto needs_binary = [](ReportKey key) {
      return key == ReportKey::symbol || key == ReportKey::address || key == ReportKey::vaddr;
    };
    if (const auto first = std::ranges::find_if(keys_, needs_binary); first != keys_.end()) {
      keys_.insert(first, ReportKey::dso);
    }
  }
}

bool SiteLabels::has(ReportKey key) const { return std::ranges::find(keys_, key) != keys_.end(); }

std::vector<KeyValue> SiteLabels::values_of(const Profile::Thread& thread) const {
  std::vector<KeyValue> values = thread.values;
  if (!adds_host_) return values;
  values.resize(sample_keys_.size() - 1);
  values.push_back(thread.host.empty() ? KeyValue() : KeyValue(thread.host));
  return values;
}

void SiteLabels::require_only_code(std::string_view what) const {
  const auto other = std::ranges::find_if_not(keys_, is_about_code);
  if (other == keys_.end()) return;
  throw Error(ErrorCode::invalid_argument,
              std::string(what) + " cannot be sorted by " +
                  std::string(*other == ReportKey::values ? "a sample's values" : name_of(*other)) +
                  ", only by dso, symbol, srcline, srcfile, address and vaddr");
}

ReportLabel SiteLabels::label_of(const Profile& profile, const Profile::Site& site, const Profile::Line& line) const {
  const Profile::Binary* const binary = site.binary != Profile::kNone ? &profile.binaries[site.binary] : nullptr;
  ReportLabel label;
  if (has(ReportKey::symbol)) label.symbol = function_name(profile, site, line.function);
  if (has(ReportKey::dso) && binary != nullptr) label.dso = binary->name;
  if ((has(ReportKey::srcline) || has(ReportKey::srcfile)) && line.file != Profile::kNone) {
    label.file = profile.files[line.file];
    if (has(ReportKey::srcline)) label.line = line.line;
  }
  if (has(ReportKey::vaddr)) label.vaddr = site.linked_address;
  if (has(ReportKey::address)) {
    const bool is_in_file = binary != nullptr && (binary->kind == BinaryKind::file || binary->kind == BinaryKind::vdso);
    label.address = is_in_file ? site.address - binary->start + binary->file_offset : site.address;
  }
  return label;
}

}  // namespace analysis
}  // namespace perfmill
