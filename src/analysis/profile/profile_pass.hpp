#pragma once

#include "analysis/profile/renumber.hpp"
#include "samples/sample_pass.hpp"

namespace perfmill::analysis {

/// build_profile() for a caller that goes on to ask the sites' images, which live as long as this does.
class ProfilePass {
 public:
  ProfilePass(const Recording& recording, const ProfileOptions& options);

  /// Before run(): the sites get no lines or inlined functions, though their images can still tell them.
  void leave_dwarf_unread() { pass_.resolver().table().reads_dwarf = false; }
  Profile run();
  /// By the index of a site of that profile.
  const samples::SiteTable::Row& row(Profile::Index site) const { return *rows_[site]; }

 private:
  Recording recording_;
  ProfileOptions options_;
  detail::SamplePass pass_;
  std::vector<const samples::SiteTable::Row*> rows_;
};

}  // namespace perfmill::analysis
