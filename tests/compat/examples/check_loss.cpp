// Fails if a recording is damaged or has lost anything, as a gate before its analysis: check_loss FILE
#include <iostream>

#include "perfmill/recording.hpp"
#include "perfmill/statistics.hpp"

int main(int argc, char** argv) try {
  const auto recording = perfmill::Recording::open(argc > 1 ? argv[1] : "perf.data");
  const perfmill::Statistics statistics = perfmill::collect_statistics(recording);

  for (const perfmill::EventStatistics& event : statistics.events) {
    std::cout << event.name << ": kept " << event.samples << ", lost "
              << (event.lost ? std::to_string(*event.lost) : "an unknown number") << '\n';
  }
  if (!statistics.loss.is_exact) std::cout << "more may be lost: " << statistics.loss.doubt << '\n';
  return statistics.is_complete && statistics.loss.total == 0 ? 0 : 1;
} catch (const perfmill::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
