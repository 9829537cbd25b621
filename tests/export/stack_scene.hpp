#pragma once

#include <filesystem>
#include <sstream>

#include "support/files.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {

/// A recording with callchains in JIT code, whose functions can have any name.
class StackScene {
 public:
  static constexpr std::int32_t kPid = 7;

  /// Function N is at address_of(N).
  StackScene(const std::vector<std::string>& events, const std::vector<std::string>& functions) {
    for (std::uint64_t id = 1; const std::string& name : events) {
      builder.event({.name = name, .sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN, .ids = {id++}});
    }
    builder.kernel_record(PERF_RECORD_MMAP,
                          builder.encoder().u32(kPid).u32(kPid).u64(0x1000).u64(0x100000).u64(0).cstr("//anon"),
                          {.pid = kPid, .tid = kPid, .time = ++time_}, PERF_RECORD_MISC_USER);
    std::ostringstream map;
    for (std::size_t i = 0; i < functions.size(); ++i)
      map << std::hex << address_of(i) << " 100 " << functions[i] << '\n';
    std::filesystem::create_directory(root / "tmp");
    root.write("tmp/perf-7.map", map.str());
  }

  static std::uint64_t address_of(std::size_t function) { return 0x1000 + 0x100 * function; }

  void rename(std::string_view name) { add_comm(builder, kPid, name, ++time_); }
  /// Innermost first.
  void sample(std::size_t event, std::vector<std::uint64_t> addresses, std::uint64_t period) {
    const std::uint64_t ip = addresses.front();
    addresses.insert(addresses.begin(), PERF_CONTEXT_USER);
    builder.sample(event,
                   {.ip = ip, .pid = kPid, .tid = kPid, .time = ++time_, .period = period, .callchain = addresses});
  }
  /// Gives the recording's path.
  std::string write() const { return root.write("perf.data", builder.build()); }

  RecordingBuilder builder;
  TempDir root;  ///< For `--symfs`.

 private:
  std::uint64_t time_ = 0;
};

inline constexpr auto kAt = StackScene::address_of;

}  // namespace perfmill::test
