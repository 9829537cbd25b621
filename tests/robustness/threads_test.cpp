// The exporters' threaded paths, inside this process, so that TSan sees them without a build of the command.

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <bit>
#include <future>
#include <map>
#include <thread>

#include "export/arrow_rows.hpp"
#include "perfmill/perfmill.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"
#include "support/trickle_source.hpp"

namespace perfmill::test {
namespace {

/// A stream that keeps declaring events while the workers hold its records.
std::string growing_stream() {
  std::string bytes = RecordingBuilder({.pipe = true}).build();
  for (std::uint64_t id = 1, time = 1000; id <= 20; ++id) {
    RecordingBuilder piece({.pipe = true});
    piece.event({.config = id, .ids = {id}}).id_index({{.id = 1, .buffer = id, .cpu = 0}});
    for (std::uint32_t i = 0; i < 500; ++i) piece.sample(0, {.time = time++ ^ 5, .cpu = i % 4});
    bytes += piece.finished_round().build().substr(16);
  }
  return bytes;
}

/// What `write` hands to its Output.
template <class Write>
std::string written_by(Write write) {
  std::string text;
  write([&text](std::string_view piece) { text += piece; });
  return text;
}

std::string dump_text(const Recording& recording, const DumpOptions& options) {
  return written_by([&](const Output& output) { write_dump(recording, options, output); });
}

/// The contents of a trace's files, by name.
std::map<std::string, std::string> trace_files(const Recording& recording, const CtfOptions& options) {
  const TempDir trace;
  write_ctf(recording, trace.path(), options);
  std::map<std::string, std::string> files;
  for (const std::string& name : list_directory(trace.path())) files[name] = read_file(trace / name);
  return files;
}

class Threads : public testing::TestWithParam<const char*> {
 protected:
  static Recording open() {
    return *GetParam() != '\0' ? open_bundled(GetParam()) : Recording::open_source(trickle(growing_stream(), 5000));
  }
};

TEST_P(Threads, DumpIsTheSameWithAnyNumber) {
  for (const Order order : {Order::file, Order::time}) {
    EXPECT_TRUE(dump_text(open(), {.order = order, .threads = 4}) == dump_text(open(), {.order = order, .threads = 1}));
  }
}

TEST_P(Threads, ATraceIsTheSameWithAnyNumber) {
  EXPECT_TRUE(trace_files(open(), {.all_records = true, .threads = 4}) ==
              trace_files(open(), {.all_records = true, .threads = 1}));
}

INSTANTIATE_TEST_SUITE_P(Inputs, Threads,
                         testing::Values("", "x86_64-zstd-big.data", "s390x-lost.data", "x86_64-threads-zstd.data",
                                         "x86_64-group-lost.data", "x86_64-callgraph-defer.data"));

TEST(ThreadsOnAPipe, ReadAheadGivesWhatWasWritten) {
  const std::string bytes = growing_stream();
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  const std::jthread recorder([&] {
    for (std::string_view rest = bytes; !rest.empty();) {
      const ssize_t count = ::write(ends[1], rest.data(), std::min<std::size_t>(rest.size(), 3001));
      if (count <= 0) break;
      rest.remove_prefix(count);
    }
    ::close(ends[1]);
  });
  EXPECT_TRUE(dump_text(Recording::open_descriptor(ends[0]), {.order = Order::time, .threads = 4}) ==
              dump_text(Recording::open_source(trickle(bytes)), {.order = Order::time, .threads = 1}));
  ::close(ends[0]);
}

/// A little-endian perf.data with each of its samples `copies` times.
std::string with_repeated_samples(const std::string& file, std::size_t copies) {
  const auto number_at = [&file](std::size_t at, std::size_t size = 8) {
    std::uint64_t value = 0;
    while (size-- > 0) value = value << 8 | static_cast<unsigned char>(file.at(at + size));
    return value;
  };
  constexpr std::size_t kDataOffsetAt = 40;
  constexpr std::size_t kDataSizeAt = 48;
  constexpr std::size_t kFeatureBitsAt = 72;
  const std::size_t data_end = number_at(kDataOffsetAt) + number_at(kDataSizeAt);

  std::string longer = file.substr(0, number_at(kDataOffsetAt));
  for (std::size_t at = longer.size(); at < data_end;) {
    const std::string record = file.substr(at, number_at(at + 6, 2));
    for (std::size_t left = number_at(at, 4) == PERF_RECORD_SAMPLE ? copies : 1; left > 0; --left) longer += record;
    at += record.size();
  }
  const std::size_t growth = longer.size() - data_end;
  longer += file.substr(data_end);

  const auto add_growth = [&](std::size_t old_place, std::size_t new_place) {
    const std::uint64_t value = number_at(old_place) + growth;
    for (std::size_t i = 0; i < 8; ++i) longer[new_place + i] = static_cast<char>(value >> 8 * i);
  };
  add_growth(kDataSizeAt, kDataSizeAt);
  // The features' offsets and sizes follow the data.
  const std::size_t table_end = data_end + 16 * std::popcount(number_at(kFeatureBitsAt));
  for (std::size_t at = data_end; at < table_end; at += 16) add_growth(at, at + growth);
  return longer;
}

std::string profile_texts(const Profile& profile, unsigned threads) {
  return written_by([&](const Output& output) {
    write_folded(profile, {.threads = threads}, output);
    write_pprof(profile, {.threads = threads}, output);
    write_report(report_costs(profile, {.threads = threads}), {}, output);
  });
}

struct NamingCase {
  const char* name;
  const char* recording;  ///< Relative to tests/recordings.
  const char* symfs;      ///< In tests/symbols_data.
  const char* function;   ///< Some stack has it, so its binary was read.
};

void PrintTo(const NamingCase& input, std::ostream* out) { *out << input.name; }

/// Each pass starts with no binary loaded and no address named, so its threads meet in the caches.
class ThreadsWithNames : public testing::TestWithParam<NamingCase> {
 protected:
  void SetUp() override {
    constexpr std::size_t kEnoughBytes = 1 << 20;
    const std::string file = read_file(recording_path(GetParam().recording));
    std::size_t sample_bytes = 0;
    for (const Pass pass(open_bytes(file)); const Record& record : pass.records) {
      if (record.as<Sample>()) sample_bytes += record.bytes().size();
    }
    bytes_ = with_repeated_samples(file, kEnoughBytes / sample_bytes + 1);

    const Recording recording = open();
    Reader reader = recording.records({.order = Order::time});
    int batches = 0;
    for (Batch batch; reader.next(batch);) ++batches;
    ASSERT_GE(batches, 4);
  }

  Recording open() const { return open_bytes(bytes_); }

  static SymbolOptions symbols() {
    const std::string data = recording_path("../symbols_data/");
    return {.symfs = data + GetParam().symfs, .kallsyms = data + "kernel/x86_64.kallsyms", .source_lines = true};
  }

  /// `text_with` takes a number of threads.
  template <class TextWith>
  static void expect_same_names(TextWith text_with) {
    const std::string alone = text_with(1U);
    EXPECT_NE(alone.find(GetParam().function), std::string::npos);
    EXPECT_TRUE(text_with(4U) == alone);
  }

  static std::string sample_rows(const Tables& tables, unsigned threads) {
    Released<ArrowArrayStream> stream;
    const TablePass pass = tables.export_stream({.columns = {"time", "function", "stack_functions", "stack_lines"},
                                                 .symbols = symbols(),
                                                 .threads = threads,
                                                 .batch_rows = 500},
                                                &stream);
    Released<ArrowSchema> schema;
    EXPECT_EQ(stream.get_schema(&stream, &schema), 0);
    for (std::string rows;;) {
      Released<ArrowArray> array;
      if (stream.get_next(&stream, &array) != 0) std::rethrow_exception(pass.failure());
      if (array.release == nullptr) return rows;
      for (std::int64_t row = 0; row < array.length; ++row) rows += value_at(schema, array, row).dump();
    }
  }

 private:
  std::string bytes_;
};

TEST_P(ThreadsWithNames, Script) {
  expect_same_names([&](unsigned threads) {
    return written_by(
        [&](const Output& output) { write_script(open(), {.symbols = symbols(), .threads = threads}, output); });
  });
}

TEST_P(ThreadsWithNames, Json) {
  expect_same_names([&](unsigned threads) {
    const std::string text = written_by(
        [&](const Output& output) { write_json(open(), {.symbols = symbols(), .threads = threads}, output); });
    return text.substr(text.find("\"samples\""));  // The headers before tell when the text was written.
  });
}

TEST_P(ThreadsWithNames, Ctf) {
  expect_same_names([&](unsigned threads) {
    std::string all;
    for (const auto& [name, bytes] : trace_files(open(), {.threads = threads, .symbols = symbols()}))
      all += name + bytes;
    return all;
  });
}

TEST_P(ThreadsWithNames, Profile) {
  expect_same_names([&](unsigned threads) {
    return profile_texts(build_profile(open(), {.symbols = symbols(), .threads = threads}), threads);
  });
}

TEST_P(ThreadsWithNames, ProfileOfTotals) {
  expect_same_names([&](unsigned threads) {
    const Profile profile =
        build_profile(open(), {.symbols = symbols(), .stacks = false, .totals = true, .threads = threads});
    return written_by([&](const Output& output) { write_report(report_costs(profile), {}, output); });
  });
}

TEST_P(ThreadsWithNames, Arrow) {
  expect_same_names([&](unsigned threads) { return sample_rows(Tables(open()), threads); });
}

TEST_P(ThreadsWithNames, TwoArrowPassesAtOnce) {
  const Tables tables(open());
  auto other = std::async(std::launch::async, [&] { return sample_rows(tables, 3); });
  const std::string rows = sample_rows(tables, 1);
  EXPECT_TRUE(other.get() == rows);
}

INSTANTIATE_TEST_SUITE_P(
    Inputs, ThreadsWithNames,
    testing::Values(NamingCase{"Unwinding", "x86_64-callgraph-dwarf.data", "x86_64", "apply<main"},
                    NamingCase{"InlinedFrames", "x86_64-cxx-inline.data", "x86_64", "geo::accumulate"},
                    NamingCase{"Kallsyms", "x86_64-bpf-ksymbol.data", "x86_64", "bpf_test_run"},
                    NamingCase{"Jitdump", "../symbols_data/node/node.data", "node", "sumOfSquares"}),
    testing::PrintToStringParamName());

TEST(ThreadsOnALargeProfile, ItsPiecesJoinToTheSameTexts) {
  // Each sample has a stack of its own, and these fill two of a report's pieces and five of the other formats'.
  constexpr std::uint64_t kStacks = 34'000;
  RecordingBuilder builder;
  builder.event({.name = "cycles", .sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN, .ids = {1}});
  for (std::uint64_t i = 0; i < kStacks; ++i) {
    const std::uint64_t ip = 0x1000 + i % 200;
    builder.sample(0,
                   {.ip = ip, .time = i + 1, .period = i + 1, .callchain = {PERF_CONTEXT_USER, ip, 0x2000 + i / 200}});
  }
  const std::string bytes = builder.build();
  const Profile profile = build_profile(open_bytes(bytes), {.threads = 4});
  EXPECT_EQ(profile.entries.size(), kStacks);
  EXPECT_TRUE(profile_texts(profile, 4) == profile_texts(build_profile(open_bytes(bytes), {.threads = 1}), 1));
}

}  // namespace
}  // namespace perfmill::test
