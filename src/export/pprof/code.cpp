#include <algorithm>
#include <map>
#include <numeric>
#include <tuple>

#include "base/escape.hpp"
#include "export/pprof/schema.hpp"

namespace perfmill::exporting::pprof {
namespace {

using Index = Profile::Index;

/// pprof looks for itself for the names of a mapping that claims none.
struct Known {
  bool functions = false;
  bool files = false;
  bool inline_frames = false;
};

/// pprof takes the first mapping for the program's.
std::vector<Index> program_first(const std::vector<Profile::Binary>& binaries) {
  std::vector<Index> order(binaries.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(), [&](Index index) {
    const Profile::Binary& binary = binaries[index];
    return binary.kind == BinaryKind::file && !binary.name.ends_with(".so") &&
           binary.name.find(".so.") == std::string::npos;
  });
  return order;
}

void add_mappings(Builder<Top>& top, const Profile& profile, const std::vector<Known>& known, StringTable& strings) {
  for (const Index index : program_first(profile.binaries)) {
    const Profile::Binary& binary = profile.binaries[index];
    std::string build_id;
    base::append_hex_digits(build_id, binary.build_id);
    Builder<Mapping> mapping(top, Top::mapping);
    mapping.add_uint64(Mapping::id, id_of(index));
    mapping.add_uint64(Mapping::memory_start, binary.start);
    mapping.add_uint64(Mapping::memory_limit, binary.end);
    mapping.add_uint64(Mapping::file_offset, binary.file_offset);
    mapping.add_uint64(Mapping::filename, strings.index_of(binary.name));
    mapping.add_uint64(Mapping::build_id, strings.index_of(build_id));
    mapping.add_bool(Mapping::has_functions, known[index].functions);
    mapping.add_bool(Mapping::has_filenames, known[index].files);
    mapping.add_bool(Mapping::has_line_numbers, known[index].files);
    mapping.add_bool(Mapping::has_inline_frames, known[index].inline_frames);
  }
}

}  // namespace

void append_code(std::string& out, const Profile& profile, StringTable& strings) {
  Builder<Top> top(out);
  std::vector<Known> known(profile.binaries.size());
  // pprof's lines have no file of their own, so a function has an id for each of its files and starts.
  std::map<std::tuple<Index, Index, std::uint32_t>, std::uint64_t> function_ids;

  for (Index index = 0; index < profile.sites.size(); ++index) {
    const Profile::Site& site = profile.sites[index];
    Builder<Location> location(top, Top::location);
    location.add_uint64(Location::id, id_of(index));
    if (site.binary != Profile::kNone) location.add_uint64(Location::mapping_id, id_of(site.binary));
    location.add_uint64(Location::address, site.address);
    for (const Profile::Line& frame : site.lines) {
      if (profile.functions[frame.function].name.empty() && frame.file == Profile::kNone) continue;
      const auto function =
          function_ids.try_emplace({frame.function, frame.file, frame.start_line}, function_ids.size() + 1).first;
      Builder<Line> line(location, Location::line);
      line.add_uint64(Line::function_id, function->second);
      line.add_uint64(Line::line, frame.line);
      if (site.binary == Profile::kNone) continue;
      Known& has = known[site.binary];
      has = {true, has.files || frame.file != Profile::kNone, has.inline_frames || site.lines.size() > 1};
    }
  }

  // With a system name equal to the name, pprof would cut template arguments and parameters from it.
  for (const auto& [key, id] : function_ids) {
    const auto [named, file, start_line] = key;
    Builder<Function> function(top, Top::function);
    function.add_uint64(Function::id, id);
    function.add_uint64(Function::name, strings.index_of(profile.functions[named].name));
    if (file != Profile::kNone) function.add_uint64(Function::filename, strings.index_of(profile.files[file]));
    if (start_line != 0) function.add_uint64(Function::start_line, start_line);
  }
  add_mappings(top, profile, known, strings);
}

}  // namespace perfmill::exporting::pprof
