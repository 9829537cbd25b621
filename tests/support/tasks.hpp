#pragma once

#include "support/recording_builder.hpp"

// The records that tell of tasks, for single-threaded processes.
namespace perfmill::test {

inline void add_comm(RecordingBuilder& builder, std::int32_t pid, std::string_view name, std::uint64_t time) {
  const auto id = static_cast<std::uint32_t>(pid);
  builder.kernel_record(PERF_RECORD_COMM, builder.encoder().u32(id).u32(id).cstr(name),
                        {.pid = pid, .tid = pid, .time = time});
}

inline void add_fork(RecordingBuilder& builder, std::uint32_t child, std::uint32_t parent, std::uint64_t time) {
  builder.kernel_record(PERF_RECORD_FORK, builder.encoder().u32(child).u32(parent).u32(child).u32(parent).u64(time),
                        {.time = time});
}

inline void add_sample(RecordingBuilder& builder, std::int32_t pid, std::uint64_t time, std::uint32_t cpu = 0) {
  builder.sample(0, {.pid = pid, .tid = pid, .time = time, .cpu = cpu});
}

}  // namespace perfmill::test
