#include <dwarf.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <thread>

#include "perfmill/pack.hpp"
#include "support/random.hpp"
#include "symbols/elf/demangle.hpp"
#include "symbols/jit/code_history.hpp"
#include "symbols/jit/load_jit.hpp"
#include "symbols/named_addresses.hpp"
#include "symbols/stack_support.hpp"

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
  /// For the next function, whose return address is `depth` bytes up the stack. The section follows the code.
  DumpBuilder& unwinding(std::uint8_t depth) {
    Encoder rules(order_);
    rules.u32(20).u32(0).u8(1).cstr("zR").u8(1).u8(0x78).u8(16).u8(1).u8(DW_EH_PE_pcrel | DW_EH_PE_sdata4);
    rules.u8(DW_CFA_def_cfa).u8(7).u8(8).u8(DW_CFA_offset | 16).u8(1).u16(0);
    rules.u32(16).u32(28).u32(static_cast<std::uint32_t>(-(kSize + 32))).u32(kSize);
    rules.u8(0).u8(DW_CFA_def_cfa_offset).u8(depth + 8).u8(0);
    const std::string header(20, '\xff');
    const std::uint64_t size = rules.size() + header.size();
    return add(4, 1, Encoder(order_).words({size, header.size(), size}).bytes(rules.data()).bytes(header));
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
  /// Of an address without a name.
  std::string lack_at(std::uint64_t address) const {
    const symbols::Shortfall* const lack = loaded.image->shortfall({.offset = address});
    return std::string(name_of(lack->status)) + ": " + lack->reason;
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
  EXPECT_EQ(symbols::load_jit({.name = "/fifo"}, environment).reason,
            "cannot read " + symfs / "fifo" + ": it is not a regular file");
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
  EXPECT_THAT(frames, testing::ElementsAre(testing::FieldsAre("", "a.js", 3, false, 0),
                                           testing::FieldsAre("", "a.js", 8, false, 0)));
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

TEST_F(Jit, AMapNamesWhatADumpLacks) {
  symfs.write("perf-7.map", "1000 100 reused\n2000 100 b as mapped\n3000 100 c\n");
  const std::string whole = DumpBuilder().load(10, 0x1000, 1, "a").load(20, 0x2000, 2, "b").data();
  load_dump(whole);
  EXPECT_EQ(name_at(0x1000, 30) + name_at(0x2000, 15) + name_at(0x3000, 30), "a+0x0?c+0x0");
  load_dump(whole.substr(0, whole.size() - 1));
  EXPECT_EQ(name_at(0x1000, 10) + name_at(0x1000, 30) + name_at(0x2000, 30), "a+0x0reused+0x0b as mapped+0x0");
  EXPECT_THAT(lack_at(0x4000), HasSubstr("is cut short at byte 155, and the map file does not list"));
  load_dump(whole.substr(0, 7));
  EXPECT_EQ(name_at(0x3000, 30), "c+0x0");
}

TEST_F(Jit, TellsWhyAnAddressHasNoName) {
  const std::string dump = DumpBuilder().load(10, 0x1000, 1, "a").load(20, 0x1000, 2, "b").data();
  load_dump(dump);
  EXPECT_EQ(loaded.image->shortfall({.offset = 0x1000, .symbol = "a"}), nullptr);
  EXPECT_EQ(lack_at(0x2000), "incomplete: " + symfs / "jit-7.dump" + " does not list the sampled code");
  EXPECT_THAT(lack_at(0x1000), HasSubstr("only from a later time"));
  environment.metadata.clock_data.reset();
  load_dump(dump);
  EXPECT_THAT(lack_at(0x1000), HasSubstr("-k mono"));
  load_dump("");
  EXPECT_EQ(loaded.status, BinaryStatus::unreadable);
  EXPECT_THAT(loaded.reason, HasSubstr("cut short at byte 0"));
}

TEST_F(Jit, AFileThatCannotBeOpenedIsNotMissing) {
  std::filesystem::create_symlink("loop", symfs / "loop");
  loaded = symbols::load_jit({.name = "/loop"}, environment);
  EXPECT_EQ(loaded.status, BinaryStatus::unreadable);
  EXPECT_THAT(loaded.reason, HasSubstr("symbolic links"));

  symfs.write("perf-7.map", "1000 10 a\n");
  rlimit limit{};
  ASSERT_EQ(::getrlimit(RLIMIT_NOFILE, &limit), 0);
  const rlimit none{0, limit.rlim_max};
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &none), 0);
  loaded = symbols::load_jit(binary, environment);
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &limit), 0);
  EXPECT_EQ(loaded.status, BinaryStatus::unreadable);
  EXPECT_THAT(loaded.reason, HasSubstr("Too many open files"));
}

// The first four are as perf prints them. It drops the brackets of the fifth, and the dot of the sixth.
TEST(JavaNames, AreDemangled) {
  for (const auto& [mangled, shown] : std::vector<std::pair<std::string, std::string>>{
           {"LJ;hot(Ljava/lang/String;[I)J", "J.hot(java.lang.String, int[])"},
           {"La/List$Node;<init>()V", "a.List$Node<init>()"},
           {"LJ;all(BCDFIJSZ[[Z)[La/B;", "J.all(byte, char, double, float, int, long, short, boolean, boolean[][])"},
           {"LJ$$Lambda$1.0x08;run()V", "J$$Lambda$1.0x08.run()"},
           {"LJ;main([Ljava/lang/String;I)V", "J.main(java.lang.String[], int)"},
           {"LJ;_f()V", "J._f()"}}) {
    EXPECT_EQ(symbols::demangle(mangled), shown);
    for (std::size_t size = 0; size < mangled.size(); ++size) {
      EXPECT_EQ(symbols::demangle(mangled.substr(0, size)), mangled.substr(0, size));
    }
  }
  for (const char* other : {"Ljava/lang/String;::hashCode", "LazyCompile:~f a;b(c)", "LJ;f(Q)V", "LJ;f()V more"}) {
    EXPECT_EQ(symbols::demangle(other), other);
  }
}

TEST_F(Jit, NamesAreDemangledUnlessThatIsTurnedOff) {
  symfs.write("perf-7.map", "3000 10 LJ;g(I)V\n4000 10 _Z1hv\n");
  const std::string dump = DumpBuilder().load(10, 0x1000, 1, "LJ;f()V").load(10, 0x2000, 2, "_Z1fv").data();
  const auto names = [&] {
    load_dump(dump);
    return name_at(0x1000) + ' ' + name_at(0x2000) + ' ' + name_at(0x3000) + ' ' + name_at(0x4000);
  };
  EXPECT_EQ(names(), "J.f()+0x0 f()+0x0 J.g(int)+0x0 _Z1hv+0x0");
  environment.options.demangle = false;
  EXPECT_EQ(names(), "LJ;f()V+0x0 _Z1fv+0x0 LJ;g(I)V+0x0 _Z1hv+0x0");
}

TEST_F(Jit, DroppedTablesAreReadAgainAndKeepTheirNames) {
  const auto budget = std::make_shared<symbols::JitBudget>(0);
  std::vector<symbols::LoadedImage> images;
  std::vector<std::string_view> given;
  for (const std::string name : {"0", "1", "2", "3"}) {
    symfs.write(name, "1000 10 first" + name + "\n2000 10 second" + name + "\n");
    images.push_back(symbols::load_jit({.name = "/" + name}, environment, budget));
    given.push_back(images.back().image->symbol({}, 0x1000, 0).value().name);
  }
  std::filesystem::remove(symfs / "0");
  EXPECT_EQ(describe(images[0].image->symbol({}, 0x2000, 0)), "?");
  EXPECT_EQ(images[0].image->shortfall({.offset = 0x2000})->status, BinaryStatus::unreadable);
  EXPECT_EQ(given[0], "first0");

  const auto ask_all = [&] {
    for (std::size_t turn = 0; turn < 300; ++turn) {
      const std::size_t i = 1 + turn % 3;
      EXPECT_EQ(images[i].image->symbol({}, 0x1004, 0).value().name.data(), given[i].data());
      EXPECT_EQ(describe(images[i].image->symbol({}, 0x2000, 0)), "second" + std::to_string(i) + "+0x0");
    }
  };
  std::thread other(ask_all);
  ask_all();
  other.join();
  // By now the budget holds all that are in use.
  for (const char* name : {"1", "2", "3"}) std::filesystem::remove(symfs / name);
  ask_all();
}

/// A recording of x86-64, with its files under a symfs.
class JitRecording : public testing::Test {
 public:
  static constexpr std::uint64_t kStack = 0x7ff00000;

  JitRecording() {
    builder.event({.ids = {1}});
    builder.event({.sample_type = kUsualFields | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
                   .regs_user = 3 << 7,
                   .stack_user = 1024,
                   .ids = {2}});
    builder.feature(6, Encoder().str("x86_64"));
    std::filesystem::create_directory(symfs / "tmp");
  }

  void map(std::uint32_t pid, std::uint64_t start, const std::string& path) {
    builder.kernel_record(PERF_RECORD_MMAP, Encoder().u32(pid).u32(pid).words({start, 0x1000, 0}).cstr(path),
                          {.time = ++time}, PERF_RECORD_MISC_USER);
  }
  void sample(std::int32_t pid, std::uint64_t address) {
    builder.sample(0, {.ip = address, .pid = pid, .tid = pid, .time = ++time, .misc = PERF_RECORD_MISC_USER});
  }
  void sample_stack(std::uint64_t address, std::initializer_list<std::uint64_t> words) {
    builder.sample(1, {.pid = 7,
                       .tid = 7,
                       .time = ++time,
                       .user_registers = RegistersSpec{PERF_SAMPLE_REGS_ABI_64, {kStack, address}},
                       .user_stack = Encoder().words(words).data()});
  }
  /// The packed recording has to give the same, without the files.
  NamedAddresses names() const {
    const auto all = [](const Binary&) { return true; };
    const TempDir folder;
    const Recording recording = Recording::open(folder.write("perf.data", builder.build()));
    NamedAddresses named = named_addresses(recording, {.symfs = symfs.path()}, all);
    pack(recording, folder / "packed.data", {.symbols = {.symfs = symfs.path()}});
    EXPECT_EQ(named_addresses(Recording::open(folder / "packed.data"), {}, all).lines, named.lines);
    return named;
  }

  TempDir symfs;
  RecordingBuilder builder;
  std::uint64_t time = 0;
};

TEST_F(JitRecording, CodeInAFileThatIsNotElfGetsItsOwnProcessesNames) {
  symfs.write("cache.bin", "not ELF");
  symfs.write("jit-7.dump", DumpBuilder().load(1, 0x1000, 1, "in memfd").load(1, 0x2000, 2, "of 7").data());
  symfs.write("tmp/perf-8.map", "2000 10 of 8\n3000 10 in shm\n");
  map(7, 0x1000, "/memfd:doublemapper (deleted)");
  map(7, 0x9000, "/jit-7.dump");
  for (const std::uint32_t pid : {7, 8, 9}) map(pid, 0x2000, "/cache.bin");
  map(8, 0x3000, "/dev/shm/code");
  sample(7, 0x1001);
  sample(7, 0x2002);
  sample(8, 0x2003);
  sample(8, 0x3004);
  EXPECT_THAT(names().summary.problems, testing::IsEmpty());
  sample(9, 0x2005);
  const NamedAddresses named = names();
  EXPECT_THAT(named.lines,
              testing::ElementsAre("1001 in memfd+0x1", "2002 of 7+0x2", "2003 of 8+0x3", "2005 ?", "3004 in shm+0x4"));
  ASSERT_EQ(named.summary.problems.size(), 1U);
  EXPECT_EQ(named.summary.problems[0].samples, 1U);
}

TEST_F(JitRecording, AnElfFileInSharedMemoryStaysOne) {
  std::filesystem::create_directories(symfs / "dev/shm");
  symfs.write("dev/shm/plugin", encode_program({}));
  symfs.write("tmp/perf-7.map", "0 1000 stale\n");
  map(7, 0, "/dev/shm/plugin");
  sample(7, 0x10);
  EXPECT_THAT(names().lines, testing::ElementsAre("10 ?"));
}

TEST_F(JitRecording, AMapThatNamesOnlySomeSamplesIsInTheSummary) {
  symfs.write("tmp/perf-7.map", "1000 10 a\n");
  map(7, 0x1000, "//anon");
  for (const std::uint64_t address : {0x1000, 0x1010, 0x1020}) sample(7, address);
  const std::vector<BinaryProblem> problems = names().summary.problems;
  ASSERT_EQ(problems.size(), 1U);
  EXPECT_EQ(problems[0].status, BinaryStatus::incomplete);
  EXPECT_EQ(problems[0].samples, 2U);
}

TEST_F(JitRecording, AllMappingsBeforeTheDumpGetIt) {
  DumpBuilder dump;
  for (std::uint64_t page = 1; page <= 1000; ++page) {
    map(7, page << 13, "//anon");
    dump.load(1, page << 13, page, "f");
  }
  symfs.write("jit-7.dump", dump.data());
  map(7, 0x1000, "/jit-7.dump");
  for (std::uint64_t page = 1; page <= 1000; ++page) sample(7, page << 13);
  EXPECT_THAT(names().lines, testing::AllOf(testing::SizeIs(1000), testing::Each(testing::EndsWith(" f+0x0"))));
}

TEST_F(JitRecording, AnAddressThatIsReusedHasEachNameInItsTime) {
  builder.raw_record(79, Encoder().words({0, 1, 0}));
  symfs.write("jit-7.dump", DumpBuilder(std::endian::little, 1)
                                .load(4, 0x1000, 1, "a")
                                .load(5, 0x1000, 2, "b")
                                .load(7, 0x1000, 3, "a")
                                .data());
  map(7, 0x9000, "/jit-7.dump");
  map(7, 0x1000, "//anon");
  for (int count = 0; count < 6; ++count) sample(7, 0x1004);
  const TempDir folder;
  pack(Recording::open(folder.write("perf.data", builder.build())), folder / "packed.data",
       {.symbols = {.symfs = symfs.path()}});
  std::vector<std::string> symbols;
  for (const NamedSample& each : Recording::open(folder / "packed.data").samples())
    symbols.emplace_back(each.site().site->symbol);
  EXPECT_THAT(symbols, testing::ElementsAre("", "a", "b", "b", "a", "a"));
}

TEST_F(JitRecording, CounterTimesAreConverted) {
  // A counter of 62 bits that makes 4 steps in a nanosecond, and has wrapped once. Its product takes 88 bits.
  constexpr std::uint64_t kWrap = std::uint64_t{1} << 62;
  builder.raw_record(79, Encoder().words({28, 1 << 26, 100, kWrap, kWrap - 1}).u8(1).u8(1).u16(0).u32(0));
  symfs.write("jit-7.dump",
              DumpBuilder(std::endian::little, 1).load(40, 0x1000, 1, "a").load(80, 0x1000, 2, "b").data());
  map(7, 0x9000, "/jit-7.dump");
  map(7, 0x1000, "//anon");
  for (const std::uint64_t at : {109, 110, 119, 120}) {
    time = kWrap / 4 + at - 1;
    sample(7, 0x1000 + at);
  }
  EXPECT_THAT(names().lines, testing::ElementsAre("106d ?", "106e a+0x6e", "1077 a+0x77", "1078 b+0x78"));
}

TEST_F(JitRecording, ADumpsUnwindRulesMoveWithTheirFunction) {
  DumpBuilder dump;
  dump.unwinding(8).load(1, 0x1000, 1, "inner").unwinding(16).load(1, 0x1400, 2, "outer");
  symfs.write("jit-7.dump", dump.load(1, 0x1800, 3, "without rules").move(1, 0x1400, 0x2000, 2).data());
  map(7, 0x9000, "/jit-7.dump");
  map(7, 0x1000, "//anon");
  map(7, 0x2000, "/memfd:code (deleted)");
  sample_stack(0x1010, {1, 0x2020, 2, 3, 0x1830, 4, 5, 0x1440});
  const std::string bytes = builder.build();
  EXPECT_THAT(walk_stacks(open_bytes(bytes), {.symfs = symfs.path()}),
              testing::ElementsAre(WalkedStack{{0x1010, 0x201f, 0x182f}, StackEnd::no_unwind_information}));
}

TEST(CodeHistory, AgreesWithASearchOfAllPlacements) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    Random random(seed);
    symbols::JitCode code;
    for (std::size_t i = 0, count = 1 + random.below(30); i < count; ++i) {
      code.functions.push_back({.name = code.add_text(std::to_string(random.below(3)))});
      code.placements.push_back({random.below(100), random.below(20), random.below(8), i});
    }
    const symbols::CodeHistory history(code);
    for (std::uint64_t address = 0; address < 120; ++address) {
      const std::uint64_t time = random.below(8);
      const symbols::Placement* newest = nullptr;
      std::set<std::string> names;
      for (const symbols::Placement& each : code.placements) {
        if (address - each.start >= each.size) continue;
        names.emplace(code.text_of(code.functions[each.function].name));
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
