// Lists functions by the samples whose stack has them, and those that were in them: top_functions FILE [SYMFS]
#include <algorithm>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "perfmill/named_samples.hpp"

struct Counts {
  std::uint64_t total = 0;
  std::uint64_t self = 0;
};

void count(const perfmill::Stack& stack, std::map<std::string, Counts>& functions) {
  std::set<std::string_view> seen;  // A recursive function counts once.
  for (const perfmill::Location* location : stack.locations) {
    for (const perfmill::Frame& frame : location->frames) {
      const std::string_view name = frame.function.empty() ? "[unknown]" : frame.function;
      if (!seen.insert(name).second) continue;
      Counts& counts = functions[std::string(name)];
      ++counts.total;
      if (seen.size() == 1) ++counts.self;
    }
  }
}

int main(int argc, char** argv) try {
  const auto recording = perfmill::Recording::open(argc > 1 ? argv[1] : "perf.data");
  perfmill::NamedSamples samples(recording, {.symbols = {.symfs = argc > 2 ? argv[2] : ""}});
  std::map<std::string, Counts> functions;
  for (const perfmill::NamedSample& sample : samples) count(sample.stack(), functions);

  std::vector<std::pair<std::string, Counts>> rows(functions.begin(), functions.end());
  std::stable_sort(rows.begin(), rows.end(), [](auto& a, auto& b) { return a.second.total > b.second.total; });
  for (const auto& [name, counts] : rows) {
    std::cout << counts.total << ' ' << counts.self << ' ' << std::quoted(name) << '\n';
  }
  for (const perfmill::BinaryProblem& problem : samples.symbolizer().summary().problems) {
    std::cerr << problem.name << ": " << problem.reason << '\n';
  }
} catch (const perfmill::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
