#pragma once

#include <array>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "samples/site_table.hpp"
#include "symbols/image_cache.hpp"
#include "symbols/stack/dump_gauge.hpp"

namespace perfmill {

namespace samples {

struct ProblemCount {
  /// The processes without a map file share one problem, which then has no one name.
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
  std::unordered_map<const symbols::LoadedImage*, ProblemCount> problems;
  std::array<std::uint64_t, 256> stack_ends{};  ///< By StackEnd.
  symbols::DumpGauge dumps;
};

}  // namespace samples

struct Symbolizer::Shared {
  explicit Shared(symbols::Environment environment) : images(std::move(environment)) {}

  samples::Tally& add_tally() {
    const std::lock_guard lock(mutex);
    return tallies.emplace_back();
  }

  symbols::ImageCache images;
  std::mutex mutex;
  std::deque<samples::Tally> tallies;
  std::shared_ptr<samples::SiteTable> sites = std::make_shared<samples::SiteTable>(images.environment().options);
};

}  // namespace perfmill
