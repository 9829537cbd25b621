#pragma once

#include "format/writer/sections.hpp"
#include "perfmill/sample.hpp"

// What has to be stored anew when samples are cut from a recording.
namespace perfmill::format {

Body encode_build_ids(std::span<const BuildIdEntry> entries, std::endian order);
Body encode_sample_times(const SampleTimes& times, std::endian order);

/// Replaces `bytes` with the sample, which gets one of `values` for each of its counters.
void rewrite_counters(const Sample& sample, std::span<const std::uint64_t> values, Body& bytes);

}  // namespace perfmill::format
