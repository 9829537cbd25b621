#include "output_option.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "console.hpp"
#include "session.hpp"
#include "signals.hpp"

namespace perfmill::cli {
namespace {

bool is_standard_input(const std::string& path) {
  struct stat input {};
  struct stat output {};
  const int found = path == "-" ? ::fstat(STDOUT_FILENO, &output) : ::stat(path.c_str(), &output);
  return found == 0 && ::fstat(STDIN_FILENO, &input) == 0 && S_ISREG(input.st_mode) && input.st_dev == output.st_dev &&
         input.st_ino == output.st_ino;
}

}  // namespace

void OutputOption::declare(Options& options) {
  options.text("-o,--output", "FILE", path_, "The recording to write; - for standard output");
  options.flag("-f,--force", replace_, "Replace the file if it exists");
}

const std::string& OutputOption::path() const {
  if (!path_) throw UsageError("the output is missing: give -o FILE");
  if (*path_ == "-" && ::isatty(STDOUT_FILENO) != 0) throw UsageError("standard output is a terminal");
  return *path_;
}

WriteOptions OutputOption::options_for(const Recording& recording) const {
  if (recording.files().front().empty() && is_standard_input(path())) {
    throw Error(ErrorCode::invalid_argument, "the output would overwrite the input");
  }
  return {.replace = replace_, .temp_directory = temp_directory(), .cancel = &stop_requested()};
}

void OutputOption::report(const RewriteSummary& summary) const {
  for (const std::string& change : summary.changes) warn(change);
  note("wrote " + counted(summary.samples, "sample") + " and " +
       counted(summary.records - summary.samples, "other record") + " to " +
       (path() == "-" ? "standard output" : path()));
}

}  // namespace perfmill::cli
