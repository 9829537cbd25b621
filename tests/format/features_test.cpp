#include "format/features/features.hpp"

#include <gmock/gmock.h>

#include "perfmill/error.hpp"
#include "support/encoder.hpp"
#include "support/files.hpp"

namespace perfmill::test {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using testing::IsEmpty;
using testing::Optional;
using testing::Pair;

/// Sections built by hand, in both byte orders.
class Features : public testing::TestWithParam<std::endian> {
 protected:
  static Encoder body() { return Encoder(GetParam()); }
  static bool swapped() { return GetParam() != std::endian::native; }

  /// Adds the section, having checked that every shorter part of it either parses or is refused without a trace.
  void add(Feature feature, const Encoder& section) {
    const std::string whole = section.data();
    for (std::size_t size = 0; size < whole.size(); ++size) {
      const Bytes part = bytes_of(whole).first(size);
      Metadata copy = metadata;
      try {
        format::add_feature(copy, feature, std::vector(part.begin(), part.end()), swapped());
        EXPECT_EQ(copy.sections.at(feature).size(), size);
      } catch (const Error& error) {
        EXPECT_EQ(error.code(), ErrorCode::damaged);
        EXPECT_EQ(copy.sections, metadata.sections);
      }
    }
    format::add_feature(metadata, feature, bytes_of(whole), swapped());
  }

  static Encoder tracing_data(std::string_view version, const std::vector<std::string>& formats) {
    const std::string page =
        "\tfield: u64 timestamp;\toffset:0;\tsize:8;\n\tfield: local_t commit;\toffset:8;\tsize:8;\n";
    Encoder blob =
        body().bytes("\x17\x08\x44tracing").cstr(version).u8(GetParam() == std::endian::big ? 1 : 0).u8(4).u32(4096);
    blob.cstr("header_page").u64(page.size()).bytes(page).cstr("header_event").u64(0);
    blob.u32(0).u32(1).cstr("sched").u32(formats.size());
    for (const std::string& text : formats) blob.u64(text.size()).bytes(text);
    const std::string printk = "0xc0ff : \"a: b\\n\"\n";
    return blob.u32(6).bytes("1 T f\n").u32(printk.size()).bytes(printk);
  }

  Metadata metadata;
};

INSTANTIATE_TEST_SUITE_P(InBothOrders, Features, testing::Values(std::endian::little, std::endian::big));

TEST_P(Features, KeepsUnknownSectionsAndVersionsAsBytes) {
  add(Feature{200}, body().bytes("abc"));
  add(Feature::cache, body().u32(2).u32(~0U));
  add(Feature::clock_data, body().u32(2));
  add(Feature::mem_topology, body().u64(2));
  add(Feature::tracing_data, tracing_data("9.0", {}));
  EXPECT_EQ(metadata.sections.size(), 5U);
  EXPECT_EQ(detail::as_text(metadata.sections.at(Feature{200})), "abc");
  EXPECT_THAT(metadata.caches, IsEmpty());
  EXPECT_FALSE(metadata.clock_data || metadata.memory_topology || metadata.tracing_data);
}

TEST_P(Features, AnEmptySectionSaysNothing) {
  add(Feature::cpu_desc, body());
  EXPECT_TRUE(metadata.has(Feature::cpu_desc));
  EXPECT_FALSE(metadata.cpu_description);
}

TEST_P(Features, ARepeatReplacesUnlessItIsMalformed) {
  add(Feature::cmdline, body().u32(1).str("old"));
  add(Feature::cmdline, body().u32(2).str("perf").str("record").align());
  EXPECT_THROW(add(Feature::cmdline, body().u32(~0U).str("x")), Error);
  EXPECT_THAT(metadata.command_line, ElementsAre("perf", "record"));
}

TEST_P(Features, AnAbsurdCpuNumberIsDamage) {
  const std::string section = body().u32(1).str("cpu_core").str("0-4000000000").data();
  EXPECT_THAT([&] { format::add_feature(metadata, Feature::hybrid_topology, bytes_of(section), swapped()); },
              testing::Throws<Error>(testing::Property(&Error::code, ErrorCode::damaged)));
}

TEST_P(Features, CpuTopologyOfEachAge) {
  Encoder section = body().u32(1).str("0-1").u32(2).str("0").str("1");
  add(Feature::nr_cpus, body().u32(2).u32(1));
  add(Feature::cpu_topology, Encoder(section).zeros(4));
  EXPECT_THAT(metadata.cpu_topology,
              Optional(FieldsAre(ElementsAre(CpuSet::parse("0-1")), IsEmpty(),
                                 ElementsAre(CpuSet::parse("0"), CpuSet::parse("1")), IsEmpty())));

  add(Feature::cpu_topology, section.u32(5).u32(6).u32(~0U).u32(~0U));
  const auto offline = FieldsAre(std::nullopt, std::nullopt, std::nullopt);
  EXPECT_THAT(metadata.cpu_topology->places, ElementsAre(FieldsAre(6, std::nullopt, 5), offline));

  add(Feature::cpu_topology, section.u32(1).str("0").u32(7).u32(~0U));
  EXPECT_THAT(metadata.cpu_topology->dies, ElementsAre(CpuSet::parse("0")));
  EXPECT_THAT(metadata.cpu_topology->places, ElementsAre(FieldsAre(6, 7, 5), offline));
}

TEST_P(Features, CpuTopologyBeforeTheNumberOfCpus) {
  add(Feature::cpu_topology, body().u32(1).str("0").u32(1).str("0").u32(5).u32(6));
  add(Feature::nr_cpus, body().u32(1).u32(1));
  EXPECT_THAT(metadata.cpu_topology.value().places, ElementsAre(FieldsAre(6, std::nullopt, 5)));
}

TEST_P(Features, MemoryAndCaches) {
  add(Feature::numa_topology, body().u32(2).u32(0).u64(100).u64(40).str("0-3").u32(2).u64(50).u64(5).str(""));
  add(Feature::cache, body().u32(1).u32(1).u32(2).u32(64).u32(1024).u32(16).str("Unified").str("1024K").str("0,4"));
  add(Feature::mem_topology, body().u64(1).u64(1 << 27).u64(1).u64(3).u64(66).u64(66).u64(1).u64(2));
  EXPECT_THAT(metadata.numa_nodes,
              ElementsAre(FieldsAre(0, 100, 40, CpuSet::parse("0-3")), FieldsAre(2, 50, 5, CpuSet())));
  EXPECT_THAT(metadata.caches, ElementsAre(FieldsAre(2, "Unified", "1024K", 64, 1024, 16, CpuSet::parse("0,4"))));
  std::vector<bool> blocks(66);
  blocks[0] = blocks[65] = true;
  EXPECT_THAT(metadata.memory_topology, Optional(FieldsAre(1 << 27, ElementsAre(FieldsAre(3, blocks)))));
}

TEST_P(Features, SchedulerDomainsWithoutNames) {
  add(Feature::cpu_domain_info, body().u32(16).u32(1).u32(3).u32(1).u32(0).str("c").str("2-3").zeros(4));
  EXPECT_THAT(metadata.scheduler_domains,
              Optional(FieldsAre(16, 1, ElementsAre(FieldsAre(3, 0, "", CpuSet::parse("2-3"))))));
}

TEST_P(Features, Pmus) {
  add(Feature::hybrid_topology, body().u32(2).str("cpu_core").str("0-7").str("cpu_atom").str("8-11"));
  add(Feature::cpu_pmu_caps, body().u32(1).str("branches").str("32"));
  add(Feature::pmu_caps, body().u32(1).u32(1).str("max_precise").str("3").str("cpu_atom"));
  EXPECT_THAT(metadata.core_kinds,
              ElementsAre(FieldsAre("cpu_core", CpuSet::parse("0-7")), FieldsAre("cpu_atom", CpuSet::parse("8-11"))));
  EXPECT_THAT(metadata.cpu_pmu_capabilities, ElementsAre(Pair("branches", "32")));
  EXPECT_THAT(metadata.pmu_capabilities, ElementsAre(Pair("cpu_atom", ElementsAre(Pair("max_precise", "3")))));
}

TEST_P(Features, Times) {
  add(Feature::sample_time, body().u64(10).u64(20));
  add(Feature::clockid, body().u64(4));
  add(Feature::clock_data, body().u32(1).u32(7).u64(1000).u64(30));
  EXPECT_THAT(metadata.sample_times, Optional(FieldsAre(10, 20)));
  EXPECT_EQ(metadata.clock_resolution_ns, 4U);
  EXPECT_THAT(metadata.clock_data, Optional(FieldsAre(Clock::boottime, 1000, 30)));
}

TEST_P(Features, AuxtraceIndexOfPerfAndOfSimpleperf) {
  add(Feature::auxtrace, body().u64(1).u64(400).u64(48));
  EXPECT_THAT(metadata.auxtrace_index, ElementsAre(FieldsAre(400, 48)));
  add(Feature::auxtrace, body().u64(500).u64(48));
  EXPECT_THAT(metadata.auxtrace_index, ElementsAre(FieldsAre(500, 48)));
}

TEST_P(Features, CpuCountsOfHiperf) {
  add(Feature::nr_cpus, body().u32(0).u32(6));
  EXPECT_FALSE(metadata.cpus_available);
  EXPECT_EQ(metadata.cpus_online, 6U);
}

TEST_P(Features, CommandLineOfHiperf) {
  add(Feature::cmdline, body().u32(14).cstr("hiperf record"));
  EXPECT_THAT(metadata.command_line, ElementsAre("hiperf record"));
}

TEST_P(Features, BuildIdsOfSectionsAndRecordsAddUp) {
  add(Feature::build_id, body().u32(0).u16(2).u16(39).u32(~0U).bytes("abcd").zeros(20).cstr("/a"));
  const std::string record =
      body().u32(67).u16(0x8004).u16(48).u32(77).bytes("wxyz").zeros(16).u8(4).zeros(3).cstr("/bc").u64(9).data();
  format::add_build_id(metadata, bytes_of(record), swapped());
  EXPECT_THAT(metadata.build_ids, ElementsAre(FieldsAre("/a", testing::SizeIs(20), false, CpuMode::user, -1),
                                              FieldsAre("/bc", testing::SizeIs(4), true, CpuMode::guest_kernel, 77)));
  EXPECT_EQ(detail::as_text(metadata.build_ids.at(1).build_id), "wxyz");
}

TEST_P(Features, BuildIdsFromBeforeThePid) {
  add(Feature::build_id, body().u32(0).u16(1).u16(50).bytes("abcd").zeros(20).cstr("[kernel.kallsyms]"));
  EXPECT_THAT(metadata.build_ids,
              ElementsAre(FieldsAre("[kernel.kallsyms]", testing::_, false, CpuMode::kernel, std::nullopt)));
  EXPECT_EQ(detail::up_to_nul(metadata.build_ids.at(0).build_id), "abcd");
}

TEST_P(Features, Bpf) {
  Encoder info = body().u32(5).u32(42).bytes("tagtagta").zeros(48).cstr("probe").zeros(34);
  info.u32(1).u32(1).u64(4).u64(0).u32(9);
  add(Feature::bpf_prog_info, body().u32(1).u32(info.size()).u32(12).u64(0x18).bytes(info.data()).u32(25).u64(0xc000));
  add(Feature::bpf_btf, body().u32(1).u32(9).u32(3).bytes("btf"));
  ASSERT_EQ(metadata.bpf_programs.size(), 1U);
  const BpfProgram& program = metadata.bpf_programs[0];
  EXPECT_EQ(std::tie(program.type, program.id, program.name, program.btf_id), std::tuple(5U, 42U, "probe", 9U));
  EXPECT_EQ(detail::as_text(program.tag), "tagtagta");
  EXPECT_THAT(program.functions, ElementsAre(FieldsAre(0xc000, 25)));
  EXPECT_THAT(metadata.btfs, ElementsAre(FieldsAre(9, testing::SizeIs(3))));
}

TEST_P(Features, TracingData) {
  add(Feature::tracing_data, tracing_data("0.6", {"name: a\nID: 1\n"}).u64(9).bytes("12 a b c\n").align());
  const TracingData& data = metadata.tracing_data.value();
  EXPECT_EQ(data.formats.at(0)->system(), "sched");
  EXPECT_EQ(data.long_size, 8U) << "the kernel's, not the recorder's";
  EXPECT_EQ(data.page_size, 4096U);
  EXPECT_EQ(data.kallsyms, "1 T f\n");
  EXPECT_THAT(data.printk_formats, ElementsAre(Pair(0xc0ff, "a: b\\n")));
  EXPECT_THAT(data.thread_names, ElementsAre(Pair(12, "a b c")));
}

TEST_P(Features, ABadFormatCostsOnlyItself) {
  add(Feature::tracing_data, tracing_data("0.5", {"name: bad\nID: 1\n\tfield:int x;\n", "name: good\nID: 2\n"}));
  add(Feature::tracing_data, tracing_data("0.5", {"name: later\nID: 3\n"}));
  const TracingData& data = metadata.tracing_data.value();
  ASSERT_EQ(data.formats.size(), 2U);
  EXPECT_EQ(data.formats[0]->name(), "good");
  EXPECT_EQ(data.formats[1]->name(), "later");
  EXPECT_THAT(data.unreadable_formats, ElementsAre(FieldsAre("sched", "bad", 1, testing::HasSubstr("offset"))));
}

TEST_P(Features, SimpleperfFiles) {
  Encoder section = body();
  for (const Encoder& file :
       {body().cstr("/a.so").u32(2).u64(0x1000).u32(1).u64(0x1010).u32(8).cstr("f").u64(0x200),
        body().cstr("/old.so").u32(2).u64(0).u32(0), body().cstr("/b.dex").u32(3).u64(0).u32(0).u32(1).u64(64)}) {
    section.u32(file.size()).bytes(file.data());
  }
  add(Feature::simpleperf_file, section);
  using enum SimpleperfFileKind;
  EXPECT_THAT(metadata.simpleperf_files,
              ElementsAre(FieldsAre("/a.so", elf, 0x1000, 0x200, IsEmpty(), ElementsAre(FieldsAre(0x1010, 8, "f"))),
                          FieldsAre("/old.so", elf, 0, std::nullopt, IsEmpty(), IsEmpty()),
                          FieldsAre("/b.dex", dex, 0, std::nullopt, ElementsAre(64), IsEmpty())));
}

TEST_P(Features, SimpleperfProtocolBuffers) {
  const std::string file =
      "\x0a\x02/x"                         // path
      "\x10\x02"                           // kind
      "\x18\xac\x02"                       // min_address, 300
      "\x22\x07\x08\x10\x10\x04\x1a\x01g"  // a symbol
      "\x2a\x06\x0a\x02\x01\x02\x08\x03"   // dex offsets, packed and not
      "\x32\x02\x08\x40"                   // ELF offset
      "\x7d....";                          // an unknown field
  add(Feature::simpleperf_file2, body().u32(file.size()).bytes(file));
  add(Feature::simpleperf_debug_unwind, body().bytes("\x0a\x05\x0a\x01p\x10\x07\x0a\x05\x0a\x01q\x10\x02"));
  EXPECT_THAT(metadata.simpleperf_files,
              ElementsAre(FieldsAre("/x", SimpleperfFileKind::elf, 300, 0x40, ElementsAre(1, 2, 3),
                                    ElementsAre(FieldsAre(16, 4, "g")))));
  EXPECT_THAT(metadata.simpleperf_unwind_files, ElementsAre(FieldsAre("p", 0, 7), FieldsAre("q", 7, 2)));
}

TEST_P(Features, SimpleperfInfo) {
  add(Feature::simpleperf_meta_info, body().cstr("clockid").cstr("monotonic").cstr("empty").cstr(""));
  EXPECT_THAT(metadata.simpleperf_info, ElementsAre(Pair("clockid", "monotonic"), Pair("empty", "")));
}

}  // namespace
}  // namespace perfmill::test
