#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sched.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <map>
#include <thread>

#include "symbols/elf_support.hpp"
#include "symbols/stack/unwind_table.hpp"

namespace perfmill::test::elf {
namespace {

using symbols::Environment;
using testing::HasSubstr;

/// `full` was recorded as `recorded`, where there is nothing yet. `stripped` and `debug` are its two halves.
class ElfSearch : public testing::Test {
 protected:
  void build(const std::string& flags = "-Wl,--build-id") {
    directory.write("w.c", "int WORK(int x) { return x * 3; }\nint main(int count) { return WORK(count); }\n");
    shell(directory, "mkdir -p bin; gcc -g w.c -DWORK=work -o full " + flags + "; gcc -g w.c -DWORK=wrong -o rebuilt " +
                         flags + "; objcopy --only-keep-debug full debug; strip full -o stripped");
    if (flags.find("none") == std::string::npos) id = build_id_of(directory / "full");
    work = function_of(directory / "full", "work").address;
  }

  void SetUp() override { build(); }

  std::string by_id() const { return "/.build-id/" + id.substr(0, 2) + '/' + id.substr(2); }
  void put(const std::string& file, const std::string& path) const {
    shell(directory, "install -D " + file + " '" + path + "'");
  }
  Process load(const Binary& binary, const Environment& environment = {}) const {
    return {directory / "full", binary, environment};
  }
  Process load(const SymbolOptions& options = {}) const { return load(binary_at(recorded, id), {options}); }

  void expect_found(const Process& process) const {
    EXPECT_EQ(process.loaded.status, BinaryStatus::ok) << process.loaded.reason;
    EXPECT_EQ(process.symbol(work + 1), "work+1");
    EXPECT_EQ(process.frames(work).size(), 1);
  }

  const TempDir directory;
  const std::string recorded = directory / "bin/w";
  std::string id;
  std::uint64_t work = 0;
};

TEST_F(ElfSearch, RefusesAnotherBuild) {
  put("rebuilt", recorded);
  const Process process = load();
  EXPECT_EQ(process.loaded.status, BinaryStatus::mismatched);
  EXPECT_EQ(process.loaded.image, nullptr);
  EXPECT_THAT(process.loaded.reason, testing::AllOf(HasSubstr(id), HasSubstr(build_id_of(recorded))));

  // Wherever it lies.
  put("stripped", recorded);
  put("rebuilt", directory / "d" + by_id() + ".debug");
  put("rebuilt", directory / "bin/.debug/w");
  EXPECT_EQ(load({.debug_directories = {directory / "d"}}).loaded.status, BinaryStatus::stripped);
}

TEST_F(ElfSearch, FindsTheRecordedBuildBehindARebuiltOne) {
  put("rebuilt", recorded);
  put("full", directory / "cache" + recorded + '/' + id + "/elf");
  shell(directory, "mkdir -p $(dirname cache" + by_id() + "); ln -s ../.." + recorded + '/' + id + " cache" + by_id());
  expect_found(load({.build_id_cache = directory / "cache"}));
  expect_found(load({.debug_directories = {directory / "cache"}}));  // As an unpacked `perf archive`.
}

TEST_F(ElfSearch, TakesTheBinaryFromSymfsAndItsDebugFileFromElsewhere) {
  put("full", recorded);
  const SymbolOptions options{.symfs = directory / "root", .debug_directories = {directory / "d"}};
  EXPECT_EQ(load(options).loaded.status, BinaryStatus::missing);

  put("stripped", options.symfs + recorded);
  const std::string system = options.symfs + "/usr/lib/debug";
  for (const std::string& place : {system + by_id() + ".debug", system + recorded + ".debug", system + recorded,
                                   directory / "d" + by_id() + ".debug", directory / "d/w.debug"}) {
    SCOPED_TRACE(place);
    EXPECT_EQ(load(options).loaded.status, BinaryStatus::stripped);
    put("debug", place);
    const Process process = load(options);
    expect_found(process);
    EXPECT_NE(process.loaded.image->unwind_table(), nullptr);
    ::unlink(place.c_str());
  }
}

TEST_F(ElfSearch, MakesDoWithTheDebugFileAlone) {
  for (const std::string linker : {"bfd", "lld", "mold"}) {
    SCOPED_TRACE(linker);
    build("-Wl,--build-id -fuse-ld=" + linker);
    put("debug", directory / "d" + by_id() + ".debug");
    expect_found(load({.debug_directories = {directory / "d"}}));
  }
}

TEST_F(ElfSearch, KnowsAShortIdThatWasPadded) {
  build("-Wl,--build-id=md5");
  put("full", directory / "cache" + by_id() + "/elf");
  expect_found(load(binary_at(recorded, id + "00000000"), {{.build_id_cache = directory / "cache"}}));
}

TEST_F(ElfSearch, ChecksADebugLinkByItsChecksumWithoutABuildId) {
  id.clear();
  build("-Wl,--build-id=none");
  shell(directory, "objcopy --add-gnu-debuglink=debug stripped bin/w");
  put("rebuilt", directory / "bin/debug");
  EXPECT_EQ(load().loaded.status, BinaryStatus::stripped);
  EXPECT_THAT(load().loaded.reason, HasSubstr("bin/debug does not have the checksum"));
  put("debug", directory / "bin/.debug/debug");
  expect_found(load());
}

TEST_F(ElfSearch, SuspectsAChangedFileOnlyWithoutABuildIdOrSymfs) {
  put("full", recorded);
  struct stat status {};
  ASSERT_EQ(::stat(recorded.c_str(), &status), 0);
  Binary binary = binary_at(recorded);
  binary.identity = {.inode = status.st_ino};
  expect_found(load(binary, {.recorded_at = status.st_mtime}));

  const Process newer = load(binary, {.recorded_at = status.st_mtime - 1});
  EXPECT_EQ(newer.loaded.status, BinaryStatus::suspect);
  EXPECT_THAT(newer.loaded.reason, HasSubstr("newer"));
  EXPECT_EQ(newer.symbol(work), "work+0");

  ++binary.identity->inode;
  EXPECT_THAT(load(binary).loaded.reason, HasSubstr("inode"));
  expect_found(load(binary, {.options = {.symfs = "/"}, .recorded_at = 1}));
  binary.build_id = binary_at(recorded, id).build_id;
  expect_found(load(binary, {.recorded_at = 1}));
}

TEST_F(ElfSearch, SaysWhyAPathIsOfNoUse) {
  shell(directory, "mkfifo fifo");
  for (const auto& [name, reason] : std::map<std::string, std::string>{{"fifo", "not a regular file"},
                                                                       {"bin", "not a regular file"},
                                                                       {"w.c", "not an ELF file"},
                                                                       {"debug", "only debug information"},
                                                                       {"absent", "no such file"}}) {
    const Process process = load(binary_at(directory / name));
    EXPECT_EQ(process.loaded.status, BinaryStatus::missing);
    EXPECT_THAT(process.loaded.reason, HasSubstr(reason));
  }
}

TEST_F(ElfSearch, CallsACutFileCutAndPrefersAWholeCopy) {
  const std::string whole = read_file(directory / "full");
  put("full", directory / "d" + by_id());
  for (const std::size_t size : {std::size_t{20}, std::size_t{100}, whole.size() / 2, whole.size() - 1}) {
    directory.write("bin/w", whole.substr(0, size));
    for (const Binary& binary : {binary_at(recorded, id), binary_at(recorded)}) {
      const Process process = load(binary);
      EXPECT_EQ(process.loaded.status, BinaryStatus::unreadable) << size;
      EXPECT_THAT(process.loaded.reason, HasSubstr("cut short")) << size;
    }
    expect_found(load({.debug_directories = {directory / "d"}}));
  }
}

TEST_F(ElfSearch, SaysWhyADebugFileWasNotUsed) {
  shell(directory,
        "gcc -g w.c -DWORK=work -Wl,--build-id -Wl,--export-dynamic-symbol=main -o full; strip full -o bin/w;"
        "head -c 2000 debug > cut");
  id = build_id_of(recorded);
  work = function_of(directory / "full", "work").address;
  EXPECT_EQ(load().shortfall(function_of(directory / "full", "main").address), "");
  EXPECT_EQ(load().shortfall(work), "it has only exported names, and no debug file was found");
  const std::string place = directory / "d" + by_id() + ".debug";
  const SymbolOptions options{.debug_directories = {directory / "d"}};
  for (const auto& [file, reason] : std::map<std::string, std::string>{
           {"rebuilt", " has another build id"}, {"cut", " is cut short"}, {"w.c", " is not an ELF file"}}) {
    put(file, place);
    EXPECT_THAT(load(options).shortfall(work), HasSubstr(place + reason));
  }
  put("full", place);
  EXPECT_EQ(load(options).shortfall(work), "");
  if (::geteuid() == 0) return;
  ::chmod(place.c_str(), 0);
  EXPECT_THAT(load(options).shortfall(work), HasSubstr(place + " cannot be read: Permission denied"));
}

TEST_F(ElfSearch, LooksIntoTheRootOfARunningProcess) {
  put("rebuilt", recorded);
  put("stripped", directory / "root" + recorded);
  put("debug", directory / "root/usr/lib/debug" + by_id() + ".debug");
  const std::string root = directory / "root";
  const pid_t child = ::fork();
  ASSERT_GE(child, 0);
  if (child == 0) {
    if (::chroot(root.c_str()) == 0 || (::unshare(CLONE_NEWUSER) == 0 && ::chroot(root.c_str()) == 0)) ::raise(SIGSTOP);
    ::_exit(0);
  }
  int status = 0;
  ::waitpid(child, &status, WUNTRACED);
  if (!WIFSTOPPED(status)) GTEST_SKIP() << "this user may not change a process's root";

  for (Binary binary : {binary_at(recorded, id), binary_at(recorded)}) {
    binary.pid = child;
    expect_found(load(binary));
  }
  ::kill(child, SIGKILL);
  ::waitpid(child, &status, 0);
}

/// Serves files over HTTP on the loopback interface, and is the debuginfod server while it lives.
class Server {
 public:
  Server(std::map<std::string, std::string> files, const std::string& cache) : files_(std::move(files)) {
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    auto* const generic = reinterpret_cast<sockaddr*>(&address);
    EXPECT_TRUE(::bind(socket_, generic, size) == 0 && ::listen(socket_, 4) == 0 &&
                ::getsockname(socket_, generic, &size) == 0);
    ::setenv("DEBUGINFOD_URLS", ("http://127.0.0.1:" + std::to_string(ntohs(address.sin_port))).c_str(), 1);
    ::setenv("DEBUGINFOD_CACHE_PATH", cache.c_str(), 1);
    ::setenv("no_proxy", "127.0.0.1", 1);
    thread_ = std::thread([this] { serve(); });
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() {
    ::unsetenv("DEBUGINFOD_URLS");
    ::shutdown(socket_, SHUT_RDWR);
    thread_.join();
    ::close(socket_);
  }

  std::atomic<int> requests = 0;

 private:
  void serve() {
    for (int client = 0; (client = ::accept(socket_, nullptr, nullptr)) >= 0; ::close(client)) {
      std::string request;
      for (char next = 0; !request.ends_with("\r\n\r\n") && ::read(client, &next, 1) == 1;) request += next;
      if (request.empty()) continue;
      ++requests;
      const std::string& body = files_[request.substr(4, request.find(" HTTP") - 4)];
      const std::string reply = std::string("HTTP/1.0 ") +
                                (body.empty()     ? "404 Not Found"
                                 : body == "fail" ? "503 Busy"
                                                  : "200 OK") +
                                "\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body;
      ::send(client, reply.data(), reply.size(), MSG_NOSIGNAL);
    }
  }

  std::map<std::string, std::string> files_;
  int socket_ = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::thread thread_;
};

TEST_F(ElfSearch, AsksDebuginfodOnlyIfAllowedAndChecksItsAnswer) {
  const std::string other_id(40, 'a');
  const Server server({{"/buildid/" + id + "/executable", read_file(directory / "stripped")},
                       {"/buildid/" + id + "/debuginfo", read_file(directory / "debug")},
                       {"/buildid/" + other_id + "/debuginfo", read_file(directory / "rebuilt")}},
                      directory / "downloads");
  EXPECT_EQ(load().loaded.status, BinaryStatus::missing);
  EXPECT_EQ(server.requests, 0);
  expect_found(load({.debuginfod = true}));
  EXPECT_EQ(server.requests, 2);
  const Process other = load(binary_at(recorded, other_id), {{.debuginfod = true}});
  EXPECT_EQ(other.loaded.status, BinaryStatus::missing);
  EXPECT_THAT(other.loaded.reason, HasSubstr("debuginfod sent a file of another build"));
}

TEST_F(ElfSearch, TellsOfDownloadsAndOfTheirErrors) {
  put("stripped", recorded);
  const std::string debug = read_file(directory / "debug");
  std::string urls;
  {
    const Server server({{"/buildid/" + id + "/debuginfo", debug}}, directory / "downloads");
    urls = std::getenv("DEBUGINFOD_URLS");
    SymbolOptions options{.debuginfod = true, .on_download = [](const DownloadProgress&) { return false; }};
    EXPECT_THAT(load(options).loaded.reason, HasSubstr("given up"));

    shell(directory, "rm -r downloads");
    std::uint64_t bytes = 0;
    options.on_download = [&](const DownloadProgress& progress) {
      EXPECT_TRUE(progress.binary == recorded && progress.is_debug_file);
      bytes = progress.bytes;
      return true;
    };
    expect_found(load(options));
    EXPECT_EQ(bytes, debug.size());
  }
  {
    const Server busy({{"/buildid/" + id + "/debuginfo", "fail"}}, directory / "other-downloads");
    EXPECT_THAT(load({.debuginfod = true}).loaded.reason, HasSubstr("HTTP status 503"));
  }
  shell(directory, "rm -r other-downloads");
  ::setenv("DEBUGINFOD_URLS", urls.c_str(), 1);  // The server is gone.
  EXPECT_THAT(load({.debuginfod = true}).loaded.reason, HasSubstr("debuginfod failed: Connection refused"));
  ::unsetenv("DEBUGINFOD_URLS");
}

TEST(ElfVdso, IsThisKernelsOnlyWhereThatIsTheSame) {
  const std::uint64_t start = ::getauxval(AT_SYSINFO_EHDR);
  if (start == 0) GTEST_SKIP() << "this process has no vdso";
  utsname names{};
  ASSERT_EQ(::uname(&names), 0);
  Binary vdso{.kind = BinaryKind::vdso, .path = "[vdso]", .name = "[vdso]"};
  Environment here;
  here.metadata.arch = std::data(names.machine);
  here.metadata.os_release = std::data(names.release);
  const symbols::LoadedImage loaded = symbols::load_vdso(vdso, here);
  ASSERT_EQ(loaded.status, BinaryStatus::ok);

  const TempDir directory;
  const std::string copy = directory.write("vdso", detail::as_text(loaded.image->unwind_table()->binary().bytes()));
  const std::uint64_t offset = std::stoull(shell(directory, "nm -D vdso | grep -m1 _clock_getres"), nullptr, 16);
  const Mapping mapping{start, start + (1 << 16), 0, true, std::make_shared<Binary>(vdso)};
  EXPECT_THAT(std::string(loaded.image->symbol(mapping, start + offset, 0).value().name), HasSubstr("clock_getres"));
  EXPECT_FALSE(loaded.image->symbol({0xf7000000, 0xf7010000, 0, true, mapping.binary}, 0xf7000000 + offset, 0));

  EXPECT_EQ(symbols::load_vdso(vdso, {}).status, BinaryStatus::unverified);
  vdso.build_id = binary_at("", std::string(40, 'a')).build_id;
  EXPECT_EQ(symbols::load_vdso(vdso, here).status, BinaryStatus::mismatched);

  const std::string id = build_id_of(copy);
  vdso.build_id = binary_at("", id).build_id;
  EXPECT_EQ(symbols::load_vdso(vdso, {}).status, BinaryStatus::ok);
  Environment elsewhere{{.symfs = directory.path(), .build_id_cache = directory.path()}};
  EXPECT_EQ(symbols::load_vdso(vdso, elsewhere).status, BinaryStatus::missing);
  shell(directory, "install -D vdso .build-id/" + id.substr(0, 2) + '/' + id.substr(2) + "/vdso");
  EXPECT_EQ(symbols::load_vdso(vdso, elsewhere).status, BinaryStatus::ok);
}

}  // namespace
}  // namespace perfmill::test::elf
