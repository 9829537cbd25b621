#pragma once

#include <array>
#include <functional>
#include <set>
#include <span>
#include <string_view>
#include <vector>

#include "perfmill/report.hpp"

namespace perfmill::analysis {

/// Labels that it makes equal are one.
using Rename = std::function<void(ReportLabel&)>;

/// The name that a function has in a site: its own, or else one by its unwind entry, or else none.
std::string function_name(const Profile& profile, const Profile::Site& site, Profile::Index function);

/// The functions among `names` that a user means by `typed`. One of just that name hides all that are only called so.
/// Throws Error (invalid_argument) if there is none, and lists what there is.
std::vector<std::string_view> find_functions(std::string_view typed, std::span<const std::string_view> names);

/// The code that a report's options let count.
class CodeFilter {
 public:
  /// Lets all code count.
  CodeFilter() = default;
  /// Throws Error (invalid_argument) if a function or binary of the options is in none of the profiles.
  CodeFilter(std::span<const Profile* const> profiles, const ReportOptions& options, const Rename& rename = {});
  CodeFilter(const Profile& profile, const ReportOptions& options) : CodeFilter(std::array{&profile}, options) {}

  bool is_everything() const { return symbols_.empty() && binaries_.empty() && !only_named_; }
  /// Goes by the label's `symbol` and `dso`.
  bool keeps(const ReportLabel& code) const;

 private:
  std::set<std::string, std::less<>> symbols_;
  std::set<std::string, std::less<>> binaries_;
  bool only_named_ = false;
};

}  // namespace perfmill::analysis
