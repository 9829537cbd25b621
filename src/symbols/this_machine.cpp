#include "symbols/this_machine.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <ctime>

#include "base/parse.hpp"
#include "format/salvage/kernel_identity.hpp"
#include "symbols/text_file.hpp"

namespace perfmill::symbols {
namespace {

std::vector<std::byte> read_build_id(const std::string& path) {
  const std::string notes = read_whole_file(path).value_or("");
  const Bytes id = format::build_id_in_notes(std::as_bytes(std::span(notes)));
  return {id.begin(), id.end()};
}

/// From /proc/PID/stat, whose fields follow a name that may hold anything.
std::optional<std::int64_t> start_ticks(std::string_view stat) {
  constexpr int kFieldsBefore = 20;  // Counting the name's closing parenthesis.
  const std::size_t name_end = stat.rfind(')');
  if (name_end == std::string_view::npos) return std::nullopt;
  stat.remove_prefix(name_end);
  for (int i = 0; i < kFieldsBefore; ++i) take_word(stat);
  return base::to_number<std::int64_t>(take_word(stat), 10);
}

std::string innermost_pid(std::string_view status, std::int32_t pid) {
  const std::string_view pids = base::line_after(status, "NSpid:");
  return pids.empty() ? std::to_string(pid) : std::string(pids.substr(pids.find_last_of(" \t") + 1));
}

}  // namespace

std::string host_name() {
  utsname names{};
  return ::uname(&names) == 0 ? std::data(names.nodename) : "";
}

std::int64_t boot_time() {
  timespec uptime{};
  ::clock_gettime(CLOCK_BOOTTIME, &uptime);
  return std::time(nullptr) - uptime.tv_sec;
}

std::optional<LiveProcess> live_process(std::int32_t pid) {
  const std::string directory = "/proc/" + std::to_string(pid);
  const auto ticks = start_ticks(read_whole_file(directory + "/stat").value_or(""));
  if (!ticks) return std::nullopt;
  return LiveProcess{boot_time() + *ticks / ::sysconf(_SC_CLK_TCK),
                     innermost_pid(read_whole_file(directory + "/status").value_or(""), pid)};
}

RunningKernel RunningKernel::here() {
  utsname names{};
  ::uname(&names);
  return {.host = std::data(names.nodename), .release = std::data(names.release), .booted_at = boot_time()};
}

std::vector<std::byte> RunningKernel::build_id() const { return read_build_id(root + "/sys/kernel/notes"); }

std::vector<std::byte> RunningKernel::build_id(std::string_view module) const {
  if (module.size() < 2 || module.find('/') != std::string_view::npos) return {};
  const std::string name(module.substr(1, module.size() - 2));
  return read_build_id(root + "/sys/module/" + name + "/notes/.note.gnu.build-id");
}

}  // namespace perfmill::symbols
