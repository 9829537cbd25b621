#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/counted.hpp"
#include "base/runtimes.hpp"
#include "base/share.hpp"
#include "perfmill/doctor.hpp"
#include "perfmill/profile.hpp"
#include "perfmill/recordings.hpp"

namespace perfmill::analysis {

using base::counted;
using base::matters;

using Findings = std::vector<Finding>;

/// What the checks need to know beside the profile.
struct Evidence {
  const Recordings& recordings;
  std::vector<Event> events{};              ///< As in the profile, with the attr that each has in its first run.
  std::vector<std::string> command_line{};  ///< Of the first run.
  bool has_decoded_trace = false;
};

/// What is wrong with one run as a file, for `pack` to remember.
Findings findings_of_file(const Recording& recording, const Recordings::Run& run, const Statistics& statistics);

// Each appends what it finds.
void check_file(const Evidence& evidence, const Profile& profile, Findings& findings);
void check_loss(const Evidence& evidence, const Profile& profile, Findings& findings);
void check_rates(const Evidence& evidence, const Profile& profile, Findings& findings);
void check_stacks(const Evidence& evidence, const Profile& profile, Findings& findings);
void check_frame_pointers(const Evidence& evidence, const Profile& profile, Findings& findings);
void check_binaries(const Evidence& evidence, const Profile& profile, Findings& findings);

/// Such as `3 of 200 samples (1.5%)`. It never rounds to none or to all.
std::string share(std::uint64_t part, std::uint64_t whole, std::string_view noun);

/// The flag of `perf record` that makes an event take `factor` times as many samples.
std::string rate_flag(const Attr& attr, double factor);

/// The runtime of the processes that have most of the samples with such a binary in their stacks.
base::Runtime runtime_behind(const Profile& profile, const std::function<bool(const Profile::Binary&)>& is_meant);
std::string remedy_for_jit_names(base::Runtime runtime);
std::string remedy_for_jit_stacks(base::Runtime runtime);

}  // namespace perfmill::analysis
