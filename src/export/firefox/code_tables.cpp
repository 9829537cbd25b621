#include "export/firefox/code_tables.hpp"

#include "base/hex.hpp"
#include "base/path.hpp"

namespace perfmill::exporting::firefox {
namespace {

Category category_of(const Site& site) {
  if (site.cpu_mode == CpuMode::kernel || site.cpu_mode == CpuMode::guest_kernel) return Category::kernel;
  if (site.binary == nullptr) return site.cpu_mode == CpuMode::user ? Category::user : Category::other;
  // `perf inject --jit` makes such a file of each function.
  const bool is_injected = base::file_name(site.binary->name).starts_with("jitted-");
  return site.binary->kind == BinaryKind::jit || is_injected ? Category::jit : Category::user;
}

std::string name_of_unnamed_code(const Binary* binary) {
  if (binary == nullptr) return "[unknown]";
  const std::string name(base::file_name(binary->name));
  return name.starts_with('[') ? name : '[' + name + ']';
}

}  // namespace

Index CodeTables::string(std::string_view text) {
  const Index fresh = base::next_index(strings);
  const Index found = string_index_.find_or_add(base::hash_of(std::hash<std::string_view>()(text)), fresh,
                                                [&](Index row) { return strings[row] == text; });
  if (found == fresh) string_bytes_ += strings.emplace_back(text).size() + 3;
  return found;
}

Index CodeTables::stack(std::span<const Site* const> sites, Index hint) {
  std::vector<Step>& path = last_paths_[hint % last_paths_.size()];
  auto site = sites.rbegin();
  std::size_t shared = 0;
  for (; site != sites.rend() && shared < path.size() && path[shared].site == *site; ++site) ++shared;
  path.resize(shared);
  Index stack = path.empty() ? kNone : path.back().stack;
  for (; site != sites.rend(); ++site) {
    for (const Index frame : frames_of(**site)) stack = call(stack, frame);
    path.push_back({*site, stack});
  }
  return stack;
}

Index CodeTables::label(std::string_view name, Category category) {
  return frame({.function = function(name, kNone), .category = category});
}

Index CodeTables::call(Index caller, Index frame) {
  // A new stack's rows follow each other, so a stack that comes again often goes on in the next row.
  if (const Index next = caller + 1;
      next < stacks.size() && stacks[next].caller == caller && stacks[next].frame == frame)
    return next;
  const Index fresh = base::next_index(stacks);
  if (caller + 1 != fresh) {
    const Index found = stack_index_.find_or_add(base::hash_of(caller, frame), fresh, [&](Index row) {
      return stacks[row].caller == caller && stacks[row].frame == frame;
    });
    if (found != fresh) return found;
  }
  // The last row has no callee yet, and the test above finds its first one without the index.
  stacks.push_back({caller, frame});
  return fresh;
}

std::span<const Index> CodeTables::frames_of(const Site& site) {
  if (site.id >= site_ranges_.size()) site_ranges_.resize(site.id + 1);
  Range& range = site_ranges_[site.id];
  if (range.size == 0) range = add_frames(site);
  return std::span(site_frames_).subspan(range.first, range.size);
}

CodeTables::Range CodeTables::add_frames(const Site& site) {
  const Range range{base::next_index(site_frames_), static_cast<Index>(site.frames.size())};
  const Index in_library = site.binary != nullptr ? library(*site.binary) : kNone;
  Index symbol = kNone;
  for (Index depth = 0; depth < range.size; ++depth) {
    const perfmill::Frame& named = site.frames[range.size - 1 - depth];
    const Index own = named.function.empty() ? function(name_of_unnamed_code(site.binary), in_library)
                                             : function(named.function, in_library);
    site_frames_.push_back(frame({own, symbol, depth, line_in(own, named), category_of(site)}));
    if (depth != 0 || range.size == 1 || in_library == kNone) continue;
    if (functions[own].symbol == kNone) {
      functions[own].symbol = base::next_index(symbols);
      symbols.push_back(own);
    }
    symbol = functions[own].symbol;
  }
  return range;
}

Index CodeTables::library(const Binary& binary) {
  const Index path = string(binary.name);
  const auto [known, is_new] = library_of_path_.try_emplace(path, base::next_index(libraries));
  if (is_new) libraries.push_back({string(base::file_name(binary.name)), path, base::to_hex(binary.build_id)});
  return known->second;
}

Index CodeTables::function(std::string_view name, Index library) {
  const Index text = string(name);
  const Index fresh = base::next_index(functions);
  const Index found = function_index_.find_or_add(base::hash_of(text, library), fresh, [&](Index row) {
    return functions[row].name == text && functions[row].library == library;
  });
  if (found == fresh) functions.push_back({text, library});
  return found;
}

/// The format gives a function one file, so a line of another file would point at the wrong text.
std::uint32_t CodeTables::line_in(Index function, const perfmill::Frame& frame) {
  if (frame.file.empty()) return 0;
  Index& source = functions[function].source;
  if (source == kNone) {
    const auto [known, is_new] = source_of_path_.try_emplace(string(frame.file), base::next_index(sources));
    if (is_new) sources.push_back(known->first);
    source = known->second;
  }
  return strings[sources[source]] == frame.file ? frame.line : 0;
}

Index CodeTables::frame(const Frame& frame) {
  const Index fresh = base::next_index(frames);
  const Index found = frame_index_.find_or_add(base::hash_of(frame.function, frame.inlined_into, frame.line), fresh,
                                               [&](Index row) { return frames[row] == frame; });
  if (found == fresh) frames.push_back(frame);
  return found;
}

}  // namespace perfmill::exporting::firefox
