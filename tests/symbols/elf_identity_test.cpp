// Which file a mapping is named from, when its path does not tell.

#include <gmock/gmock.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <system_error>

#include "base/hex.hpp"
#include "perfmill/profile.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"
#include "symbols/elf_support.hpp"

namespace perfmill::test::elf {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::IsEmpty;

/// The builds `old` and `new` have `old_work` and `new_work` at one address. `app` is where they run.
class ElfIdentity : public testing::Test {
 protected:
  ElfIdentity() {
    directory.write("w.c", "int pause(void);\nint WORK(void) { return pause(); }\nint main(void) { return WORK(); }\n");
    shell(directory, "for b in old new; do gcc w.c -fPIE -pie -Wl,--build-id -DWORK=${b}_work -o $b; done");
    work = function_of(directory / "old", "old_work").address;
    builder.event({});
  }

  FileIdentity identity_of(const std::string& name) const {
    struct stat status {};
    EXPECT_EQ(::stat((directory / name).c_str(), &status), 0);
    return {major(status.st_dev), minor(status.st_dev), status.st_ino};
  }

  /// A process that maps the file and has one sample in it.
  void run(const FileIdentity& file, const std::string& mark = "", std::uint64_t length = 0x1000) {
    constexpr std::uint64_t kBias = 0x55550000;
    const auto pid = static_cast<std::int32_t>(0x7000000 + ++time);
    const std::uint64_t page = work & -0x1000;
    Encoder body = Encoder().u32(pid).u32(pid).words({kBias + page, length, page}).u32(file.major).u32(file.minor);
    body.words({file.inode, file.generation}).u32(PROT_READ | PROT_EXEC).u32(MAP_PRIVATE).cstr(app + mark);
    builder.kernel_record(PERF_RECORD_MMAP2, body, {.time = ++time}, PERF_RECORD_MISC_USER);
    builder.sample(0, {.ip = kBias + work, .pid = pid, .tid = pid, .time = ++time, .misc = PERF_RECORD_MISC_USER});
  }

  void list(const std::vector<std::string>& builds) {
    constexpr unsigned kBuildIdFeature = 2;
    Encoder table;
    for (const std::string& build : builds) {
      const Binary binary = binary_at(app, build_id_of(directory / build));
      const Encoder entry = Encoder().u32(~0U).bytes(detail::as_text(binary.build_id)).zeros(4).cstr(app).align(4);
      table.u32(0).u16(PERF_RECORD_MISC_USER).u16(8 + entry.size()).bytes(entry.data());
    }
    builder.feature(kBuildIdFeature, table);
  }

  /// The samples' functions, which must not depend on how the recording is read.
  std::vector<std::string> names() {
    const std::string bytes = builder.build();
    const std::vector<std::string> from_memory = names_in(open_bytes(bytes), 1);
    EXPECT_EQ(names_in(Recording::open(directory.write("perf.data", bytes)), 2), from_memory);
    return from_memory;
  }

  std::vector<std::string> names_in(const Recording& recording, unsigned threads) {
    profile = build_profile(recording, {.threads = threads});
    std::vector<std::string> all;
    for (const Profile::Entry& entry : profile.entries) {
      all.push_back(profile.functions[profile.sites[profile.stacks[entry.stack].own_site].symbol].name);
    }
    return all;
  }

  static auto has_status(BinaryStatus status) { return Field(&BinaryProblem::status, status); }

  const TempDir directory;
  const std::string app = directory / "app";
  std::uint64_t work = 0;
  std::uint64_t time = 0;
  RecordingBuilder builder;
  Profile profile;
};

TEST_F(ElfIdentity, AnEarlierBuildDoesNotGetTheListedOnesNamesOrId) {
  shell(directory, "cp new app");
  run(identity_of("old"));
  run(identity_of("app"));
  list({"new"});
  EXPECT_THAT(names(), ElementsAre("", "new_work"));
  EXPECT_THAT(profile.symbols.problems, ElementsAre(has_status(BinaryStatus::unverified)));
  EXPECT_THAT(profile.binaries.at(0).build_id, IsEmpty());
  EXPECT_EQ(base::to_hex(profile.binaries.at(1).build_id), build_id_of(app));
}

TEST_F(ElfIdentity, OnAnotherMachineTheLastBuildIsTakenForTheListedOne) {
  shell(directory, "cp new app");
  run({8, 1, 12, 700});
  run({8, 1, 12, 701});  // The inode's number was reused.
  list({"new"});
  EXPECT_THAT(names(), ElementsAre("", "new_work"));
  EXPECT_THAT(profile.symbols.problems,
              testing::UnorderedElementsAre(has_status(BinaryStatus::unverified), has_status(BinaryStatus::suspect)));
}

TEST_F(ElfIdentity, ABuildWithCodeOfAnotherSizeIsNoRival) {
  shell(directory, "cp new app");
  run({8, 1, 12, 700});
  run({8, 1, 13, 701}, "", 0x23000);
  list({"new"});
  EXPECT_THAT(names(), ElementsAre("new_work", ""));
  EXPECT_THAT(profile.symbols.problems, ElementsAre(has_status(BinaryStatus::unverified)));
}

TEST_F(ElfIdentity, ContainersOfOneImageKeepTheirNames) {
  shell(directory, "cp new app");
  run({0, 51, 12, 0});
  run({0, 52, 12, 0});
  run({8, 1, 12, 700});
  list({"new", "new"});
  EXPECT_THAT(names(), ElementsAre("new_work", "new_work", "new_work"));
  EXPECT_THAT(profile.symbols.problems, IsEmpty());
}

TEST_F(ElfIdentity, OfTwoListedBuildsTheFileWithTheInodeIsUsed) {
  shell(directory, "cp old app");
  run(identity_of("app"));
  run({0, 51, 12, 0});
  list({"old", "new"});
  EXPECT_THAT(names(), ElementsAre("old_work", ""));
  EXPECT_EQ(base::to_hex(profile.binaries.at(0).build_id), build_id_of(app));
}

TEST_F(ElfIdentity, OfTwoListedBuildsTheOneWithTheMappedSizeIsUsed) {
  shell(directory, "cp old app");
  run({8, 1, 12, 700});
  run({0, 51, 13, 0}, "", 0x23000);
  list({"old", "new"});
  EXPECT_THAT(names(), ElementsAre("old_work", ""));
}

TEST_F(ElfIdentity, AFileThatChangedDuringTheRecordingIsDoubted) {
  shell(directory, "cp old app");
  time = 1'000'000'000;
  run(identity_of("app"));
  time += 3600'000'000'000;
  run(identity_of("app"));
  list({"new"});
  const std::string path = directory.write("perf.data", builder.build());
  if (shell(directory, "stat -c %W perf.data") == "0\n") GTEST_SKIP() << "this file system has no times of birth";

  shell(directory, "cp new app; touch -d '+1 min' app; touch -d '+2 min' perf.data");
  EXPECT_THAT(names_in(Recording::open(path), 1), ElementsAre("new_work", "new_work"));
  EXPECT_THAT(profile.symbols.problems, ElementsAre(Field(&BinaryProblem::reason, HasSubstr("overwritten"))));

  shell(directory, "mv new app");
  EXPECT_THAT(names_in(Recording::open(path), 1), ElementsAre("", ""));
  EXPECT_THAT(profile.symbols.problems, ElementsAre(Field(&BinaryProblem::reason, HasSubstr("replaced"))));
}

TEST_F(ElfIdentity, ADeletedProgramIsNamedFromItsProcessAndNeverFromItsReplacement) {
  shell(directory, "cp old app");
  run(identity_of("app"), " (deleted)");
  std::string program = app;
  const std::array<char*, 2> arguments{program.data(), nullptr};
  pid_t child = 0;
  ASSERT_EQ(::posix_spawn(&child, app.c_str(), nullptr, nullptr, arguments.data(), environ), 0);
  shell(directory, "until grep -q libc /proc/" + std::to_string(child) + "/maps; do :; done; rm app; cp new app");
  EXPECT_THAT(names(), ElementsAre("old_work"));
  EXPECT_THAT(profile.symbols.problems, IsEmpty());

  ::kill(child, SIGKILL);
  ::waitpid(child, nullptr, 0);
  EXPECT_THAT(names(), ElementsAre(""));
  EXPECT_THAT(profile.symbols.problems, ElementsAre(Field(&BinaryProblem::reason, HasSubstr("deleted"))));

  shell(directory, "cp old 'app (deleted)'");
  EXPECT_THAT(names(), ElementsAre("old_work"));
}

TEST_F(ElfIdentity, AFileThatCannotBeOpenedIsUnreadable) {
  const Binary binary = binary_at(directory / "old");
  // UBSan needs a descriptor whenever it first meets a type, so all of them are met beforehand.
  const std::string cause = std::generic_category().message(EMFILE);
  ASSERT_EQ(symbols::load_elf(binary, {}).status, BinaryStatus::ok);
  ASSERT_EQ(symbols::load_elf(binary_at(directory / "absent"), {}).status, BinaryStatus::missing);
  rlimit limit{};
  ASSERT_EQ(::getrlimit(RLIMIT_NOFILE, &limit), 0);
  const rlimit none{0, limit.rlim_max};
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &none), 0);
  const symbols::LoadedImage loaded = symbols::load_elf(binary, {});
  ASSERT_EQ(::setrlimit(RLIMIT_NOFILE, &limit), 0);
  EXPECT_EQ(loaded.status, BinaryStatus::unreadable);
  EXPECT_THAT(loaded.reason, HasSubstr(cause));
}

}  // namespace
}  // namespace perfmill::test::elf
