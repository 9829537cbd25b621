#include <gmock/gmock.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>

#include "support/random.hpp"
#include "symbols/jit/code_history.hpp"
#include "symbols/named_addresses.hpp"

namespace perfmill::test {
namespace {

using testing::HasSubstr;
using testing::UnorderedElementsAreArray;

std::string node_path(const std::string& name) { return recording_path("../symbols_data/node/" + name); }

std::set<std::string> node_names(const std::string& symfs) {
  return named_addresses(Recording::open(node_path("node.data")), {.symfs = symfs, .source_lines = true},
                         [](const Binary& binary) { return binary.kind == BinaryKind::jit; })
      .lines;
}

TEST(NodeJs, ItsJitdumpGivesTheNamesAndLinesOfPerfInject) {
  EXPECT_THAT(node_names(node_path("")), UnorderedElementsAreArray(lines_of(read_file(node_path("by-inject.txt")))));
}

TEST(NodeJs, ItsMapGivesTheNamesOfPerfScript) {
  const TempDir symfs;
  std::filesystem::create_directory(symfs / "tmp");
  symfs.write("tmp/perf-22202.map", read_file(node_path("tmp/perf-22202.map")));
  EXPECT_THAT(node_names(symfs.path()), UnorderedElementsAreArray(lines_of(read_file(node_path("by-map.txt")))));
}

/// Writes a jitdump, without the code.
class DumpBuilder {
 public:
  explicit DumpBuilder(std::endian order = std::endian::little, std::uint64_t flags = 0) : order_(order), file_(order) {
    file_.u32(0x4a695444).u32(1).u32(40).u32(62).u32(0).u32(7).u64(1).u64(flags);
  }

  DumpBuilder& load(std::uint64_t time, std::uint64_t address, std::uint64_t index, std::string_view name) {
    return add(0, time, Encoder(order_).u32(7).u32(7).words({address, address, kSize, index}).cstr(name));
  }
  DumpBuilder& move(std::uint64_t time, std::uint64_t from, std::uint64_t to, std::uint64_t index) {
    return add(1, time, Encoder(order_).u32(7).u32(7).words({to, from, to, kSize, index}));
  }
  DumpBuilder& add(std::uint32_t kind, std::uint64_t time, const Encoder& body) {
    file_.u32(kind).u32(16 + body.size()).u64(time).bytes(body.data());
    return *this;
  }
  std::string data() const { return file_.data(); }

 private:
  static constexpr std::uint64_t kSize = 0x100;
  std::endian order_;
  Encoder file_;
};

class Jit : public testing::Test {
 public:
  Jit() {
    environment.options.symfs = symfs.path();
    environment.metadata.clock_data = {.clock = Clock::monotonic};
  }

  void load_map(std::string_view text) {
    symfs.write("perf-7.map", text);
    loaded = symbols::load_jit(binary, environment);
  }
  void load_dump(std::string_view bytes) {
    symfs.write("jit-7.dump", bytes);
    binary.jitdump = "/jit-7.dump";
    loaded = symbols::load_jit(binary, environment);
  }
  std::string name_at(std::uint64_t address, std::uint64_t time = 0) const {
    return loaded.image ? describe(loaded.image->symbol({}, address, time)) : std::string(name_of(loaded.status));
  }

  TempDir symfs;
  symbols::Environment environment;
  Binary binary{.kind = BinaryKind::jit, .name = "/perf-7.map", .pid = 7};
  symbols::LoadedImage loaded;
};

TEST_F(Jit, MapsAreReadAsRuntimesWriteThem) {
  load_map(
      "0x0000000000001000 0x0000000000000020 int java.lang.String.indexOf(int, int)\r\n"
      "\r\n"
      "00007F0000002000 1A void [App] Program::Main(string[])[QuickJitted]\n"
      "not a line\n"
      "3000\t10\tf\n"
      "4000 0 empty\n"
      "ffffffffffffff00 200 wraps\n"
      "5000 10 py::caf\xc3\xa9:/a b.py");
  EXPECT_EQ(name_at(0x101f), "int java.lang.String.indexOf(int, int)+0x1f");
  EXPECT_EQ(name_at(0x1020), "?");
  EXPECT_EQ(name_at(0x7f0000002019), "void [App] Program::Main(string[])[QuickJitted]+0x19");
  EXPECT_EQ(name_at(0x3000), "f+0x0");
  EXPECT_EQ(name_at(0x4000), "?");
  EXPECT_EQ(name_at(0x10), "?");
  EXPECT_EQ(name_at(0x5001), "py::caf\xc3\xa9:/a b.py+0x1");
  load_map("1000 10 one\r2000 10 two\r");
  EXPECT_EQ(name_at(0x1000), "one+0x0");
}

TEST_F(Jit, ALaterLineOfAMapWins) {
  load_map("1000 100 old\n1040 10 new\n");
  EXPECT_EQ(name_at(0x1044), "new+0x4");
  EXPECT_EQ(name_at(0x1050), "old+0x50");
}

TEST_F(Jit, AMapThatIsMissingAFifoOrNonsenseIsReported) {
  EXPECT_EQ(symbols::load_jit(binary, environment).status, BinaryStatus::missing);
  ASSERT_EQ(::mkfifo((symfs / "fifo").c_str(), 0600), 0);
  EXPECT_EQ(symbols::load_jit({.name = "/fifo"}, environment).status, BinaryStatus::missing);
  load_map("hello\n");
  EXPECT_EQ(name_at(0), "stripped");
}

TEST_F(Jit, TheMapOfARunningProcessIsFoundUnderItsRoot) {
  const std::string path = "/tmp/perf-" + std::to_string(::getpid()) + ".map";
  write_file(path, "1000 10 inside\n");
  const Binary running{.kind = BinaryKind::jit, .name = symfs / "no.map", .pid = ::getpid()};
  loaded = symbols::load_jit(running, {});
  // A recording of 1970 is not of this process.
  const BinaryStatus for_earlier_process = symbols::load_jit(running, {.recorded_at = 1}).status;
  const BinaryStatus by_path = symbols::load_jit({.name = path, .pid = ::getpid()}, {.recorded_at = 1}).status;
  std::filesystem::remove(path);
  EXPECT_EQ(name_at(0x1000), "inside+0x0");
  EXPECT_EQ(for_earlier_process, BinaryStatus::missing);
  EXPECT_EQ(by_path, BinaryStatus::suspect);
}

TEST_F(Jit, ADumpFollowsMovesAndReuseInEitherByteOrder) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    load_dump(DumpBuilder(order).load(10, 0x1000, 1, "a").move(20, 0x1000, 0x2000, 1).load(30, 0x1000, 2, "b").data());
    EXPECT_EQ(name_at(0x1004, 9), "?");
    EXPECT_EQ(name_at(0x1004, 10), "a+0x4");
    EXPECT_EQ(name_at(0x2004, 19), "?");
    EXPECT_EQ(name_at(0x2004, 20), "a+0x4");
    EXPECT_EQ(name_at(0x1004, 30), "b+0x4");
  }
}

TEST_F(Jit, WithoutACommonClockAReusedAddressHasNoName) {
  for (const bool has_counter_times : {true, false}) {
    if (!has_counter_times) environment.metadata.clock_data.reset();
    DumpBuilder dump(std::endian::little, has_counter_times ? 1 : 0);
    load_dump(dump.load(10, 0x1000, 1, "a").load(30, 0x1080, 2, "b").data());
    EXPECT_EQ(name_at(0x1004, 5), "a+0x4");
    EXPECT_EQ(name_at(0x1084, 40), "?");
    EXPECT_EQ(name_at(0x1104, 5), "b+0x84");
  }
}

TEST_F(Jit, LinesMoveWithTheirFunction) {
  Encoder lines;
  lines.u64(0x1000).u64(2).u64(0x1000).u32(3).u32(0).cstr("a.js").u64(0x1010).u32(8).u32(0).cstr("\xff");
  load_dump(DumpBuilder().add(2, 9, lines).load(10, 0x1000, 1, "a").move(20, 0x1000, 0x2000, 1).data());
  std::vector<Frame> frames;
  for (const std::uint64_t address : {0x100f, 0x2010}) loaded.image->source({}, address, 25, frames);
  EXPECT_THAT(frames,
              testing::ElementsAre(testing::FieldsAre("", "a.js", 3, false), testing::FieldsAre("", "a.js", 8, false)));
}

TEST_F(Jit, ADumpThatIsStillBeingWrittenKeepsItsWholeRecords) {
  const std::string first = DumpBuilder().load(10, 0x1000, 1, "a").data();
  const std::string both = DumpBuilder().load(10, 0x1000, 1, "a").load(20, 0x2000, 2, "b").data();
  for (std::size_t size = first.size(); size < both.size(); ++size) {
    load_dump(both.substr(0, size));
    EXPECT_EQ(name_at(0x1000, 30) + name_at(0x2000, 30), "a+0x0?");
  }
  load_dump(first + std::string(100, '\0'));
  EXPECT_EQ(loaded.status, BinaryStatus::ok);
}

TEST_F(Jit, DamageToADumpIsReported) {
  load_dump(DumpBuilder().load(10, 0x1000, 1, "a").add(0, 20, Encoder().u64(1)).data());
  EXPECT_EQ(name_at(0x1000, 15), "a+0x0");
  EXPECT_EQ(loaded.status, BinaryStatus::suspect);
  EXPECT_THAT(loaded.reason, HasSubstr("damaged at byte 98"));
  load_dump(std::string(100, 'x'));
  EXPECT_THAT(loaded.reason, HasSubstr("is not a jitdump"));
}

TEST(CodeHistory, AgreesWithASearchOfAllPlacements) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    symbols::JitCode code;
    for (std::size_t i = 0, count = 1 + random.below(30); i < count; ++i) {
      code.functions.push_back({.name = std::to_string(random.below(3))});
      code.placements.push_back({random.below(100), random.below(20), random.below(8), i});
    }
    const symbols::CodeHistory history(code);
    for (std::uint64_t address = 0; address < 120; ++address) {
      const std::uint64_t time = random.below(8);
      const symbols::Placement* newest = nullptr;
      std::set<std::string> names;
      for (const symbols::Placement& each : code.placements) {
        if (address - each.start >= each.size) continue;
        names.insert(code.functions[each.function].name);
        if (each.time <= time && (newest == nullptr || each.time >= newest->time)) newest = &each;
      }
      const auto function = [](const symbols::Placement* at) { return at != nullptr ? at->function + 1 : 0; };
      ASSERT_EQ(function(history.at(address, time)), function(newest)) << "seed " << seed;
      ASSERT_EQ(history.undisputed(address) != nullptr, names.size() == 1) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace perfmill::test
