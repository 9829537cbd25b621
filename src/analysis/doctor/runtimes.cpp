#include <algorithm>
#include <map>

#include "analysis/doctor/checks.hpp"

// The advice that depends on a process's runtime, as docs/recipes.md has it.
namespace perfmill::analysis {

using base::Runtime;

Runtime runtime_behind(const Profile& profile, const std::function<bool(const Profile::Binary&)>& is_meant) {
  struct Code {
    Runtime runtime = Runtime::none;
    bool is_meant = false;
  };
  std::vector<Code> of_binary;
  of_binary.reserve(profile.binaries.size());
  for (const Profile::Binary& binary : profile.binaries)
    of_binary.push_back({base::runtime_of(binary.name), is_meant(binary)});
  if (std::ranges::all_of(of_binary, [](Code code) { return code.runtime == Runtime::none; })) return Runtime::none;
  // The sites themselves are too large to stay in the cache.
  std::vector<Code> of_site;
  of_site.reserve(profile.sites.size());
  for (const Profile::Site& site : profile.sites)
    of_site.push_back(site.binary != Profile::kNone ? of_binary[site.binary] : Code());

  struct Process {
    Runtime runtime = Runtime::none;
    std::uint64_t samples = 0;
  };
  std::map<std::int32_t, Process> processes;
  for (const Profile::Entry& entry : profile.entries) {
    Process& process = processes[profile.threads[entry.thread].pid];
    bool is_met = false;
    for (const Profile::Index site : profile.sites_of(profile.stacks[entry.stack])) {
      is_met = is_met || of_site[site].is_meant;
      if (of_site[site].runtime != Runtime::none) process.runtime = of_site[site].runtime;
    }
    if (is_met) process.samples += entry.samples;
  }
  std::map<Runtime, std::uint64_t> samples{{Runtime::none, 0}};
  for (const auto& [pid, process] : processes) samples[process.runtime] += process.samples;
  return std::ranges::max_element(samples, {}, [](const auto& item) { return item.second; })->first;
}

std::string remedy_for_jit_names(Runtime runtime) {
  const auto how = [runtime] {
    switch (runtime) {
      case Runtime::python:
        return "Run Python with `-X perf_jit`, or before 3.13 with `-X perf`, and keep the file that it writes.";
      case Runtime::java:
        return "Run `jcmd PID Compiler.perfmap` after recording, while the JVM still runs, or start it with "
               "`-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit`.";
      case Runtime::node:
        return "Run Node.js with `--perf-basic-prof` or `--perf-prof`, and keep the file that it writes.";
      case Runtime::dotnet:
        return "Set `DOTNET_PerfMapEnabled=3`, and keep the file that .NET writes.";
      case Runtime::none:
        break;
    }
    return "Have the runtime write a map, as `node --perf-basic-prof`, `python -X perf` and "
           "`jcmd PID Compiler.perfmap` do, and keep it at that path.";
  };
  return std::string(how()) +
         " For a container, run `perfmill pack` before it ends, or give `--symfs` a copy of its root in which the map "
         "is renamed to `tmp/perf-PID.map`, with the host's pid.";
}

std::string remedy_for_jit_stacks(Runtime runtime) {
  if (runtime == Runtime::python) {
    return "With Python 3.13 or later, run `python -X perf_jit` and record with `-k mono --call-graph dwarf,32768`. "
           "`-X perf` works only with `-g`, and an interpreter that was built with `-fno-omit-frame-pointer`. For the "
           "C functions alone, record with `--call-graph dwarf` and without `-X perf`.";
  }
  if (runtime == Runtime::java) return "Start the JVM with `-XX:+PreserveFramePointer`, and record with `-g`.";
  if (runtime != Runtime::none) return "Record with `-g`, as this runtime's code keeps frame pointers.";
  return "Have the runtime keep frame pointers, as Java does with `-XX:+PreserveFramePointer`, and record with `-g`.";
}

}  // namespace perfmill::analysis
