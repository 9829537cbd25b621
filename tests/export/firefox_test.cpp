#include "perfmill/firefox.hpp"

#include <gmock/gmock.h>

#include <chrono>
#include <nlohmann/json.hpp>
#include <set>

#include "export/stack_scene.hpp"
#include "support/process.hpp"

namespace perfmill::test::firefox {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::DoubleNear;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

constexpr double kNanosecond = 1e-6;

Outcome convert(const std::string& recording, const std::string& target, std::vector<std::string> flags = {},
                std::string_view input = {}) {
  if (std::ranges::count(flags, "--symfs") == 0)
    flags.insert(flags.end(), {"--symfs", recording_path("../symbols_data/x86_64")});
  flags.insert(flags.begin(), {"convert", "-i", recording, "--to-firefox", target});
  return run_perfmill(flags, input);
}

json profile_of(const char* name, std::vector<std::string> flags = {}) {
  const Outcome outcome = convert(recording_path(name), "-", std::move(flags));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return json::parse(outcome.out);
}

/// Of the tracks whose names end so.
double total_weight(const json& profile, std::string_view ending) {
  double sum = 0;
  for (const json& track : profile["threads"]) {
    if (!track["name"].get<std::string>().ends_with(ending)) continue;
    for (const json& weight : track["samples"]["weight"]) sum += weight.get<double>();
  }
  return sum;
}

/// A profile of perfmill's, as the Firefox Profiler's own command shows it.
class Loaded {
 public:
  explicit Loaded(const std::string& recording, std::vector<std::string> flags = {}) {
    const std::string path = directory_ / "profile.json.gz";
    const Outcome outcome = convert(recording, path, std::move(flags));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    Outcome loading = call({"load", path});
    // `load` waits only half a second for its daemon, which on a busy machine goes on to start all the same.
    if (loading.err.find("did not become ready") != std::string::npos) {
      const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
      while (loading.status != 0 && std::chrono::steady_clock::now() < deadline) loading = call({"status"});
    }
    EXPECT_EQ(loading.status, 0) << "scripts/setup-firefox-profiler installs the loader: " << loading.err;
    EXPECT_EQ(loading.err, "");
  }
  Loaded(const Loaded&) = delete;
  Loaded& operator=(const Loaded&) = delete;
  ~Loaded() { call({"stop"}); }

  json ask(const std::string& track, std::vector<std::string> question) {
    if (tracks_.is_null()) tracks_ = ask({"thread", "list", "--limit", "0"})["threads"];
    const auto found = std::ranges::find_if(tracks_, [&](const json& each) { return each["name"] == track; });
    if (found == tracks_.end()) throw std::runtime_error("no track is named " + track);
    question.insert(question.begin(), "thread");
    question.insert(question.end(), {"--thread", (*found)["threadHandle"].get<std::string>()});
    return ask(std::move(question));
  }
  json ask(std::vector<std::string> question) const {
    question.emplace_back("--json");
    const Outcome outcome = call(question);
    EXPECT_EQ(outcome.err, "");
    return json::parse(outcome.out);
  }
  std::map<std::string, double> categories(const std::string& track) {
    std::map<std::string, double> weights;
    const json answer = ask(track, {"samples"});
    for (const json& each : answer["categoryBreakdown"]["categories"]) weights[each["name"]] = each["samples"];
    return weights;
  }

 private:
  Outcome call(std::vector<std::string> arguments) const {
    const char* const script =
        R"(cache=${PERFMILL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/perfmill}
           PROFILER_CLI_SESSION_DIR=$0 exec "$cache/firefox-profiler/profiler-cli" "$@")";
    arguments.insert(arguments.end(), {"--session", "test"});
    arguments.insert(arguments.begin(), {"sh", "-c", script, directory_.path()});
    return run(arguments);
  }

  TempDir directory_;
  json tracks_;
};

// The counts and sums are from `perf script -F comm,event,period`.
TEST(FirefoxLoader, GivesTheCountAndSumOfEachThreadAndEvent) {
  Loaded profile(recording_path("x86_64-mixed.data"));
  const auto count_and_sum = [&](const std::string& track) {
    return std::pair<int, int>(profile.ask(track, {"info"})["sampleCount"],
                               profile.ask(track, {"samples"})["categoryBreakdown"]["totalSamples"]);
  };
  EXPECT_THAT(count_and_sum("worker-2 (cpu-clock/call-graph=fp,period=2000000/)"), Pair(16, 32));
  EXPECT_THAT(count_and_sum("spin-nopie (page-faults/period=5/)"), Pair(13, 65));
  EXPECT_THAT(count_and_sum("worker-1 (sched:sched_switch)"), Pair(6, 6));
}

// The counts are from `perf script -F ip,sym,srcline`. Each sample is a millisecond.
TEST(FirefoxLoader, HasInlinedFunctionsAndTheKernelsShare) {
  Loaded profile(recording_path("x86_64-cxx-inline.data"));
  EXPECT_THAT(profile.categories("tmpl"), ElementsAre(Pair("Kernel", 16), Pair("User", 162)));
  const json found = profile.ask("tmpl", {"functions", "--search", "::at("})["functions"];
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0]["nameWithLibrary"], "tmpl!geo::Vec<unsigned long, 4>::at(int) const");
  EXPECT_EQ(found[0]["selfSamples"], 59);
  EXPECT_EQ(found[1]["selfSamples"], 23);
  EXPECT_EQ(profile.ask("tmpl", {"samples"})["heaviestStack"]["hasInlinedFrames"], true);
}

// The times are from `perf script --ns`.
TEST(FirefoxLoader, HasWaitsAsTimeAndAsMarkers) {
  Loaded profile(recording_path("x86_64-sched.data"), {"--tid", "252"});
  EXPECT_THAT(profile.categories("spin-nopie (off-cpu)")["Blocked"], DoubleNear(2.589989, kNanosecond / 2));
  const json markers = profile.ask("spin-nopie (sched:sched_switch)", {"markers", "--list"})["flatMarkers"];
  ASSERT_EQ(markers.size(), 10);
  EXPECT_EQ(markers[0]["data"]["waker"], "life (249)");
  EXPECT_EQ(markers[1]["data"]["name"], "preempted");
  EXPECT_THAT(markers[1]["duration"].get<double>(), DoubleNear(0.232356, kNanosecond / 2));
  EXPECT_EQ(markers[2]["name"], "blocked");
  EXPECT_EQ(markers[2]["data"]["state"], "S");
  EXPECT_THAT(markers[2]["start"].get<double>() - markers[1]["start"].get<double>(),
              DoubleNear(14.313075, kNanosecond / 2));
}

// The program made 8,000 calls, and perf shows 1,305 samples and 25 LOST records.
TEST(FirefoxLoader, MarksLoss) {
  Loaded profile(recording_path("x86_64-lost.data"));
  const json markers = profile.ask("Loss", {"markers", "--list"})["flatMarkers"];
  int lost = 0;
  for (const json& marker : markers) lost += marker["data"]["lost"].get<int>();
  EXPECT_EQ(markers.size(), 25);
  EXPECT_EQ(lost, 8000 - 1305);
}

TEST(FirefoxLoader, HasJitCodeWithAnyNameAndRecursion) {
  StackScene scene({"event"}, {"say \"hi\"\\", "caf\xff"});
  scene.rename("a\"b");
  scene.sample(0, {kAt(0), kAt(1) + 1}, 3);
  scene.sample(0, {kAt(1), kAt(1) + 1}, 40);
  scene.sample(0, {kAt(0), kAt(1) + 1}, 500);
  Loaded profile(scene.write(), {"--symfs", scene.root.path()});
  EXPECT_THAT(profile.categories("a\"b"), ElementsAre(Pair("JIT", 543)));
  const json found = profile.ask("a\"b", {"functions"})["functions"];
  ASSERT_EQ(found.size(), 2);
  EXPECT_EQ(found[0]["name"], "say \"hi\"\\");
  EXPECT_EQ(found[0]["selfSamples"], 503);
  EXPECT_EQ(found[1]["name"], "caf\\xff");
  EXPECT_EQ(found[1]["totalSamples"], 543);
}

TEST(FirefoxLoader, OpensAProfileWithoutSamples) {
  EXPECT_EQ(Loaded(recording_path("x86_64-no-samples.data")).ask("No samples", {"info"})["sampleCount"], 0);
}

TEST(Firefox, HasLinesButNoAddressToAskASymbolServerFor) {
  const json profile = profile_of("x86_64-cxx-inline.data");
  const json& shared = profile["shared"];
  const json& frames = shared["frameTable"];
  EXPECT_EQ(profile["meta"]["symbolicated"], true);
  EXPECT_THAT(frames["address"].get<std::vector<int>>(), Each(-1));
  std::set<std::string> places;
  for (std::size_t frame = 0; frame < frames["length"]; ++frame) {
    const std::size_t function = frames["func"][frame];
    const auto text = [&](const json& index) -> std::string { return shared["stringArray"][index.get<int>()]; };
    if (text(shared["funcTable"]["name"][function]).find("::at(") == std::string::npos) continue;
    const std::size_t source = shared["funcTable"]["source"][function];
    places.insert(text(shared["sources"]["filename"][source]) + ':' + frames["line"][frame].dump());
  }
  EXPECT_THAT(places, ElementsAre("/opt/w/src/tmpl.cpp:7"));
}

TEST(Firefox, KeepsTheLongestMarkersAndAllOffCpuTime) {
  const Outcome outcome = convert(recording_path("x86_64-sched.data"), "-", {"--tid", "252", "--markers", "2"});
  EXPECT_THAT(outcome.err, HasSubstr("no markers for the shortest 8 spans, of up to 662913 ns"));
  const json profile = json::parse(outcome.out);
  const json& markers = profile["threads"][0]["markers"];
  ASSERT_EQ(markers["length"], 2);
  EXPECT_THAT(markers["endTime"][1].get<double>() - markers["startTime"][1].get<double>(),
              DoubleNear(0.740228, kNanosecond / 2));
  EXPECT_EQ(total_weight(profile, "(off-cpu)"),
            total_weight(profile_of("x86_64-sched.data", {"--tid", "252"}), "(off-cpu)"));
}

TEST(Firefox, SelectsOffCpuTimeAsAnEvent) {
  const json profile = profile_of("x86_64-sched.data", {"--tid", "252", "--event", "off-cpu"});
  ASSERT_EQ(profile["threads"].size(), 1);
  EXPECT_EQ(profile["threads"][0]["name"], "spin-nopie (off-cpu)");
  EXPECT_EQ(profile["threads"][0]["samples"]["length"], 10);
}

// The sum is from `perf script -F event,period`.
TEST(Firefox, CountsPerfsOwnOffCpuSamplesOnce) {
  const Outcome outcome = convert(recording_path("x86_64-off-cpu.data"), "-");
  EXPECT_THAT(outcome.err, HasSubstr("6 samples without a time"));
  const json profile = json::parse(outcome.out);
  EXPECT_THAT(total_weight(profile, "(offcpu-time)"), DoubleNear(333.409144, kNanosecond / 2));
  EXPECT_EQ(total_weight(profile, "(off-cpu)"), 0);
}

TEST(Firefox, RefusesWhatIsTooLargeAndLeavesNoFile) {
  const TempDir directory;
  const Outcome outcome = convert(recording_path("x86_64-mixed.data"), directory / "out", {"--size-limit", "0"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("more than 0 MB"), HasSubstr("--time")));
  EXPECT_THAT(list_directory(directory.path()), ElementsAre());
}

TEST(Firefox, LimitsTheSizeToTheByte) {
  const auto size_within = [](std::uint64_t limit) {
    std::uint64_t size = 0;
    write_firefox(Recordings(Recording::open(recording_path("x86_64-mixed.data"))), {.max_bytes = limit},
                  [&](std::string_view piece) { size += piece.size(); });
    return size;
  };
  const std::uint64_t size = size_within(1'000'000);
  EXPECT_EQ(size_within(size), size);
  EXPECT_THROW(size_within(size - 1), Error);
}

TEST(Firefox, IsTheSameFromAPipeAndOnAnyNumberOfThreads) {
  json from_file = profile_of("x86_64-pipe.data", {"-j1"});
  json from_pipe = json::parse(convert("-", "-", {"-j4"}, read_file(recording_path("x86_64-pipe.data"))).out);
  from_file["meta"].erase("product");
  from_pipe["meta"].erase("product");
  EXPECT_GT(total_weight(from_file, ""), 0);
  EXPECT_EQ(from_file, from_pipe);
}

TEST(Firefox, SplitsLongColumnsWithoutASeam) {
  constexpr int kSamples = 70'000;
  StackScene scene({"event"}, {"f", "g"});
  for (int sample = 0; sample < kSamples; ++sample) scene.sample(0, {kAt(sample % 2)}, 1);
  const std::string path = scene.root / "out.gz";
  ASSERT_EQ(convert(scene.write(), path, {"--symfs", scene.root.path(), "-j3"}).status, 0);
  const json samples = json::parse(run({"gzip", "-dc", path}).out)["threads"][0]["samples"];
  EXPECT_EQ(samples["stack"].size(), kSamples);
  EXPECT_EQ(std::count(samples["stack"].begin(), samples["stack"].end(), 1), kSamples / 2);
  EXPECT_EQ(std::count(samples["timeDeltas"].begin(), samples["timeDeltas"].end(), kNanosecond), kSamples - 1);
}

TEST(Firefox, KeepsTheThreadsOfSeveralRecordingsApart) {
  const json profile = profile_of("x86_64-mixed.data", {recording_path("x86_64-cxx-inline.data")});
  std::set<std::string> tids;
  for (const json& track : profile["threads"]) tids.insert(track["tid"].get<std::string>());
  EXPECT_EQ(tids.size(), 3 * 4 + 1);
  EXPECT_EQ(total_weight(profile, "(cpu-clock/call-graph=fp,period=2000000/)"), 140 + 178);
}

}  // namespace
}  // namespace perfmill::test::firefox
