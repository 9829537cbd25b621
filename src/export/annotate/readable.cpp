#include "export/report/readable.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "analysis/report/short_names.hpp"
#include "base/escape.hpp"
#include "base/path.hpp"
#include "export/annotate/forms.hpp"

namespace perfmill::exporting::annotate {
namespace {

using Index = Profile::Index;
using Instruction = Annotation::Instruction;

struct Weight {
  std::uint64_t samples = 0;
  std::uint64_t period = 0;

  void add(const auto& row) {
    samples += row.samples;
    period += row.period;
  }
};

/// With tabs as spaces.
std::string laid_out(std::string_view source) {
  constexpr std::size_t kTabStop = 8;
  std::string text;
  for (const char letter : source)
    text.append(letter == '\t' ? kTabStop - text.size() % kTabStop : 1, letter == '\t' ? ' ' : letter);
  return text;
}

/// A line of generated or minified source can fill many screens.
std::string_view trimmed(std::string_view source) {
  constexpr std::size_t kLongestQuote = 160;
  source.remove_prefix(std::min(source.find_first_not_of(" \t"), source.size()));
  std::size_t size = std::min(source.size(), kLongestQuote);
  while (size > 0 && size < source.size() && (source[size] & 0xc0) == 0x80) --size;
  return source.substr(0, size);
}

class Listing {
 public:
  Listing(const Annotation& annotation, std::string_view name, const Profile::Event& event,
          const AnnotationStyle& style, std::string& out)
      : annotation_(annotation),
        name_(name),
        instructions_(annotation.instructions),
        event_(event),
        style_(style),
        out_(out) {}

  void append() {
    append_heading();
    const bool has_lines = !annotation_.lines.empty();
    if (has_lines && (annotation_.code.empty() || !style_.instructions)) return append_lines();
    if (has_lines && style_.source) append_hottest_lines();
    append_instructions();
  }

 private:
  void add_line(std::string_view text) {
    base::append_printable(out_, text.substr(0, text.find_last_not_of(' ') + 1));
    out_ += '\n';
  }

  std::string shown_name(const std::string& name) const {
    return style_.full_names ? name : analysis::short_name(name);
  }
  std::string_view shown_path(const std::string& path) const {
    return style_.full_paths ? path : base::file_name(path);
  }
  std::uint64_t measure(const auto& row) const { return style_.shares_of_samples ? row.samples : row.period; }

  std::string columns(const std::string& share, const std::string& samples, const std::string& period) const {
    std::string text = fmt::format("{:>7}", share);
    if (style_.sample_counts) text += fmt::format(" {:>8}", samples);
    if (style_.periods) text += fmt::format(" {:>14}", period);
    return text + "  ";
  }
  std::string columns(const auto& row) const {
    if (row.samples == 0) return blank_;
    const std::uint64_t whole = style_.shares_of_event ? measure(event_) : measure(annotation_.function);
    return columns(report::percent(measure(row), whole), std::to_string(row.samples), std::to_string(row.period));
  }
  void add_column_heads(std::string_view rest) {
    out_ += '\n';
    add_line(columns("Share", "Samples", "Period").append(rest));
  }

  std::string place_of(Index line) const {
    if (line == Profile::kNone) return "an unknown line";
    const Annotation::Line& known = annotation_.lines[line];
    return fmt::format("{}:{}", shown_path(annotation_.files[known.file].path), known.line);
  }
  std::string quote(Index line) const {
    if (line == Profile::kNone || !annotation_.lines[line].text) return "";
    const std::string& whole = *annotation_.lines[line].text;
    const std::string_view part = trimmed(whole);
    return "  " + laid_out(part) + (part.data() + part.size() != whole.data() + whole.size() ? "..." : "");
  }

  void append_heading() {
    const SampledFunction& function = annotation_.function;
    add_line(fmt::format("{} in {}: {} of {}, {}", name_.empty() ? "[unknown]" : name_,
                         function.binary.empty() ? "[unknown]" : shown_path(function.binary),
                         report::percent(function.period, event_.period), event_.name,
                         base::counted(function.samples, "sample")));
    for (const std::string& remark : annotation_.remarks) {
      add_line((annotation_.code.empty() ? "  No instructions: " : "  Note: ") + remark);
    }
    if (!style_.source && style_.instructions) return;
    if (annotation_.lines.empty() && !annotation_.code.empty())
      add_line("  No source lines: no debug information covers it");
    tell_of_files("Source not found", "; --source-dir and --source-map find moved files", &Annotation::File::path,
                  [](const Annotation::File& file) { return file.read_from.empty(); });
    tell_of_files("Source newer than the binary", "; its lines may have moved", &Annotation::File::read_from,
                  [](const Annotation::File& file) { return file.is_newer; });
    tell_of_files("Source taken from", "", &Annotation::File::read_from, [](const Annotation::File& file) {
      return !file.read_from.empty() && !file.is_newer && file.read_from != file.path;
    });
  }

  void tell_of_files(std::string_view what, std::string_view advice, std::string Annotation::File::*path,
                     bool (*applies)(const Annotation::File&)) {
    const auto count = static_cast<std::uint64_t>(std::ranges::count_if(annotation_.files, applies));
    if (count == 0) return;
    add_line(fmt::format("  {}: {}{}{}", what, *std::ranges::find_if(annotation_.files, applies).*path,
                         count > 1 ? " and " + base::counted(count - 1, "other file") : "", advice));
  }

  /// Code that is inlined from other files, such as a library's headers, counts for the line that calls it.
  Index line_in_own_file(Index origin) const {
    const Index own = outermost(origin).line;
    if (own == Profile::kNone) return own;
    for (;; origin = annotation_.origins[origin].caller) {
      const Index line = annotation_.origins[origin].line;
      if (line != Profile::kNone && annotation_.lines[line].file == annotation_.lines[own].file) return line;
    }
  }

  void append_hottest_lines() {
    constexpr std::size_t kMostLines = 5;
    std::map<Index, Weight> by_line;
    for (const Instruction& instruction : instructions_) {
      if (instruction.samples != 0 && instruction.origin != Profile::kNone)
        by_line[line_in_own_file(instruction.origin)].add(instruction);
    }
    by_line.erase(Profile::kNone);
    std::vector<std::pair<Index, Weight>> lines(by_line.begin(), by_line.end());
    std::ranges::stable_sort(lines, std::greater(), [this](const auto& line) { return measure(line.second); });
    lines.resize(std::min(lines.size(), kMostLines));
    if (!lines.empty()) add_column_heads("Hottest lines, with what they inline from other files");
    for (const auto& [line, weight] : lines) add_line(columns(weight) + place_of(line) + quote(line));
  }

  const Annotation::Origin& outermost(Index origin) const {
    while (annotation_.origins[origin].caller != Profile::kNone) origin = annotation_.origins[origin].caller;
    return annotation_.origins[origin];
  }

  void append_lines() {
    add_column_heads("Line");
    Weight unplaced{annotation_.function.samples, annotation_.function.period};
    for (Index index = 0; index < annotation_.lines.size(); ++index) {
      const Annotation::Line& line = annotation_.lines[index];
      unplaced = {unplaced.samples - line.samples, unplaced.period - line.period};
      if (style_.folds && line.total_samples == 0) continue;
      std::string text = columns(line) + place_of(index) + quote(index);
      if (line.total_samples != line.samples) {
        const Weight total{line.total_samples, line.total_period};
        const std::uint64_t whole = style_.shares_of_event ? measure(event_) : measure(annotation_.function);
        text += fmt::format("  [{} with inlined code]", report::percent(measure(total), whole));
      }
      add_line(text);
    }
    if (unplaced.samples != 0) add_line(columns(unplaced) + "without a line");
  }

  std::optional<std::size_t> index_of_target(const Instruction& instruction) const {
    if (!instruction.target) return std::nullopt;
    const auto found = std::ranges::lower_bound(instructions_, instruction.target->address, {}, &Instruction::address);
    if (found == instructions_.end() || found->address != instruction.target->address) return std::nullopt;
    return found - instructions_.begin();
  }

  /// The hot instructions with their neighbours, and the whole of a short loop that has one.
  std::vector<bool> choose_shown() const {
    constexpr std::size_t kBefore = 3;  // A sample often lands just after the instruction that took the time.
    constexpr std::size_t kAfter = 1;
    constexpr std::size_t kLongestLoop = 24;
    constexpr std::uint64_t kHotPart = 100;
    std::uint64_t most = 0;
    for (const Instruction& instruction : instructions_) most = std::max(most, measure(instruction));
    const std::uint64_t least = std::min(measure(annotation_.function) / kHotPart, most / 2);
    const auto is_hot = [&](const Instruction& each) { return each.samples != 0 && measure(each) >= least; };
    const std::size_t before = annotation_.code.empty() ? 0 : kBefore;
    const std::size_t after = annotation_.code.empty() ? 0 : kAfter;

    std::vector<bool> shown(instructions_.size(), !style_.folds);
    const auto show = [&shown](std::size_t first, std::size_t last) {
      for (std::size_t index = first; index <= last && index < shown.size(); ++index) shown[index] = true;
    };
    for (std::size_t index = 0; index < instructions_.size(); ++index) {
      if (is_hot(instructions_[index])) show(index - std::min(index, before), index + after);
      const std::optional<std::size_t> head = index_of_target(instructions_[index]);
      if (!head || *head > index || index - *head >= kLongestLoop) continue;
      // A jump back over a return is only a rare path that rejoins the usual one.
      const std::span<const Instruction> loop = instructions_.subspan(*head, index - *head + 1);
      const auto returns = [](const Instruction& each) { return each.text.starts_with("ret"); };
      if (std::ranges::any_of(loop, is_hot) && std::ranges::none_of(loop, returns)) show(*head, index);
    }
    return shown;
  }

  void append_instructions() {
    constexpr std::size_t kShortestFold = 3;
    const std::vector<bool> shown = choose_shown();
    std::vector<bool> is_target(instructions_.size());
    for (const Instruction& instruction : instructions_) {
      if (const std::optional<std::size_t> target = index_of_target(instruction)) is_target[*target] = true;
      longest_ = std::max<std::size_t>(longest_, instruction.size);
    }
    address_width_ = std::max(fmt::formatted_size("{:x}", instructions_.back().address), std::size("Address") - 1);
    add_column_heads(
        fmt::format("  {:>{}}  {}", "Address", address_width_, annotation_.code.empty() ? "" : "Instruction"));
    for (std::size_t index = 0; index < instructions_.size();) {
      std::size_t end = index;
      Weight folded;
      for (; end < shown.size() && !shown[end]; ++end) folded.add(instructions_[end]);
      if (end - index >= kShortestFold) {
        add_line(fmt::format("{}  {:>{}}  {} {}", columns(folded), "...", address_width_, end - index,
                             annotation_.code.empty() ? "colder addresses" : "colder instructions"));
        index = end;
        last_origin_ = Profile::kNone;
      } else {
        append_instruction(instructions_[index], is_target[index]);
        ++index;
      }
    }
  }

  void append_origin(Index index) {
    const Index last = std::exchange(last_origin_, index);
    if (index == last) return;
    if (index == Profile::kNone) return add_line(blank_ + "[no line]");
    const Annotation::Origin& origin = annotation_.origins[index];
    std::string text =
        blank_ + (origin.line != Profile::kNone ? place_of(origin.line) : "[no line]") + quote(origin.line);
    if (!origin.inlined_function.empty()) {
      const Annotation::Origin& own = outermost(index);
      text += fmt::format("  [{}, inlined at {}]", shown_name(origin.inlined_function),
                          place_of(own.inlined_function.empty() ? own.line : Profile::kNone));
    }
    add_line(text);
  }

  void append_instruction(const Instruction& instruction, bool is_target) {
    constexpr std::size_t kMnemonicWidth = 7;
    if (style_.source) append_origin(instruction.origin);
    std::string text = text_of(instruction, annotation_, !style_.full_names);
    if (const std::size_t space = text.find(' '); space < kMnemonicWidth)
      text.insert(space, kMnemonicWidth - space, ' ');
    if (instruction.size == 0 && !annotation_.function.name.empty())
      text = fmt::format("<+{:#x}>", instruction.address - annotation_.start);
    if (style_.bytes && instruction.size != 0) {
      const Bytes bytes = Bytes(annotation_.code).subspan(instruction.address - annotation_.start, instruction.size);
      text = fmt::format("{:{}}  {}", base::to_hex(bytes), 2 * longest_, text);
    }
    add_line(fmt::format("{}{} {:>{}x}  {}", columns(instruction), is_target ? '>' : ' ', instruction.address,
                         address_width_, text));
  }

  const Annotation& annotation_;
  std::string_view name_;
  std::span<const Instruction> instructions_;
  const Profile::Event& event_;
  const AnnotationStyle& style_;
  std::string& out_;
  const std::string blank_ = columns("", "", "");
  std::size_t address_width_ = 0;
  std::size_t longest_ = 0;  ///< Of the instructions, in bytes.
  Index last_origin_ = Profile::kNone;
};

}  // namespace

void append_readable(const Annotation& annotation, std::string_view name, const Profile::Event& event,
                     const AnnotationStyle& style, std::string& out) {
  Listing(annotation, name, event, style, out).append();
}

}  // namespace perfmill::exporting::annotate
