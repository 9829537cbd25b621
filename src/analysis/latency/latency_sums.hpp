#pragma once

#include <memory>

#include "perfmill/latency.hpp"

namespace perfmill::analysis {

/// Sums spans into a LatencyReport. The arguments must outlive it.
class LatencySums {
 public:
  LatencySums(const Recordings& recordings, const LatencyOptions& options);
  LatencySums(const LatencySums&) = delete;
  LatencySums& operator=(const LatencySums&) = delete;
  ~LatencySums();

  void add(const Span& span, const Recordings::Run& run);
  /// Fills the members that SpanSummary lacks.
  void finish(LatencyReport& report);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace perfmill::analysis
