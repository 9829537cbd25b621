// Draws a histogram of latency for each level of the memory hierarchy: memory_latency FILE
// Record with: perf mem record COMMAND
#include <bit>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <map>
#include <string>

#include "perfmill/recording.hpp"
#include "perfmill/sample.hpp"

struct Histogram {
  std::uint64_t samples = 0;
  std::map<std::uint64_t, std::uint64_t> buckets;  // By the power of two that they start at.
};

std::string describe(const perfmill::DataSource& source) {
  const std::string operation = source.operation_name();
  const std::string level = source.level_name();
  return (operation.empty() ? "access" : operation) + ", " + (level.empty() ? "unknown level" : level);
}

void draw(const Histogram& histogram) {
  for (const auto& [least, samples] : histogram.buckets) {
    const std::string range =
        least == 0 ? "not measured" : std::to_string(least) + ".." + std::to_string(2 * least - 1);
    const std::string bar(1 + 39 * samples / histogram.samples, '#');
    std::cout << std::setw(14) << range << std::setw(9) << samples << ' ' << bar << '\n';
  }
}

int main(int argc, char** argv) try {
  const auto recording = perfmill::Recording::open(argc > 1 ? argv[1] : "perf.data");
  std::map<std::string, Histogram> levels;

  for (const perfmill::Record& record : recording.records(perfmill::Order::file)) {
    const auto sample = record.as<perfmill::Sample>();
    if (!sample) continue;
    const auto source = sample->data_source();
    const auto weight = sample->weight();  // Usually in cycles. The hardware gives 0 where it does not measure.
    if (!source || !weight) continue;
    Histogram& histogram = levels[describe(*source)];
    ++histogram.samples;
    ++histogram.buckets[std::bit_floor(weight->value)];
  }

  for (const auto& [name, histogram] : levels) {
    std::cout << name << ": " << histogram.samples << '\n';
    draw(histogram);
  }
  for (const perfmill::Damage& damage : recording.damage()) std::cerr << damage.message << '\n';
  if (levels.empty()) std::cerr << "no sample has a weight and a data source: record with perf mem record\n";
  return levels.empty() ? 1 : 0;
} catch (const perfmill::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
