// Raw CTF traces: the writer takes any recording, and the reader any damage to what it wrote.

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>

#include "perfmill/ctf.hpp"
#include "support.hpp"

namespace perfmill::fuzz {
namespace {

namespace fs = std::filesystem;

/// The input's last bytes choose the places and the values.
void spoil(const fs::path& file, Bytes input) {
  const std::uint64_t size = fs::file_size(file);
  std::fstream stream(file, std::ios::in | std::ios::out | std::ios::binary);
  for (int count = 0; count < 4 && input.size() >= 4; ++count, input = input.first(input.size() - 4)) {
    const auto word = detail::load<std::uint32_t>(input.last(4).data(), false);
    stream.seekp(static_cast<std::streamoff>((word >> 8) % size)).put(static_cast<char>(word));
  }
}

}  // namespace

void test_one(Bytes input) {
  Choices choices(input);
  const fs::path trace = fs::temp_directory_path() / ("perfmill-fuzz-raw-" + std::to_string(::getpid()));
  write_ctf(Recording::open_memory(input), trace, {.threads = 1, .raw = true});
  try {
    std::set<fs::path> files{trace / "perfmill/header"};
    for (const fs::directory_entry& entry : fs::directory_iterator(trace)) {
      if (entry.path().filename().native().starts_with("perf_stream_")) files.insert(entry.path());
    }
    spoil(*std::next(files.begin(), choices.below(static_cast<unsigned>(files.size()))), input);
    read_all(Recording::open(trace), {});
  } catch (const Error&) {
    fs::remove_all(trace);
    throw;
  }
  fs::remove_all(trace);
}

}  // namespace perfmill::fuzz
