#include "export/flamegraph/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "export/report/readable.hpp"

namespace perfmill::exporting::flame {
namespace {

constexpr double kWidth = 1200;
constexpr double kMargin = 10;
constexpr double kRowHeight = 17;
constexpr double kLetterWidth = 6.7;
constexpr double kNarrowest = 0.2;

std::string xml_text(std::string_view text) {
  std::string out;
  for (const char c : printable(text)) {
    out += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
    // XML cannot hold these two characters.
    if (out.ends_with("\xef\xbf\xbe") || out.ends_with("\xef\xbf\xbf")) out.replace(out.size() - 3, 3, "&#xfffd;");
  }
  return out;
}

/// As much of the name as fits, with its end, which tells most.
std::string label_of(const std::string& name, double width) {
  constexpr std::size_t kFewestLetters = 4;
  const auto room = static_cast<std::size_t>(std::max(width - 6, 0.0) / kLetterWidth);
  if (room < kFewestLetters) return {};
  std::string text = printable(analysis::short_name(name));
  if (text.size() > room) text.resize(std::min(text.size(), text.find_first_of("(<", 1)));
  while (text.size() > room && text.find("::") != std::string::npos) text.erase(0, text.find("::") + 2);
  if (text.size() <= room) return text;
  std::size_t end = room - 2;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;  // Within a character.
  return text.substr(0, end) + "..";
}

/// From a hue in degrees, and a strength from 0 for grey to 1. Not every reader of SVG knows `hsl()`.
std::string tint(double hue, double strength) {
  const double light = 0.9 - 0.2 * strength;
  const double spread = 0.9 * std::sqrt(strength) * (1 - light);
  const auto channel = [&](double offset) {
    const double place = std::fmod(offset + hue / 30, 12);
    return std::lround(255 * (light - spread * std::clamp(std::min(place - 3, 9 - place), -1.0, 1.0)));
  };
  return fmt::format("#{:02x}{:02x}{:02x}", channel(0), channel(8), channel(4));
}

std::string colour_of(const FunctionTable::Function& function, bool is_inlined, bool is_off_cpu) {
  const auto mix = [](unsigned hash, char c) { return hash * 31 + static_cast<unsigned char>(c); };
  const double shade = std::accumulate(function.name.begin(), function.name.end(), 0U, mix) % 256 / 256.0;
  const double strength = is_inlined ? 0.5 : 1;
  if (function.kind == "user") return tint(is_off_cpu ? 200 + 25 * shade : 12 + 30 * shade, strength);
  if (function.kind == "kernel") return tint(170 + 25 * shade, 0.4 * strength);
  if (function.kind == "jit") return tint(80 + 30 * shade, 0.5 * strength);
  return function.kind == "cut" ? tint(350, 0.5) : tint(0, 0);
}

/// By node.
std::vector<Cost> totals_of(const EventSide& side, std::span<const Index> ends, const Tree& tree) {
  std::vector<Cost> totals(tree.nodes.size());
  const auto add = [](Cost& sum, std::uint64_t samples, std::uint64_t period) {
    sum = {sum.samples + samples, sum.period + period};
  };
  for (const Profile::Entry* const entry : side.entries) add(totals[ends[entry->stack]], entry->samples, entry->period);
  for (std::size_t node = totals.size(); node-- > 1;)
    add(totals[tree.nodes[node].parent], totals[node].samples, totals[node].period);
  return totals;
}

struct Box {
  Index node = 0;
  double left = 0;
  double width = 0;
  std::size_t depth = 0;
};

/// The frames that are wide enough, with siblings in the order of their names.
std::vector<Box> lay_out(const Tree& tree, std::span<const Cost> totals, const FunctionTable& functions) {
  const double scale = (kWidth - 2 * kMargin) / static_cast<double>(std::max<std::uint64_t>(totals[0].period, 1));
  std::vector<std::vector<Index>> children(tree.nodes.size());
  for (Index node = 1; node < tree.nodes.size(); ++node) children[tree.nodes[node].parent].push_back(node);
  std::vector<Box> boxes{{0, kMargin, kWidth - 2 * kMargin}};
  for (std::size_t next = 0; next < boxes.size(); ++next) {
    const Box parent = boxes[next];
    std::ranges::stable_sort(children[parent.node], {}, [&](Index node) -> const std::string& {
      return functions.all()[function_of(tree.nodes[node].frame)].name;
    });
    for (double left = parent.left; const Index node : children[parent.node]) {
      const double width = scale * static_cast<double>(totals[node].period);
      if (width >= kNarrowest) boxes.push_back({node, left, width, parent.depth + 1});
      left += width;
    }
  }
  return boxes;
}

}  // namespace

std::string draw_picture(const FlameGraphInput& input, const FlameGraphInput* baseline, const Profile::Event& event,
                         std::span<const EventSide> sides, const Tree& tree, const FunctionTable& functions) {
  const std::vector<Cost> totals = totals_of(sides[0], tree.ends[0], tree);
  const std::vector<Cost> earlier = baseline != nullptr ? totals_of(sides[1], tree.ends[1], tree) : std::vector<Cost>();
  const std::vector<Box> boxes = lay_out(tree, totals, functions);

  const std::string heading = report::heading_of(event);
  std::vector<std::string> lines{(input.name.empty() ? "" : input.name + ", ") + heading.substr(0, heading.size() - 1)};
  if (baseline != nullptr)
    lines.push_back("Red has a larger share than in " + baseline->name + ", and blue a smaller one.");
  if (input.findings) std::ranges::transform(*input.findings, std::back_inserter(lines), &Finding::message);
  if (boxes.size() < tree.nodes.size())
    lines.push_back(fmt::format("Frames below {:.2f}% are not drawn.", 100 * kNarrowest / boxes[0].width));

  const double height = 2 * kMargin + kRowHeight * static_cast<double>(lines.size() + boxes.back().depth + 2);
  std::string out = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" font-family="monospace" font-size="11">)"
      "\n"
      R"(<rect width="{0}" height="{1}" fill="#fff"/>)"
      "\n",
      kWidth, height);
  for (double y = kMargin; const std::string& line : lines) {
    out += fmt::format(R"(<text x="{}" y="{}"{}>{}</text>)"
                       "\n",
                       kMargin, y += kRowHeight, &line == lines.data() ? R"( font-size="14")" : "", xml_text(line));
  }
  for (const Box& box : boxes) {
    const FrameId frame = tree.nodes[box.node].frame;
    const FunctionTable::Function& function = functions.all()[function_of(frame)];
    const Cost& cost = totals[box.node];
    std::string numbers = base::counted(cost.samples, event.is_off_cpu ? "wait" : "sample") + ", " +
                          report::percent(cost.period, totals[0].period);
    std::string colour = colour_of(function, frame % 2 == 1, event.is_off_cpu);
    if (baseline != nullptr && earlier[0].period != 0 && cost.period != 0) {
      const double after = report::share(cost.period, totals[0].period);
      const double before = report::share(earlier[box.node].period, earlier[0].period);
      colour = tint(after > before ? 4 : 214, std::abs(after - before) / std::max(after, before));
      numbers += ", before " + report::percent(earlier[box.node].period, earlier[0].period);
    }
    const double top = height - kMargin - kRowHeight * static_cast<double>(box.depth + 1);
    out +=
        fmt::format(R"svg(<g><title>{} ({})</title><rect x="{:.1f}" y="{}" width="{:.1f}" height="{}" fill="{}"/>)svg",
                    xml_text(function.name), numbers, box.left, top, box.width > 2 ? box.width - 0.5 : box.width,
                    kRowHeight - 1, colour);
    if (const std::string label = label_of(function.name, box.width); !label.empty()) {
      out += fmt::format(R"(<text x="{:.1f}" y="{}">{}</text>)", box.left + 3, top + 12, xml_text(label));
    }
    out += "</g>\n";
  }
  return out + "</svg>\n";
}

}  // namespace perfmill::exporting::flame
