#include "pgo/stepped_program.hpp"

#include <sys/ptrace.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>

#include "support/process.hpp"
#include "support/recording_builder.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

/// Where the child stops next.
std::uint64_t resume(int pid, bool for_one_step) {
  int status = 0;
  ::ptrace(for_one_step ? PTRACE_SINGLESTEP : PTRACE_CONT, pid, nullptr, nullptr);
  if (::waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status)) throw std::runtime_error("the program ended early");
#ifdef __x86_64__
  user_regs_struct registers{};
  ::ptrace(PTRACE_GETREGS, pid, nullptr, &registers);
  return registers.rip;
#else
  throw std::runtime_error("only x86-64 can be stepped");
#endif
}

std::uint64_t from_hex(const std::string& text) { return std::stoull(text, nullptr, 16); }

/// What lies between a file offset in the code and its linked address.
std::uint64_t code_bias_of(const std::string& path) {
  for (const std::string& line : lines_of(run({"readelf", "-lW", path}).out)) {
    std::string type;
    std::string offset;
    std::string address;
    std::istringstream(line) >> type >> offset >> address;
    if (type == "LOAD" && line.find("R E") != std::string::npos) return from_hex(address) - from_hex(offset);
  }
  throw std::runtime_error(path + " has no code");
}

}  // namespace

SteppedProgram::SteppedProgram(const TempDir& directory, const std::string& name) {
  constexpr long kBreakpoint = 0xcc;
  const std::string path = directory / name;
  const int pid = ::fork();
  if (pid == 0) {
    if (::ptrace(PTRACE_TRACEME, 0, nullptr, nullptr) == 0) ::execl(path.c_str(), path.c_str(), nullptr);
    ::_exit(127);
  }
  int status = 0;
  if (pid < 0 || ::waitpid(pid, &status, 0) != pid || !WIFSTOPPED(status))
    throw std::runtime_error("cannot trace " + path);
  for (std::uint64_t at = resume(pid, false);; at = resume(pid, true)) {
    steps.push_back({.address = at});
    if ((::ptrace(PTRACE_PEEKTEXT, pid, at, nullptr) & 0xff) == kBreakpoint) break;
  }
  read_maps(pid, directory);
  ::kill(pid, SIGKILL);
  ::waitpid(pid, &status, 0);

  for (const Map& map : maps_) describe(map);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (steps[index].binary.empty()) throw std::runtime_error("the program left its own code");
    if (steps[index].is_taken_branch) branches.push_back(index);
  }
}

void SteppedProgram::read_maps(int pid, const TempDir& directory) {
  std::ifstream maps("/proc/" + std::to_string(pid) + "/maps");
  for (std::string line; std::getline(maps, line);) {
    const std::size_t path = line.find(std::filesystem::canonical(directory.path()).string());
    if (path == std::string::npos || line.find(" r-xp ") == std::string::npos) continue;
    maps_.push_back({from_hex(line), from_hex(line.substr(line.find('-') + 1)),
                     from_hex(line.substr(line.find(" r-xp ") + 6)), line.substr(path)});
  }
}

void SteppedProgram::describe(const Map& map) {
  std::map<std::uint64_t, std::string> functions;  // By the address of each instruction.
  std::string function;
  for (const std::string& line : lines_of(run({"objdump", "-d", "--no-show-raw-insn", map.path}).out)) {
    if (line.ends_with(">:")) function = line.substr(line.find('<'));
    if (line.find(":\t") != std::string::npos) functions[from_hex(line)] = function;
  }
  const std::uint64_t bias = code_bias_of(map.path);
  for (std::size_t index = 0; index < steps.size(); ++index) {
    Step& step = steps[index];
    if (step.address < map.start || step.address >= map.end) continue;
    step.binary = std::filesystem::path(map.path).filename();
    step.file_offset = step.address - map.start + map.offset;
    step.linked = step.file_offset + bias;
    step.function = functions.at(step.linked);
    const auto next = functions.upper_bound(step.linked);
    step.is_taken_branch =
        index + 1 < steps.size() &&
        (next == functions.end() || steps[index + 1].address - step.address != next->first - step.linked);
  }
}

std::string SteppedProgram::recording(std::size_t depth) const {
  constexpr std::int32_t kPid = 4242;
  RecordingBuilder builder;
  builder.event({.name = "cycles:u",
                 .sample_type = kUsualFields | PERF_SAMPLE_BRANCH_STACK,
                 .branch_sample_type = PERF_SAMPLE_BRANCH_ANY | PERF_SAMPLE_BRANCH_USER,
                 .ids = {1}});
  add_comm(builder, kPid, "app", 1);
  for (const Map& map : maps_) {
    Encoder body = builder.encoder();
    body.u32(kPid).u32(kPid).u64(map.start).u64(map.end - map.start).u64(map.offset);
    body.u32(0).u32(0).u64(0).u64(0).u32(5).u32(2).cstr(map.path);  // No inode; readable, executable and private.
    builder.kernel_record(PERF_RECORD_MMAP2, body, {.pid = kPid, .tid = kPid, .time = 2}, PERF_RECORD_MISC_USER);
  }
  for (std::size_t first = 0; first < branches.size(); first += depth) {
    SampleSpec sample{.pid = kPid, .tid = kPid, .time = 10 + first};
    for (std::size_t branch = std::min(first + depth, branches.size()); branch-- > first;) {
      const std::size_t step = branches[branch];
      sample.branches.push_back({steps[step].address, steps[step + 1].address, is_mispredicted(branch) ? 1U : 2U});
    }
    sample.ip = sample.branches.front().to;
    builder.sample(0, sample);
  }
  return builder.build();
}

}  // namespace perfmill::test
