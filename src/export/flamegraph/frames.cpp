#include "export/flamegraph/frames.hpp"

#include <algorithm>
#include <array>

#include "analysis/report/counterparts.hpp"
#include "base/path.hpp"

namespace perfmill::exporting::flame {
namespace {

FunctionTable::Function describe(const Profile& profile, const Profile::Function& function, bool is_kernel) {
  const Profile::Binary* const binary = function.binary != kNone ? &profile.binaries[function.binary] : nullptr;
  const bool is_jit = binary != nullptr && binary->kind == BinaryKind::jit;
  const std::string path = binary != nullptr ? binary->name : "";
  if (!function.name.empty()) return {function.name, path, is_kernel ? "kernel" : is_jit ? "jit" : "user"};
  if (binary == nullptr) return {is_kernel ? "[unknown in the kernel]" : "[unknown]", path, "unknown"};
  return {"[unknown in " + (is_jit ? "JIT code" : std::string(base::file_name(path))) + "]", path, "unknown"};
}

analysis::Standing standing_at(const Profile& profile, const Profile::Site& site, const Profile::Line& line) {
  const Profile::Function& function = profile.functions[line.function];
  if (site.is_kernel) return analysis::standing_in_kernel(function.name);
  if (function.binary == kNone) return analysis::Standing::scheduler;
  const Profile::Binary& binary = profile.binaries[function.binary];
  const std::string_view file = line.file != kNone ? profile.files[line.file] : std::string_view();
  return analysis::standing_of(function.name, file, binary.kind, binary.name);
}

std::string early_end_name(StackEnd end) {
  std::string reason(name_of(end));
  std::ranges::replace(reason, '_', ' ');
  return "[stack ended early: " + reason + "]";
}

}  // namespace

FunctionTable::FunctionTable(bool is_comparison) : is_comparison_(is_comparison) {
  add({"all", "", "root"});
  add({"[pruned]", "", "pruned"});
}

Index FunctionTable::add(Function function) {
  if (is_comparison_ && (function.kind == "user" || function.kind == "kernel")) {
    function.name = analysis::lasting_symbol(function.name);
  }
  const auto key_of = [this](const Function& any) {
    return std::array<std::string_view, 3>{any.name, is_comparison_ ? std::string_view() : any.binary, any.kind};
  };
  const auto key = key_of(function);
  const std::hash<std::string_view> hash;
  const Index found = indices_.find_or_add(base::hash_of(hash(key[0]), hash(key[1])), base::next_index(functions_),
                                           [&](Index row) { return key_of(functions_[row]) == key; });
  if (found == functions_.size()) functions_.push_back(std::move(function));
  return found;
}

std::optional<Index> FunctionTable::find(const std::string& name, const std::string& binary) const {
  const std::string shown = is_comparison_ ? analysis::lasting_symbol(name) : name;
  std::optional<Index> unnamed;
  for (Index index = 0; index < functions_.size(); ++index) {
    const Function& function = functions_[index];
    if (function.name == shown && (is_comparison_ || function.binary == binary)) return index;
    if (function.kind == "unknown" && function.binary == binary) unnamed = index;
  }
  return unnamed;
}

SiteFrames::SiteFrames(const Profile& profile, FunctionTable& functions)
    : no_stack_(frame_of(functions.add({"[stack not recorded]", "", "cut"}))) {
  std::vector<Index> known(profile.functions.size(), kNone);
  const bool has_waits = std::ranges::any_of(
      profile.events, [](const Profile::Event& event) { return event.is_off_cpu || event.is_wall_clock; });
  for (const Profile::Site& site : profile.sites) {
    for (const Profile::Line& line : site.lines) {
      const Profile::Function& function = profile.functions[line.function];
      Index& index = known[line.function];
      // Addresses without a binary share one function, in the kernel and outside it.
      if (index == kNone || function.binary == kNone)
        index = functions.add(describe(profile, function, site.is_kernel));
      if (has_waits) functions.raise(index, standing_at(profile, site, line));
      frames_.push_back(frame_of(index, &line != &site.lines.back()));
    }
    firsts_.push_back(frames_.size());
  }
  for (const Profile::Stack& stack : profile.stacks) {
    if (stack.end == StackEnd::complete || stack.end == StackEnd::not_recorded) continue;
    if (early_ends_.contains(stack.end)) continue;
    early_ends_[stack.end] = frame_of(functions.add({early_end_name(stack.end), "", "cut"}));
  }
}

FrameId SiteFrames::missing_callers(const Profile::Stack& stack) const {
  if (stack.size == 0) return no_stack_;
  const auto found = early_ends_.find(stack.end);
  return found != early_ends_.end() ? found->second : kNone;
}

}  // namespace perfmill::exporting::flame
