#pragma once

#include "analysis/profile/renumber.hpp"
#include "analysis/profile/timeline.hpp"
#include "samples/joint_pass.hpp"

namespace perfmill::analysis {

/// build_profile() for a caller that wants a Timeline, or goes on to ask the sites' images, which live as long as this
/// does.
class ProfilePass {
 public:
  ProfilePass(const Recordings& recordings, const ProfileOptions& options);

  /// Before run(): the sites get no lines or inlined functions, though their images can still tell them.
  void leave_dwarf_unread() { leaves_dwarf_unread_ = true; }
  Profile run(const TimelineRequest* timeline = nullptr);
  /// By the index of a site of that profile.
  const samples::SiteTable::Row& row(Profile::Index site) const { return *rows_[site]; }

 private:
  ProfileOptions options_;
  std::vector<std::string> selected_events_;
  detail::JointPass pass_;
  bool leaves_dwarf_unread_ = false;
  std::vector<const samples::SiteTable::Row*> rows_;
};

}  // namespace perfmill::analysis
