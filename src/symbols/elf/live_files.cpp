#include "symbols/elf/live_files.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "base/parse.hpp"
#include "symbols/elf/recorded_files.hpp"
#include "symbols/text_file.hpp"
#include "symbols/this_machine.hpp"

namespace perfmill::symbols {
namespace {

/// Two hexadecimal numbers with a separator between them.
std::pair<std::uint64_t, std::uint64_t> hex_pair(std::string_view text, char separator) {
  const std::size_t middle = text.find(separator);
  return {base::to_number<std::uint64_t>(text.substr(0, middle), 16).value_or(0),
          base::to_number<std::uint64_t>(text.substr(middle + 1), 16).value_or(0)};
}

/// A later process may have a later file with the recorded inode number or path.
bool ran_in_recording(std::int32_t pid, const Environment& environment) {
  constexpr std::int64_t kRoundingSeconds = 2;
  const std::optional<LiveProcess> process = live_process(pid);
  return process && process->started_at <= environment.recorded_at.value_or(process->started_at) + kRoundingSeconds;
}

}  // namespace

std::string_view without_deleted_mark(std::string_view path) {
  constexpr std::string_view kMark = " (deleted)";
  if (path.ends_with(kMark)) path.remove_suffix(kMark.size());
  return path;
}

void LiveFiles::add_code_of(std::int32_t pid, std::vector<Code>& code) {
  const std::string maps = read_whole_file(fmt::format("/proc/{}/maps", pid)).value_or("");
  Lines lines(maps);
  for (std::string_view line; lines.next(line);) {
    const auto [start, end] = hex_pair(take_word(line), '-');
    if (take_word(line).find('x') == std::string_view::npos) continue;
    take_word(line);  // The file offset.
    const auto [device_major, device_minor] = hex_pair(take_word(line), ':');
    const std::uint64_t inode = base::to_number<std::uint64_t>(take_word(line), 10).value_or(0);
    if (inode == 0) continue;
    code.push_back({pid,
                    fmt::format("{:x}-{:x}", start, end),
                    {static_cast<std::uint32_t>(device_major), static_cast<std::uint32_t>(device_minor), inode},
                    std::string(line)});
  }
}

const std::vector<LiveFiles::Code>& LiveFiles::all_code() {
  std::call_once(listing_, [this] {
    std::error_code error;
    for (std::filesystem::directory_iterator entry("/proc", error), end; entry != end; entry.increment(error)) {
      const auto pid = base::to_number<std::int32_t>(entry->path().filename().native(), 10);
      if (pid) add_code_of(*pid, all_code_);
    }
  });
  return all_code_;
}

std::vector<std::string> LiveFiles::paths_of(const Binary& binary, const Environment& environment) {
  constexpr std::size_t kMostPaths = 16;
  if (!environment.options.symfs.empty() || environment.metadata.hostname.value_or(host_name()) != host_name()) {
    return {};
  }
  const FileIdentity recorded = binary.identity.value_or(FileIdentity());
  const auto is_wanted = [&](const Code& code) {
    const bool has_path = without_deleted_mark(code.path) == without_deleted_mark(binary.path);
    if (recorded.inode == 0)
      return !binary.build_id.empty() ? has_path : code.pid == binary.pid && code.path == binary.path;
    return code.identity.inode == recorded.inode &&
           (has_path || (code.identity.major == recorded.major && code.identity.minor == recorded.minor));
  };

  std::vector<std::string> paths;
  const auto search = [&](const std::vector<Code>& all) {
    for (const Code& code : all) {
      if (paths.size() >= kMostPaths || !is_wanted(code) || !ran_in_recording(code.pid, environment)) continue;
      // Only root may follow the links in map_files.
      const std::string process = fmt::format("/proc/{}/", code.pid);
      const FileIdentity identity = recorded.inode != 0 ? recorded : code.identity;
      for (const std::string& path : {process + "exe", process + "root" + code.path}) {
        if (has_inode(path, identity)) paths.push_back(path);
      }
      paths.push_back(process + "map_files/" + code.range);
    }
  };
  // In a live recording, the binary's own process may be younger than the list of all.
  std::vector<Code> own;
  add_code_of(binary.pid, own);
  search(own);
  if (paths.empty() || recorded.inode == 0) search(all_code());
  return paths;
}

}  // namespace perfmill::symbols
