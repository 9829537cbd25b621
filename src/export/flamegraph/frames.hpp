#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/profile/timeline.hpp"
#include "analysis/spans/wait_names.hpp"
#include "base/index_table.hpp"
#include "perfmill/profile.hpp"

namespace perfmill::exporting::flame {

using Index = Profile::Index;
inline constexpr Index kNone = Profile::kNone;

/// Twice a function's index, plus one if it is inlined there.
using FrameId = std::uint32_t;
constexpr FrameId frame_of(Index function, bool is_inlined = false) { return 2 * function + (is_inlined ? 1 : 0); }
constexpr Index function_of(FrameId frame) { return frame / 2; }

/// The functions of all profiles on a page, and the stand-ins for frames that it cannot show.
class FunctionTable {
 public:
  struct Function {
    std::string name;
    std::string binary;
    std::string_view kind;          ///< One of the page's `FunctionKind`.
    analysis::Standing standing{};  ///< The best that it has anywhere.
  };
  static constexpr Index kRoot = 0;
  static constexpr Index kPruned = 1;

  /// Two recordings are often of two builds at two paths, so a comparison goes by the functions' names alone.
  explicit FunctionTable(bool is_comparison);

  Index add(Function function);
  void raise(Index function, analysis::Standing standing) {
    functions_[function].standing = std::max(functions_[function].standing, standing);
  }
  /// What stands for the function of a binary, which without such a name is the binary's unnamed code.
  std::optional<Index> find(const std::string& name, const std::string& binary) const;
  const std::vector<Function>& all() const { return functions_; }

 private:
  bool is_comparison_;
  std::vector<Function> functions_;
  base::IndexTable indices_;
};

/// The frames that each site of a profile stands for.
class SiteFrames {
 public:
  SiteFrames(const Profile& profile, FunctionTable& functions);

  /// Innermost first.
  std::span<const FrameId> of(Index site) const {
    return std::span(frames_).subspan(firsts_[site], firsts_[site + 1] - firsts_[site]);
  }
  /// The frame that stands for the callers that a stack lacks; kNone if it lacks none.
  FrameId missing_callers(const Profile::Stack& stack) const;

 private:
  std::vector<FrameId> frames_;
  std::vector<std::size_t> firsts_{0};
  std::map<StackEnd, FrameId> early_ends_;
  FrameId no_stack_;
};

/// One of the recordings on a page.
struct Side {
  const Profile& profile;
  const detail::Timeline& timeline;
  SiteFrames frames;
  std::vector<Index> lanes;                  ///< By thread.
  std::vector<Profile::Entry> long_waits{};  ///< See spread_long_waits().
  Index lanes_end = 0;  ///< A thread without entries may have this for its lane, which is none of the side's.
};

/// One event's entries in the profile of one side.
struct EventSide {
  const Side& side;
  std::vector<const Profile::Entry*> entries;
};

}  // namespace perfmill::exporting::flame
