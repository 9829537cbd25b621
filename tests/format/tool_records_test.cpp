// The values for bundled recordings are those that perf 7.2 prints.

#include "perfmill/tool_records.hpp"

#include <gmock/gmock.h>

#include "format/stored_records.hpp"
#include "perfmill/metadata.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;

TEST(ToolRecords, MapsOfABigEndianMachine) {
  const StoredRecords records("s390x-mixed.data");
  const auto index = records.at_offset<IdIndex>(0x278);
  ASSERT_EQ(index.size(), 6U);
  EXPECT_EQ(std::tuple(index[1].id, index[1].buffer, index[1].cpu, index[1].tid), std::tuple(125U, 1U, 1U, 182));
  EXPECT_FALSE(index[1].machine_pid);
  ASSERT_EQ(records.nth<ThreadMap>().size(), 1U);
  EXPECT_EQ(records.nth<ThreadMap>()[0].tid, 182);
  EXPECT_EQ(records.nth<CpuMap>().cpus().value().to_string(), "0-1");
  EXPECT_EQ(records.all<FinishedInit>().size(), 1U);
  EXPECT_FALSE(records.all<FinishedRound>().empty());
}

TEST(ToolRecords, EventUpdates) {
  const StoredRecords records("x86_64-stat-pipe.data");
  EXPECT_EQ(records.nth<EventUpdate>(0).id(), 2329U);
  EXPECT_EQ(records.nth<EventUpdate>(0).unit(), "msec");
  EXPECT_FALSE(records.nth<EventUpdate>(0).name());
  EXPECT_EQ(records.nth<EventUpdate>(1).scale(), 1e-6);
  EXPECT_EQ(records.nth<EventUpdate>(2).cpus().value().to_string(), "0-3");
  EXPECT_EQ(records.nth<EventUpdate>(3).name(), "cpu-clock");
}

TEST(ToolRecords, CountsOfABigEndianMachine) {
  const StoredRecords records("s390x-stat-pipe.data");
  const auto stat = records.nth<Stat>();
  EXPECT_EQ(std::tuple(stat.value(), stat.time_enabled(), stat.time_running()),
            std::tuple(112354525U, 113090506U, 113090506U));
  EXPECT_EQ(records.nth<StatRound>().kind(), StatRound::Kind::interval);
  EXPECT_EQ(records.nth<StatRound>().elapsed(), 106254357U);
}

TEST(ToolRecords, BuildIds) {
  const StoredRecords records("x86_64-inject-buildid.data");
  std::map<std::string_view, std::string> ids;
  for (const HeaderBuildId& entry : records.all<HeaderBuildId>()) ids[entry.path()] = hex_digits_of(entry.build_id());
  EXPECT_EQ(ids["/opt/w/life"], "f358d0267dfbc8433cd97024d35410abbfb9a711");
  EXPECT_EQ(ids["/opt/w/libbeta.so"], "1335e0a256c940e338cf5076b697d0c8ffd51888");
}

TEST(ToolRecords, Schedstat) {
  const StoredRecords records("x86_64-schedstat.data");
  const auto line = records.at_offset<SchedstatCpu>(0x180);
  EXPECT_EQ(std::tuple(line.cpu(), line.version(), line.jiffies()), std::tuple(1U, 17U, 0xffff4d61U));
  const SchedstatCpu::Counts counts = line.counts().value();
  EXPECT_EQ(std::tuple(counts.schedules, counts.schedules_to_idle, counts.wakeups, counts.local_wakeups),
            std::tuple(409U, 197U, 173U, 75U));
  EXPECT_EQ(std::tuple(counts.running_ns, counts.waiting_ns, counts.timeslices),
            std::tuple(34865879721U, 1113024983U, 5066U));

  const auto columns = records.at_offset<SchedstatDomain>(0xb0).columns();
  ASSERT_EQ(columns.size(), 45U);
  EXPECT_EQ(std::tuple(columns[11], columns[12], columns[42]), std::tuple(92U, 91U, 53U));
}

TEST(ToolRecords, CompressedPayloadsStartAZstdFrame) {
  for (const char* name : {"x86_64-zstd.data", "x86_64-zstd-perf61.data", "s390x-zstd.data"}) {
    const StoredRecords records(name);
    EXPECT_EQ(hex_digits_of(records.nth<Compressed>().payload().first(4)), "28b52ffd") << name;
  }
}

class BuiltToolRecords : public InEitherByteOrder {};
INSTANTIATE_TEST_SUITE_P(, BuiltToolRecords, both_byte_orders(), byte_order_name);

TEST_P(BuiltToolRecords, HeadersOfAStream) {
  RecordingBuilder stream({.order = GetParam(), .pipe = true, .attr_size = 200});
  stream.event({.config = 5, .ids = {7, 8}}).feature(3, body().str("host"));
  stream.tracing_data({}).raw_record(65, body().u64(5).cstr("misses").align());
  const StoredRecords records(stream);

  const auto declaration = records.nth<HeaderAttr>();
  EXPECT_EQ(declaration.attr().config(), 5U);
  EXPECT_EQ(declaration.attr().bytes().size(), 200U);
  EXPECT_THAT(values_of(declaration.ids()), ElementsAre(7, 8));
  EXPECT_EQ(records.nth<HeaderFeature>().feature(), Feature::hostname);
  EXPECT_EQ(text_of(records.nth<HeaderFeature>().payload()), body().str("host").data());
  EXPECT_FALSE(records.nth<HeaderFeature>().is_end_marker());
  EXPECT_THAT(text_of(records.nth<HeaderTracingData>().payload()), testing::StartsWith("\x17\x08\x44tracing"));
  EXPECT_EQ(records.nth<HeaderEventType>().config(), 5U);
  EXPECT_EQ(records.nth<HeaderEventType>().name(), "misses");
}

TEST_P(BuiltToolRecords, BuildIdOfStatedSize) {
  builder.raw_record(67, body().u32(-1).bytes("abcd").zeros(16).u8(4).zeros(3).cstr("/a"), 1 << 15 | 2);
  const StoredRecords records(builder);
  const auto entry = records.nth<HeaderBuildId>();
  EXPECT_EQ(std::tuple(entry.machine_pid(), text_of(entry.build_id()), entry.path()), std::tuple(-1, "abcd", "/a"));
}

TEST_P(BuiltToolRecords, IdIndexWithGuests) {
  builder.raw_record(69, body().u64(2).words({7, 0, -1ULL, -1ULL, 7, 1, 2, 3}).words({0, -1ULL, 900, 4}));
  const StoredRecords records(builder);
  const auto index = records.nth<IdIndex>();
  EXPECT_FALSE(index[0].cpu || index[0].tid || index[0].machine_pid || index[0].virtual_cpu);
  EXPECT_EQ(std::tuple(index[1].cpu, index[1].tid, index[1].machine_pid, index[1].virtual_cpu),
            std::tuple(2U, 3, 900, 4U));
}

TEST_P(BuiltToolRecords, AuxtraceWithItsPayload) {
  builder.raw_record(70, body().u32(4).u32(0).words({10, 11}));
  builder.raw_record(71, body().words({8, 0x4000, 99}).u32(2).u32(-1).u32(3).u32(0)).raw_bytes("12345678");
  const StoredRecords records(builder.finished_round());
  EXPECT_EQ(records.nth<AuxtraceInfo>().kind(), AuxtraceKind::arm_spe);
  EXPECT_THAT(values_of(records.nth<AuxtraceInfo>().parameters()), ElementsAre(10, 11));
  const auto trace = records.nth<Auxtrace>();
  EXPECT_EQ(std::tuple(trace.aux_offset(), trace.reference(), trace.buffer(), trace.cpu()),
            std::tuple(0x4000U, 99U, 2U, 3U));
  EXPECT_FALSE(trace.tid());
  EXPECT_EQ(text_of(trace.payload()), "12345678");
  EXPECT_EQ(records.all<FinishedRound>().size(), 1U);
}

TEST_P(BuiltToolRecords, AuxtraceErrorInEachVersion) {
  const auto start = [](unsigned version) {
    return body().u32(1).u32(6).u32(2).u32(30).u32(31).u32(version).u64(0x40);
  };
  builder.raw_record(72, start(0).cstr("overrun"));
  builder.raw_record(72, start(1).u64(55).cstr("overrun"));
  builder.raw_record(72, start(2).u64(55).bytes(std::string(64, 'x')).u32(900).u32(4));
  const StoredRecords records(builder);

  const auto oldest = records.nth<AuxtraceError>(0);
  EXPECT_EQ(std::tuple(oldest.kind(), oldest.code(), oldest.cpu(), oldest.pid(), oldest.tid(), oldest.ip()),
            std::tuple(AuxtraceErrorKind::instruction_trace, 6U, 2U, 30, 31, 0x40U));
  EXPECT_EQ(oldest.message(), "overrun");
  EXPECT_FALSE(oldest.time());
  const auto timed = records.nth<AuxtraceError>(1);
  EXPECT_EQ(std::tuple(timed.time(), timed.message()), std::tuple(55U, "overrun"));
  EXPECT_FALSE(timed.machine_pid());
  const auto guest = records.nth<AuxtraceError>(2);
  EXPECT_EQ(std::tuple(guest.message().size(), guest.machine_pid(), guest.virtual_cpu()), std::tuple(64U, 900, 4U));
}

TEST_P(BuiltToolRecords, CpuMapInEachEncoding) {
  builder.raw_record(74, body().u16(0).u16(4).u16(9).u16(0xffff).u16(2).u16(3));
  builder.raw_record(74, body().u16(1).u16(2).u16(4).u32(5).u32(1));
  builder.raw_record(74, body().u16(1).u16(2).u16(8).zeros(4).u64(1ULL << 63).u64(1));
  builder.raw_record(74, body().u16(2).u8(0).u8(0).u16(4).u16(1023));
  builder.raw_record(74, body().u16(3).zeros(6));
  const StoredRecords records(builder);
  std::vector<std::string> sets;
  for (const CpuMap& map : records.all<CpuMap>()) {
    sets.push_back((map.cpus() ? map.cpus()->to_string() : "?") + (map.includes_any_cpu() ? " any" : ""));
  }
  EXPECT_THAT(sets, ElementsAre("2-3,9 any", "0,2,32", "63-64", "4-1023", "?"));
}

TEST_P(BuiltToolRecords, Counts) {
  builder.raw_record(73, body().u64(1).u64(-1ULL).bytes("sixteen-bytes-ok"));
  builder.raw_record(75, body().words({2, 1, 100, 9, 5}));
  builder.raw_record(76, body().u64(7).u32(1).u32(2).words({30, 20, 10}));
  builder.raw_record(77, body().words({1, 500}));
  const StoredRecords records(builder);
  EXPECT_EQ(records.nth<ThreadMap>()[0].tid, -1);
  EXPECT_EQ(records.nth<ThreadMap>()[0].name, "sixteen-bytes-ok");
  const auto config = records.nth<StatConfig>();
  EXPECT_EQ(std::tuple(config[0].term, config[0].value), std::tuple(StatConfig::Term::interval, 100U));
  EXPECT_EQ(to_string(config[1].term), "unknown(9)");
  const auto stat = records.nth<Stat>();
  EXPECT_EQ(std::tuple(stat.id(), stat.cpu_index(), stat.thread_index()), std::tuple(7U, 1U, 2U));
  EXPECT_EQ(std::tuple(stat.value(), stat.time_enabled(), stat.time_running()), std::tuple(30U, 20U, 10U));
  EXPECT_EQ(records.nth<StatRound>().kind(), StatRound::Kind::final);
  EXPECT_EQ(records.nth<StatRound>().elapsed(), 500U);
}

TEST_P(BuiltToolRecords, TimeConvShortAndLong) {
  builder.raw_record(79, body().words({31, 1000, 5}));
  builder.raw_record(79, body().words({31, 1000, 5, 6, 0xff}).u8(0).u8(1).zeros(6));
  const StoredRecords records(builder);
  const auto old = records.nth<TimeConv>(0);
  EXPECT_EQ(std::tuple(old.shift(), old.multiplier(), old.zero()), std::tuple(31U, 1000U, 5U));
  EXPECT_FALSE(old.extension());
  const TimeConv::Extension more = records.nth<TimeConv>(1).extension().value();
  EXPECT_EQ(std::tuple(more.cycles, more.mask, more.has_zero, more.is_short), std::tuple(6U, 0xffU, false, true));
}

TEST_P(BuiltToolRecords, BpfMetadata) {
  builder.raw_record(84, body().bytes("prog").zeros(508).u64(1).bytes(std::string(64, 'k')).bytes("1.0").zeros(253));
  const StoredRecords records(builder);
  const auto metadata = records.nth<BpfMetadata>();
  EXPECT_EQ(metadata.program_name(), "prog");
  ASSERT_EQ(metadata.size(), 1U);
  EXPECT_EQ(metadata[0].key, std::string(64, 'k'));
  EXPECT_EQ(metadata[0].value, "1.0");
}

TEST_P(BuiltToolRecords, SchedstatOfAnUnknownVersion) {
  builder.raw_record(85, body().u64(1).u32(2).u16(99).u16(0).bytes("12345678"));
  builder.raw_record(86, body().u64(1).u32(2).u16(99).u16(3));
  const StoredRecords records(builder);
  EXPECT_FALSE(records.nth<SchedstatCpu>().counts());
  EXPECT_EQ(text_of(records.nth<SchedstatCpu>().payload()), "12345678");
  EXPECT_EQ(records.nth<SchedstatDomain>().domain(), 3U);
  EXPECT_TRUE(records.nth<SchedstatDomain>().columns().empty());
}

TEST_P(BuiltToolRecords, Simpleperf) {
  builder.raw_record(32769, body().u32(9).bytes("10 T main").zeros(3));
  builder.raw_record(32774, body().words({1, 0, 44}));
  const StoredRecords records(builder);
  EXPECT_EQ(records.nth<SimpleperfKernelSymbols>().kallsyms(), "10 T main");
  const auto ids = records.nth<SimpleperfEventId>();
  EXPECT_EQ(std::tuple(ids.size(), ids[0].event, ids[0].id), std::tuple(1U, 0U, 44U));
}

}  // namespace
}  // namespace perfmill::test
