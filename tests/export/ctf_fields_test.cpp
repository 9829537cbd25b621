#include <gmock/gmock.h>

#include "export/ctf_trace.hpp"
#include "support/files.hpp"

namespace perfmill::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

class CtfFields : public testing::TestWithParam<std::endian> {
 protected:
  Encoder encoder() const { return builder_.encoder(); }

  void add_tracepoint(const std::string& fields) {
    builder_.event({.name = "test:point", .type = PERF_TYPE_TRACEPOINT, .config = 9, .sample_type = PERF_SAMPLE_RAW});
    builder_.tracing_data({{"test",
                            "name: point\nID: 9\nformat:\n"
                            "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n" +
                                fields + "\nprint fmt: \"\"\n"}});
  }
  static std::string field(const std::string& declaration, unsigned offset, unsigned size, bool is_signed = false) {
    return "\tfield:" + declaration + ";\toffset:" + std::to_string(offset) + ";\tsize:" + std::to_string(size) +
           ";\tsigned:" + (is_signed ? "1" : "0") + ";\n";
  }

  RecordingBuilder builder_{{.order = GetParam()}};
};
INSTANTIATE_TEST_SUITE_P(ByteOrders, CtfFields, testing::Values(std::endian::little, std::endian::big),
                         [](const auto& order) { return order.param == std::endian::big ? "big" : "little"; });

TEST_P(CtfFields, EverySampleFieldIsWritten) {
  builder_.event({.name = "everything",
                  .sample_type = ((1U << 25U) - 1) & ~std::uint64_t{PERF_SAMPLE_WEIGHT | PERF_SAMPLE_READ},
                  .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX | kBranchCounters,
                  .regs_user = 0b101,
                  .stack_user = 16,
                  .regs_intr = 0b10,
                  .ids = {7}});
  builder_.sample(0, {.ip = 0xA0,
                      .pid = -1,
                      .tid = 2,
                      .time = 3,
                      .addr = 0xB0,
                      .stream_id = 4,
                      .cpu = 5,
                      .period = 6,
                      .callchain = {0xC1, 0xC2},
                      .raw = "\1\2\3\4",
                      .hw_index = 8,
                      .branches = {{0xD1, 0xD2, 1U | 8U | 300U << 4U | 4U << 20U | 3U << 24U | 2ULL << 30U, 0xD3}},
                      .user_registers = {PERF_SAMPLE_REGS_ABI_64, {0xE1, 0xE2}},
                      .user_stack = "\5\6",
                      .weight = 9 | 10ULL << 32U | 11ULL << 48U,
                      .data_src = 12,
                      .transaction = 13,
                      .interrupt_registers = {PERF_SAMPLE_REGS_ABI_32, {0xF1}},
                      .phys_addr = 0xAB,
                      .cgroup = 14,
                      .data_page_size = 15,
                      .code_page_size = 16,
                      .aux = "AAAAAAAB",
                      .misc = PERF_RECORD_MISC_KERNEL | PERF_RECORD_MISC_EXACT_IP});
  EXPECT_EQ(convert_and_read(builder_).events.at(0).fields,
            "{ cpu_id = 5 }, { perf_ip = 0xA0, perf_tid = 2, perf_pid = -1, perf_id = 7, perf_stream_id = 4, "
            "perf_period = 6, perf_weight = 9, perf_data_src = 12, perf_transaction = 13, "
            "perf_callchain_size = 2, perf_callchain = [ [0] = 0xC1, [1] = 0xC2 ], "
            "perf_raw_size = 4, perf_raw = [ [0] = 0x1, [1] = 0x2, [2] = 0x3, [3] = 0x4 ], perf_addr = 0xB0, "
            "perf_branch_index = 8, perf_branches_size = 1, perf_branches = [ [0] = { from = 0xD1, to = 0xD2, "
            "mispredicted = 1, predicted = 0, in_transaction = 0, aborted = 1, not_taken = 0, privilege = 2, "
            "type = 4, speculation = 3, cycles = 300, counters = 0xD3 } ], "
            "perf_regs_user_abi = 2, perf_regs_user_mask = 0x5, perf_regs_user_size = 2, "
            "perf_regs_user = [ [0] = 0xE1, [1] = 0xE2 ], "
            "perf_regs_intr_abi = 1, perf_regs_intr_mask = 0x2, perf_regs_intr_size = 1, "
            "perf_regs_intr = [ [0] = 0xF1 ], perf_stack_user_size = 2, perf_stack_user = [ [0] = 0x5, [1] = 0x6 ], "
            "perf_weight2 = 10, perf_weight3 = 11, perf_phys_addr = 0xAB, perf_data_page_size = 15, "
            "perf_code_page_size = 16, perf_cgroup = 14, perf_aux_size = 8, perf_aux = [ [0] = 0x41, [1] = 0x41, "
            "[2] = 0x41, [3] = 0x41, [4] = 0x41, [5] = 0x41, [6] = 0x41, [7] = 0x42 ], "
            "perf_cpu_mode = 1, perf_exact_ip = 1 }");
}

TEST_P(CtfFields, AGroupReadIsAnEventForEachMemberThatAdvanced) {
  EventSpec event{.name = "leader",
                  .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME | PERF_SAMPLE_READ,
                  .read_format = PERF_FORMAT_GROUP | PERF_FORMAT_ID | PERF_FORMAT_TOTAL_TIME_ENABLED,
                  .ids = {1}};
  builder_.event(event);
  event.name = "member";
  event.ids = {2};
  builder_.event(event).sample(0, {.time = 1, .time_enabled = 77, .counters = {{100, 1}, {5, 2}}});
  builder_.sample(0, {.time = 2, .time_enabled = 88, .counters = {{250, 1}, {5, 2}}});

  const Trace trace = convert_and_read(builder_);
  ASSERT_EQ(trace.events.size(), 3);
  EXPECT_EQ(trace.events[1].name, "member");
  EXPECT_THAT(trace.events[1].fields, HasSubstr("perf_period = 5,"));
  EXPECT_THAT(trace.events[2].fields, HasSubstr("perf_period = 150, perf_time_enabled = 88,"));
  EXPECT_THAT(trace.events[2].fields, HasSubstr("{ value = 250, id = 1 }"));
}

TEST_P(CtfFields, TracepointFieldsKeepTheirTypes) {
  add_tracepoint(field("short small", 2, 2, true) + field("__u8 address[4]", 4, 4) + field("void * pointer", 8, 8) +
                 field("char name[4]", 16, 4) + field("__data_loc char[] path", 20, 4) +
                 field("__data_loc u16[] list", 24, 4));
  Encoder payload = encoder().u16(9).u16(0xfffe).u8(127).u8(0).u8(0).u8(1).u64(0xABC).bytes("full");
  payload.u32(4U << 16U | 28U).u32(4U << 16U | 32U).cstr("\xc3\xa9\n").u16(300).u16(400);
  builder_.sample(0, {.raw = payload.data()});
  EXPECT_THAT(convert_and_read(builder_).events.at(0).fields,
              StartsWith(R"({ common_type = 9, small = -2, address = [ [0] = 127, [1] = 0, [2] = 0, [3] = 1 ], )"
                         R"(pointer = 0xABC, name = "full", path = "\\xc3\\xa9\\x0a", )"
                         R"(perf_list_size = 2, list = [ [0] = 300, [1] = 400 ], perf_cpu_mode)"));
}

TEST_P(CtfFields, APayloadThatDoesNotFitItsFormatIsKeptAsBytes) {
  add_tracepoint(field("__data_loc char[] path", 4, 4));
  builder_.sample(0, {.raw = "\1\2\3\4"});
  builder_.sample(0, {.raw = encoder().u32(0).u32(200U << 16U | 8U).cstr("far").data()});
  builder_.sample(0, {.raw = encoder().u32(0).u32(4U << 16U | 8U).cstr("fit").data()});
  const Trace trace = convert_and_read(builder_);
  ASSERT_EQ(trace.events.size(), 3);
  EXPECT_EQ(trace.events[0].name, "test:point");
  EXPECT_THAT(trace.events[0].fields, StartsWith("{ perf_raw_size = 4, perf_raw = [ [0] = 0x1,"));
  EXPECT_THAT(trace.events[1].fields, StartsWith("{ perf_raw_size = 12,"));
  EXPECT_THAT(trace.events[2].fields, StartsWith("{ common_type = 0, path = \"fit\""));
}

TEST_P(CtfFields, OverlappingFieldsCannotMultiplyAPayload) {
  std::string fields;
  for (int copy = 0; copy < 100; ++copy) fields += field("__data_loc char[] path", 4, 4);
  add_tracepoint(fields);
  builder_.sample(0, {.raw = encoder().u32(0).u32(500U << 16U | 8U).bytes(std::string(500, '\xff')).data()});
  EXPECT_THAT(convert_and_read(builder_).events.at(0).fields, StartsWith("{ perf_raw_size = 508,"));
}

TEST_P(CtfFields, AnyFieldNameIsSafe) {
  std::string fields;
  unsigned offset = 2;
  for (const char* name : {"event", "_event", "x", "x", "x_dupl_1", "__nr", "_", "9lives", "_Bool", "perf_exact_ip"}) {
    fields += field(std::string("u8 ") + name, offset++, 1);
  }
  add_tracepoint(fields);
  builder_.sample(0, {.raw = encoder().u16(9).bytes("\1\2\3\4\5\6\7\10\11\12").data()});
  EXPECT_EQ(
      convert_and_read(builder_).events.at(0).fields,
      "{ common_type = 9, event = 1, event_dupl_1 = 2, x = 3, x_dupl_1 = 4, x_dupl_1_dupl_1 = 5, _nr = 6, "
      "perf_unnamed = 7, 9lives = 8, _Bool = 9, perf_exact_ip = 10, perf_cpu_mode = 2, perf_exact_ip_dupl_1 = 0 }");
}

TEST_P(CtfFields, AnyEventOrHostNameIsSafe) {
  builder_.event({.name = "a\"; }; /*\\\n\x1b\xff", .ids = {1}}).sample(0, {.time = 1});
  builder_.feature(3, encoder().str("\"\n};\\"));
  const TempDir trace;
  convert(builder_, trace.path());
  EXPECT_EQ(read_trace(trace.path()).events.at(0).name, R"(a"; }; /*\\x0a\x1b\xff)");
  EXPECT_THAT(read_file(trace / "metadata"), HasSubstr(R"(host = "\"\\x0a};\\";)"));
}

TEST_P(CtfFields, BpfOutputIsWords) {
  builder_.event(
      {.name = "out", .type = PERF_TYPE_SOFTWARE, .config = PERF_COUNT_SW_BPF_OUTPUT, .sample_type = PERF_SAMPLE_RAW});
  builder_.sample(0, {.raw = encoder().u32(0x1234).data()});
  EXPECT_THAT(convert_and_read(builder_).events.at(0).fields, StartsWith("{ raw_len = 1, raw_data = [ [0] = 0x1234 ]"));
}

TEST_P(CtfFields, OtherRecordsAreWholeAndOnTheirOwnCpu) {
  builder_.event({.name = "cycles", .ids = {7}});
  builder_.kernel_record(PERF_RECORD_MMAP, encoder().u32(~0U).u32(0).words({0x1000, 0x2000, 0x3000}).cstr("/bin/x"),
                         {.pid = 4, .tid = 5, .time = 10, .cpu = 3}, PERF_RECORD_MISC_KERNEL);
  builder_.kernel_record(PERF_RECORD_NAMESPACES, encoder().u32(1).u32(2).words({2, 11, 12, 21, 22}),
                         {.pid = 4, .time = 20});
  builder_.kernel_record(60, encoder().u64(0x0707070707070707), {.pid = 4, .time = 30});
  builder_.finished_round();
  EXPECT_EQ(convert_and_read(builder_).events.size(), 0);

  const Trace trace = convert_and_read(builder_, {.all_records = true});
  ASSERT_THAT(trace.times(), testing::ElementsAre(10, 20, 30));
  EXPECT_EQ(trace.events[0].name, "perf_mmap");
  EXPECT_THAT(trace.events[0].fields, StartsWith("{ cpu_id = 3 }, { pid = 4294967295, tid = 0, start = 0x1000, "));
  EXPECT_THAT(trace.events[0].fields, HasSubstr("filename = \"/bin/x\""));
  EXPECT_THAT(trace.events[0].fields,
              EndsWith("perf_tid = 5, perf_pid = 4, perf_id = 7, perf_cpu_mode = 1, perf_misc = 0x1 }"));
  EXPECT_THAT(trace.events[1].fields, HasSubstr("inode = 22 } ]"));
  EXPECT_EQ(trace.events[2].name, "perf_record_60");
  EXPECT_THAT(trace.events[2].fields, HasSubstr("[7] = 0x7"));
}

}  // namespace
}  // namespace perfmill::test
