#pragma once

#include <span>
#include <vector>

#include "analysis/report/code_filter.hpp"

namespace perfmill::analysis {

bool is_about_code(ReportKey key);

/// Numbers the distinct labels that a report's keys give to a profile's sites.
class SiteLabels {
 public:
  using Index = Profile::Index;
  /// The label of all code that the filter leaves out.
  static constexpr Index kLeftOut = 1;

  /// `usual` stands in where the options have no keys.
  SiteLabels(const Profile& profile, const ReportOptions& options, const std::vector<ReportKey>& usual,
             const CodeFilter& filter = {}, const Rename& rename = {});

  /// Those of the options, each once, and those that they bring with them.
  const std::vector<ReportKey>& keys() const { return keys_; }
  bool has(ReportKey key) const;
  /// What ReportKey::values stands for. With several hosts, a pid or tid brings `host` with it.
  const std::vector<std::string>& sample_keys() const { return sample_keys_; }
  std::vector<KeyValue> values_of(const Profile::Thread& thread) const;
  const CodeFilter& filter() const { return filter_; }
  /// Throws Error if a key is not about code, as `what` is not summed by thread or CPU.
  void require_only_code(std::string_view what) const;

  std::size_t size() const { return labels_.size(); }
  const ReportLabel& operator[](Index label) const { return labels_[label]; }

  /// For a wait whose stack was not recorded, `site` is kNone.
  Index innermost(Index site) const { return site != Profile::kNone ? of_sites_[starts_[site]] : of_no_site_; }

  /// Calls `visit(label)` for each frame of the sites, innermost first.
  template <class Visit>
  void for_each(std::span<const Index> sites, Visit visit) const {
    if (of_sites_.size() + 1 == starts_.size()) {
      for (const Index site : sites) visit(of_sites_[site]);
      return;
    }
    for (const Index site : sites) {
      for (std::size_t at = starts_[site]; at < starts_[site + 1]; ++at) visit(of_sites_[at]);
    }
  }

 private:
  /// Adds what the keys bring with them: the binary of code, and the host of an id.
  void choose_keys(const Profile& profile, const std::vector<ReportKey>& wanted);
  static constexpr Index kUnknown = 0;

  ReportLabel label_of(const Profile& profile, const Profile::Site& site, const Profile::Line& line) const;

  std::vector<ReportKey> keys_;
  std::vector<std::string> sample_keys_;
  bool adds_host_ = false;
  CodeFilter filter_;
  Index of_no_site_;
  std::vector<ReportLabel> labels_{ReportLabel(), ReportLabel()};
  std::vector<Index> of_sites_;
  std::vector<std::size_t> starts_{0};  ///< Of each site in `of_sites_`, and the end.
};

}  // namespace perfmill::analysis
