#include "output_option.hpp"

#include <unistd.h>

#include "console.hpp"
#include "session.hpp"
#include "signals.hpp"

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

}  // namespace perfmill::cli
