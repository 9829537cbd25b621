#include "perfmill/tables.hpp"

#include <gmock/gmock.h>

#include <future>
#include <map>
#include <thread>

#include "export/arrow_rows.hpp"
#include "support/reading.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

struct Contents {
  json rows = json::array();
  std::vector<std::int64_t> batch_sizes;
  std::string schema;
  TableSummary summary;
};

Contents read(const Tables& tables, const TableOptions& options) {
  Released<ArrowArrayStream> stream;
  const TablePass pass = tables.export_stream(options, &stream);
  Released<ArrowSchema> schema;
  EXPECT_EQ(stream.get_schema(&stream, &schema), 0);
  Contents contents{.schema = describe(schema)};
  while (true) {
    Released<ArrowArray> array;
    if (stream.get_next(&stream, &array) != 0) std::rethrow_exception(pass.failure());
    if (array.release == nullptr) break;
    contents.batch_sizes.push_back(array.length);
    for (std::int64_t row = 0; row < array.length; ++row) contents.rows.push_back(value_at(schema, array, row));
  }
  contents.summary = pass.summary().value_or(TableSummary());
  EXPECT_EQ(contents.summary.rows, contents.rows.size());
  return contents;
}

Contents read(const RecordingBuilder& builder, const TableOptions& options) {
  const std::string bytes = builder.build();
  return read(Tables(open_bytes(bytes)), options);
}

Contents read(std::string_view bundled, TableOptions options) {
  options.symbols.symfs = recording_path("../symbols_data/x86_64");
  return read(Tables(open_bundled(bundled)), options);
}

std::vector<std::string> all_columns(Table table) {
  std::vector<std::string> names;
  for (const TableColumn& column : table_columns(table)) names.push_back(column.name);
  return names;
}

template <class Action>
void expect_error(ErrorCode code, const std::string& words, Action action) {
  try {
    action();
    ADD_FAILURE() << "no error about " << words;
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), code);
    EXPECT_THAT(error.what(), HasSubstr(words));
  }
}

/// Sample N has the time N + 1, and is of the thread N / 1000, which is named after its number.
std::string many_samples(std::int32_t count) {
  RecordingBuilder builder;
  builder.event({.name = "cycles", .ids = {1}});
  for (std::int32_t index = 0; index < count; ++index) {
    if (index % 1000 == 0) add_comm(builder, index / 1000 + 1, std::to_string(index / 1000), index + 1);
    add_sample(builder, index / 1000 + 1, index + 1);
  }
  return builder.build();
}

TEST(Tables, GiveEveryFieldOfASampleAndNullForWhatWasNotRecorded) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    RecordingBuilder builder({.order = order});
    builder.event({.name = "rich",
                   .sample_type = ((1ULL << 25) - 1) & ~PERF_SAMPLE_WEIGHT & ~PERF_SAMPLE_READ,
                   .branch_sample_type = PERF_SAMPLE_BRANCH_HW_INDEX,
                   .regs_user = 5,
                   .stack_user = 16,
                   .regs_intr = 2,
                   .ids = {7}});
    builder.event({.name = "bare", .period = 33, .sample_type = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TIME, .ids = {8}});
    builder.sample(1, {.time = 20});
    builder.sample(0, {.ip = 1,
                       .pid = 2,
                       .tid = 3,
                       .time = 4,
                       .addr = 5,
                       .stream_id = 6,
                       .cpu = 8,
                       .period = 9,
                       .callchain = {10, 11},
                       .raw = "abcd",
                       .hw_index = 12,
                       .branches = {{13, 14, 1 | 15 << 4 | 4 << 20}},
                       .user_registers = {PERF_SAMPLE_REGS_ABI_64, {16, 17}},
                       .user_stack = "01234567",
                       .weight = 18 | 19ULL << 32 | 20ULL << 48,
                       .data_src = 21,
                       .transaction = 22,
                       .interrupt_registers = {PERF_SAMPLE_REGS_ABI_64, {23}},
                       .phys_addr = 24,
                       .cgroup = 25,
                       .data_page_size = 26,
                       .code_page_size = 27,
                       .aux = "auxbytes"});
    const json rows = read(builder, {.columns = all_columns(Table::samples)}).rows;
    ASSERT_EQ(rows.size(), 2U);
    const json rich = json::parse(R"({"event": "rich", "ip": 1, "pid": 2, "tid": 3, "time": 4, "addr": 5,
      "stream_id": 6, "id": 7, "cpu": 8, "period": 9, "callchain": [10, 11], "raw": "abcd", "branch_index": 12,
      "branches": [{"from": 13, "to": 14, "mispredicted": true, "in_transaction": false, "aborted": false,
        "not_taken": false, "cycles": 15, "type": "call", "speculation": null, "privilege": null, "counters": null}],
      "user_stack": "01234567", "weight": 18, "instruction_latency": 19, "third_weight": 20, "data_src": 21,
      "transaction": 22, "phys_addr": 24, "cgroup": 25, "data_page_size": 26, "code_page_size": 27, "aux": "auxbytes",
      "cpu_mode": "user", "exact_ip": false, "comm": null, "binary": null, "function": null, "offset": null})");
    for (const auto& [name, value] : rich.items()) EXPECT_EQ(rows[0].at(name), value) << name;
    EXPECT_EQ(rows[0]["user_registers"]["mask"], 5);
    EXPECT_EQ(rows[0]["user_registers"]["values"], json({16, 17}));
    EXPECT_EQ(rows[0]["interrupt_registers"]["values"], json::array({23}));

    const json bare{{"event", "bare"}, {"time", 20},         {"period", 33},
                    {"id", 8},         {"cpu_mode", "user"}, {"stack_end", "not_recorded"}};
    for (const auto& [name, value] : rows[1].items()) EXPECT_EQ(value, bare.value(name, json())) << name;
  }
}

TEST(Tables, NameAStackAsPerfScriptDoes) {
  const Contents contents = read("x86_64-cxx-inline.data", {.columns = all_columns(Table::samples),
                                                            .selection = {.time = {47'532'076'854, 47'532'076'854}}});
  ASSERT_EQ(contents.rows.size(), 1U);
  const json& row = contents.rows[0];
  const std::string outer =
      "auto geo::accumulate<geo::Vec<unsigned long, 4> >(geo::Vec<unsigned long, 4> const&, long)";
  EXPECT_EQ(row["comm"], "tmpl");
  EXPECT_EQ(row["process"], "tmpl");
  EXPECT_EQ(row["binary"], "/opt/w/tmpl");
  EXPECT_EQ(row["function"], outer);
  EXPECT_EQ(row["offset"], 0x15);
  EXPECT_EQ(row["source_file"], "/opt/w/src/tmpl.cpp");
  EXPECT_EQ(row["line"], 7);
  EXPECT_EQ(row["stack_functions"][0], "geo::Vec<unsigned long, 4>::at(int) const");
  EXPECT_EQ(row["stack_functions"][3], outer);
  EXPECT_EQ(row["stack_addresses"][3], 0x5633ee28c315);
  EXPECT_EQ(row["stack_addresses"][4], 0x7fa4e58defba);
  EXPECT_EQ(row["stack_binaries"][4], "/usr/lib/x86_64-linux-gnu/libc.so.6");
  EXPECT_EQ(row["stack_inlined"], json({true, true, true, false, false, false, false}));
  EXPECT_EQ(row["stack_lines"][2], 18);
  EXPECT_EQ(row["stack_lines"][6], nullptr);
  EXPECT_EQ(contents.summary.symbols.samples, 1U);
  EXPECT_GT(contents.summary.statistics.events.at(0).unselected, 0U);
}

TEST(Tables, AColumnIsTheSameAloneAsAmongAll) {
  const json all = read("x86_64-cxx-inline.data", {.columns = all_columns(Table::samples)}).rows;
  for (const std::string& name : all_columns(Table::samples)) {
    const json alone = read("x86_64-cxx-inline.data", {.columns = {name}}).rows;
    ASSERT_EQ(alone.size(), all.size());
    for (std::size_t row = 0; row < all.size(); ++row) ASSERT_EQ(alone[row][name], all[row][name]) << name;
  }
}

TEST(Tables, LoadSymbolsOnlyForColumnsThatShowThem) {
  const Tables tables(open_bundled("x86_64-cxx-inline.data"));
  const SymbolOptions nowhere{.symfs = "/no/such/directory"};
  EXPECT_EQ(read(tables, {.columns = {"binary", "build_id", "callchain"}, .symbols = nowhere}).summary.symbols.samples,
            0U);
  expect_error(ErrorCode::io, nowhere.symfs, [&] { read(tables, {.columns = {"function"}, .symbols = nowhere}); });
}

TEST(Tables, CountSamplesAsPerfScriptDoes) {
  std::map<std::string, std::pair<int, std::uint64_t>> totals;
  for (const json& row : read("x86_64-group-leader.data", {.columns = {"event", "period"}}).rows) {
    ++totals[row["event"]].first;
    totals[row["event"]].second += row["period"].get<std::uint64_t>();
  }
  const decltype(totals) expected{
      {"context-switches", {14, 15}}, {"page-faults", {42, 92}}, {"cpu-clock", {109, 127'122'006}}};
  EXPECT_EQ(totals, expected);
}

TEST(Tables, KeepNamesAsValidUtf8) {
  RecordingBuilder builder;
  builder.event({.name = "cycles", .ids = {1}});
  add_comm(builder, 1, "a b\n\xc3\xa9\xff\xc3", 1);
  add_comm(builder, 2, "", 1);
  for (const std::int32_t pid : {1, 2, 3}) add_sample(builder, pid, 5);
  EXPECT_EQ(read(builder, {.columns = {"comm"}}).rows,
            json::parse(R"([{"comm": "a b\n\u00e9\\xff\\xc3"}, {"comm": ""}, {"comm": null}])"));
}

TEST(Tables, HaveOneSchemaThatIsKnownWithoutARecording) {
  const std::string expected = "+s(time:L event:i>u pid:i tid:i cpu:I comm:i>u period:L ip:L binary:i>u function:i>u)";
  Released<ArrowSchema> schema;
  export_table_schema({}, &schema);
  EXPECT_EQ(describe(schema), expected);
  EXPECT_EQ(read("armhf-mixed.data", {}).schema, expected);
  const Contents empty = read("x86_64-no-samples.data", {});
  EXPECT_EQ(empty.schema, expected);
  EXPECT_TRUE(empty.batch_sizes.empty());
}

TEST(Tables, RefuseWhatTheyDoNotHave) {
  const auto refuses = [](ErrorCode code, const std::string& words, const TableOptions& options) {
    expect_error(code, words, [&] { read("x86_64-comm-names.data", options); });
  };
  constexpr ErrorCode kInvalid = ErrorCode::invalid_argument;
  refuses(kInvalid, "no column 'sym'; it has time, event, pid", {.columns = {"sym"}});
  refuses(kInvalid, "'ip' is asked for twice", {.columns = {"ip", "ip"}});
  refuses(kInvalid, "sched:sched_switch", {.table = Table::tracepoint, .event = "nothing"});
  refuses(ErrorCode::unsupported, "not a tracepoint", {.table = Table::tracepoint, .event = "cpu-clock"});
  refuses(kInvalid, "not of losses", {.table = Table::losses, .selection = {.pids = {1}}});
  expect_error(kInvalid, "from a recording", [] { table_columns(Table::tracepoint); });
}

TEST(Tables, TypeTheFieldsOfATracepoint) {
  RecordingBuilder builder({.order = std::endian::big});
  builder.event({.name = "demo:all",
                 .type = PERF_TYPE_TRACEPOINT,
                 .config = 9,
                 .sample_type = kUsualFields | PERF_SAMPLE_RAW,
                 .ids = {1}});
  builder.tracing_data({{"demo",
                         "name: all\nID: 9\nformat:\n"
                         "\tfield:unsigned short common_type;\toffset:0;\tsize:2;\tsigned:0;\n\n"
                         "\tfield:short pid;\toffset:2;\tsize:2;\tsigned:1;\n"
                         "\tfield:char text[4];\toffset:4;\tsize:4;\tsigned:0;\n"
                         "\tfield:int pair[2];\toffset:8;\tsize:8;\tsigned:1;\n"
                         "\tfield:u64 beyond;\toffset:64;\tsize:8;\tsigned:0;\n\nprint fmt: \"\"\n"}});
  const Encoder payload = builder.encoder().u16(9).u16(-2).cstr("h\xffi").u32(-3).u32(4);
  builder.sample(0, {.ip = 8, .pid = 5, .tid = 6, .time = 7, .cpu = 1, .raw = payload.data()});
  const Contents contents = read(builder, {.table = Table::tracepoint, .event = "demo:all"});
  EXPECT_EQ(contents.schema, "+s(time:L pid:i tid:i cpu:I comm:i>u field_pid:s text:u pair:+l(item:i) beyond:L)");
  EXPECT_EQ(contents.rows, json::parse(R"([{"time": 7, "pid": 5, "tid": 6, "cpu": 1, "comm": null, "field_pid": -2,
                                            "text": "h\\xffi", "pair": [-3, 4], "beyond": null}])"));
  EXPECT_EQ(
      read(builder, {.table = Table::tracepoint, .event = "demo:all", .columns = {"common_type", "sample_ip"}}).rows,
      json::parse(R"([{"common_type": 9, "sample_ip": 8}])"));
}

TEST(Tables, GiveATracepointAsPerfScriptDoes) {
  const json rows = read("s390x-tracepoints.data", {.table = Table::tracepoint, .event = "sched:sched_switch"}).rows;
  EXPECT_EQ(rows.at(0), json::parse(R"({"time": 36767502250, "pid": 163, "tid": 163, "cpu": 1, "comm": "life",
    "prev_comm": "life", "prev_pid": 163, "prev_prio": 120, "prev_state": 256, "next_comm": "rcu_sched",
    "next_pid": 15, "next_prio": 120})"));
}

TEST(Tables, CountEachLossOnce) {
  std::uint64_t lost = 0;
  for (const json& row : read("x86_64-lost.data", {.table = Table::losses}).rows) lost += row["lost"].get<int>();
  // The workload makes this many system calls.
  EXPECT_EQ(lost + read("x86_64-lost.data", {.columns = {"time"}}).rows.size(), 8000U);
  const json at_end = read("x86_64-lost-at-end.data", {.table = Table::losses}).rows;
  EXPECT_EQ(at_end.back()["end_time"], nullptr);
  EXPECT_GT(at_end.back()["lost"], 0);
}

TEST(Tables, TellOfThreadsMappingsAndSwitches) {
  RecordingBuilder builder;
  builder.event({.name = "cycles", .ids = {1}});
  add_comm(builder, 5, "sh", 10);
  add_fork(builder, 6, 5, 11);
  builder.kernel_record(PERF_RECORD_MMAP, builder.encoder().u32(6).u32(6).u64(4096).u64(64).u64(32).cstr("/bin/sh"),
                        {.pid = 6, .tid = 6, .time = 12}, PERF_RECORD_MISC_USER);
  builder.kernel_record(PERF_RECORD_SWITCH_CPU_WIDE, builder.encoder().u32(7).u32(8),
                        {.pid = 6, .tid = 6, .time = 13, .cpu = 2}, PERF_RECORD_MISC_SWITCH_OUT);
  EXPECT_EQ(read(builder, {.table = Table::threads}).rows, json::parse(R"([
    {"time": 10, "change": "comm", "pid": 5, "tid": 5, "parent_pid": null, "parent_tid": null, "comm": "sh",
     "process": "sh"},
    {"time": 11, "change": "fork", "pid": 6, "tid": 6, "parent_pid": 5, "parent_tid": 5, "comm": "sh",
     "process": "sh"}])"));
  EXPECT_EQ(read(builder, {.table = Table::mappings}).rows, json::parse(R"([{"time": 12, "pid": 6, "tid": 6,
    "comm": "sh", "cpu_mode": "user", "start": 4096, "length": 64, "file_offset": 32, "readable": null,
    "writable": null, "executable": true, "flags": null, "major": null, "minor": null, "inode": null,
    "path": "/bin/sh", "binary": "/bin/sh", "build_id": null}])"));
  EXPECT_EQ(read(builder, {.table = Table::switches}).rows, json::parse(R"([{"time": 13, "pid": 6, "tid": 6, "cpu": 2,
    "comm": "sh", "is_out": true, "preempted": false, "other_pid": 7, "other_tid": 8}])"));
}

TEST(TableStreams, ComeInBatchesThatNoNumberOfThreadsChanges) {
  const std::string bytes = many_samples(30'000);
  const Tables tables(open_bytes(bytes));
  const auto read_with = [&](unsigned threads) {
    return read(tables, {.columns = {"time", "comm"}, .threads = threads, .batch_rows = 10'000});
  };
  // Both passes are at the one recording at once.
  std::future<Contents> other = std::async(std::launch::async, read_with, 4);
  const Contents one = read_with(1);
  const Contents four = other.get();
  ASSERT_EQ(one.rows.size(), 30'000U);
  for (std::size_t row = 0; row < one.rows.size(); ++row) {
    ASSERT_EQ(one.rows[row]["time"], row + 1);
    ASSERT_EQ(one.rows[row]["comm"], std::to_string(row / 1000));
  }
  EXPECT_TRUE(one.rows == four.rows);
  EXPECT_EQ(one.batch_sizes, four.batch_sizes);
  EXPECT_GE(one.batch_sizes.front(), 10'000);
  EXPECT_LT(one.batch_sizes.front(), 15'000);
}

TEST(TableStreams, LetAChildOutliveAllElseWithOnlyItsOwnNames) {
  auto bytes = std::make_shared<const std::string>(many_samples(30'000));
  const std::weak_ptr<const std::string> watch = bytes;
  Released<ArrowArrayStream> stream;
  const TablePass pass =
      Tables(open_bytes(*bytes), bytes).export_stream({.columns = {"comm"}, .batch_rows = 10'000}, &stream);
  bytes.reset();
  Released<ArrowSchema> schema;
  Released<ArrowArray> first;
  Released<ArrowArray> second;
  ASSERT_EQ(stream.get_schema(&stream, &schema), 0);
  ASSERT_EQ(stream.get_next(&stream, &first), 0);
  ASSERT_EQ(stream.get_next(&stream, &second), 0);
  Released<ArrowArray> child;
  std::swap<ArrowArray>(child, *second.children[0]);
  EXPECT_FALSE(watch.expired());
  std::thread([&] {
    second.release(&second);
    stream.release(&stream);
  }).join();

  EXPECT_TRUE(watch.expired());
  EXPECT_FALSE(pass.summary());
  EXPECT_FALSE(pass.failure());
  EXPECT_EQ(value_at(*schema.children[0], child, 0), std::to_string(first.length / 1000));
  EXPECT_EQ(child.dictionary->length, (first.length + child.length - 1) / 1000 - first.length / 1000 + 1);
}

TEST(TableStreams, StayCancelled) {
  const std::string bytes = many_samples(10'000);
  Released<ArrowArrayStream> stream;
  const TablePass pass = Tables(open_bytes(bytes)).export_stream({.batch_rows = 1}, &stream);
  Released<ArrowArray> first;
  ASSERT_EQ(stream.get_next(&stream, &first), 0);
  EXPECT_EQ(stream.get_last_error(&stream), nullptr);
  pass.cancel();
  for (int call = 0; call < 2; ++call) {
    Released<ArrowArray> array;
    EXPECT_EQ(stream.get_next(&stream, &array), ECANCELED);
    EXPECT_STREQ(stream.get_last_error(&stream), "interrupted");
  }
  expect_error(ErrorCode::cancelled, "interrupted", [&] { std::rethrow_exception(pass.failure()); });
  EXPECT_FALSE(pass.summary());
}

TEST(TableStreams, TellOfDamage) {
  const TableSummary summary = read("x86_64-cut-in-half.data", {.columns = {"time"}}).summary;
  EXPECT_GT(summary.rows, 0U);
  EXPECT_FALSE(summary.statistics.is_complete);
  EXPECT_FALSE(summary.damage.empty());
}

}  // namespace
}  // namespace perfmill::test
