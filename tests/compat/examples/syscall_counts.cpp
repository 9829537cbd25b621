// Counts system calls by number, from a tracepoint's field: syscall_counts FILE
// Record with: perf record -e raw_syscalls:sys_enter COMMAND
#include <cstdint>
#include <iostream>
#include <map>

#include "perfmill/recording.hpp"
#include "perfmill/sample.hpp"

int main(int argc, char** argv) try {
  const auto recording = perfmill::Recording::open(argc > 1 ? argv[1] : "perf.data");
  std::map<std::int64_t, std::uint64_t> calls;

  for (const perfmill::Record& record : recording.records(perfmill::Order::file)) {
    const auto sample = record.as<perfmill::Sample>();
    if (!sample || sample->event().name() != "raw_syscalls:sys_enter") continue;
    if (const auto number = sample->field("id")) ++calls[number->as_signed()];
  }
  for (const auto& [number, count] : calls) std::cout << "syscall " << number << ": " << count << '\n';
} catch (const perfmill::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
