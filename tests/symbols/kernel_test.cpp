// The expected names are perf 7.2's for the recordings, and those of nm and addr2line for the ELF files.

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>

#include "symbols/kernel/kernel_images.hpp"
#include "symbols/named_addresses.hpp"

namespace perfmill::test {
namespace {

using symbols::LoadedImage;
using testing::HasSubstr;

std::string data_path(const std::string& name) { return recording_path("../symbols_data/kernel/" + name); }

bool is_kernels(const Binary& binary) { return binary.kind >= BinaryKind::kernel; }

TEST(KernelNames, AreThoseOfPerfOnEachArchitecture) {
  for (const std::string name : {"x86_64-bpf-ksymbol", "s390x-callgraph-fp", "armhf-mixed"}) {
    const SymbolOptions options{.kallsyms = data_path(name.substr(0, name.find('-')) + ".kallsyms")};
    std::vector<std::string> expected = lines_of(read_file(data_path(name + ".txt")));
    // Unlike in perf, a caller at the start of a function is named by the byte before.
    std::ranges::replace(expected, std::string("3ffe040c9f8 filemap_map_pages+0x0"),
                         std::string("3ffe040c9f8 filemap_cachestat+0x1f30"));
    EXPECT_THAT(named_addresses(open_bundled(name + ".data"), options, is_kernels).lines,
                testing::UnorderedElementsAreArray(expected));
  }
}

TEST(KernelNames, NeverComeFromThisMachineForAnotherKernel) {
  const auto is_kernel = [](const Binary& binary) { return binary.kind == BinaryKind::kernel; };
  for (const char* name : {"x86_64-callgraph-fp.data", "x86_64-pipe-perf61.data", "x86_64-killed.data"}) {
    const NamedAddresses named = named_addresses(open_bundled(name), {}, is_kernel);
    EXPECT_THAT(named.lines, testing::AllOf(testing::Not(testing::IsEmpty()), testing::Each(testing::EndsWith(" ?"))));
    EXPECT_THAT(named.summary.problems, testing::Contains(testing::Field(&BinaryProblem::name, "[kernel.kallsyms]")));
  }
}

TEST(Kallsyms, TakesTheLastAliasAndEndsAModuleWhereAnotherBegins) {
  const symbols::Kallsyms list(
      "\xef\xbb\xbf"
      "1000 T _text\r\n1000 t first\r\n\r\nnot a symbol\r\n1100 R constant\r\n1200 T last\r\n"
      "9000 t $x\t[b]\n9000 t in_b\t[b]\n5000 t in_a\t[a]");
  EXPECT_EQ(describe(list.find(0xfff, "")), "?");
  EXPECT_EQ(describe(list.find(0x1110, "")), "first+0x110");
  EXPECT_EQ(describe(list.find(0x2fff, "")), "last+0x1dff");
  EXPECT_EQ(describe(list.find(0x3000, "")), "?");
  EXPECT_EQ(describe(list.find(0x5004, "")), "?");
  EXPECT_EQ(describe(list.find(0x5004, "[a]")), "in_a+0x4");
  EXPECT_EQ(describe(list.find(0x9004, "[a]")), "?");
  EXPECT_EQ(describe(list.find(0x9004, "[b]")), "in_b+0x4");
}

constexpr std::uint64_t kText = 0xffffffff81000000;
constexpr std::uint64_t kSlide = 0x1e00000;
constexpr std::uint64_t kModule = 0xffffffffc0400000;
constexpr std::int64_t kBoot = 1'700'000'000;
constexpr std::string_view kList =
    "ffffffff81000000 T _text\nffffffff81000010 T listed\nffffffff81200000 T _etext\nffffffff81400000 D _edata\n"
    "ffffffffc0400000 t listed_read\t[demo_fs]\n";

std::vector<std::byte> id_of(char byte) { return {20, static_cast<std::byte>(byte)}; }

/// A recording of the machine that is reading, whose /proc and /sys are in a directory. Each test changes something.
class Kernel : public testing::Test {
 public:
  Kernel() {
    put("/proc/kallsyms", kList);
    put_note("/sys/kernel/notes", 0x11);
    environment.metadata.hostname = running.host;
    environment.metadata.os_release = running.release;
    environment.metadata.perf_version = "7.2.13";
    environment.recorded_at = kBoot + 60;
  }

  std::string put(const std::string& path, std::string_view contents) const {
    std::filesystem::create_directories(std::filesystem::path(root.path() + path).parent_path());
    return root.write(path.substr(1), contents);
  }
  void put_note(const std::string& path, char id_byte) const {
    put(path, Encoder(std::endian::native).u32(4).u32(20).u32(3).cstr("GNU").bytes(std::string(20, id_byte)).data());
  }
  void slide_kernel() {
    kernel.reference_address += kSlide;
    kernel.end_address += kSlide;
  }

  /// The name at a distance from the binary's start; or its status, if it has no names.
  std::string name_in(const Binary& binary, std::uint64_t offset) {
    loaded = symbols::KernelImages(environment, running).load(binary, &kernel);
    if (!loaded.image) return std::string(name_of(loaded.status));
    const std::uint64_t start = binary.reference_address != 0 ? binary.reference_address : kText;
    return describe(loaded.image->symbol({.start = start}, start + offset, 0));
  }
  std::string kernel_name() { return name_in(kernel, 0x12); }

  TempDir root;
  symbols::RunningKernel running{root.path(), "here", "7.0.0", kBoot};
  symbols::Environment environment;
  Binary kernel{.kind = BinaryKind::kernel,
                .path = "[kernel.kallsyms]_text",
                .build_id = id_of(0x11),
                .reference_address = kText,
                .end_address = kText + 0x400000};
  Binary module{.kind = BinaryKind::module,
                .path = "/lib/modules/7.0.0/demo-fs.ko",
                .name = "[demo_fs]",
                .build_id = id_of(0x22),
                .reference_address = kModule};
  LoadedImage loaded;
};

TEST_F(Kernel, TheRunningOneNamesItsOwnRecording) {
  EXPECT_EQ(kernel_name(), "listed+0x2");
  EXPECT_EQ(name_in(module, 3), "listed_read+0x3");
}

TEST_F(Kernel, AnotherBootOfThisBuildIsMovedButItsModulesAreNot) {
  slide_kernel();
  environment.recorded_at = kBoot - 60;
  EXPECT_EQ(kernel_name(), "listed+0x2");
  EXPECT_EQ(name_in(module, 3), "mismatched");
}

TEST_F(Kernel, AnotherBuildGetsNoNamesEvenIfThisKallsymsIsAskedFor) {
  kernel.build_id = id_of(0x33);
  EXPECT_EQ(kernel_name(), "mismatched");
  EXPECT_EQ(name_in(module, 3), "mismatched");
  environment.options.kallsyms = root / "proc/kallsyms";
  EXPECT_EQ(kernel_name(), "mismatched");
}

TEST_F(Kernel, WithoutABuildIdEverythingElseMustAgree) {
  kernel.build_id.clear();
  EXPECT_EQ(kernel_name(), "listed+0x2");
  for (std::optional<std::string>* fact : {&environment.metadata.hostname, &environment.metadata.os_release}) {
    const auto own = std::exchange(*fact, "other");
    EXPECT_EQ(kernel_name(), fact == &environment.metadata.os_release ? "mismatched" : "unverified");
    fact->reset();
    EXPECT_EQ(kernel_name(), "unverified");
    *fact = own;
  }
  environment.recorded_at = kBoot - 60;
  EXPECT_EQ(kernel_name(), "unverified");
  environment.recorded_at.reset();  // As of a pipe.
  EXPECT_EQ(kernel_name(), "listed+0x2");
  slide_kernel();
  EXPECT_EQ(kernel_name(), "unverified");
}

TEST_F(Kernel, AnAddressThatWasHiddenNeedsTheSameBoot) {
  kernel.reference_address = 0;
  EXPECT_EQ(kernel_name(), "listed+0x2");
  environment.recorded_at = kBoot - 60;
  EXPECT_EQ(kernel_name(), "unverified");
}

TEST_F(Kernel, AListOfZerosIsNotUsed) {
  put("/proc/kallsyms", "0000000000000000 T _text\n0000000000000000 T listed\n");
  EXPECT_EQ(kernel_name(), "unreadable");
  EXPECT_THAT(loaded.reason, HasSubstr("kptr_restrict"));
}

TEST_F(Kernel, ASymfsKeepsThisMachineOut) {
  environment.options.symfs = root / "symfs";
  EXPECT_EQ(kernel_name(), "missing");
}

TEST_F(Kernel, ACachedListIsFoundByBuildIdAndMoved) {
  put_note("/sys/kernel/notes", 0x33);
  put("/cache/[kernel.kallsyms]/" + std::string(40, '1') + "/kallsyms", kList);
  slide_kernel();
  environment.options.build_id_cache = root / "cache";
  EXPECT_EQ(kernel_name(), "listed+0x2");
  environment.options = {.debug_directories = {root / "cache"}};
  EXPECT_EQ(kernel_name(), "listed+0x2");
}

TEST_F(Kernel, ARecordingsDirectoryHasItsOwnList) {
  put("/perf.data/kcore_dir/kallsyms", "ffffffff81000000 T _text\nffffffff81000010 T copied\n");
  environment.recording_directory = root / "perf.data";
  EXPECT_EQ(kernel_name(), "copied+0x2");
}

TEST_F(Kernel, AGivenListMustEndWhereTheRecordedKernelDid) {
  environment.options.kallsyms = put("/list", kList);
  slide_kernel();
  EXPECT_EQ(kernel_name(), "listed+0x2");
  kernel.end_address = kernel.reference_address + 0x200000;
  EXPECT_EQ(kernel_name(), "listed+0x2");
  kernel.end_address += 0x40;
  EXPECT_EQ(kernel_name(), "mismatched");
  environment.metadata.perf_version = "4.19.0";  // It ended the kernel at the first module.
  EXPECT_EQ(kernel_name(), "listed+0x2");
}

TEST_F(Kernel, AGivenFileThatIsNoListIsReported) {
  environment.options.kallsyms = put("/list", "hello\n");
  EXPECT_EQ(kernel_name(), "stripped");
  EXPECT_THAT(loaded.reason, HasSubstr(environment.options.kallsyms));
}

TEST_F(Kernel, AVmlinuxGivesInlinedFunctionsAndLinesUnderKaslr) {
  environment.options = {.vmlinux = data_path("vmlinux"), .source_lines = true};
  slide_kernel();
  ASSERT_EQ(kernel_name(), "schedule+0x2");
  std::vector<Frame> frames;
  loaded.image->source({}, kText + kSlide + 0x12, 0, frames);
  EXPECT_THAT(frames, testing::ElementsAre(testing::FieldsAre("tick", "/src/vmlinux.c", 10, true, 9),
                                           testing::FieldsAre(testing::_, "/src/vmlinux.c", 14, false, 13)));
}

TEST_F(Kernel, AVmlinuxNamesItsCodeBeyondTheMapping) {
  environment.options.vmlinux = data_path("vmlinux");
  kernel.end_address = kText + 0x10;
  EXPECT_EQ(kernel_name(), "schedule+0x2");
  EXPECT_EQ(name_in(kernel, 0x800), "?");
}

TEST_F(Kernel, AVmlinuxIsFoundOnlyWithTheRecordedBuildId) {
  environment.options.symfs = root / "symfs";
  const std::string by_id = "/usr/lib/debug/.build-id/11/" + std::string(38, '1') + ".debug";
  for (const std::string& path :
       std::vector<std::string>{"/boot/vmlinux-7.0.0", "/usr/lib/debug/lib/modules/7.0.0/vmlinux", by_id}) {
    const std::string file = put("/symfs" + path, read_file(data_path("vmlinux")));
    kernel.build_id = id_of(0x11);
    EXPECT_EQ(kernel_name(), "schedule+0x2");
    kernel.build_id = id_of(0x33);
    EXPECT_EQ(kernel_name(), "missing");
    kernel.build_id.clear();
    EXPECT_EQ(kernel_name(), "missing");
    std::filesystem::remove(file);
  }
}

TEST_F(Kernel, AGivenVmlinuxOfAnotherBuildIsNotUsed) {
  environment.options.vmlinux = data_path("vmlinux");
  kernel.build_id = id_of(0x33);
  EXPECT_EQ(kernel_name(), "mismatched");
  EXPECT_THAT(loaded.reason, HasSubstr("another build id"));
}

TEST_F(Kernel, AVmlinuxThatIsFoundAndRefusedIsTold) {
  environment.options.symfs = root / "symfs";
  const std::string whole = read_file(data_path("vmlinux"));
  const std::string path = put("/symfs/boot/vmlinux-7.0.0", whole.substr(0, whole.size() / 2));
  EXPECT_EQ(kernel_name(), "missing");
  EXPECT_THAT(loaded.reason, HasSubstr(path + " is cut short"));
  put("/symfs/boot/vmlinux-7.0.0", whole);
  kernel.build_id = id_of(0x33);
  EXPECT_EQ(kernel_name(), "missing");
  EXPECT_THAT(loaded.reason, HasSubstr(path + " has another build id"));
}

TEST_F(Kernel, ARefusedVmlinuxIsToldBesideAKallsymsIfTheUserPointedToIt) {
  const std::string path = put("/debug/vmlinux", read_file(data_path("vmlinux")).substr(0, 200));
  for (const SymbolOptions& options : {SymbolOptions{.debug_directories = {root / "debug"}}, {.vmlinux = path}}) {
    environment.options = options;
    ASSERT_EQ(kernel_name(), "listed+0x2");
    ASSERT_NE(loaded.image->shortfall({}), nullptr);
    EXPECT_THAT(loaded.image->shortfall({})->reason, HasSubstr(path + " is cut short"));
    environment.options.inline_frames = false;
    ASSERT_EQ(kernel_name(), "listed+0x2");
    EXPECT_EQ(loaded.image->shortfall({}), nullptr);
  }
}

TEST_F(Kernel, ACutModuleOrDebugFileOfOneIsTold) {
  environment.options.symfs = root / "symfs";
  const std::string whole = read_file(data_path("demo-fs.ko"));
  const std::string cut = whole.substr(0, whole.size() / 2);
  put("/symfs" + module.path, cut);
  EXPECT_EQ(name_in(module, 1), "unreadable");

  put("/symfs" + module.path, whole);
  ASSERT_EQ(name_in(module, 1), "demo_read+0x1");
  EXPECT_EQ(loaded.image->shortfall({}), nullptr);

  const std::string debug_file = put("/symfs/usr/lib/debug" + module.path, cut);
  ASSERT_EQ(name_in(module, 1), "demo_read+0x1");
  ASSERT_NE(loaded.image->shortfall({}), nullptr);
  EXPECT_THAT(loaded.image->shortfall({})->reason, HasSubstr(debug_file + " is cut short"));
}

TEST_F(Kernel, AModuleThatWasLoadedAgainIsNotNamedFromKallsyms) {
  put_note("/sys/module/demo_fs/notes/.note.gnu.build-id", 0x22);
  EXPECT_EQ(name_in(module, 3), "listed_read+0x3");
  module.reference_address -= 0x1000;
  EXPECT_EQ(name_in(module, 0x1003), "mismatched");
  module.reference_address = kModule;
  put_note("/sys/module/demo_fs/notes/.note.gnu.build-id", 0x44);
  EXPECT_EQ(name_in(module, 3), "mismatched");
}

TEST_F(Kernel, AModulesFileIsLaidOutAsByTheLoader) {
  environment.options.symfs = root / "symfs";
  for (const std::string suffix : {"", ".gz", ".xz", ".zst"}) {
    module.path = "/lib/modules/7.0.0/demo-fs.ko" + suffix;
    put("/symfs" + module.path, read_file(data_path("demo-fs.ko" + suffix)));
    EXPECT_EQ(name_in(module, 0x01), "demo_read+0x1");
    EXPECT_EQ(name_in(module, 0x12), "demo_write+0x2");
    EXPECT_EQ(name_in(module, 0x43), "demo_quiet+0x3");
    EXPECT_EQ(name_in(module, 0x80), "?");  // Exit code or what follows it, depending on the kernel.
  }
  module.build_id = id_of(0x33);
  EXPECT_EQ(name_in(module, 1), "mismatched");
}

TEST_F(Kernel, AModuleWithoutABuildIdIsSuspectIfItsFileIsNewer) {
  module.build_id.clear();
  module.path = put("/unloaded.ko", read_file(data_path("demo-fs.ko")));
  EXPECT_EQ(name_in(module, 1), "demo_read+0x1");
  EXPECT_EQ(loaded.status, BinaryStatus::suspect);
}

TEST_F(Kernel, AModuleOfS390StartsWithinAPage) {
  environment.options.kallsyms = data_path("s390x.kallsyms");
  kernel.reference_address = 0x3ffe0100000;
  kernel.end_address = 0x3ffe19a7000;
  module.path = "/lib/modules/7.2.13/kernel/net/9p/9pnet_virtio.ko";
  module.reference_address = 0x3ff600c4450;
  EXPECT_EQ(name_in(module, 0x14), "p9_virtio_close+0x4");
}

}  // namespace
}  // namespace perfmill::test
