// The values for bundled recordings are those that perf 7.2 prints.

#include "perfmill/dump.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "format/stored_records.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

std::string dump(const Recording& recording, const DumpOptions& options, DumpSummary* summary = nullptr) {
  std::string text;
  const DumpSummary result = write_dump(recording, options, [&](std::string_view piece) { text += piece; });
  if (summary != nullptr) *summary = result;
  return text;
}

std::vector<json> objects(const Recording& recording, std::string_view type) {
  std::vector<json> found;
  for (const std::string& line : lines_of(dump(recording, {.format = TextFormat::json}))) {
    if (json object = json::parse(line); object.at("type") == type) found.push_back(std::move(object));
  }
  return found;
}

/// The first of a type, without its offset.
json first_object(const RecordingBuilder& builder, std::string_view type) {
  const std::string bytes = builder.build();
  json object = objects(Recording::open_memory(bytes_of(bytes)), type).at(0);
  object.erase("offset");
  return object;
}

TEST(Dump, EveryRecordingIsJsonAndSafeText) {
  for (const std::string& name : all_recordings()) {
    SCOPED_TRACE(name);
    const auto recording = Recording::open(recording_path(name));
    DumpSummary summary;
    const auto lines = lines_of(dump(recording, {.format = TextFormat::json}, &summary));
    EXPECT_EQ(lines.size(), summary.records);
    for (std::size_t index = 0; index < lines.size(); index += 1 + index / 100) {
      ASSERT_TRUE(json::accept(lines[index])) << lines[index];
    }
    const std::string text = dump(recording, {});
    EXPECT_TRUE(std::ranges::none_of(text, [](unsigned char byte) { return byte < ' ' && byte != '\n'; }));
  }
}

TEST(Dump, IsTheSameForAnyNumberOfThreads) {
  RecordingBuilder builder;
  builder.event({.sample_type = kUsualFields | PERF_SAMPLE_RAW, .ids = {7}});
  for (std::uint64_t index = 0; index < 6000; ++index) {
    builder.sample(0, {.ip = index, .time = 1 + (index ^ 5), .raw = std::string(2000, 'r')});
  }
  const std::string bytes = builder.build();
  const auto recording = Recording::open_memory(bytes_of(bytes));
  for (const TextFormat format : {TextFormat::json, TextFormat::readable}) {
    DumpSummary summary;
    const std::string alone = dump(recording, {.format = format, .order = Order::time, .threads = 1}, &summary);
    EXPECT_EQ(summary.records, 6000U);
    EXPECT_GT(alone.size(), 6000U * 4000);
    EXPECT_TRUE(alone == dump(recording, {.format = format, .order = Order::time, .threads = 3}));
  }
}

TEST(Dump, NamesRegistersByNumber) {
  const auto samples = objects(Recording::open(recording_path("x86_64-regs.data")), "SAMPLE");
  const json& sample = *std::ranges::find_if(samples, [](const json& each) { return each["offset"] == 0xf88; });
  EXPECT_EQ(sample["time"], 54492617210);
  EXPECT_EQ(sample["ip"], "0xffffffff8174e934");
  EXPECT_EQ(sample["user_registers"]["values"], R"({"0": "0xffffffffffffffda", "6": "0x7fff7ca9a550",
                                                    "7": "0x7fff7ca9a4d8", "8": "0x7f6fbf494e17"})"_json);
  EXPECT_EQ(sample["interrupt_registers"]["values"]["23"], "0xffff8880052d5c00");
}

TEST(Dump, GivesTracepointFieldsByName) {
  const auto samples = objects(Recording::open(recording_path("s390x-tracepoints.data")), "SAMPLE");
  const json& sample = *std::ranges::find_if(samples, [](const json& each) { return each["time"] == 36767502250; });
  EXPECT_EQ(sample["event_name"], "sched:sched_switch");
  EXPECT_EQ(sample["fields"]["common_pid"], 163);
  EXPECT_EQ(sample["fields"]["next_comm"], "rcu_sched");
  EXPECT_EQ(sample["fields"]["next_pid"], 15);
}

TEST(Dump, IsReadable) {
  const std::string text = dump(Recording::open(recording_path("s390x-lost.data")), {});
  EXPECT_THAT(text, HasSubstr("\nLOST at 0x1950:\n"));
  EXPECT_THAT(text, HasSubstr("  time: 50529832708\n  id: 149\n  lost: 127\n"));
}

class BuiltDump : public InEitherByteOrder {};
INSTANTIATE_TEST_SUITE_P(, BuiltDump, both_byte_orders(), byte_order_name);

TEST_P(BuiltDump, LeavesOutWhatWasNotRecorded) {
  RecordingBuilder bare({.order = GetParam()});
  bare.event({.name = "e", .sample_type = PERF_SAMPLE_IP}).sample(0, {.ip = 0x10});
  EXPECT_EQ(
      first_object(bare, "SAMPLE"),
      R"({"type": "SAMPLE", "cpu_mode": "user", "misc": "0x2", "event": 0, "event_name": "e", "ip": "0x10"})"_json);
}

TEST_P(BuiltDump, GivesEverySampleField) {
  RecordingBuilder full({.order = GetParam()});
  full.event({.name = "e",
              .sample_type = ((1U << 25) - 1) & ~std::uint64_t{PERF_SAMPLE_WEIGHT},
              .read_format = 31,
              .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | kBranchCounters,
              .regs_user = 0x101,
              .stack_user = 16,
              .regs_intr = 1,
              .ids = {7}});
  full.sample(0, {.ip = 1,
                  .pid = 2,
                  .tid = -1,
                  .time = 4,
                  .addr = 5,
                  .stream_id = 6,
                  .cpu = 8,
                  .period = 9,
                  .time_enabled = 10,
                  .time_running = 11,
                  .counters = {{12, 7, 13}},
                  .callchain = {PERF_CONTEXT_USER, 14},
                  .raw = "abcd",
                  .hw_index = 15,
                  .branches = {{16, 17, 1 | 4 | 18 << 4 | PERF_BR_CALL << 20 | 1 << 30, 19}},
                  .user_registers = {PERF_SAMPLE_REGS_ABI_32, {20, 21}},
                  .user_stack = "12345678",
                  .weight = 22 | 23ULL << 32 | 24ULL << 48,
                  .data_src = PERF_MEM_S(OP, LOAD) | PERF_MEM_S(LVL, HIT) | PERF_MEM_S(LVLNUM, L3) |
                              PERF_MEM_S(REMOTE, REMOTE) | PERF_MEM_S(HOPS, 1) | PERF_MEM_S(TLB, MISS),
                  .transaction = PERF_TXN_RETRY | 25ULL << 32,
                  .phys_addr = 26,
                  .cgroup = 27,
                  .data_page_size = 28,
                  .code_page_size = 29,
                  .aux = "ABCDEFGH",
                  .misc = PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_EXACT_IP});
  EXPECT_EQ(first_object(full, "SAMPLE"), R"({
    "type": "SAMPLE", "cpu_mode": "kernel", "misc": "0x4001", "event": 0, "event_name": "e", "ip": "0x1",
    "exact_ip": true, "pid": 2, "tid": -1, "time": 4, "addr": "0x5", "id": 7, "stream_id": 6, "cpu": 8, "period": 9,
    "time_enabled": 10, "time_running": 11, "counters": [{"value": 12, "id": 7, "lost": 13}],
    "callchain": ["0xfffffffffffffe00", "0xe"], "raw": "61626364", "branch_index": 15,
    "branches": [{"from": "0x10", "to": "0x11", "flags": ["mispredicted", "in_transaction"], "cycles": 18,
                  "type": "call", "privilege": "user", "counters": "0x13"}],
    "user_registers": {"abi": "bits32", "values": {"0": "0x14", "8": "0x15"}},
    "interrupt_registers": {"abi": "none", "values": {}},
    "user_stack": {"capacity": 16, "bytes": "3132333435363738"},
    "weight": 22, "instruction_latency": 23, "third_weight": 24, "data_src": "0x102610000042",
    "data_source": {"operation": ["load"], "level": ["hit"], "level_number": "l3", "remote": true, "hops": 1,
                    "snoop": [], "lock": [], "tlb": ["miss"], "block": [], "region": "none"},
    "transaction": "0x1900000010", "transaction_flags": ["retry"], "abort_code": 25,
    "phys_addr": "0x1a", "cgroup": 27, "data_page_size": 28, "code_page_size": 29, "aux": "4142434445464748"
  })"_json);
}

TEST_P(BuiltDump, KeepsBodyAndTrailerApart) {
  builder.kernel_record(PERF_RECORD_EXIT, body().u32(1).u32(2).u32(3).u32(4).u64(5),
                        {.pid = 11, .tid = 12, .time = 13, .cpu = 14});
  json exit = first_object(builder, "EXIT");
  exit.erase("event_name");
  EXPECT_EQ(exit, R"({"type": "EXIT", "cpu_mode": "unknown", "misc": "0x0", "event": 0, "time": 13, "pid": 1, "ppid": 2,
                      "tid": 3, "ptid": 4, "body_time": 5, "trailer": {"pid": 11, "tid": 12, "cpu": 14, "id": 7}})"_json);
}

TEST_P(BuiltDump, ShowsUnknownTypesAsBytes) {
  builder.kernel_record(40, body().bytes("abcdefgh"), {.time = 3}).raw_record(99, body().bytes("ABCDEFGH"), 5);
  EXPECT_EQ(first_object(builder, "unknown(40)")["bytes"], "6162636465666768");
  EXPECT_EQ(first_object(builder, "unknown(40)")["time"], 3);
  EXPECT_EQ(first_object(builder, "unknown(99)"),
            R"json({"type": "unknown(99)", "misc": "0x5", "bytes": "4142434445464748"})json"_json);
}

TEST_P(BuiltDump, ShowsASampleOfNoKnownEventAsBytes) {
  const SampleSpec stray{.ip = 1, .time = 2, .id = 99};
  builder.event({.ids = {8}}).sample(0, stray);
  const json sample = first_object(builder, "SAMPLE");
  EXPECT_FALSE(sample.contains("event"));
  EXPECT_EQ(sample["bytes"], hex_digits_of(bytes_of(encode_sample(GetParam(), {}, stray))));

  const std::string bytes = builder.build();
  DumpSummary summary;
  dump(Recording::open_memory(bytes_of(bytes)), {}, &summary);
  EXPECT_EQ(summary.unattributed_samples, 1U);
}

}  // namespace
}  // namespace perfmill::test
