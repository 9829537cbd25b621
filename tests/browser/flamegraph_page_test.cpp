#include <gmock/gmock.h>

#include "browser/browser.hpp"
#include "browser/known_profile.hpp"
#include "support/process.hpp"
#include "support/tasks.hpp"

namespace perfmill::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

/// Each starts a browser, so they are few, and cover much.
class FlameGraphPage : public testing::Test {
 protected:
  static constexpr double kRowHeight = 19;

  void TearDown() override { EXPECT_THAT(browser.complaints(), IsEmpty()); }

  /// The root has depth 0. It is at the bottom, unless the graph is inverted.
  static Browser::Spot frame_at(double across, int depth) { return {across, -(depth + 0.5) * kRowHeight}; }
  static Browser::Spot inverted_frame_at(double across, int depth) { return {across, (depth + 0.5) * kRowHeight}; }

  std::string details() { return browser.text("#frame-name") + ": " + browser.text("#frame-numbers"); }
  std::string details_at(Browser::Spot spot) {
    browser.hover("#graph", spot);
    return details();
  }
  std::string summary() { return browser.text("#summary"); }
  std::vector<std::string> rows() { return browser.texts("#functions tr"); }

  std::string search(const std::string& query) {
    browser.click("#search");
    browser.press({"Escape"});
    browser.type(query);
    return browser.text("#matches");
  }

  void open_recording(const std::string& path) { browser.open(run_perfmill({"flamegraph", path, "-o", "-"}).out); }

  /// 100 samples, so that counts are percentages.
  static KnownProfile hundred() {
    KnownProfile known;
    known.add("main;parse;lex", 30).add("main;parse", 10, {.slice = 1}).add("main;render+blend", 40, {.slice = 5});
    known.add("start;walk;walk;lex", 15, {.thread = "worker", .slice = 9});
    known.add("walk;lex", 5, {.thread = "worker", .slice = 9, .end = StackEnd::depth_limit});
    return known;
  }

  Browser browser;
};

TEST_F(FlameGraphPage, AnswersThePointer) {
  browser.open(hundred().page());
  EXPECT_EQ(summary(), "100 samples · period 100,000");
  EXPECT_EQ(details_at(frame_at(0.2, 2)), "parse: period 40,000 (40.00%) · self period 10,000 · app");
  browser.choose("#weight", "Samples");
  EXPECT_EQ(details_at(frame_at(0.5, 3)), "blend: 40 samples (40.00%) · self 40 samples · inlined · app");
  EXPECT_EQ(details_at(frame_at(0.02, 1)), "[stack ended early: depth limit]: 5 samples (5.00%) · self 0 samples");
  EXPECT_THAT(rows(), IsSupersetOf({"50.00%|50.00%|50|lex|app", "10.00%|40.00%|10|parse|app",
                                    "0.00%|20.00%|0|walk|app"}));  // Recursion counts once.

  browser.click("#graph", frame_at(0.2, 2));
  EXPECT_THAT(details_at(frame_at(0.7, 3)), HasSubstr("lex: 30 samples (30.00%)"));
  browser.click("#graph", frame_at(0.5, 0));
  EXPECT_THAT(details_at(frame_at(0.7, 3)), HasSubstr("blend"));

  browser.click("#invert");
  EXPECT_EQ(details_at(inverted_frame_at(0.5, 1)), "lex: 50 samples (50.00%) · app");
  EXPECT_EQ(details_at(inverted_frame_at(0.8, 2)), "walk: 20 samples (20.00%) · app");
  EXPECT_THAT(details_at(inverted_frame_at(0.72, 3)), HasSubstr("[stack ended early: depth limit]: 5 samples"));

  EXPECT_EQ(search("WALK"), "No function matches");
  EXPECT_EQ(search("/(/"), "Not a regular expression");
  EXPECT_EQ(search("/^(walk|parse)$/"), "Matched: 60 samples (60.00%)");
  EXPECT_EQ(rows().size(), 2U);
  browser.click("#functions button");
  EXPECT_EQ(browser.text("#matches"), "Matched: 40 samples (40.00%)");
  browser.click("#reset");

  browser.drag("#timeline", {0.55}, {0.15});
  EXPECT_EQ(browser.text("#range"), "1 ms to 6 ms");
  EXPECT_EQ(summary(), "50 samples · period 50,000");
  EXPECT_EQ(rows().at(0), "80.00%|80.00%|40|blend|app");
  browser.click("#timeline");
  browser.click("#lane-names > :nth-child(2)");
  EXPECT_EQ(summary(), "20 samples · period 20,000");
}

TEST_F(FlameGraphPage, AnswersKeysInANarrowDarkWindow) {
  browser.open(hundred().page());
  const std::vector<int> light = browser.colour("#graph", frame_at(0.7, 1));
  browser.prefer_dark();
  browser.resize(360, 700);
  EXPECT_LT(browser.colour("#graph", frame_at(0.7, 1)).at(0), light.at(0) - 50);
  EXPECT_LE(browser.evaluate("document.documentElement.scrollWidth"), 360);

  browser.press({"/"});
  browser.type("render");
  browser.press({"Enter"});
  EXPECT_THAT(details(), HasSubstr("render: period 40,000"));

  browser.press({"Tab", "ArrowRight"});
  EXPECT_EQ(summary(), "30 samples · period 30,000");
  browser.press({"Shift+ArrowRight"});
  EXPECT_EQ(summary(), "40 samples · period 40,000");
  browser.press({"ArrowRight"});
  EXPECT_EQ(summary(), "10 samples · period 10,000");
  browser.press({"Escape", "ArrowDown"});
  EXPECT_EQ(summary(), "80 samples · period 80,000");

  browser.press({"ArrowUp", "Tab", "Escape", "ArrowUp", "ArrowRight"});
  EXPECT_THAT(details(), HasSubstr("start: period 15,000"));
  browser.press({"Enter"});
  EXPECT_THAT(details_at(frame_at(0.1, 4)), HasSubstr("lex: period 15,000"));
  browser.press({"i", "ArrowDown"});
  EXPECT_THAT(details(), HasSubstr("lex: period 50,000"));
}

TEST_F(FlameGraphPage, KeepsTotalsTrueWhereItPrunes) {
  browser.open(hundred().page({.max_frames = 4}));  // main, parse, render and blend.
  browser.choose("#weight", "Samples");
  EXPECT_EQ(details_at(frame_at(0.9, 1)), "[pruned]: 20 samples (20.00%) · frames of at most 30.00% of the event each");
  EXPECT_THAT(details_at(frame_at(0.1, 3)), HasSubstr("[pruned]: 30 samples"));
  EXPECT_THAT(details_at(frame_at(0.1, 2)), HasSubstr("parse: 40 samples (40.00%) · self 10 samples"));
  EXPECT_THAT(rows(), IsSupersetOf({"50.00%|50.00%|50|lex|app", "0.00%|20.00%|0|walk|app"}));
  EXPECT_THAT(browser.text("#notes"), HasSubstr("of at most 30.00% of the event each"));
  browser.drag("#timeline", {0.01}, {0.15});
  EXPECT_EQ(rows().at(0), "75.00%|≥ 75.00%|30|lex|app");
  EXPECT_EQ(search("lex"), "Matched: at least 30 samples (75.00%)");
  browser.click("#timeline");
  EXPECT_EQ(browser.text("#matches"), "Matched: 50 samples (50.00%)");

  KnownProfile crowd;
  for (int thread = 1; thread <= 210; ++thread) {
    crowd.add("main", thread, {.thread = std::to_string(thread), .period = 10'000'000'001});
  }
  browser.open(crowd.page());
  EXPECT_EQ(details(), "all: period 221,550,000,022,155 (100.00%)");
  browser.click("#lane-names > :last-child");
  EXPECT_EQ(browser.text("#lane-names > :last-child"), "10 other threads");
  EXPECT_THAT(summary(), testing::StartsWith("55 samples"));
}

TEST_F(FlameGraphPage, ComparesTwoRecordings) {
  KnownProfile before("old.data");
  before.add("main;gone", 10).add("main;parse", 40).add("main;render", 50);
  before.input.profile.binaries[0].name = "/old/app-1.0";
  before.input.profile.slice_ns /= 2;
  KnownProfile after("new.data");
  after.add("main;parse", 150).add("main;render", 50);
  browser.open(after.page({.baseline = &before.input}));
  browser.choose("#weight", "Samples");

  EXPECT_EQ(browser.text("#title"), "old.data → new.data");
  EXPECT_EQ(details_at(frame_at(0.5, 2)), "parse: 40 samples (40.00%) → 150 samples (75.00%) · +35.00 pp · app");
  EXPECT_THAT(rows(),
              ElementsAre("+35.00 pp|40.00%|75.00%|+35.00 pp|parse|app", "−25.00 pp|50.00%|25.00%|−25.00 pp|render|app",
                          "−10.00 pp|10.00%|0.00%|−10.00 pp|gone|app-1.0", "0.00 pp|0.00%|0.00%|0.00 pp|main|app"));
  const std::vector<int> grew = browser.colour("#graph", frame_at(0.5, 2));
  const std::vector<int> shrank = browser.colour("#graph", frame_at(0.9, 2));
  EXPECT_GT(grew.at(0), grew.at(2));
  EXPECT_LT(shrank.at(0), shrank.at(2));

  browser.choose("#scale", "Amounts");
  browser.choose("#widths", "Before");
  EXPECT_EQ(details_at(frame_at(0.05, 2)), "gone: 10 samples (10.00%) → 0 samples (0.00%) · −10 · app-1.0");
}

TEST_F(FlameGraphPage, KeepsNamesText) {
  const std::string markup = "</script><!--<img src=x onerror=\"alert('&lt')\">{{data}}\\";
  const std::string name = markup + "é\n\xff";
  const std::string shown = markup + "é\\x0a\\xff";
  KnownProfile known(name);
  known.add(name, 1, {.thread = name});
  known.input.profile.events[0].name = known.input.profile.binaries[0].name = name;
  known.input.findings = {{Finding{.message = name, .details = {name}, .remedy = name}}};
  browser.open(known.page());

  EXPECT_EQ(browser.evaluate("document.title"), shown);
  browser.hover("#graph", frame_at(0.5, 1));
  for (const char* const selector : {"#title", "#event", "#lane-names bdi", "#frame-name", "#functions button",
                                     "#findings summary", "#findings p", "#findings .remedy"}) {
    EXPECT_EQ(browser.text(selector), shown) << selector;
  }
  EXPECT_EQ(search(markup), "Matched: period 1,000 (100.00%)");
  EXPECT_EQ(browser.evaluate("shortened('a::(anonymous namespace)::Map<int (*)()>::find(int) const', 10)"),
            "Map::find");
  EXPECT_THAT(browser.texts("img"), IsEmpty());
  EXPECT_EQ(browser.evaluate("document.querySelector('meta[http-equiv]').content.split(';')[0]"), "default-src 'none'");
}

TEST_F(FlameGraphPage, MarksLossAndThrottling) {
  KnownProfile known = hundred();
  const auto at = [](std::uint64_t slice) { return KnownProfile::kStart + slice * KnownProfile::kSlice; };
  Statistics& statistics = known.input.profile.statistics;
  statistics.loss = {.total = 12,
                     .cpus = {{.lost = 12, .spans = {{at(2), at(3), 4}, {std::nullopt, at(4), 3}}, .at_end = 5}}};
  statistics.events = {{.throttles = 1, .throttle_spans = {{.begin = at(7), .end = at(8), .tid = 101}}}};
  browser.open(known.page());

  const std::vector<int> plain = browser.colour("#timeline", {0.35, 2});
  EXPECT_THAT(browser.colour("#timeline", {0.25, 2}), ElementsAre(0xd6, 0x28, 0x39));
  EXPECT_THAT(browser.colour("#timeline", {0.75, -3}), ElementsAre(0x7a, 0x52, 0xc7));
  EXPECT_EQ(browser.colour("#timeline", {0.75, 19}), plain);  // The other thread's lane.
  EXPECT_THAT(browser.text("#notes"), HasSubstr("as their time is unknown or outside it: 5."));
  EXPECT_THAT(browser.text("#notes"), HasSubstr("only where their gap ended: 3."));
}

// The counts are those of `perf script` and `perf report --stats`.
TEST_F(FlameGraphPage, ShowsRealRecordingsAsPerfCountsThem) {
  open_recording(recording_path("x86_64-mixed.data"));
  EXPECT_EQ(summary(), "70 samples · 140 ms");
  browser.choose("#event", "page-faults/period=5/");
  EXPECT_EQ(summary(), "17 samples · period 85");
  browser.choose("#thread", "worker-2 (161)");
  EXPECT_EQ(summary(), "2 samples · period 10");

  open_recording(recording_path("x86_64-lost.data"));
  EXPECT_EQ(summary(), "989 samples · period 989");
  EXPECT_EQ(browser.text("#lost-key"), "6,695 lost records");
  EXPECT_THAT(browser.texts("#findings summary"), Contains(HasSubstr("lost")));

  open_recording(recording_path("x86_64-throttle.data"));
  EXPECT_EQ(browser.text("#throttled-key"), "51 throttles");
  open_recording(recording_path("x86_64-no-time.data"));
  EXPECT_THAT(browser.text("#notes"), HasSubstr("Samples without a time"));
  open_recording(recording_path("x86_64-no-samples.data"));
  EXPECT_THAT(browser.text("main"), HasSubstr("There are no samples to show."));
}

TEST_F(FlameGraphPage, ShowsTimeOffTheCpu) {
  RecordingBuilder builder;
  builder.event({.name = "cycles", .ids = {1}});
  add_sample(builder, 7, 1'000'000);
  for (const auto& [time, is_out] : {std::pair(2, true), {5, false}, {6, true}, {10, false}, {11, true}}) {
    builder.kernel_record(PERF_RECORD_SWITCH, builder.encoder(), {.pid = 7, .tid = 7, .time = time * 1'000'000ULL},
                          is_out ? PERF_RECORD_MISC_SWITCH_OUT : 0);
  }
  const TempDir directory;
  open_recording(directory.write("perf.data", builder.build()));
  EXPECT_THAT(browser.text("#notes"), Not(HasSubstr("Waits")));

  browser.choose("#event", "off-cpu");
  EXPECT_EQ(summary(), "2 waits · 7 ms");
  EXPECT_EQ(details_at(frame_at(0.5, 1)), "[stack not recorded]: 7 ms (100.00%) · self 7 ms");
  EXPECT_THAT(browser.text("#notes"), HasSubstr("does not show their end: 1."));
}

}  // namespace
}  // namespace perfmill::test
