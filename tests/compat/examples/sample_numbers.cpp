// Sums samples and periods by event, and counts samples by the function of their stack's number:
// sample_numbers FILE [SYMFS]
#include <cstdint>
#include <iostream>
#include <map>
#include <string>
#include <utility>

#include "perfmill/named_samples.hpp"

int main(int argc, char** argv) {
  const auto recording = perfmill::Recording::open(argv[1]);
  perfmill::NamedSamples samples = recording.samples({.symbols = {.symfs = argc > 2 ? argv[2] : ""}});
  std::map<std::string, std::pair<std::uint64_t, std::uint64_t>> events;
  std::map<perfmill::StackId, std::uint64_t> stacks;
  for (const perfmill::NamedSample& sample : samples) {
    auto& [count, period] = events[std::string(sample.event().name())];
    ++count;
    period += sample.period();
    ++stacks[sample.stack_id()];
  }

  std::map<std::string, std::uint64_t> functions;
  for (const auto& [stack, count] : stacks) {
    functions[std::string(samples.site(samples.sites_of(stack).at(0)).symbol)] += count;
  }
  for (const auto& [name, sums] : events)
    std::cout << "event " << name << ' ' << sums.first << ' ' << sums.second << '\n';
  for (const auto& [name, count] : functions) std::cout << "function \"" << name << "\" " << count << '\n';
  std::cout << "lost " << samples.summary().statistics.loss.total << '\n';
}
