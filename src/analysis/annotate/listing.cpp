#include "analysis/annotate/listing.hpp"

#include <elf.h>

#include <algorithm>
#include <tuple>

#include "analysis/annotate/disassembler.hpp"
#include "analysis/profile/unnamed_code.hpp"
#include "base/counted.hpp"
#include "base/index_table.hpp"

namespace perfmill::analysis {
namespace {

using base::Index;
using base::kNone;

Annotation::Target name_target(std::uint64_t address, const symbols::FunctionCode& code, const std::string& binary) {
  if (address - code.start < code.bytes.size()) return {address, {}, address - code.start};
  const std::optional<symbols::SymbolHit> hit = code.symbol ? code.symbol(address) : std::nullopt;
  if (!hit) return {address};
  return {address, hit->name.empty() ? name_of_unnamed(binary, address - hit->offset) : std::string(hit->name),
          hit->offset};
}

void add_instructions(symbols::FunctionCode& code, bool intel_syntax, Annotation& annotation) {
  const auto take = [&](Decoded&& decoded) {
    annotation.instructions.push_back({decoded.address, decoded.size, kNone, std::move(decoded.text)});
    if (decoded.target)
      annotation.instructions.back().target = name_target(*decoded.target, code, annotation.function.binary);
  };
  if (code.instruction_set.machine == EM_X86_64 || code.instruction_set.machine == EM_386) {
    disassemble_x86(code, intel_syntax, take);
  } else if (std::optional<std::string> failure = disassemble_other(code, take)) {
    code.remark = std::move(*failure);
    return;
  }
  annotation.code = std::move(code.bytes);
}

void add_hits(const std::map<std::uint64_t, Hits>& hits, Annotation& annotation) {
  std::vector<Annotation::Instruction>& instructions = annotation.instructions;
  const auto decoded = static_cast<std::ptrdiff_t>(instructions.size());
  std::uint64_t within = 0;
  for (const auto& [address, hit] : hits) {
    const auto next = std::ranges::upper_bound(instructions.begin(), instructions.begin() + decoded, address, {},
                                               &Annotation::Instruction::address);
    const bool is_decoded = next != instructions.begin() && address - next[-1].address < next[-1].size;
    Annotation::Instruction& instruction =
        is_decoded ? next[-1] : instructions.emplace_back(Annotation::Instruction{address});
    instruction.samples += hit.samples;
    instruction.period += hit.period;
    if (instruction.address != address) within += hit.samples;
  }
  std::ranges::inplace_merge(instructions, instructions.begin() + decoded, {}, &Annotation::Instruction::address);
  if (within == 0) return;
  annotation.remarks.push_back(base::counted(within, "sample") +
                               " fell within an instruction, as after a jump over a prefix, or in patched code");
}

/// Numbers files, lines and origins in the order in which they are first met.
class Origins {
 public:
  explicit Origins(Annotation& annotation) : annotation_(annotation) {}

  /// The frames are innermost first.
  Index add(std::span<const Frame> frames) {
    Index origin = kNone;
    for (std::size_t depth = frames.size(); depth-- > 0;) {
      const Frame& frame = frames[depth];
      const Index line = line_of(frame);
      if (line == kNone && !frame.is_inlined) continue;
      const std::string_view function = !frame.is_inlined ? "" : frame.function.empty() ? "[unknown]" : frame.function;
      const auto [known, is_new] =
          origins_.try_emplace({origin, line, function}, base::next_index(annotation_.origins));
      if (is_new) annotation_.origins.push_back({line, std::string(function), origin});
      origin = known->second;
    }
    return origin;
  }

  void sort_lines() {
    std::vector<Index> numbers(lines_.size());
    std::vector<Annotation::Line> sorted;
    for (const auto& [place, line] : lines_) {
      numbers[line] = base::next_index(sorted);
      sorted.push_back(std::move(annotation_.lines[line]));
    }
    annotation_.lines = std::move(sorted);
    for (Annotation::Origin& origin : annotation_.origins) {
      if (origin.line != kNone) origin.line = numbers[origin.line];
    }
  }

 private:
  Index line_of(const Frame& frame) {
    if (frame.file.empty() || frame.line == 0) return kNone;
    const auto [file, is_new_file] = files_.try_emplace(frame.file, base::next_index(annotation_.files));
    if (is_new_file) annotation_.files.push_back({std::string(frame.file)});
    const auto [line, is_new] = lines_.try_emplace({file->second, frame.line}, base::next_index(annotation_.lines));
    if (is_new) annotation_.lines.push_back({file->second, frame.line});
    return line->second;
  }

  Annotation& annotation_;
  std::map<std::string_view, Index> files_;
  std::map<std::pair<Index, std::uint32_t>, Index> lines_;
  std::map<std::tuple<Index, Index, std::string_view>, Index> origins_;
};

void add_origins(const symbols::FunctionCode& code, Annotation& annotation) {
  Origins origins(annotation);
  std::vector<Frame> frames;
  for (Annotation::Instruction& instruction : annotation.instructions) {
    frames.clear();
    code.source(instruction.address, frames);
    instruction.origin = origins.add(frames);
  }
  origins.sort_lines();
}

void sum_lines(Annotation& annotation) {
  // A function may be inlined into itself, and its samples still count once.
  std::vector<const Annotation::Instruction*> last_counted(annotation.lines.size());
  for (const Annotation::Instruction& instruction : annotation.instructions) {
    if (instruction.samples == 0) continue;
    for (Index origin = instruction.origin; origin != kNone; origin = annotation.origins[origin].caller) {
      const Index index = annotation.origins[origin].line;
      if (index == kNone || std::exchange(last_counted[index], &instruction) == &instruction) continue;
      Annotation::Line& line = annotation.lines[index];
      line.total_samples += instruction.samples;
      line.total_period += instruction.period;
      if (origin != instruction.origin) continue;
      line.samples += instruction.samples;
      line.period += instruction.period;
    }
  }
}

}  // namespace

Annotation list_function(const SampledFunction& function, symbols::FunctionCode code,
                         const std::map<std::uint64_t, Hits>& hits, bool intel_syntax) {
  Annotation annotation{function, code.start};
  if (!code.bytes.empty()) add_instructions(code, intel_syntax, annotation);
  if (!code.remark.empty()) annotation.remarks.push_back(code.remark);
  add_hits(hits, annotation);
  if (code.source) add_origins(code, annotation);
  sum_lines(annotation);
  return annotation;
}

}  // namespace perfmill::analysis
