#pragma once

#include <array>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "samples/site_table.hpp"
#include "samples/walk_tally.hpp"
#include "symbols/image_cache.hpp"
#include "symbols/stack/dump_gauge.hpp"

namespace perfmill {

namespace samples {

/// Throws Error (io) if a file or directory that the options name cannot be read.
symbols::Environment environment_of(const Recording& recording, const SymbolOptions& options);

struct ProblemCount {
  void add(const BinaryProblem& other) {
    // The processes without a map file share one problem, which then has no one name.
    const std::string name = problem.name.empty() || problem.name == other.name ? other.name : "/tmp/perf-PID.map";
    problem = {name, other.kind, other.status, other.reason, problem.samples + other.samples};
  }

  BinaryProblem problem;
  std::uint64_t last_sample = 0;
};

/// What one resolver has counted for the summary, in cache lines of its own.
struct alignas(128) Tally {
  std::uint64_t samples = 0;
  std::unordered_map<const void*, ProblemCount> problems;  ///< By their LoadedImage or Shortfall.
  std::array<std::uint64_t, 256> stack_ends{};             ///< By StackEnd.
  symbols::DumpGauge dumps;
  WalkTally walks;
};

}  // namespace samples

struct Symbolizer::Shared {
  explicit Shared(symbols::Environment environment) : images(std::move(environment)) {}

  samples::Tally& add_tally() {
    const std::lock_guard lock(mutex);
    return tallies.emplace_back();
  }

  symbols::ImageCache images;
  std::optional<FullDumps> packed_dumps;  ///< What the packed recordings remember.
  bool has_moved_on = false;
  std::mutex mutex;
  std::deque<samples::Tally> tallies;
  std::shared_ptr<samples::SiteTable> sites = std::make_shared<samples::SiteTable>(images.environment().options);
};

}  // namespace perfmill
