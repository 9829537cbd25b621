#include "export/ctf/trace_directory.hpp"

#include <fcntl.h>

#include <array>
#include <filesystem>

#include "export/ctf/metadata.hpp"
#include "export/ctf/stream.hpp"
#include "format/raw_trace/stored_form.hpp"
#include "io/file.hpp"

namespace perfmill::ctf {
namespace {

namespace fs = std::filesystem;

using format::raw_trace::kStreamPrefix;

// Earlier releases wrote index files. Trace Compass refuses their version 1.0, and miscounts the loss in version 1.1.
constexpr const char* kIndexDirectory = "index";
constexpr std::uint32_t kIndexMagic = 0xC1F1DCC1;

/// An empty file passes, as perf leaves some when it fails.
template <class Test>
bool is_file_that_starts(const fs::path& path, Test looks_right) {
  std::error_code ignored;
  if (!fs::is_regular_file(fs::symlink_status(path, ignored))) return false;
  std::array<std::byte, 16> start{};
  return io::File::open(path, O_RDONLY).read_at(0, start) == 0 || looks_right(start);
}

bool is_stream_file(const fs::path& path, std::uint32_t magic) {
  return path.filename().native().starts_with(kStreamPrefix) && is_file_that_starts(path, [&](Bytes start) {
           const auto word = detail::load<std::uint32_t>(start.data(), false);
           return word == magic || word == detail::byteswap(magic);
         });
}

bool is_raw_header(const fs::path& path) {
  return path.filename() == fs::path(format::raw_trace::kHeaderPath).filename() &&
         is_file_that_starts(
             path, [](Bytes start) { return detail::as_text(start).starts_with(format::raw_trace::kHeaderMagic); });
}

bool is_index(const fs::path& path) { return is_stream_file(path, kIndexMagic); }

bool is_directory_of(const fs::path& path, bool (*belongs)(const fs::path&)) {
  std::error_code error;
  if (!fs::is_directory(fs::symlink_status(path, error))) return false;
  for (fs::directory_iterator entry(path, error), end; !error && entry != end; entry.increment(error)) {
    if (!belongs(entry->path())) return false;
  }
  return !error;
}

}  // namespace

std::string stream_name(std::optional<std::uint32_t> cpu, std::size_t ordinal) {
  return std::string(kStreamPrefix) + (cpu ? std::to_string(*cpu) : "nocpu") +
         (ordinal != 0 ? "_" + std::to_string(ordinal) : "");
}

bool is_part_of_trace(const std::string& path) {
  const fs::path name = fs::path(path).filename();
  if (name == kIndexDirectory) return is_directory_of(path, is_index);
  if (name == format::raw_trace::kHeaderDirectory) return is_directory_of(path, is_raw_header);
  if (name != kMetadataName) return is_stream_file(path, kPacketMagic);
  return is_file_that_starts(path, [](Bytes start) { return detail::as_text(start).starts_with(kMetadataSignature); });
}

}  // namespace perfmill::ctf
