#include <gtest/gtest.h>

#include <array>
#include <bit>

#include "format/random_sample.hpp"
#include "perfmill/kernel_records.hpp"
#include "perfmill/recording.hpp"
#include "perfmill/sample.hpp"
#include "support/files.hpp"
#include "support/recording_builder.hpp"

namespace perfmill::test {
namespace {

template <class T>
std::optional<T> given(std::uint64_t is_recorded, T value) {
  return is_recorded != 0 ? std::optional(value) : std::nullopt;
}

std::vector<std::uint64_t> to_vector(Words words) {
  std::vector<std::uint64_t> values;
  for (const std::uint64_t word : words) values.push_back(word);
  return values;
}

std::string to_text(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

/// What samples and trailers both have.
void expect_context(const Record& got, std::uint64_t type, const SampleSpec& built) {
  EXPECT_EQ(got.pid(), given(type & PERF_SAMPLE_TID, built.pid));
  EXPECT_EQ(got.tid(), given(type & PERF_SAMPLE_TID, built.tid));
  EXPECT_EQ(got.time(), given(type & PERF_SAMPLE_TIME, built.time));
  EXPECT_EQ(got.id(), given(type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER), *built.id));
  EXPECT_EQ(got.stream_id(), given(type & PERF_SAMPLE_STREAM_ID, built.stream_id));
  EXPECT_EQ(got.cpu(), given(type & PERF_SAMPLE_CPU, built.cpu));
}

void expect_words(const Sample& got, const EventSpec& event, const SampleSpec& built) {
  const std::uint64_t type = event.sample_type;
  const Record& record = got.record();
  EXPECT_EQ(std::tuple(got.pid(), got.tid(), got.time(), got.id(), got.stream_id(), got.cpu()),
            std::tuple(record.pid(), record.tid(), record.time(), record.id(), record.stream_id(), record.cpu()));
  EXPECT_EQ(got.format().bits(), type);
  EXPECT_EQ(static_cast<int>(record.cpu_mode()), built.misc & PERF_RECORD_MISC_CPUMODE_MASK);
  EXPECT_EQ(got.is_exact_ip(), (built.misc & PERF_RECORD_MISC_EXACT_IP) != 0);
  EXPECT_EQ(got.ip(), given(type & PERF_SAMPLE_IP, built.ip));
  EXPECT_EQ(got.addr(), given(type & PERF_SAMPLE_ADDR, built.addr));
  EXPECT_EQ(got.recorded_period(), given(type & PERF_SAMPLE_PERIOD, built.period));
  EXPECT_EQ(got.period(), type & PERF_SAMPLE_PERIOD ? built.period : event.period);
  EXPECT_EQ(got.phys_addr(), given(type & PERF_SAMPLE_PHYS_ADDR, built.phys_addr));
  EXPECT_EQ(got.cgroup(), given(type & PERF_SAMPLE_CGROUP, built.cgroup));
  EXPECT_EQ(got.data_page_size(), given(type & PERF_SAMPLE_DATA_PAGE_SIZE, built.data_page_size));
  EXPECT_EQ(got.code_page_size(), given(type & PERF_SAMPLE_CODE_PAGE_SIZE, built.code_page_size));
  EXPECT_EQ(got.data_source() ? std::optional(got.data_source()->word()) : std::nullopt,
            given(type & PERF_SAMPLE_DATA_SRC, built.data_src));
  EXPECT_EQ(got.transaction() ? std::optional(got.transaction()->word) : std::nullopt,
            given(type & PERF_SAMPLE_TRANSACTION, built.transaction));
}

void expect_weight(const std::optional<Weight>& got, std::uint64_t type, std::uint64_t built) {
  ASSERT_EQ(got.has_value(), (type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)) != 0);
  if (!got) return;
  const std::uint64_t is_struct = type & PERF_SAMPLE_WEIGHT_STRUCT;
  EXPECT_EQ(got->value, is_struct ? built & 0xffffffff : built);
  EXPECT_EQ(got->instruction_latency, given(is_struct, static_cast<std::uint16_t>(built >> 32)));
  EXPECT_EQ(got->third, given(is_struct, static_cast<std::uint16_t>(built >> 48)));
}

void expect_counters(const Counters& got, const EventSpec& event, const SampleSpec& built) {
  const bool is_recorded = (event.sample_type & PERF_SAMPLE_READ) != 0;
  const std::uint64_t format = is_recorded ? event.read_format : 0;
  EXPECT_EQ(got.time_enabled(), given(format & PERF_FORMAT_TOTAL_TIME_ENABLED, built.time_enabled));
  EXPECT_EQ(got.time_running(), given(format & PERF_FORMAT_TOTAL_TIME_RUNNING, built.time_running));
  ASSERT_EQ(got.size(), is_recorded ? built.counters.size() : 0);
  for (std::size_t i = 0; i < got.size(); ++i) {
    EXPECT_EQ(got[i].value, built.counters[i].value);
    EXPECT_EQ(got[i].id, given(format & PERF_FORMAT_ID, built.counters[i].id));
    EXPECT_EQ(got[i].lost, given(format & kFormatLost, built.counters[i].lost));
  }
}

void expect_branch(const Branch& got, std::uint64_t format, const BranchSpec& built) {
  const auto bits = [&](unsigned first, unsigned width) { return built.flags >> first & ((1U << width) - 1); };
  EXPECT_EQ(got.from(), built.from);
  EXPECT_EQ(got.to(), built.to);
  EXPECT_EQ(got.mispredicted(), bits(0, 1) != 0);
  EXPECT_EQ(got.predicted(), bits(1, 1) != 0);
  EXPECT_EQ(got.in_transaction(), bits(2, 1) != 0);
  EXPECT_EQ(got.aborted(), bits(3, 1) != 0);
  EXPECT_EQ(got.cycles(), bits(4, 16));
  EXPECT_EQ(static_cast<unsigned>(got.type()), bits(20, 4) == 15 ? 16 + bits(26, 4) : bits(20, 4));
  EXPECT_EQ(static_cast<unsigned>(got.speculation()), bits(24, 2));
  EXPECT_EQ(static_cast<unsigned>(got.privilege()), bits(30, 3));
  EXPECT_EQ(got.not_taken(), bits(33, 1) != 0);
  EXPECT_EQ(got.counters(), given(format & kBranchCounters, built.counters));
}

void expect_branches(const BranchStack& got, const EventSpec& event, const SampleSpec& built) {
  const std::uint64_t format = event.sample_type & PERF_SAMPLE_BRANCH_STACK ? event.branch_sample_type : 0;
  EXPECT_EQ(got.hardware_index(), given(format & PERF_SAMPLE_BRANCH_HW_INDEX, built.hw_index));
  ASSERT_EQ(got.size(), format != 0 ? built.branches.size() : 0);
  for (std::size_t i = 0; i < got.size(); ++i) expect_branch(got[i], format, built.branches[i]);
}

void expect_registers(const std::optional<Registers>& got, std::uint64_t is_recorded, std::uint64_t mask,
                      const RegistersSpec& built) {
  ASSERT_EQ(got.has_value(), is_recorded != 0);
  if (!got) return;
  EXPECT_EQ(static_cast<std::uint64_t>(got->abi), built.abi);
  ASSERT_EQ(to_vector(got->values), built.values);
  auto value = built.values.begin();
  for (unsigned number = 0; number < 64; ++number) {
    const bool is_there = !built.values.empty() && (mask >> number & 1) != 0;
    EXPECT_EQ(got->get(number), is_there ? std::optional(*value++) : std::nullopt);
  }
}

void expect_stack(const std::optional<UserStack>& got, const EventSpec& event, const std::string& built) {
  ASSERT_EQ(got.has_value(), (event.sample_type & PERF_SAMPLE_STACK_USER) != 0);
  if (!got) return;
  EXPECT_EQ(to_text(got->bytes), built);
  EXPECT_EQ(got->capacity, built.empty() ? 0 : event.stack_user);
}

void expect_sample(const Sample& got, const EventSpec& event, const SampleSpec& built) {
  const std::uint64_t type = event.sample_type;
  expect_words(got, event, built);
  expect_weight(got.weight(), type, built.weight);
  expect_counters(got.counters(), event, built);
  expect_branches(got.branches(), event, built);
  expect_registers(got.user_registers(), type & PERF_SAMPLE_REGS_USER, event.regs_user, built.user_registers);
  expect_registers(got.interrupt_registers(), type & PERF_SAMPLE_REGS_INTR, event.regs_intr, built.interrupt_registers);
  expect_stack(got.user_stack(), event, built.user_stack);
  EXPECT_EQ(to_vector(got.callchain()), type & PERF_SAMPLE_CALLCHAIN ? built.callchain : std::vector<std::uint64_t>());
  EXPECT_EQ(to_text(got.raw()), type & PERF_SAMPLE_RAW ? built.raw : "");
  EXPECT_EQ(to_text(got.aux()), type & PERF_SAMPLE_AUX ? built.aux : "");
}

struct Written {
  std::size_t event = 0;
  bool is_sample = true;  ///< Otherwise a COMM record, with the same values in its trailer.
  SampleSpec values;
};

Written write_record(RecordingBuilder& builder, Random& random, const std::vector<EventSpec>& events) {
  const std::size_t event = random.below(events.size());
  const SampleSpec values = random_sample(random, events[event]);
  const bool is_sample = !random.one_in(4);
  if (is_sample) {
    builder.sample(event, values);
  } else {
    builder.kernel_record(PERF_RECORD_COMM, builder.encoder().u32(1).u32(2).cstr("a name"),
                          {event, values.pid, values.tid, values.time, values.id, values.stream_id, values.cpu});
  }
  return {event, is_sample, values};
}

void expect_record(const Record& got, const EventSpec& event, const Written& written) {
  SCOPED_TRACE(testing::Message() << "record at " << got.offset() << ", sample_type " << std::hex << event.sample_type);
  ASSERT_EQ(got.type(), written.is_sample ? RecordType::sample : RecordType::comm);
  ASSERT_NE(got.event(), nullptr);
  ASSERT_EQ(got.event()->index(), written.event);
  expect_context(got, event.sample_type, written.values);
  if (written.is_sample) {
    expect_sample(got.as<Sample>().value(), event, written.values);
  } else {
    EXPECT_EQ(got.as<Comm>().value().name(), "a name");
  }
}

class SampleProperty : public testing::TestWithParam<std::endian> {
 protected:
  /// Each event has a random format, with the `always` fields and without the `never` ones.
  static void check(std::uint64_t seed, std::size_t event_count, std::uint64_t always, std::uint64_t never) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Random random(seed);
    RecordingBuilder builder({.order = GetParam(), .pipe = random.one_in(2)});
    std::vector<EventSpec> events;
    for (std::size_t i = 0; i < event_count; ++i) {
      EventSpec& event = events.emplace_back(random_event(random));
      event.sample_type = (event.sample_type | always) & ~never;
      event.ids = {5000 + i, 6000 + i};  // No other field holds such a value.
      builder.event(event);
    }
    std::array<Written, 16> written;
    for (Written& record : written) record = write_record(builder, random, events);

    const std::string bytes = builder.build();
    const Recording recording = Recording::open_memory(bytes_of(bytes));
    std::size_t count = 0;
    for (const Record& record : recording.records(Order::file)) {
      if (record.type() >= RecordType{64}) continue;
      const Written& next = written.at(count++);
      expect_record(record, events[next.event], next);
    }
    EXPECT_EQ(count, written.size());
    EXPECT_TRUE(recording.is_complete());
  }
};

TEST_P(SampleProperty, OneEventOfAnyFormat) {
  for (std::uint64_t seed = 1; seed <= 400 && !HasFailure(); ++seed) check(seed, 1, 0, 0);
}

TEST_P(SampleProperty, MixedFormatsWithIdentifier) {
  for (std::uint64_t seed = 1001; seed <= 1200 && !HasFailure(); ++seed) {
    check(seed, 2 + seed % 4, PERF_SAMPLE_IDENTIFIER, 0);
  }
}

TEST_P(SampleProperty, MixedFormatsWithoutIdentifier) {
  for (std::uint64_t seed = 2001; seed <= 2200 && !HasFailure(); ++seed) {
    check(seed, 2 + seed % 4, PERF_SAMPLE_ID, PERF_SAMPLE_IDENTIFIER);
  }
}

INSTANTIATE_TEST_SUITE_P(ByteOrders, SampleProperty, testing::Values(std::endian::little, std::endian::big),
                         [](const auto& test) { return test.param == std::endian::big ? "Big" : "Little"; });

}  // namespace
}  // namespace perfmill::test
