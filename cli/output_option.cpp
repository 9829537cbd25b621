#include "output_option.hpp"

#include <unistd.h>

#include "console.hpp"
#include "session.hpp"
#include "signals.hpp"

#include <algorithm>

namespace perfmill::cli {

void OutputOption::declare(Options& options) {
  options.text("-o,--output", "FILE", path_, "The recording to write; - for standard output");
  options.flag("-f,--force", replace_, "Replace the file if it exists");
}

const std::string& OutputOption::path() const {
  if (!path_) throw UsageError("the output is missing: give -o FILE");
  if (*path_ == "-" && ::isatty(STDOUT_FILENO) != 0) throw UsageError("standard output is a terminal");
  return *path_;
}

WriteOptions OutputOption::options() const {
  return {.replace = replace_, .temp_directory = temp_directory(), .cancel = &stop_requested()};
}

void OutputOption::report(const RewriteSummary& summary) const {
  for (const std::string& change : summary.changes) warn(change);
  note("wrote " + counted(summary.samples, "sample") + " and " +
       counted(summary.records - summary.samples, "other record") + " to " +
       (path() == "-" ? "standard output" : path()));
}

void OlderPerfOption::declare(Options& options) {
  options.value(
      "--for-perf", "VERSION", [this](const std::string& text) { version_ = PerfVersion::parse(text); },
      "Make it readable by this older perf, such as 6.1");
}

void OlderPerfOption::advise(const Recording& recording) const {
  constexpr std::size_t kAttrSizeOfPerf61 = 128;
  const auto is_newer = [](const Event& event) { return event.attr().bytes().size() > kAttrSizeOfPerf61; };
  if (!version_ && std::ranges::any_of(recording.events(), is_newer)) {
    note("perf 6.1 and older refuse a recording of so new a perf; for them, add --for-perf 6.1");
  }
}

}  // namespace perfmill::cli
