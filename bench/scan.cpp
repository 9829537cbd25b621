// The library's row of the benchmark: one thread, time order, summing ip and every callchain entry.
// rust-peer/ does the same work and prints the same line.
#include <cstdint>
#include <iostream>

#include "perfmill/recording.hpp"
#include "perfmill/sample.hpp"

int main(int argc, char** argv) try {
  if (argc != 2) {
    std::cerr << "usage: scan FILE\n";
    return 2;
  }
  std::uint64_t samples = 0;
  std::uint64_t ips = 0;
  std::uint64_t callchains = 0;
  const auto recording = perfmill::Recording::open(argv[1]);
  for (const perfmill::Record& record : recording.records(perfmill::Order::time)) {
    if (const auto sample = record.as<perfmill::Sample>()) {
      ++samples;
      ips += sample->ip().value_or(0);
      for (const std::uint64_t entry : sample->callchain()) callchains += entry;
    }
  }
  std::cout << "samples " << samples << " ips " << ips << " callchains " << callchains << '\n';
} catch (const perfmill::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
