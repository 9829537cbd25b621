// The CTF writer: its summary agrees with what it wrote, and a refusal leaves nothing.

#include "perfmill/ctf.hpp"

#include <unistd.h>

#include <filesystem>

#include "support.hpp"

namespace perfmill::fuzz {
namespace {

namespace fs = std::filesystem;

/// An empty directory, in memory if the system offers that.
fs::path make_scratch() {
  const fs::path parent = ::access("/dev/shm", W_OK) == 0 ? "/dev/shm" : fs::temp_directory_path();
  std::string path = parent / "perfmill-fuzz-XXXXXX";
  require(::mkdtemp(path.data()) != nullptr, "a scratch directory can be made");
  return path;
}

std::uint64_t size_of_files(const fs::path& directory) {
  std::uint64_t size = 0;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    if (entry.is_regular_file()) size += entry.file_size();
  }
  return size;
}

}  // namespace

void test_one(Bytes input) {
  Choices choices(input);
  const Recording recording = Recording::open_memory(input);
  const CtfOptions options{.all_records = choices.below(4) != 0, .time_of_day = choices.below(8) == 0, .threads = 1};
  const fs::path scratch = make_scratch();
  try {
    const CtfSummary summary = write_ctf(recording, scratch / "trace", options);
    require(summary.bytes == size_of_files(scratch / "trace"), "the summary has the trace's size");
  } catch (const Error&) {
    require(::rmdir(scratch.c_str()) == 0, "a refusal leaves nothing");
    throw;
  }
  fs::remove_all(scratch);
}

}  // namespace perfmill::fuzz
