#include "rewrite/input_guard.hpp"

#include <filesystem>
#include <fstream>

#include "format/raw_trace/stored_form.hpp"
#include "io/atomic_file.hpp"
#include "perfmill/borrowing.hpp"

namespace perfmill::rewrite {
namespace {

namespace fs = std::filesystem;

bool is_same(const fs::path& one, const fs::path& other) {
  std::error_code absent;
  return fs::equivalent(one, other, absent);
}

bool lies_in(const fs::path& path, const fs::path& directory) {
  std::error_code error;
  for (fs::path at = fs::weakly_canonical(fs::absolute(path, error), error); at.has_relative_path();) {
    at = at.parent_path();
    if (is_same(at, directory)) return true;
  }
  return false;
}

fs::path path_of(const std::string& output) { return output == io::kStandardOutput ? "/proc/self/fd/1" : output; }

/// Which binaries and JIT files a recording names is not known before it has been read, so any such file may be one.
bool may_hold_symbols(const fs::path& path) {
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return false;
  const std::string name = fs::canonical(path, error).filename();
  if (name.starts_with("perf-") && name.ends_with(".map")) return true;
  if (name.starts_with("jit-") && name.ends_with(".dump")) return true;
  std::string magic(4, '\0');
  std::ifstream(path).read(magic.data(), std::ssize(magic));
  return magic == "\177ELF";
}

}  // namespace

void refuse_to_replace(const Recording& recording, const std::string& directory) {
  for (const Borrowing::Lender& lender : recording.borrowing().lenders) {
    if (is_same(lender.path, directory) || lies_in(directory, lender.path)) {
      throw Error(ErrorCode::invalid_argument,
                  "the output would overwrite " + lender.path + ", which is borrowed from");
    }
  }
  const std::string& first = recording.files().front();
  if (!first.ends_with(format::raw_trace::kHeaderPath)) return;
  const fs::path trace = fs::path(first).parent_path().parent_path() / ".";
  if (is_same(directory, trace) || lies_in(directory, trace)) {
    throw Error(ErrorCode::invalid_argument, "the output would be inside the input, which is a directory");
  }
}

void refuse_to_overwrite(const Recording& recording, const std::string& output) {
  const fs::path path = path_of(output);
  for (const std::string& file : recording.files()) {
    if (is_same(file, path)) throw Error(ErrorCode::invalid_argument, "the output would overwrite the input " + file);
  }
  // A recording opened from a descriptor has no path, so check standard input, the usual descriptor.
  const fs::path standard_input = "/proc/self/fd/0";
  if (std::error_code absent; recording.files().front().empty() && fs::is_regular_file(standard_input, absent) &&
                              is_same(standard_input, path)) {
    throw Error(ErrorCode::invalid_argument, "the output would overwrite the input");
  }
  refuse_to_replace(recording, path);
  if (recording.container() != Container::directory) return;
  if (lies_in(path, fs::path(recording.files().front()).remove_filename() / ".")) {
    throw Error(ErrorCode::invalid_argument, "the output would be inside the input, which is a directory");
  }
}

void refuse_to_overwrite(const Recordings& recordings, const std::string& output) {
  for (std::size_t run = 0; run < recordings.runs().size(); ++run)
    refuse_to_overwrite(recordings.open_run(run), output);
  for (const Recordings::LeftOut& file : recordings.left_out()) {
    if (is_same(file.path, path_of(output)) || lies_in(path_of(output), file.path))
      throw Error(ErrorCode::invalid_argument, "the output would overwrite the input " + file.path);
  }
}

void refuse_to_overwrite(const SymbolOptions& symbols, const std::string& output) {
  const fs::path path = path_of(output);
  for (const std::string& file : {symbols.kallsyms, symbols.vmlinux}) {
    if (std::error_code absent; is_same(file, path) && fs::is_regular_file(file, absent)) {
      throw Error(ErrorCode::invalid_argument, "the output would overwrite the input " + file);
    }
  }
  if (may_hold_symbols(path)) {
    throw Error(ErrorCode::invalid_argument,
                "the output would overwrite " + output + ", a binary or JIT file that names may be read from");
  }
}

}  // namespace perfmill::rewrite
