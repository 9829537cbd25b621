// The values for bundled recordings are those that `perf report -D` 7.2 prints.

#include "perfmill/kernel_records.hpp"

#include <gmock/gmock.h>

#include "format/stored_records.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;

TEST(KernelRecords, Mmap2WithBuildId) {
  const StoredRecords records("x86_64-regs.data");
  const auto mmap = records.at_offset<Mmap>(0x1028);
  EXPECT_EQ(mmap.pid(), 385);
  EXPECT_EQ(mmap.tid(), 385);
  EXPECT_EQ(mmap.start(), 0x556b9fd2f000U);
  EXPECT_EQ(mmap.length(), 0x1000U);
  EXPECT_EQ(mmap.file_offset(), 0x1000U);
  EXPECT_EQ(mmap.path(), "/opt/w/spin");
  EXPECT_EQ(to_string(mmap.protection().value()), "read|execute");
  EXPECT_EQ(hex_digits_of(mmap.build_id()), "2f2bfa45fc312a6503407acfe6a54821b169d77b");
  EXPECT_FALSE(mmap.file_identity());
  EXPECT_EQ(mmap.record().time(), 54494054916U);
}

TEST(KernelRecords, TasksOfABigEndianMachine) {
  const StoredRecords records("s390x-mixed.data");
  const auto kernel = records.at_offset<Mmap>(0x348);
  EXPECT_EQ(kernel.pid(), -1);
  EXPECT_EQ(kernel.start(), 0x3ffe0100000U);
  EXPECT_EQ(hex_digits_of(kernel.build_id()), "e25b30d651d3da2d90c3c542192b4b370584cc8c");

  const auto comm = records.at_offset<Comm>(0x2b30);
  EXPECT_EQ(std::tuple(comm.pid(), comm.tid(), comm.name(), comm.is_exec()), std::tuple(182, 182, "spin-nopie", true));
  const auto fork = records.at_offset<Fork>(0x4190);
  EXPECT_EQ(std::tuple(fork.pid(), fork.tid(), fork.parent_pid(), fork.parent_tid()), std::tuple(182, 184, 182, 182));
  EXPECT_EQ(fork.record().time(), 43466646311U);
  const auto exit = records.at_offset<Exit>(0x2658);
  EXPECT_EQ(std::tuple(exit.pid(), exit.tid(), exit.parent_pid(), exit.parent_tid()), std::tuple(182, 184, 180, 180));
}

TEST(KernelRecords, SideBand) {
  const StoredRecords records("x86_64-sideband.data");
  const auto change = records.at_offset<Switch>(0x2410);
  EXPECT_TRUE(change.is_out());
  EXPECT_TRUE(change.is_preempted());
  EXPECT_FALSE(change.other_pid());

  const auto cgroup = records.at_offset<Cgroup>(0x760);
  EXPECT_EQ(cgroup.id(), 1U);
  EXPECT_EQ(cgroup.path(), "/");

  const auto task = records.at_offset<Namespaces>(0x7f8);
  EXPECT_EQ(task.tid(), 675);
  ASSERT_EQ(task.namespaces().size(), 7U);
  const Namespace mounts = task.namespaces()[5];
  EXPECT_EQ(std::tuple(mounts.kind, mounts.device, mounts.inode), std::tuple(NamespaceKind::mnt, 5U, 0xeffffff8U));
}

TEST(KernelRecords, Loss) {
  const StoredRecords records("s390x-lost.data");
  const auto lost = records.at_offset<Lost>(0x1950);
  EXPECT_EQ(lost.id(), 149U);
  EXPECT_EQ(lost.count(), 127U);
  const auto total = records.at_offset<LostSamples>(0x3d4f0);
  EXPECT_EQ(total.count(), 247U);
  EXPECT_EQ(total.cause(), LostSamples::Cause::exit_total);
  EXPECT_EQ(total.record().id(), 149U);
}

TEST(KernelRecords, Read) {
  const StoredRecords records("s390x-read-records.data");
  const auto read = records.at_offset<Read>(0x1698);
  EXPECT_EQ(read.pid(), 401);
  EXPECT_EQ(read.tid(), 403);
  const Counters counters = read.counters();
  ASSERT_EQ(counters.size(), 1U);
  EXPECT_EQ(counters[0].value, 13U);
  EXPECT_EQ(counters[0].id, 385U);
  EXPECT_EQ(counters[0].lost, 0U);
  EXPECT_EQ(counters.time_enabled(), 37640511U);
  EXPECT_EQ(counters.time_running(), 37640511U);
}

TEST(KernelRecords, BpfProgram) {
  const StoredRecords records("x86_64-bpf-ksymbol.data");
  const auto symbol = records.at_offset<Ksymbol>(0x1738);
  EXPECT_EQ(symbol.start(), 0xffffffffc0000658U);
  EXPECT_EQ(symbol.length(), 25U);
  EXPECT_EQ(symbol.kind(), KsymbolKind::bpf);
  EXPECT_FALSE(symbol.is_removal());
  EXPECT_EQ(symbol.name(), "bpf_prog_59f4a931744dcdc6_demo_filter");

  const auto event = records.at_offset<BpfEvent>(0x1788);
  EXPECT_EQ(event.kind(), BpfEventKind::program_load);
  EXPECT_EQ(event.program_id(), 1U);
  EXPECT_EQ(hex_digits_of(event.tag()), "59f4a931744dcdc6");
}

TEST(KernelRecords, TextPoke) {
  const StoredRecords records("x86_64-text-poke.data");
  const auto poke = records.at_offset<TextPoke>(0x8120);
  EXPECT_EQ(poke.address(), 0xffffffff812106ebU);
  EXPECT_EQ(hex_digits_of(poke.old_bytes()), "0f1f440000");
  EXPECT_EQ(hex_digits_of(poke.new_bytes()), "e9fc000000");
  EXPECT_EQ(poke.record().cpu(), 1U);
}

TEST(KernelRecords, DeferredCallchain) {
  const StoredRecords records("x86_64-callgraph-defer.data");
  const auto deferred = records.at_offset<DeferredCallchain>(0x1eb0);
  EXPECT_EQ(deferred.cookie(), 0x300000003U);
  EXPECT_THAT(values_of(deferred.callchain()), ElementsAre(0x7fa30ba0cd00U));
  EXPECT_EQ(deferred.record().tid(), 370);
}

class BuiltKernelRecords : public InEitherByteOrder {};
INSTANTIATE_TEST_SUITE_P(, BuiltKernelRecords, both_byte_orders(), byte_order_name);

TEST_P(BuiltKernelRecords, MmapAndItsTrailer) {
  builder.kernel_record(PERF_RECORD_MMAP, body().u32(3).u32(4).words({0x1000, 0x2000, 0x3000}).cstr("/lib/a.so"),
                        {.pid = 11, .tid = 12, .time = 13, .cpu = 14},
                        PERF_RECORD_MISC_GUEST_USER | PERF_RECORD_MISC_MMAP_DATA);
  const StoredRecords records(builder);
  const auto mmap = records.nth<Mmap>();
  EXPECT_EQ(std::tuple(mmap.pid(), mmap.tid(), mmap.path()), std::tuple(3, 4, "/lib/a.so"));
  EXPECT_EQ(std::tuple(mmap.start(), mmap.length(), mmap.file_offset()), std::tuple(0x1000U, 0x2000U, 0x3000U));
  EXPECT_TRUE(mmap.is_data());
  EXPECT_FALSE(mmap.protection() || mmap.map_flags() || mmap.file_identity() || !mmap.build_id().empty());

  const Record& record = mmap.record();
  EXPECT_EQ(record.cpu_mode(), CpuMode::guest_user);
  EXPECT_EQ(std::tuple(record.pid(), record.tid(), record.time(), record.cpu(), record.id()),
            std::tuple(11, 12, 13U, 14U, 7U));
  EXPECT_FALSE(record.stream_id());
}

TEST_P(BuiltKernelRecords, Mmap2WithFileIdentity) {
  builder.kernel_record(PERF_RECORD_MMAP2,
                        body().u32(3).u32(4).words({1, 2, 3}).u32(8).u32(9).u64(77).u64(5).u32(3).u32(0x802).cstr("/a"),
                        {.time = 1}, PERF_RECORD_MISC_PROC_MAP_PARSE_TIMEOUT);
  const StoredRecords records(builder);
  const auto mmap = records.nth<Mmap>();
  const FileIdentity file = mmap.file_identity().value();
  EXPECT_EQ(std::tuple(file.major, file.minor, file.inode, file.generation), std::tuple(8U, 9U, 77U, 5U));
  EXPECT_EQ(to_string(mmap.protection().value()), "read|write");
  EXPECT_EQ(mmap.map_flags(), 0x802U);
  EXPECT_TRUE(mmap.has_timed_out());
  EXPECT_TRUE(mmap.build_id().empty());
}

TEST_P(BuiltKernelRecords, Throttling) {
  builder.kernel_record(PERF_RECORD_THROTTLE, body().words({100, 7, 8}), {.time = 101});
  builder.kernel_record(PERF_RECORD_UNTHROTTLE, body().words({200, 7, 8}), {.time = 201});
  const StoredRecords records(builder);
  const auto start = records.nth<Throttle>(0);
  EXPECT_EQ(std::tuple(start.is_start(), start.time(), start.id(), start.stream_id()), std::tuple(true, 100U, 7U, 8U));
  EXPECT_EQ(start.record().time(), 101U);
  EXPECT_FALSE(records.nth<Throttle>(1).is_start());
}

TEST_P(BuiltKernelRecords, HardwareTracing) {
  builder.kernel_record(PERF_RECORD_AUX, body().words({0x4000, 96, 0x109}), {.time = 1});
  builder.kernel_record(PERF_RECORD_ITRACE_START, body().u32(5).u32(6), {.time = 2});
  builder.kernel_record(21, body().u64(0x42), {.time = 3});
  const StoredRecords records(builder);
  const auto aux = records.nth<Aux>();
  EXPECT_EQ(std::tuple(aux.aux_offset(), aux.aux_size(), aux.pmu_format()), std::tuple(0x4000U, 96U, 1U));
  EXPECT_EQ(to_string(aux.flags()), "truncated|collision");
  EXPECT_EQ(records.nth<ItraceStart>().pid(), 5);
  EXPECT_EQ(records.nth<ItraceStart>().tid(), 6);
  EXPECT_EQ(records.nth<AuxOutputHwId>().hardware_id(), 0x42U);
}

TEST_P(BuiltKernelRecords, CpuWideSwitch) {
  builder.kernel_record(PERF_RECORD_SWITCH_CPU_WIDE, body().u32(20).u32(21), {.pid = 1, .tid = 2, .time = 1});
  const StoredRecords records(builder);
  const auto change = records.nth<Switch>();
  EXPECT_EQ(std::tuple(change.is_out(), change.other_pid(), change.other_tid()), std::tuple(false, 20, 21));
}

TEST_P(BuiltKernelRecords, CausesOfLostSamples) {
  builder.kernel_record(PERF_RECORD_LOST_SAMPLES, body().u64(3), {.pid = 1, .tid = 1, .time = 9});
  builder.kernel_record(PERF_RECORD_LOST_SAMPLES, body().u64(4), {}, 1 << 15);
  const StoredRecords records(builder);
  EXPECT_EQ(records.nth<LostSamples>(0).cause(), LostSamples::Cause::hardware);
  EXPECT_EQ(records.nth<LostSamples>(1).cause(), LostSamples::Cause::bpf_filter);
}

TEST_P(BuiltKernelRecords, TextPokeOfUnequalLengths) {
  builder.kernel_record(20, body().u64(0x1000).u16(2).u16(3).bytes("abcde"), {.time = 1});
  const StoredRecords records(builder);
  EXPECT_EQ(text_of(records.nth<TextPoke>().old_bytes()), "ab");
  EXPECT_EQ(text_of(records.nth<TextPoke>().new_bytes()), "cde");
}

}  // namespace
}  // namespace perfmill::test
