#pragma once

// The kernel's structures as plain values, and their bytes. None of this shares code with the library.

#include <linux/perf_event.h>

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "support/encoder.hpp"

namespace perfmill::test {

// Newer than some systems' <linux/perf_event.h>.
constexpr std::uint64_t kFormatLost = 1 << 4;
constexpr std::uint64_t kBranchCounters = 1 << 19;

// Bits of EventSpec::flags.
constexpr std::uint64_t kAttrInherit = 1 << 1;
constexpr std::uint64_t kAttrFreq = 1 << 10;
constexpr std::uint64_t kAttrSampleIdAll = 1 << 18;
constexpr std::uint64_t kAttrWriteBackward = 1 << 27;
constexpr std::uint64_t kAttrDeferCallchain = std::uint64_t{1} << 38;

constexpr std::uint64_t kUsualFields =
    PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD;

struct EventSpec {
  std::string name;  ///< If no event has one, the recording has no EVENT_DESC.
  std::uint32_t type = PERF_TYPE_HARDWARE;
  std::uint64_t config = 0;
  std::uint64_t period = 1000;
  std::uint64_t sample_type = kUsualFields;
  std::uint64_t read_format = 0;
  std::uint64_t flags = kAttrSampleIdAll;  ///< As a little-endian machine holds them.
  std::uint32_t wakeup = 0;
  std::uint32_t bp_type = 0;
  std::uint64_t config1 = 0;
  std::uint64_t config2 = 0;
  std::uint64_t branch_sample_type = 0;
  std::uint64_t regs_user = 0;
  std::uint32_t stack_user = 0;
  std::int32_t clockid = 0;
  std::uint64_t regs_intr = 0;
  std::vector<std::uint64_t> ids;
};

struct CounterSpec {
  std::uint64_t value = 0;
  std::uint64_t id = 0;
  std::uint64_t lost = 0;
};

struct BranchSpec {
  std::uint64_t from = 0;
  std::uint64_t to = 0;
  std::uint64_t flags = 0;  ///< As a little-endian machine holds them.
  std::uint64_t counters = 0;
};

struct RegistersSpec {
  std::uint64_t abi = PERF_SAMPLE_REGS_ABI_NONE;
  std::vector<std::uint64_t> values;
};

/// Only what the event's sample_type asks for is written.
struct SampleSpec {
  std::uint64_t ip = 0;
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::uint64_t time = 0;
  std::uint64_t addr = 0;
  std::optional<std::uint64_t> id;  ///< By default the event's first.
  std::uint64_t stream_id = 0;
  std::uint32_t cpu = 0;
  std::uint64_t period = 1;
  std::uint64_t time_enabled = 0;
  std::uint64_t time_running = 0;
  std::vector<CounterSpec> counters;
  std::vector<std::uint64_t> callchain;
  std::string raw;  ///< Gets padded as by the kernel.
  std::uint64_t hw_index = 0;
  std::vector<BranchSpec> branches;
  RegistersSpec user_registers;
  std::string user_stack;  ///< Gets padded to the event's stack_user, unless it is empty.
  std::uint64_t weight = 0;
  std::uint64_t data_src = 0;
  std::uint64_t transaction = 0;
  RegistersSpec interrupt_registers;
  std::uint64_t phys_addr = 0;
  std::uint64_t cgroup = 0;
  std::uint64_t data_page_size = 0;
  std::uint64_t code_page_size = 0;
  std::string aux;
  std::uint16_t misc = PERF_RECORD_MISC_USER;
};

/// The sample_id at the end of a kernel record that is no sample.
struct TrailerSpec {
  std::size_t event = 0;
  std::int32_t pid = 0;
  std::int32_t tid = 0;
  std::uint64_t time = 0;
  std::optional<std::uint64_t> id;  ///< By default the event's first.
  std::uint64_t stream_id = 0;
  std::uint32_t cpu = 0;
};

/// A perf_event_attr, cut or padded to `size` bytes.
std::string encode_attr(std::endian order, const EventSpec& event, std::uint32_t size);
/// What follows the record's header.
std::string encode_sample(std::endian order, const EventSpec& event, const SampleSpec& sample);
std::string encode_trailer(std::endian order, const EventSpec& event, const TrailerSpec& trailer);

}  // namespace perfmill::test
