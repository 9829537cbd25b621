// The expected values are those of `perf report --header-only -I`, `perf buildid-list` and `perf evlist`.

#include <gmock/gmock.h>

#include "format/features/features.hpp"
#include "perfmill/recording.hpp"
#include "support/files.hpp"

namespace perfmill::test {
namespace {

using testing::_;
using testing::Contains;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::Optional;
using testing::Pair;

Metadata metadata_of(std::string_view name) { return Recording::open(recording_path(name)).metadata(); }

TEST(RecordedMetadata, Host) {
  const Metadata metadata = metadata_of("x86_64-mixed.data");
  EXPECT_EQ(metadata.hostname, "guest");
  EXPECT_EQ(metadata.os_release, "7.2.13+deb14-amd64");
  EXPECT_EQ(metadata.perf_version, "7.2.13");
  EXPECT_EQ(metadata.arch, "x86_64");
  EXPECT_EQ(metadata.cpu_description, "Intel Core i7 9xx (Nehalem Class Core i7)");
  EXPECT_EQ(metadata.cpuid, "GenuineIntel,6,26,3");
  EXPECT_EQ(metadata.total_memory_kib, 985576U);
  EXPECT_EQ(metadata.command_line.at(0), "/usr/bin/perf");
  EXPECT_THAT(metadata.pmu_names, testing::IsSupersetOf({Pair(4U, "cpu"), Pair(4294967294U, "tool")}));
  EXPECT_FALSE(metadata.sample_times);
}

TEST(RecordedMetadata, Topology) {
  const Metadata metadata = metadata_of("x86_64-mixed.data");
  EXPECT_EQ(metadata.cpus_available, 4U);
  EXPECT_THAT(metadata.cpu_topology.value().dies, ElementsAre(CpuSet::parse("0-3")));
  EXPECT_THAT(metadata.cpu_topology->places.at(3), FieldsAre(0, 0, 3));
  EXPECT_THAT(metadata.numa_nodes, ElementsAre(FieldsAre(0, 985576, 806088, CpuSet::parse("0-3"))));
  ASSERT_EQ(metadata.caches.size(), 13U);
  EXPECT_THAT(metadata.caches.back(), FieldsAre(3, "Unified", "16384K", _, _, _, CpuSet::parse("0-3")));
  EXPECT_THAT(metadata.memory_topology,
              Optional(FieldsAre(0x8000000, ElementsAre(FieldsAre(0, std::vector(8, true))))));
}

TEST(RecordedMetadata, BigEndian) {
  const Metadata metadata = metadata_of("s390x-mixed.data");
  EXPECT_EQ(metadata.cpuid, "QEMU,8561,QEMU");
  EXPECT_EQ(metadata.total_memory_kib, 999400U);
  EXPECT_THAT(metadata.elf_machine, Optional(FieldsAre(22, 0)));
  EXPECT_FALSE(metadata.cache_line_size) << "it is recorded as -1";
  EXPECT_THAT(metadata.cpu_topology.value().places,
              ElementsAre(FieldsAre(0, std::nullopt, 0), FieldsAre(1, std::nullopt, 1)));
  EXPECT_THAT(metadata.scheduler_domains.value().domains,
              ElementsAre(FieldsAre(0, 0, "PKG", CpuSet::parse("0-1")), FieldsAre(1, 0, "PKG", CpuSet::parse("0-1"))));
  EXPECT_THAT(metadata.event_descriptions.at(1),
              FieldsAre("sched:sched_switch", ElementsAre(126, 127), testing::SizeIs(144)));
  const TracepointFormat& format = *metadata.tracing_data.value().formats.at(0);
  EXPECT_EQ(format.id(), 0xebU);
  EXPECT_EQ(format.fields().back().name, "next_prio");
}

TEST(RecordedMetadata, BuildIds) {
  const std::string_view id = "\x54\x82\xa1\xb0\x25\xd7\x9e\x80\x34\xa2\x7c\xdb\x9c\xc9\x0e\x8e\x17\x0e\x04\x9c";
  EXPECT_THAT(
      metadata_of("x86_64-mixed-perf61.data").build_ids,
      Contains(FieldsAre("/opt/w/spin-nopie", testing::ElementsAreArray(bytes_of(id)), true, CpuMode::user, -1)));
}

TEST(RecordedMetadata, HowItWasRecorded) {
  EXPECT_THAT(metadata_of("x86_64-zstd.data").compression, Optional(FieldsAre(_, CompressionMethod::zstd, 1, 5, _)));
  EXPECT_THAT(metadata_of("x86_64-group-leader.data").groups, ElementsAre(FieldsAre("{anon_group}", 0, 3)));
  EXPECT_EQ(metadata_of("x86_64-threads.data").directory_version, 1U);
}

TEST(RecordedMetadata, BpfPrograms) {
  const BpfProgram program = metadata_of("x86_64-bpf-ksymbol.data").bpf_programs.at(0);
  EXPECT_EQ(program.name, "demo_filter");
  EXPECT_EQ(detail::as_text(program.tag), "\x59\xf4\xa9\x31\x74\x4d\xcd\xc6");
  EXPECT_THAT(program.functions, ElementsAre(FieldsAre(0xffffffffc0000658, 25)));
}

TEST(RecordedMetadata, EveryTracepointFormatIsReadable) {
  std::size_t formats = 0;
  for (const std::string& name : all_recordings()) {
    const TracingData data = metadata_of(name).tracing_data.value_or(TracingData());
    EXPECT_THAT(data.unreadable_formats, testing::IsEmpty()) << name;
    formats += data.formats.size();
  }
  EXPECT_GT(formats, 100U);
}

bool parses(Feature feature, const std::vector<std::byte>& body, bool swapped) {
  Metadata metadata{.cpus_available = 2};
  try {
    format::add_feature(metadata, feature, body, swapped);
  } catch (const Error& error) {
    EXPECT_EQ(error.code(), ErrorCode::damaged);
  }
  return metadata.has(feature);
}

TEST(RecordedMetadata, ACutOrAlteredSectionParsesOrIsDamage) {
  std::size_t refused = 0;
  for (const char* name : {"x86_64-bpf-ksymbol.data", "s390x-mixed-perf61.data"}) {
    const Recording recording = Recording::open(recording_path(name));
    const bool swapped = recording.byte_order() != std::endian::native;
    for (const auto& [feature, whole] : recording.metadata().sections) {
      for (std::size_t at = 0; at < std::min<std::size_t>(whole.size(), 4096); ++at) {
        std::vector<std::byte> altered = whole;
        altered[at] = ~altered[at];
        if (!parses(feature, altered, swapped)) ++refused;
        if (!parses(feature, {whole.data(), whole.data() + at}, swapped)) ++refused;
      }
    }
  }
  EXPECT_GT(refused, 0U);
}

}  // namespace
}  // namespace perfmill::test
