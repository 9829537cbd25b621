#pragma once

#include <cstdint>

#include "perfmill/kernel_records.hpp"

namespace perfmill::ctf {

/// The event that holds the loss of a stream which has no other: see Stream.
inline constexpr const char* kLossEventName = "perf_loss";

/// perf's exit totals are not among these: they repeat what LOST records say, and have no time.
inline std::uint64_t loss_told_by(const Record& record) {
  if (const auto lost = record.as<Lost>()) return lost->count();
  const auto samples = record.as<LostSamples>();
  return samples && samples->cause() == LostSamples::Cause::hardware ? samples->count() : 0;
}

}  // namespace perfmill::ctf
