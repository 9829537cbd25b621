#include "format/salvage/lender.hpp"

#include <linux/magic.h>
#include <sys/vfs.h>

#include <filesystem>
#include <fstream>

#include "format/features/sections.hpp"
#include "format/framing/record_stream.hpp"
#include "io/file.hpp"

namespace perfmill::format {
namespace {

namespace fs = std::filesystem;

/// Empty if the path is not a regular file. Reads to the end, as files in tracefs report no size.
std::string read_text(const fs::path& path) {
  constexpr std::size_t kMostBytes = 1 << 20;
  constexpr std::size_t kPiece = 4096;
  std::error_code error;
  if (!fs::is_regular_file(path, error)) return {};
  std::ifstream file(path, std::ios::binary);
  if (!file) io::throw_errno("read", path.string());
  std::string text;
  while (file && text.size() < kMostBytes) {
    const std::size_t size = text.size();
    text.resize(size + kPiece);
    file.read(&text[size], kPiece);
    text.resize(size + static_cast<std::size_t>(file.gcount()));
  }
  return text;
}

std::vector<fs::path> directories_in(const fs::path& directory) {
  std::vector<fs::path> found;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end; !error && entry != end; entry.increment(error)) {
    if (std::error_code ignored; entry->is_directory(ignored)) found.push_back(entry->path());
  }
  if (error) throw Error(ErrorCode::io, "cannot list " + directory.string() + ": " + error.message());
  return found;
}

bool is_live(const fs::path& directory) {
  struct statfs system {};
  return ::statfs(directory.c_str(), &system) == 0 &&
         (system.f_type == TRACEFS_MAGIC || system.f_type == DEBUGFS_MAGIC);
}

}  // namespace

Lender Lender::recording(const std::string& path, const OpenOptions& options) {
  Input input;
  input.options = {.temp_directory = options.temp_directory, .cancel = options.cancel, .spool = true};
  open_path(input, path);
  input.catalog->publish();
  RecordStream(input).read_preamble();

  Lender lender{.path = path, .kernel = recorded_kernel(input)};
  if (const auto& tracing = input.catalog->metadata().tracing_data) {
    for (const auto& format : tracing->formats) {
      if (!format->is_placeholder() && !lender.formats.contains(format->id()))
        lender.formats.emplace(format->id(), format);
    }
  }
  for (const Event& event : input.catalog->events()) {
    if (event.has_recorded_name()) lender.events.push_back({event.attr(), std::string(event.name())});
  }
  return lender;
}

Lender Lender::tracefs(const std::string& path) {
  const fs::path events = fs::path(path) / "events";
  const std::vector<fs::path> systems = directories_in(events);
  const unsigned long_size = kernel_long_size(read_text(events / "header_page")).value_or(sizeof(long));
  Lender lender{.path = path, .kernel = is_live(events) ? running_kernel() : KernelIdentity()};
  for (const fs::path& system : systems) {
    for (const fs::path& event : directories_in(system)) {
      const std::string text = read_text(event / "format");
      try {
        const auto format =
            std::make_shared<TracepointFormat>(TracepointFormat::parse(system.filename().string(), text, long_size));
        lender.formats.emplace(format->id(), format);
      } catch (const Error&) {
        // An unreadable format is skipped. If an event needs it, it is reported as missing.
      }
    }
  }
  return lender;
}

}  // namespace perfmill::format
