// Counts samples by the name that their thread had at the time: samples_by_thread FILE
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <map>
#include <string>

#include "perfmill/kernel_records.hpp"
#include "perfmill/recording.hpp"
#include "perfmill/sample.hpp"

int main(int argc, char** argv) try {
  const auto recording = perfmill::Recording::open(argc > 1 ? argv[1] : "perf.data");
  std::map<std::int32_t, std::string> names;
  std::map<std::string, std::uint64_t> samples;

  // Causal order puts each sample after the records that name its thread, without sorting samples among themselves.
  for (const perfmill::Record& record : recording.records(perfmill::Order::causal)) {
    if (const auto sample = record.as<perfmill::Sample>()) {
      ++samples[names[sample->tid().value_or(-1)]];
    } else if (const auto comm = record.as<perfmill::Comm>()) {
      names[comm->tid()] = comm->name();
    } else if (const auto fork = record.as<perfmill::Fork>()) {
      names[fork->tid()] = names[fork->parent_tid()];
    }
  }
  for (const auto& [name, count] : samples) std::cout << count << ' ' << std::quoted(name) << '\n';
} catch (const perfmill::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
