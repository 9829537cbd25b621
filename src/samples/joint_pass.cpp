#include "samples/joint_pass.hpp"

#include <algorithm>

namespace perfmill::detail {

JointPass::JointPass(const Recordings& recordings, PassOptions options)
    : recordings_(recordings), options_(std::move(options)), sums_(recordings, options_.selection) {
  options_.is_one_of_several = recordings.runs().size() > 1;
}

void JointPass::run(const std::function<void(const Part&)>& visit, const std::function<void(Statistics&)>& adjust) {
  const std::span<const Recordings::Run> runs = recordings_.runs();
  const bool has_one_host = std::ranges::count(runs, runs.front().host, &Recordings::Run::host) == std::ssize(runs);
  recordings_.for_each([&](const Recording& recording, const Recordings::Run& run) {
    SamplePass pass(recording, options_, symbolizer_);
    if (options_.symbols) symbolizer_ = pass.symbolizer();
    visit({recording, run, pass, has_one_host ? std::string_view() : run.host});
    late_records_ += pass.late_records();
    Statistics statistics = pass.statistics();
    if (adjust) adjust(statistics);
    sums_.add(recording, run, std::move(statistics));
  });
}

}  // namespace perfmill::detail
