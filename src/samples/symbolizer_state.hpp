#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "symbols/image_cache.hpp"
#include "symbols/stack/dump_gauge.hpp"

namespace perfmill {

namespace symbols {

struct ProblemCount {
  /// Only the processes without a map file bring several names to one problem.
  void add(const std::string& other, BinaryKind its_kind) {
    name = name.empty() || name == other ? other : "/tmp/perf-PID.map";
    kind = its_kind;
  }

  std::string name;
  BinaryKind kind{};
  std::uint64_t samples = 0;
  std::uint64_t last_sample = 0;
};

/// What one resolver has counted for the summary, in cache lines of its own.
struct alignas(128) Tally {
  std::uint64_t samples = 0;
  std::unordered_map<const LoadedImage*, ProblemCount> problems;
  std::array<std::uint64_t, 256> stack_ends{};  ///< By StackEnd.
  DumpGauge dumps;
};

}  // namespace symbols

struct Symbolizer::Shared {
  explicit Shared(symbols::Environment environment) : images(std::move(environment)) {}

  symbols::Tally& add_tally() {
    const std::lock_guard lock(mutex);
    ++resolvers;
    return tallies.emplace_back();
  }

  symbols::ImageCache images;
  std::mutex mutex;
  std::deque<symbols::Tally> tallies;
  std::atomic<std::size_t> resolvers = 0;
};

}  // namespace perfmill
