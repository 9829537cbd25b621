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
using testing::StartsWith;

/// Starting a browser is slow, so a test goes through several scenarios, each of which opens its own page.
class FlameGraphPage : public testing::TestWithParam<Browser::Engine> {
 protected:
  static constexpr double kRowHeight = 19;

  void TearDown() override { EXPECT_THAT(browser.complaints(), IsEmpty()); }

  /// Row 0 is at the bottom, unless the graph is inverted. It has the root, unless a deep frame is zoomed.
  static Browser::Spot frame_at(double across, int row) { return {across, -(row + 0.5) * kRowHeight}; }
  static Browser::Spot inverted_frame_at(double across, int row) { return {across, (row + 0.5) * kRowHeight}; }
  static std::string track(int number) { return ".track:nth-child(" + std::to_string(number) + ") "; }

  std::string details() {
    return browser.evaluate("[...document.querySelector('#details p').children].map(e => e.textContent).join(': ')");
  }
  std::string details_at(Browser::Spot spot) {
    browser.hover("#graph", spot);
    return details();
  }
  std::string summary() { return browser.text("#summary"); }
  std::string fragment() { return browser.evaluate("location.hash"); }
  std::vector<std::string> rows(const std::string& table) { return browser.texts(table + " tbody tr"); }
  void open_tab(const std::string& name) { browser.click("#tabs [value='" + name + "']"); }

  std::string search(const std::string& query) {
    browser.press({"Escape", "/"});
    browser.type(query);
    return browser.text("#matches");
  }

  /// Whether it is whole, within the window, and on top at its middle.
  bool is_in_sight(const std::string& selector) {
    return browser.evaluate("const it = document.querySelector(" + nlohmann::json(selector).dump() + R"();
      const {left, top, right, bottom} = it.getBoundingClientRect();
      const above = document.elementFromPoint((left + right) / 2, (top + bottom) / 2);
      right > left && left >= 0 && top >= 0 && right <= innerWidth && bottom <= innerHeight &&
          it.scrollWidth <= it.clientWidth && (it.contains(above) || getComputedStyle(it).pointerEvents === 'none'))");
  }

  /// Whether the graph shows the colour of a match or of the chosen function, over more than a frame's outline.
  bool graph_has(const std::string& colour) {
    return browser.evaluate("const wanted = '" + colour + R"(', graph = document.querySelector('#graph');
      const pen = document.createElement('canvas').getContext('2d');
      pen.fillStyle = wanted;
      pen.fillRect(0, 0, 1, 1);
      const pixel = pen.getImageData(0, 0, 1, 1).data.join();
      let found = false;
      for (let y = 3; y < graph.height && !found; y += 5) {
        found = graph.getContext('2d').getImageData(0, y, graph.width, 1).data.join().includes(`${pixel},`.repeat(4));
      }
      found)");
  }

  void press_tab_until(const std::string& selector) {
    for (int presses = 0; presses < 30; ++presses) {
      if (browser.evaluate("document.activeElement.matches('" + selector + "')") == true) return;
      browser.press({"Tab"});
    }
    ADD_FAILURE() << "Tab does not reach " << selector;
  }

  void go_back() {
    browser.evaluate("new Promise(done => { addEventListener('hashchange', () => done(0)); history.back(); })");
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

  void answers_the_pointer() {
    browser.resize(1280, 800);
    browser.open(hundred().page());
    EXPECT_EQ(summary(), "100 samples · period 100,000");
    EXPECT_TRUE(is_in_sight("#graph") && is_in_sight("#details"));
    EXPECT_EQ(details_at(frame_at(0.2, 2)), "parse: period 40,000 (40.00%) · self period 10,000 · app");
    EXPECT_THAT(browser.texts("#tooltip > *"), ElementsAre("parse", StartsWith("period 40,000 (40.00%)")));
    EXPECT_TRUE(is_in_sight("#tooltip"));
    browser.choose("#weight", "Samples");
    EXPECT_EQ(details_at(frame_at(0.5, 3)), "blend: 40 samples (40.00%) · self 40 samples · inlined · app");
    EXPECT_EQ(details_at(frame_at(0.02, 1)), "[stack ended early: depth limit]: 5 samples (5.00%) · self 0 samples");

    browser.click("#graph", frame_at(0.2, 2));
    EXPECT_THAT(rows("#callers"), ElementsAre("40.00%|main"));
    EXPECT_THAT(rows("#callees"), ElementsAre("30.00%|lex"));
    browser.click("#inverted");
    EXPECT_EQ(details_at(inverted_frame_at(0.5, 1)), "lex: 50 samples (50.00%) · app");
    EXPECT_EQ(details_at(inverted_frame_at(0.8, 2)), "walk: 20 samples (20.00%) · app");
    browser.click("#inverted");
    EXPECT_THAT(details_at(frame_at(0.7, 3)), HasSubstr("lex: 30 samples (30.00%)"));  // The zoom is kept.
    browser.click("#graph", frame_at(0.5, 0));
    EXPECT_THAT(details_at(frame_at(0.7, 3)), HasSubstr("blend"));

    open_tab("functions");
    EXPECT_THAT(rows("#functions"), IsSupersetOf({"50.00%|50.00%|50|lex|app", "10.00%|40.00%|10|parse|app",
                                                  "0.00%|20.00%|0|walk|app"}));  // Recursion counts once.
    browser.click("#column-1");
    EXPECT_EQ(rows("#functions").at(0), "0.00%|80.00%|0|main|app");
    browser.drag(track(1) + "canvas", {0.55}, {0.15});
    EXPECT_EQ(browser.text("#range"), "5 ms · --time 5.001,5.005999999");
    EXPECT_EQ(summary(), "50 samples · period 50,000");
    browser.click(track(1) + "canvas");
    browser.click(track(3) + "button");
    EXPECT_EQ(summary(), "20 samples · period 20,000");
    browser.click("#reset");
    EXPECT_EQ(fragment(), "");
    EXPECT_EQ(details(), "all: period 100,000 (100.00%)");
  }

  void searches() {
    browser.open(hundred().page());
    EXPECT_EQ(search("WALK"), "No function matches");
    EXPECT_EQ(search("/(/"), "Not a regular expression");
    EXPECT_EQ(search("/^(walk|parse)$/"), "Matched: period 60,000 (60.00%)");
    EXPECT_THAT(rows("#top"), ElementsAre("10.00%|parse", "0.00%|walk"));
    browser.open(KnownProfile().add("main;toJSON", 1).page());
    for (const char* const query : {"/^\\S+json/", "/Json/i", "toJSON ", " json"}) {
      EXPECT_EQ(search(query), "Matched: period 1,000 (100.00%)") << query;
    }
  }

  void keeps_the_view_in_the_address() {
    browser.open(hundred().page());
    browser.choose("#threads", "app (100)");
    browser.drag(track(1) + "canvas", {0.01}, {0.15});
    browser.press({"i"});
    browser.click("#graph", inverted_frame_at(0.9, 1));
    search("ma");
    browser.type("in");
    browser.click("#graph", inverted_frame_at(0.5, 1));
    browser.load(fragment());
    EXPECT_EQ(summary(), "40 samples · period 40,000");
    EXPECT_EQ(browser.text("#threads :checked"), "app (100)");
    EXPECT_EQ(browser.text("#matches"), "Matched: period 40,000 (100.00%)");
    EXPECT_EQ(browser.text("#function-name"), "lex");
    EXPECT_THAT(details_at(inverted_frame_at(0.95, 1)), StartsWith("lex: period 30,000"));
    browser.click("#reset");
    go_back();
    EXPECT_EQ(summary(), "40 samples · period 40,000");
    EXPECT_EQ(browser.text("#function-name"), "lex");

    browser.load("#event=none&threads=none&time=9,1&zoom=zz&function=none&tab=none&span=7&fold=%&__proto__=1");
    EXPECT_EQ(details(), "all: period 100,000 (100.00%)");
  }

  void brings_results_into_sight() {
    std::string deep = "main";
    for (int depth = 2; depth <= 80; ++depth) deep += ";f" + std::to_string(depth);
    browser.open(KnownProfile().add(deep + ";top;leaf", 50).add(deep + ";speck", 1).add("main;wide", 9949).page());
    const std::string match = "hsl(285 90% 70%)";
    EXPECT_FALSE(graph_has(match));
    search("speck");
    EXPECT_TRUE(graph_has(match));
    browser.press({"Escape"});
    EXPECT_EQ(fragment(), "");
    browser.click("#top tbody tr:nth-child(2)");
    EXPECT_TRUE(graph_has("#201d19"));
    EXPECT_THAT(details(), StartsWith("leaf:"));
    browser.press({"Escape"});
    EXPECT_EQ(fragment(), "");
    search("top");
    browser.press({"1"});  // In the search box it is text.
    EXPECT_EQ(browser.text("#matches"), "No function matches");
    search("top");
    press_tab_until("#graph");
    browser.press({"Enter"});
    EXPECT_THAT(details_at(frame_at(0.5, 3)), StartsWith("leaf:"));  // Only two callers stay in sight.
  }

  void answers_keys_alone() {
    KnownProfile known = hundred();
    known.add("main;parse;sys_read;sys_copy", 100, {.slice = 7});
    browser.open(known.page());
    press_tab_until("#threads");
    browser.press({"ArrowDown", "i"});
    EXPECT_EQ(fragment(), "#threads=thread+100+app&inverted=1");
    browser.press({"i", "Escape"});

    press_tab_until("#timeline");
    browser.press({"ArrowRight"});
    EXPECT_EQ(summary(), "30 samples · period 30,000");
    browser.press({"Shift+ArrowRight", "ArrowRight"});
    EXPECT_EQ(summary(), "10 samples · period 10,000");
    browser.press({"Escape", "ArrowDown", "ArrowDown"});
    EXPECT_EQ(summary(), "20 samples · period 20,000");
    browser.press({"Escape", "1", "ArrowUp", "ArrowRight", "Enter", "ArrowUp"});
    EXPECT_THAT(details(), StartsWith("walk: period 15,000"));
    browser.press({"Enter"});
    EXPECT_THAT(rows("#callers"), ElementsAre("7.50%|start", "7.50%|walk", "2.50%|[stack ended early: depth limit]"));
    press_tab_until("#callees tr");
    browser.press({"Enter"});
    EXPECT_EQ(browser.text("#function-name"), "lex");
    browser.press({"Escape", "Escape"});
    EXPECT_EQ(fragment(), "");

    browser.press({"2"});
    EXPECT_THAT(rows("#tree"),
                ElementsAre("100.00%|0.00%|all", "90.00%|0.00%|mainapp", "70.00%|5.00%|parseapp",
                            "50.00%|0.00%|sys_read[kernel.kallsyms]", "50.00%|50.00%|sys_copy[kernel.kallsyms]",
                            "15.00%|15.00%|lexapp", "20.00%|0.00%|renderapp", "7.50%|0.00%|startapp",
                            StartsWith("2.50%|0.00%|[stack ended")));
    browser.press({"r", "End", "ArrowUp", "ArrowRight", "ArrowRight", "ArrowRight", "ArrowDown", "Space"});
    EXPECT_EQ(browser.text("#function-name"), "lex");  // Right below the one `walk`.
    browser.press({"Home", "ArrowLeft"});
    EXPECT_EQ(rows("#tree").size(), 1U);
    browser.press({"Shift+Tab", "Enter", "Tab", "Space", "Escape"});  // Folds the kernel away.
    EXPECT_THAT(rows("#tree"), Contains("70.00%|55.00%|parseapp"));
    browser.press({"i"});
    EXPECT_THAT(rows("#tree"), ElementsAre("100.00%|200,000|all", "55.00%|110,000|parseapp", "25.00%|50,000|lexapp",
                                           "20.00%|40,000|blendinlined · app"));
    browser.press({"Escape", "3", "ArrowDown", "Enter", "4"});
    EXPECT_EQ(browser.text("#function-name"), "lex");
    EXPECT_THAT(browser.text("#code-note"), HasSubstr("flamegraph --code"));
  }

  void shows_code() {
    KnownProfile known = hundred();
    Annotation code;
    code.function = {0, "lex", "/usr/bin/app", 50, 50'000};
    code.files = {{"/src/lex.c", "/src/lex.c"}};
    code.lines = {{0, 7, "while (*p)", 10, 10'000, 10, 10'000}, {0, 8, "p++;", 40, 40'000, 40, 40'000}};
    code.origins = {{0, "", Profile::kNone}, {1, "", Profile::kNone}};
    code.instructions = {{0x10, 2, 0, "test", std::nullopt, 10, 10'000}, {0x12, 2, 1, "inc", std::nullopt, 40, 40'000}};
    known.input.code = {{code}};
    browser.open(known.page());
    browser.click("#top tbody tr");
    browser.click("#show-code");
    while (browser.text("#code-note").starts_with("Unpacking")) browser.evaluate("new Promise(requestAnimationFrame)");
    EXPECT_THAT(rows("#lines"), ElementsAre("20.00%|20.00%|lex.c:7|while (*p)", "80.00%|80.00%|lex.c:8|p++;"));
    press_tab_until("#lines tr");
    browser.press({"ArrowUp", "Enter"});
    EXPECT_THAT(browser.texts("#instructions [aria-selected=true]"), ElementsAre("20.00%|10|test|lex.c:7"));

    // All 40 samples of `render` are in `blend`, which is inlined into it.
    code.function = {0, "render", "/usr/bin/app", 40, 40'000};
    known.input.code = {{code}};
    browser.open(known.page());
    open_tab("code");
    while (browser.text("#code-note").starts_with("Unpacking")) browser.evaluate("new Promise(requestAnimationFrame)");
    EXPECT_THAT(rows("#coded"), ElementsAre("40.00%|render"));
  }

  void fits_a_narrow_dark_window() {
    KnownProfile before("old.data");
    before.add("main", 1, {.thread = "fifteen-letters"});
    KnownProfile after;
    for (const std::string type : {"long", "char", "char const"}) {
      after.add("main;__gnu_cxx::__normal_iterator<unsigned long*, std::vector<" + type + "> >::base() const", 9,
                {.thread = "fifteen-letters"});
    }
    browser.open(after.page({.baseline = &before.input}));
    const std::vector<int> light = browser.colour("#graph", frame_at(0.7, 1));
    browser.prefer_dark();
    browser.resize(390, 844);
    EXPECT_LT(browser.colour("#graph", frame_at(0.7, 1)).at(0), light.at(0) - 50);
    EXPECT_THAT(browser.texts(".track span"), ElementsAre("before", "after"));
    for (const char* const part : {".track bdi", ".track span", "#tabs", "#graph"})
      EXPECT_TRUE(is_in_sight(part)) << part;
    open_tab("functions");
    EXPECT_LE(browser.evaluate("document.documentElement.scrollWidth"), 390);
    EXPECT_TRUE(is_in_sight("#functions td.function") && is_in_sight("#functions td:nth-child(5)"));
    const std::vector<std::string> names = browser.texts("#functions .name:has(small)");
    EXPECT_THAT(names, testing::Each(StartsWith("__gnu_cxx::__normal_iterator::base …")));
    EXPECT_THAT(names, testing::UnorderedElementsAre(HasSubstr("long"), Not(HasSubstr("const")), HasSubstr("const")));
  }

  void orders_threads() {
    KnownProfile crowd;
    for (int tid = 1; tid <= 20; ++tid) crowd.add("main", 1, {.thread = "idle", .pid = 1, .tid = tid});
    crowd.add("main", 100, {.thread = "pool", .pid = 30, .tid = 30})
        .add("main", 200, {.thread = "pool", .pid = 30, .tid = 31});
    crowd.add("main", 50, {.thread = "pool", .pid = 40, .tid = 40});
    browser.open(crowd.page());
    EXPECT_THAT(browser.texts(".track:not([hidden]) button"),
                ElementsAre("All threads", "pool (2)30", "pool31", "pool30", "pool40", "idle (20)1"));
    browser.choose("#threads", "pool (3 threads)");
    EXPECT_THAT(summary(), StartsWith("350 samples"));
    browser.load("#threads=thread+20+idle");
    EXPECT_TRUE(is_in_sight(".track:last-child [aria-pressed=true]"));

    KnownProfile many;
    for (int thread = 1; thread <= 210; ++thread) {
      many.add("main", thread, {.thread = std::to_string(thread), .period = 10'000'000'001});
    }
    browser.open(many.page());
    EXPECT_EQ(details(), "all: period 221,550,000,022,155 (100.00%)");
    browser.click(".track:last-child button");
    EXPECT_EQ(browser.text(".track:last-child"), "10 other threads");
    EXPECT_THAT(summary(), StartsWith("55 samples"));
  }

  void keeps_totals_true_where_it_prunes() {
    browser.open(hundred().page({.max_frames = 4}));  // main, parse, render and blend.
    browser.choose("#weight", "Samples");
    EXPECT_EQ(details_at(frame_at(0.9, 1)),
              "[pruned]: 20 samples (20.00%) · frames of at most 30.00% of the event each");
    EXPECT_THAT(details_at(frame_at(0.1, 3)), HasSubstr("[pruned]: 30 samples"));
    EXPECT_THAT(details_at(frame_at(0.1, 2)), HasSubstr("parse: 40 samples (40.00%) · self 10 samples"));
    open_tab("functions");
    EXPECT_THAT(rows("#functions"), IsSupersetOf({"50.00%|50.00%|50|lex|app", "0.00%|20.00%|0|walk|app"}));
    EXPECT_THAT(browser.text("#notes"), HasSubstr("of at most 30.00% of the event each"));
    EXPECT_EQ(search("lex"), "Matched: 50 samples (50.00%)");
    browser.drag(track(1) + "canvas", {0.01}, {0.15});
    EXPECT_EQ(rows("#functions").at(0), "75.00%|≥ 75.00%|30|lex|app");
    EXPECT_EQ(browser.text("#matches"), "Matched: at least 30 samples (75.00%)");
  }

  void compares_two_recordings() {
    KnownProfile before("old.data");
    before.add("main;gone", 10).add("main;parse;sys_read;sys_copy", 40).add("main;render", 50);
    before.add("main;render;sys_read;sys_tick", 100);
    before.input.profile.binaries[0].name = "/old/app-1.0";
    before.input.profile.slice_ns /= 2;
    KnownProfile after("new.data");
    after.add("main;parse;sys_read;sys_copy", 80).add("main;parse;sys_read;sys_tick", 40).add("main;render", 50);
    after.add("main;render;sys_read;sys_tick", 80);
    browser.open(after.page({.baseline = &before.input}));
    browser.choose("#weight", "Samples");

    EXPECT_EQ(browser.text("#title"), "old.data → new.data");
    EXPECT_EQ(rows("#top").at(0), "3.00×|40|120|parse");
    EXPECT_EQ(details_at(frame_at(0.2, 2)), "parse: 40 samples (20.00%) → 120 samples (48.00%) · +80 · app");
    const Browser::Spot parse = frame_at(0.4, 2);
    const Browser::Spot render = frame_at(0.9, 2);
    EXPECT_GT(browser.colour("#graph", parse).at(0), browser.colour("#graph", parse).at(2));
    EXPECT_EQ(browser.colour("#graph", render).at(0), browser.colour("#graph", render).at(2));  // Within noise.

    browser.choose("#scale", "By share");
    EXPECT_LT(browser.colour("#graph", render).at(0), browser.colour("#graph", render).at(2));
    browser.choose("#widths", "Widths before");
    EXPECT_EQ(details_at(frame_at(0.02, 2)), "gone: 10 samples (5.00%) → 0 samples (0.00%) · −5.00 pp · app-1.0");
    open_tab("functions");
    EXPECT_THAT(rows("#functions"), Contains("2.40×|20.00%|48.00%|+28.00 pp|0.00 pp|parse|app"));
    browser.choose("#scale", "By amount");
    EXPECT_THAT(rows("#functions"), Contains("gone|10|0|−10|−10|gone|app-1.0"));
  }

  void keeps_names_text() {
    const std::string markup = "</script><!--<img src=x onerror=\"alert('&lt')\">{{data}}\\";
    const std::string name = markup + "é\n\xff";
    const std::string shown = markup + "é\\x0a\\xff";
    KnownProfile known(name);
    known.add(name, 1, {.thread = name});
    known.input.profile.events[0].name = known.input.profile.binaries[0].name = name;
    known.input.findings = {{Finding{.message = name, .details = {name}, .remedy = name}}};
    browser.open(known.page());

    browser.click("#graph", frame_at(0.5, 1));
    browser.load(fragment());
    EXPECT_EQ(browser.evaluate("document.title"), shown);
    for (const char* const selector : {"#title", "#event", ".track bdi", "#frame-name", "#function-whole",
                                       "#findings summary", "#findings p", "#findings .remedy"}) {
      EXPECT_EQ(browser.text(selector), shown) << selector;
    }
    EXPECT_EQ(search(markup), "Matched: period 1,000 (100.00%)");
    if (GetParam() == Browser::Engine::chromium) {
      EXPECT_EQ(browser.evaluate("shortened('a::(anonymous namespace)::Map<int (*)()>::find(int) const', 10)"),
                "Map::find");
    }
    EXPECT_THAT(browser.texts("img"), IsEmpty());
    EXPECT_EQ(browser.evaluate("document.querySelector('meta[http-equiv]').content.split(';')[0]"),
              "default-src 'none'");
  }

  void marks_loss_and_throttling() {
    KnownProfile known = hundred();
    const auto at = [](std::uint64_t slice) { return KnownProfile::kStart + slice * KnownProfile::kSlice; };
    Statistics& statistics = known.input.profile.statistics;
    statistics.loss = {.total = 12,
                       .cpus = {{.lost = 12, .spans = {{at(2), at(3), 4}, {std::nullopt, at(4), 3}}, .at_end = 5}}};
    statistics.events = {{.throttles = 1, .throttle_spans = {{.begin = at(7), .end = at(8), .tid = 101}}}};
    browser.open(known.page());
    EXPECT_THAT(browser.colour(track(2) + "canvas", {0.25, 1}), ElementsAre(0xd6, 0x28, 0x39));
    EXPECT_THAT(browser.colour(track(3) + "canvas", {0.75, -2}), ElementsAre(0x7a, 0x52, 0xc7));
    EXPECT_THAT(browser.colour(track(2) + "canvas", {0.75, -2}), ElementsAre(0, 0, 0));  // The other thread's.
    EXPECT_THAT(browser.texts("#timeline-legend span"), ElementsAre("12 lost records", "1 throttle"));
    EXPECT_THAT(browser.text("#notes"), HasSubstr("as their time is unknown or outside it: 5."));
    EXPECT_THAT(browser.text("#notes"), HasSubstr("only where their gap ended: 3."));

    statistics.loss.cpus.clear();
    statistics.events[0].throttle_spans.clear();
    browser.open(known.page());
    EXPECT_EQ(browser.text("#timeline-legend"), "");
  }

  // The counts are those of `perf script` and `perf report --stats`.
  void shows_real_recordings_as_perf_counts_them() {
    const std::string mixed = recording_path("x86_64-mixed.data");
    open_recording(mixed);
    EXPECT_EQ(summary(), "70 samples · 140 ms");
    browser.drag(track(1) + "canvas", {0.3}, {0.7});
    const std::string narrowed = summary();
    const std::string time = browser.text("#range code").substr(std::string_view("--time ").size());
    browser.choose("#event", "page-faults/period=5/");
    browser.click(track(1) + "canvas");
    browser.load(fragment());
    EXPECT_EQ(summary(), "17 samples · period 85");
    browser.choose("#threads", "worker-2 (161)");
    EXPECT_EQ(summary(), "2 samples · period 10");
    browser.open(run_perfmill({"flamegraph", mixed, "--time", time, "-o", "-"}).out);
    EXPECT_EQ(summary(), narrowed);

    open_recording(recording_path("x86_64-lost.data"));
    EXPECT_EQ(summary(), "989 samples · period 989");
    EXPECT_EQ(browser.text("#timeline-legend"), "6,695 lost records");
    EXPECT_THAT(browser.texts("#findings summary"), Contains(HasSubstr("lost")));
    open_recording(recording_path("x86_64-throttle.data"));
    EXPECT_EQ(browser.text("#timeline-legend"), "51 throttles");
    open_recording(recording_path("x86_64-no-time.data"));
    EXPECT_THAT(browser.text("#notes"), HasSubstr("Samples without a time"));
    open_recording(recording_path("x86_64-no-samples.data"));
    EXPECT_THAT(browser.text("main"), HasSubstr("There are no samples to show."));
  }

  void shows_waits() {
    constexpr std::uint64_t kMillisecond = 1'000'000;
    RecordingBuilder builder;
    constexpr std::uint64_t kContextSwitch = std::uint64_t{1} << 26;
    builder.event({.name = "cycles", .flags = kAttrSampleIdAll | kContextSwitch, .ids = {1}});
    add_sample(builder, 7, kMillisecond);
    constexpr std::uint16_t kOut = PERF_RECORD_MISC_SWITCH_OUT;
    constexpr std::uint16_t kPreempted = kOut | PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
    for (const auto& [time, misc] :
         {std::pair<std::uint64_t, std::uint16_t>(2, kPreempted), {5, 0}, {6, kOut}, {10, 0}, {11, kOut}}) {
      builder.kernel_record(PERF_RECORD_SWITCH, builder.encoder(), {.pid = 7, .tid = 7, .time = time * kMillisecond},
                            misc);
    }
    add_sample(builder, 7, 11 * kMillisecond);
    const TempDir directory;
    open_recording(directory.write("perf.data", builder.build()));
    browser.choose("#event", "off-cpu");
    EXPECT_EQ(summary(), "2 waits · 7 ms");
    EXPECT_EQ(details_at(frame_at(0.5, 1)), "[stack not recorded]: 7 ms (100.00%) · self 7 ms");
    EXPECT_THAT(browser.text("#notes"), HasSubstr("does not show their end: 1."));
    EXPECT_THAT(browser.colour(".track canvas", {0.25}), ElementsAre(0x1f, 0x9a, 0x8a));
    EXPECT_THAT(browser.colour(".track canvas", {0.45}), ElementsAre(0xe8, 0x87, 0x3a));
    EXPECT_THAT(browser.colour(".track canvas", {0.7}), ElementsAre(0xb9, 0xd3, 0xee));
    EXPECT_THAT(browser.texts("#timeline-legend span"), ElementsAre("running", "runnable", "blocked"));
    browser.drag(".track canvas", {0.6}, {0.8});
    EXPECT_THAT(summary(), testing::MatchesRegex("[.0-9]+ ms of waits that began earlier"));
    browser.press({"5"});
    EXPECT_THAT(rows("#spans"), ElementsAre(StartsWith("4 ms|blocked")));

    KnownProfile inlined;
    inlined.add("main;book+std::mutex::lock+__gthread_mutex_lock;sys_futex", 60).add("main;upload+sleep_for", 40);
    inlined.input.profile.events[0].is_wall_clock = true;
    inlined.input.profile.files = {"/usr/include/c++/12/bits/this_thread_sleep.h"};
    inlined.input.profile.sites.at(3).lines.at(0).file = 0;
    browser.open(inlined.page());
    EXPECT_THAT(rows("#top"), ElementsAre("60.00%|book", "40.00%|upload"));

    KnownProfile known = hundred();
    known.input.profile.events[0].name = "wall-clock";
    known.input.profile.events[0].is_wall_clock = known.input.profile.events[0].counts_nanoseconds = true;
    known.input.longest = {{.kind = SpanKind::blocked,
                            .name = "walk",
                            .detail = "lock",
                            .begin_ns = KnownProfile::kStart + 5 * kMillisecond,
                            .duration_ns = 2 * kMillisecond,
                            .thread = {.tid = 101, .comm = "worker", .stack = {"futex", "walk"}, .own_frame = 1},
                            .waker = LatencyThread{.tid = 100, .comm = "app", .stack = {"render", "main"}}}};
    browser.open(known.page());
    browser.press({"5", "Enter"});
    browser.load(fragment());
    EXPECT_EQ(browser.text("#span-facts"), "2 ms blocked · worker 101");
    EXPECT_EQ(browser.text("#span-time"), "--time 5.005,5.006999999");
    EXPECT_EQ(browser.text("#span-stack .own"), "walk");
    EXPECT_EQ(browser.text("#waker"), "Woken by app 100");
    EXPECT_THAT(browser.texts("#waker-stack li"), ElementsAre("render", "main"));
    EXPECT_TRUE(is_in_sight(track(3) + "#span-mark"));
    press_tab_until("#span-graph");
    browser.press({"Enter"});
    EXPECT_EQ(details(), "all: 40 µs (100.00%)");
  }

  Browser browser{GetParam()};
};

TEST_P(FlameGraphPage, IsExplored) {
  answers_the_pointer();
  searches();
  keeps_the_view_in_the_address();
  brings_results_into_sight();
  answers_keys_alone();
  shows_code();
  fits_a_narrow_dark_window();
}

TEST_P(FlameGraphPage, ShowsWhatWasRecorded) {
  orders_threads();
  keeps_totals_true_where_it_prunes();
  compares_two_recordings();
  keeps_names_text();
  marks_loss_and_throttling();
  shows_real_recordings_as_perf_counts_them();
  shows_waits();
}

INSTANTIATE_TEST_SUITE_P(In, FlameGraphPage, testing::Values(Browser::Engine::chromium, Browser::Engine::firefox),
                         [](const auto& engine) {
                           return engine.param == Browser::Engine::chromium ? "Chromium" : "Firefox";
                         });

}  // namespace
}  // namespace perfmill::test
