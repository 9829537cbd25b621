#include <algorithm>
#include <array>

#include "analysis/report/counterparts.hpp"
#include "export/fields/json_sink.hpp"
#include "export/flamegraph/description.hpp"
#include "export/flamegraph/page.hpp"
#include "perfmill/flamegraph.hpp"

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
  const auto pairs = analysis::pair_events(sides.back().profile, sides.front().profile);
  for (std::size_t side = 0; side < sides.size(); ++side) {
    const std::vector<Profile::Event>& events = sides[side].profile.events;
    for (Index index = 0; index < events.size(); ++index) {
      if (events[index].samples == 0) continue;
      auto match = std::ranges::find_if(matches, [&](const Match& known) {
        return side == 1 &&
               std::ranges::count(pairs, std::pair<std::size_t, std::size_t>(index, known.indices[0])) != 0;
      });
      if (match == matches.end()) match = matches.insert(match, {&events[index]});
      match->indices[side] = index;
    }
  }
  if (sides.size() == 1) return matches;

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

std::vector<EventSide> event_sides_of(const Match& match, std::span<const Side> sides) {
  std::vector<EventSide> event_sides;
  for (const Side& side : sides) {
    EventSide event_side{side};
    for (const Profile::Entry& entry : side.profile.entries) {
      if (entry.event == match.indices[event_sides.size()]) event_side.entries.push_back(&entry);
    }
    event_sides.push_back(std::move(event_side));
  }
  return event_sides;
}

std::string data_element(const std::string& id, std::string_view bytes) {
  return R"(<script type="text/plain" id=")" + id + "\">" + packed(bytes) + "</script>\n";
}

FlameGraphSummary write(std::span<const FlameGraphInput* const> inputs, std::size_t most_frames, const Output& output) {
  FunctionTable functions(inputs.size() > 1);
  std::vector<Lane> lanes;
  std::vector<Side> sides;
  for (const FlameGraphInput* const input : inputs) {
    const Profile& profile = input->profile;
    sides.push_back({profile, SiteFrames(profile, functions), add_lanes(profile, sides.size(), lanes)});
  }

  std::string description;
  JsonSink sink(description);
  const auto write_list = [&sink](std::string_view name, const auto& items, auto describe) {
    sink.begin_list(name);
    for (const auto& item : items) describe(sink, item);
    sink.end_list();
  };
  sink.begin_object("");
  write_list("sides", inputs, [](FieldSink& into, const FlameGraphInput* input) { describe_side(into, *input); });
  write_list("lanes", lanes, describe_lane);
  write_list("functions", functions.all(), describe_function);

  FlameGraphSummary summary;
  std::string all_counts;
  write_list("events", match_events(sides), [&](FieldSink& into, const Match& match) {
    std::vector<EventSide> event_sides = event_sides_of(match, sides);
    const std::size_t size = functions.all().size();
    const std::array trees{grow_tree(event_sides, Direction::callers_first, size, most_frames),
                           grow_tree(event_sides, Direction::callees_first, size, most_frames)};
    const Counts counts = count(event_sides, trees[0], trees[1], size);
    describe_event(into, *match.event, event_sides, trees, counts, all_counts.size());
    all_counts += counts.bytes;
    for (const Tree& tree : trees) summary.widest_pruned = std::max(summary.widest_pruned, tree.widest_pruned);
  });
  sink.end_object();

  write_page(data_element("description", description) + data_element("counts", all_counts), output);
  return summary;
}

}  // namespace
}  // namespace exporting::flame

FlameGraphSummary write_flamegraph(const FlameGraphInput& input, const FlameGraphOptions& options,
                                   const Output& output) {
  std::vector<const FlameGraphInput*> inputs{&input};
  if (options.baseline != nullptr) inputs.push_back(options.baseline);
  return exporting::flame::write(inputs, options.max_frames, output);
}

}  // namespace perfmill
