#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "export/ctf_trace.hpp"
#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;

const std::string kBuildId = "8c8f1db01764d241774bd4a974379eb74b1783bf";  // Of tmpl, by readelf.

std::string bundled_root() { return recording_path("../symbols_data/x86_64"); }

std::ptrdiff_t count_with(const Trace& trace, const std::string& text) {
  return std::ranges::count_if(trace.events,
                               [&](const TraceEvent& event) { return event.fields.find(text) != std::string::npos; });
}

Outcome convert_named(std::string_view recording, const std::string& trace, const std::string& root = bundled_root(),
                      const std::string& threads = "2") {
  return run_perfmill(
      {"convert", recording_path(recording), "--to-ctf", trace, "--symbols", "--symfs", root, "-j", threads});
}

// The counts are those of `perf script -G`.
TEST(CtfNames, OutliveTheBinaries) {
  const TempDir dir;
  std::filesystem::copy(bundled_root(), dir / "root", std::filesystem::copy_options::recursive);
  const Outcome outcome = convert_named("x86_64-callgraph-dwarf.data", dir / "trace", dir / "root");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("libc.so.6 is missing"));
  std::filesystem::remove_all(dir / "root");

  const Trace trace = read_trace(dir / "trace");
  EXPECT_EQ(count_with(trace, R"(perf_comm = "tmpl")"), 60);
  EXPECT_EQ(count_with(trace, R"(perf_binary = "/opt/w/tmpl")"), 36);
  EXPECT_EQ(count_with(trace, R"(perf_function = "main::{lambda(long)#1}::operator()(long) const")"), 12);
  EXPECT_EQ(count_with(trace, R"(perf_function = "[unknown]")"), 24);

  // Unwound from the dump; by addr2line -i, the address is in three inlined functions.
  EXPECT_EQ(count_with(trace,
                       R"(::at(int) const", offset = 0x15, binary = "/opt/w/tmpl", file_offset = 0x1315, inlined = 1)"),
            8);
  EXPECT_EQ(
      count_with(trace,
                 R"(function = "main", offset = 0x5A, binary = "/opt/w/tmpl", file_offset = 0x10AA, inlined = 0)"),
      11);
  EXPECT_GE(count_with(trace, R"(perf_stack_end = "no_binary")"), 37);

  // The four of `perf buildid-list`.
  EXPECT_EQ(std::ranges::count(trace.events, "perf_binary", &TraceEvent::name), 4);
  EXPECT_EQ(count_with(trace, R"(path = "/opt/w/tmpl", kind = "file", build_id = ")" + kBuildId +
                                  R"(", file_build_id = ")" + kBuildId + R"(", status = "ok")"),
            1);
  EXPECT_EQ(count_with(trace, R"(file_build_id = "-", status = "missing")"), 3);
}

TEST(CtfNames, ComeAfterTheUsualFieldsInAnyByteOrderAndContainer) {
  for (const char* name : {"s390x-mixed.data", "x86_64-pipe.data", "x86_64-group-leader.data", "x86_64-lost.data",
                           "x86_64-no-time.data"}) {
    SCOPED_TRACE(name);
    const TempDir dir;
    const std::string bytes = read_file(recording_path(name));
    ASSERT_EQ(run_perfmill({"convert", "-", "--to-ctf", dir / "plain"}, bytes).status, 0);
    ASSERT_EQ(
        run_perfmill({"convert", "-", "--to-ctf", dir / "named", "--symbols", "--symfs", bundled_root()}, bytes).status,
        0);
    const Trace plain = read_trace(dir / "plain");
    Trace named = read_trace(dir / "named");
    EXPECT_GT(std::erase_if(named.events, [](const TraceEvent& event) { return event.name == "perf_binary"; }), 0U);
    ASSERT_EQ(named.times(), plain.times());
    EXPECT_EQ(named.gaps, plain.gaps);
    for (std::size_t index = 0; index < plain.events.size(); ++index) {
      const std::string& usual = plain.events[index].fields;
      ASSERT_THAT(named.events[index].fields,
                  testing::StartsWith(usual.substr(0, usual.size() - 2) + ", perf_comm = "));
    }
  }
}

TEST(CtfNames, AreTheSameForAnyNumberOfThreads) {
  const TempDir dir;
  ASSERT_EQ(convert_named("x86_64-zstd-big.data", dir / "one", bundled_root(), "1").status, 0);
  ASSERT_EQ(convert_named("x86_64-zstd-big.data", dir / "many", bundled_root(), "64").status, 0);
  EXPECT_TRUE(files_below(dir / "one") == files_below(dir / "many"));
}

TEST(CtfNames, ASymfsAloneIsWrongUsage) {
  const TempDir dir;
  const Outcome outcome = run_perfmill(
      {"convert", recording_path("x86_64-mixed.data"), "--to-ctf", dir / "trace", "--symfs", bundled_root()});
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("--symbols"));
}

TEST(CtfNames, PythonExampleReadsThem) {
  const TempDir dir;
  const auto example = [&](const std::string& recording) {
    EXPECT_EQ(convert_named(recording, dir / recording).status, 0);
    // Debian's bindings are for its own Python.
    const Outcome outcome =
        run({"/usr/bin/python3", recording_path("../../examples/ctf_top_functions.py"), dir / recording});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return lines_of(outcome.out);
  };
  EXPECT_THAT(example("x86_64-callgraph-dwarf.data"),
              testing::IsSupersetOf({"12 main::{lambda(long)#1}::operator()(long) const (/opt/w/tmpl)",
                                     "4 [unknown] (/usr/lib/x86_64-linux-gnu/libc.so.6)", "0 lost"}));
  // Of 8,000 calls, 1,305 were kept.
  EXPECT_THAT(example("x86_64-lost.data"), testing::Contains("6695 lost"));
}

}  // namespace
}  // namespace perfmill::test
