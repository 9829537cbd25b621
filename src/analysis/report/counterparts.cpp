#include "analysis/report/counterparts.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <utility>

#include "base/hex.hpp"
#include "base/path.hpp"
#include "samples/statistics/event_numbers.hpp"

namespace perfmill::analysis {
namespace {

struct Program {
  std::string build_id;
  std::set<std::string> functions;
};

std::map<std::string, Program> programs_of(const Profile& profile) {
  std::map<std::string, Program> programs;
  for (const Profile::Function& function : profile.functions) {
    if (function.binary == Profile::kNone) continue;
    const Profile::Binary& binary = profile.binaries[function.binary];
    if (binary.kind != BinaryKind::file) continue;
    Program& program = programs[lasting_binary(binary.name)];
    program.build_id = base::to_hex(binary.build_id);
    // Any two programs have these in common.
    if (function.name.empty() || function.name == "main" || function.name == "_start") continue;
    if (!function.name.ends_with("@plt")) program.functions.insert(lasting_symbol(function.name));
  }
  return programs;
}

/// From 0 to 1: the share of the sampled functions that both programs have.
double likeness(std::size_t common, std::size_t left, std::size_t right) {
  return 2 * static_cast<double>(common) / static_cast<double>(left + right);
}

/// The programs that may be an earlier one under a new name, indexed so that few need comparing.
class Candidates {
 public:
  /// Of two that are equally alike, the one added first wins. The arguments must outlive this.
  void add(const std::string& name, const Program& program) {
    const std::size_t index = all_.size();
    all_.push_back({&name, &program});
    if (!program.build_id.empty()) by_build_id_[program.build_id].insert(index);
    for (const std::string& function : program.functions) {
      by_function_[function].emplace(program.functions.size(), index);
    }
  }

  /// Removes the one most like `program`, and gives its name; null if none is more than half alike.
  const std::string* take_best(const Program& program) {
    const std::optional<std::size_t> index = find_best(program).index;
    if (!index) return nullptr;
    const Program& taken = *all_[*index].program;
    by_build_id_[taken.build_id].erase(*index);
    for (const std::string& function : taken.functions) by_function_[function].erase({taken.functions.size(), *index});
    return all_[*index].name;
  }

 private:
  struct Candidate {
    const std::string* name = nullptr;
    const Program* program = nullptr;
    const Program* compared_with = nullptr;
  };
  struct Best {
    double likeness = 0.5;
    std::optional<std::size_t> index{};

    bool loses_to(double other, std::size_t other_index) const {
      return other > likeness || (other == likeness && other_index < index);
    }
  };
  /// The candidates that have a function: how many functions each has, and its index.
  using Owners = std::set<std::pair<std::size_t, std::size_t>>;

  Best find_best(const Program& program) {
    Best best;
    if (const auto& same = by_build_id_[program.build_id]; !same.empty()) best = {1, *same.begin()};
    std::vector<const Owners*> rarest_first;
    for (const std::string& function : program.functions) rarest_first.push_back(&by_function_[function]);
    std::ranges::sort(rarest_first, {}, [](const Owners* owners) { return owners->size(); });

    const auto is_common = [&](const std::string& function) { return program.functions.contains(function); };
    const std::size_t own_size = program.functions.size();
    // A candidate that is first met under a function has none of the rarer ones, which limits its likeness.
    for (std::size_t most_common = own_size; const Owners* const owners : rarest_first) {
      for (const auto& [size, index] : *owners) {
        if (!best.loses_to(likeness(most_common, own_size, size), index)) break;
        if (std::exchange(all_[index].compared_with, &program) == &program) continue;
        const double found = likeness(std::ranges::count_if(all_[index].program->functions, is_common), own_size, size);
        if (best.loses_to(found, index)) best = {found, index};
      }
      --most_common;
    }
    return best;
  }

  std::vector<Candidate> all_;
  std::map<std::string, std::set<std::size_t>> by_build_id_;
  std::unordered_map<std::string_view, Owners> by_function_;
};

/// By lasting name, whether the binary's file was found, and has symbols.
std::map<std::string, bool> usable_binaries(const Profile& profile) {
  std::map<std::string, bool> usable;
  for (const Profile::Binary& binary : profile.binaries) usable[lasting_binary(binary.name)] = true;
  for (const BinaryProblem& problem : profile.symbols.problems) {
    if (problem.status != BinaryStatus::suspect) usable[lasting_binary(problem.name)] = false;
  }
  return usable;
}

}  // namespace

std::vector<std::pair<std::size_t, std::size_t>> pair_events(const Profile& before, const Profile& after) {
  const auto names_of = [](const Profile& profile) {
    std::vector<std::string> names;
    for (const Profile::Event& event : profile.events) names.push_back(event.name);
    return names;
  };
  return samples::pair_event_names(names_of(before), names_of(after));
}

std::string lasting_symbol(std::string_view symbol) {
  constexpr std::array<std::string_view, 6> kNumbered{".isra.",     ".constprop.", ".part.",
                                                      ".lto_priv.", ".llvm.",      ".__uniq."};
  std::size_t end = std::min(symbol.find(" [clone ."), symbol.size());
  for (const std::string_view suffix : kNumbered) {
    const std::size_t at = symbol.find(suffix);
    if (at < end && symbol.find_first_of("0123456789", at) == at + suffix.size()) end = at;
  }
  symbol = symbol.substr(0, end);
  constexpr std::string_view kCold = ".cold";
  if (symbol.ends_with(kCold)) symbol.remove_suffix(kCold.size());
  return std::string(symbol);
}

std::string lasting_binary(std::string_view name) {
  const std::string_view file = base::file_name(name);
  const bool is_jit =
      (file.starts_with("perf-") && file.ends_with(".map")) || (file.starts_with("jitted-") && file.ends_with(".so"));
  return std::string(is_jit ? "[jit]" : file);
}

std::map<std::string, std::string> find_renamed_binaries(const Profile& before, const Profile& after) {
  const std::map<std::string, Program> earlier = programs_of(before);
  const std::map<std::string, Program> later = programs_of(after);
  Candidates candidates;
  for (const auto& [name, program] : later) {
    if (!earlier.contains(name)) candidates.add(name, program);
  }
  std::map<std::string, std::string> renamed;
  for (const auto& [name, program] : earlier) {
    if (later.contains(name)) continue;
    if (const std::string* const new_name = candidates.take_best(program)) renamed.emplace(name, *new_name);
  }
  return renamed;
}

std::set<std::string> find_half_named_binaries(const Profile& before, const Profile& after,
                                               const std::map<std::string, std::string>& renamed) {
  const std::map<std::string, bool> later = usable_binaries(after);
  std::set<std::string> names;
  for (const auto& [name, is_usable] : usable_binaries(before)) {
    const auto counterpart = later.find(renamed.contains(name) ? renamed.at(name) : name);
    if (counterpart != later.end() && counterpart->second != is_usable) names.insert(counterpart->first);
  }
  return names;
}

}  // namespace perfmill::analysis
