#include "pipeline.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>
#include <string>
#include <vector>

namespace perfmill::cli {
namespace {

std::string proc_entry(pid_t pid, const char* name) { return "/proc/" + std::to_string(pid) + "/" + name; }

std::string proc_text(pid_t pid, const char* name) {
  std::ostringstream text;
  text << std::ifstream(proc_entry(pid, name)).rdbuf();
  return text.str();
}

/// With a space after each argument.
std::string command_line_of(pid_t pid) {
  std::string text = proc_text(pid, "cmdline");
  std::ranges::replace(text, '\0', ' ');
  return text;
}

/// By its number in proc(5); 0 if it cannot be read.
std::int64_t stat_field(pid_t pid, int number) {
  const std::string text = proc_text(pid, "stat");
  std::istringstream fields(text.substr(text.rfind(')') + 1));
  std::string skipped;
  for (int field = 3; field < number; ++field) fields >> skipped;
  std::int64_t value = 0;
  fields >> value;
  return value;
}

pid_t parent_of(pid_t pid) { return static_cast<pid_t>(stat_field(pid, 4)); }

std::chrono::milliseconds start_of(pid_t pid) {
  return std::chrono::milliseconds(stat_field(pid, 22) * 1000 / ::sysconf(_SC_CLK_TCK));
}

/// `pipe:[INODE]` or a path; empty if it may not be seen. Unlike stat(2), this cannot hang on a dead file server.
std::string target_of(pid_t pid, const char* descriptor) {
  std::error_code hidden;
  return std::filesystem::read_symlink(proc_entry(pid, descriptor), hidden);
}

std::vector<pid_t> other_processes() {
  std::vector<pid_t> pids;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end; entry.increment(error)) {
    pid_t pid = 0;
    if (std::istringstream(entry->path().filename()) >> pid && pid != ::getpid()) pids.push_back(pid);
  }
  return pids;
}

bool writes_a_recording(const std::string& command_line) {
  const auto has = [&](const char* words) { return command_line.find(words) != std::string::npos; };
  // Without -o, perf writes to its standard output if that is a pipe.
  const bool writes_a_file = (has(" -o ") && !has(" -o - ")) || (has(" --output") && !has("put - ") && !has("put=- "));
  const std::array commands{" record ", " inject ", " filter ", " repair "};
  return has("perf") && std::ranges::any_of(commands, has) && !writes_a_file;
}

/// A script given with `sh -c` may mention `perf record` anywhere, and its subshells have the same command line.
bool is_that_of_an_ancestor(const std::string& command_line) {
  for (pid_t pid = ::getppid(); pid > 0; pid = parent_of(pid)) {
    if (command_line_of(pid) == command_line) return true;
  }
  return false;
}

}  // namespace

bool shell_made_our_input() {
  const pid_t parent = ::getppid();
  return proc_text(parent, "comm").ends_with("sh\n") && target_of(parent, "fd/0") != target_of(::getpid(), "fd/0");
}

std::chrono::milliseconds age_of_inherited_input() {
  const std::string input = target_of(::getpid(), "fd/0");
  pid_t first = ::getpid();
  for (pid_t pid = ::getppid(); !input.empty() && target_of(pid, "fd/0") == input; pid = parent_of(pid)) first = pid;
  return start_of(::getpid()) - start_of(first);
}

bool recorder_feeds_our_input() {
  const std::vector<pid_t> pids = other_processes();
  std::set<std::string> seen;
  for (std::vector pipes{target_of(::getpid(), "fd/0")}; !pipes.empty();) {
    const std::string pipe = std::move(pipes.back());
    pipes.pop_back();
    if (pipe.empty() || !seen.insert(pipe).second) continue;
    for (const pid_t pid : pids) {
      // The descriptors of `sudo perf record` are hidden, so there the same job must do.
      const std::string output = target_of(pid, "fd/1");
      if (output.empty() ? ::getpgid(pid) != ::getpgrp() || parent_of(pid) != ::getppid() || !shell_made_our_input()
                         : output != pipe)
        continue;
      const std::string command_line = command_line_of(pid);
      if (writes_a_recording(command_line) && !is_that_of_an_ancestor(command_line)) return true;
      if (std::string input = target_of(pid, "fd/0"); input.starts_with("pipe:")) pipes.push_back(std::move(input));
    }
  }
  return false;
}

}  // namespace perfmill::cli
