#include <algorithm>
#include <array>

#include "analysis/report/counterparts.hpp"
#include "export/fields/json_sink.hpp"
#include "export/flamegraph/code.hpp"
#include "export/flamegraph/description.hpp"
#include "export/flamegraph/page.hpp"
#include "export/flamegraph/picture.hpp"
#include "perfmill/flamegraph.hpp"
#include "stream/pipeline.hpp"

namespace perfmill {
namespace exporting::flame {
namespace {

/// One of the page's events.
struct Match {
  const Profile::Event* event = nullptr;
  std::array<Index, 2> indices{kNone, kNone};  ///< By side.
};

std::string sampled_events(const Profile& profile) {
  std::string names;
  for (const Profile::Event& event : profile.events) {
    if (event.samples != 0) names += (names.empty() ? "" : " and ") + event.name;
  }
  return names.empty() ? "none" : names;
}

/// Those with samples. Events of one name are never summed.
std::vector<Match> match_events(std::span<const Side> sides) {
  std::vector<Match> matches;
  std::vector<Index> match_of(sides.front().profile.events.size(), kNone);
  for (Index index = 0; const Profile::Event& event : sides.front().profile.events) {
    if (event.samples != 0) {
      match_of[index] = static_cast<Index>(matches.size());
      matches.push_back({&event, {index, kNone}});
    }
    ++index;
  }
  if (sides.size() == 1) return matches;

  const std::vector<Profile::Event>& earlier = sides[1].profile.events;
  std::vector<Index> match_of_earlier(earlier.size(), kNone);
  for (const auto& [before, after] : analysis::pair_events(sides[1].profile, sides[0].profile)) {
    match_of_earlier[before] = match_of[after];
  }
  for (Index index = 0; index < earlier.size(); ++index) {
    if (earlier[index].samples == 0) continue;
    Match& match = match_of_earlier[index] != kNone ? matches[match_of_earlier[index]]
                                                    : matches.emplace_back(Match{&earlier[index]});
    match.indices[1] = index;
  }

  const auto is_in_both = [](const Match& match) { return match.indices[0] != kNone && match.indices[1] != kNone; };
  const auto first_in_both = std::ranges::find_if(matches, is_in_both);
  if (first_in_both == matches.end()) {
    throw Error(ErrorCode::invalid_argument, "no event has samples in both recordings: the baseline has " +
                                                 sampled_events(sides[1].profile) + ", and the other has " +
                                                 sampled_events(sides[0].profile));
  }
  std::rotate(matches.begin(), first_in_both, first_in_both + 1);
  return matches;
}

/// The first, unless that only counts context switches and there are waits, as on the page.
const Match& most_telling(std::span<const Match> matches) {
  const std::string& name = matches.front().event->name;
  if (!name.starts_with("sched:") && !name.starts_with("context-switches")) return matches.front();
  const auto is_of_waits = [](const Match& match) {
    return match.indices[0] != kNone && (match.event->is_wall_clock || match.event->is_off_cpu);
  };
  const auto waits = std::ranges::find_if(matches, is_of_waits);
  return waits != matches.end() ? *waits : matches.front();
}

using EntriesByEvent = std::vector<std::vector<const Profile::Entry*>>;

EntriesByEvent entries_by_event(const Side& side) {
  EntriesByEvent by_event(side.profile.events.size());
  for (const Profile::Entry& entry : side.profile.entries) by_event[entry.event].push_back(&entry);
  for (const Profile::Entry& entry : side.long_waits) by_event[entry.event].push_back(&entry);
  return by_event;
}

/// Moves the event's entries out of `entries`, which is by side.
std::vector<EventSide> take_event_sides(const Match& match, std::span<const Side> sides,
                                        std::span<EntriesByEvent> entries) {
  std::vector<EventSide> event_sides;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    event_sides.push_back({sides[side]});
    if (const Index event = match.indices[side]; event != kNone)
      event_sides.back().entries = std::move(entries[side][event]);
  }
  return event_sides;
}

/// Gives `make(0)` and `make(1)`, made side by side.
template <class Make>
auto make_both(unsigned threads, const Make& make) {
  std::array<decltype(make(0)), 2> both;
  stream::make_pieces<bool>(
      both.size(), threads, [&](std::size_t index, bool& /*piece*/) { both[index] = make(index); },
      [](bool& /*piece*/) {});
  return both;
}

std::string data_element(const std::string& id, std::string_view bytes) {
  return R"(<script type="text/plain" id=")" + id + "\">" + packed(bytes) + "</script>\n";
}

/// What a page and a picture are both made from.
struct Scene {
  Scene(const FlameGraphInput& input, const FlameGraphOptions& options)
      : inputs{&input}, functions(options.baseline != nullptr) {
    if (options.baseline != nullptr) inputs.push_back(options.baseline);
    for (const FlameGraphInput* const each : inputs) {
      const Profile& profile = each->profile;
      sides.push_back({profile, each->internal ? *each->internal : kNoTimeline, SiteFrames(profile, functions),
                       add_lanes(profile, sides.size(), lanes)});
      sides.back().long_waits = spread_long_waits(sides.back());
      sides.back().lanes_end = static_cast<Index>(lanes.size());
    }
    std::ranges::transform(sides, std::back_inserter(entries), entries_by_event);
  }

  static inline const detail::Timeline kNoTimeline;
  std::vector<const FlameGraphInput*> inputs;
  FunctionTable functions;
  std::vector<Lane> lanes;
  std::vector<Side> sides;
  std::vector<EntriesByEvent> entries;
};

FlameGraphSummary write(Scene scene, const FlameGraphOptions& options, const Output& output) {
  const FunctionTable& functions = scene.functions;
  const std::span<const Side> sides = scene.sides;
  std::vector<LaneStates> states(scene.lanes.size());
  for (const Side& side : sides) sum_states(side, states);
  const FlameGraphInput& input = *scene.inputs.front();

  std::string description;
  JsonSink sink(description);
  const auto write_list = [&sink](std::string_view name, const auto& items, auto describe) {
    sink.begin_list(name);
    for (const auto& item : items) describe(sink, item);
    sink.end_list();
  };
  sink.begin_object("");
  write_list("sides", sides, [&](FieldSink& into, const Side& side) {
    describe_side(into, *scene.inputs[&side - sides.data()], side);
  });
  write_list("lanes", scene.lanes, [&](FieldSink& into, const Lane& lane) {
    describe_lane(into, lane, states[&lane - scene.lanes.data()], sides[lane.side].profile.slice_ns);
  });
  sink.boolean("has_code", input.code.has_value());
  write_list("functions", functions.all(), describe_function);

  FlameGraphSummary summary;
  std::string all_counts;
  write_list("events", match_events(sides), [&](FieldSink& into, const Match& match) {
    std::vector<EventSide> event_sides = take_event_sides(match, sides, scene.entries);
    const std::size_t size = functions.all().size();
    const std::array trees = make_both(options.threads, [&](std::size_t index) {
      return grow_tree(event_sides, index == 0 ? Direction::callers_first : Direction::callees_first, size,
                       options.max_frames);
    });
    const Counts counts = count(event_sides, trees[0], trees[1], size);
    describe_event(into, *match.event, event_sides, trees, counts, all_counts.size());
    all_counts += counts.bytes;
    for (const Tree& tree : trees) summary.widest_pruned = std::max(summary.widest_pruned, tree.widest_pruned);
  });
  sink.end_object();

  const std::array elements = make_both(options.threads, [&](std::size_t index) {
    return index == 0 ? data_element("description", description) : data_element("counts", all_counts);
  });
  const std::string code = input.code ? data_element("code", describe_code(*input.code, input.profile, functions)) : "";
  write_page(elements[0] + elements[1] + code, output);
  return summary;
}

}  // namespace
}  // namespace exporting::flame

FlameGraphSummary write_flamegraph(const FlameGraphInput& input, const FlameGraphOptions& options,
                                   const Output& output) {
  return exporting::flame::write({input, options}, options, output);
}

FlameGraphSummary write_flamegraph_svg(const FlameGraphInput& input, const FlameGraphOptions& options,
                                       const Output& output) {
  namespace flame = exporting::flame;
  flame::Scene scene(input, options);
  const std::vector<flame::Match> matches = flame::match_events(scene.sides);
  if (matches.empty()) throw Error(ErrorCode::invalid_argument, "there are no samples to draw");
  const flame::Match& match = flame::most_telling(matches);
  const std::vector<flame::EventSide> sides = flame::take_event_sides(match, scene.sides, scene.entries);
  const flame::Tree tree =
      flame::grow_tree(sides, flame::Direction::callers_first, scene.functions.all().size(), options.max_frames);
  output(flame::draw_picture(input, options.baseline, *match.event, sides, tree, scene.functions));
  return {tree.widest_pruned};
}

}  // namespace perfmill
