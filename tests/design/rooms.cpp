#include "design/rooms.hpp"

#include <algorithm>
#include <filesystem>
#include <optional>

#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

struct Room {
  std::string folder;
  Names headers;    ///< The public ones, which belong to it as its own files do.
  Names libraries;  ///< How their headers' names start.
};

/// Each may use those before it.
const std::vector<Room>& library_rooms() {
  static const std::vector<Room> rooms = {
      {"src/base/", {"bytes", "detail/time", "error", "output", "version"}, {}},
      {"src/io/", {"source"}, {"zstd.h", "zlib.h", "lzma.h"}},
      {"src/format/",
       {"attr",
        "attr_types",
        "borrowing",
        "bpf_program",
        "branch",
        "counters",
        "cpu_set",
        "damage",
        "data_source",
        "detail/layout",
        "event",
        "flags",
        "kernel_records",
        "metadata",
        "opening",
        "record",
        "record_type",
        "sample",
        "simpleperf_metadata",
        "stat_records",
        "tool_records",
        "topology",
        "tracepoint",
        "tracing_data",
        "writer"},
       {}},
      {"src/stream/", {"parallel", "reader", "recording", "recordings", "selection"}, {}},
      {"src/printfmt/", {}, {}},
      {"src/process/", {"process"}, {}},
      {"src/symbols/",
       {"symbols"},
       {"elfutils/", "dwarf.h", "gelf.h", "isa-l/", "libiberty/", "protozero/", "fmt/", "zlib.h"}},
      {"src/samples/", {"named_samples", "sample_pass", "statistics"}, {}},
      {"src/analysis/",
       {"annotate", "cache_lines", "call_tree", "doctor", "latency", "profile", "report", "spans"},
       {"fmt/", "Zydis/", "capstone.h"}},
      {"src/rewrite/", {"filter", "pack", "repair"}, {"fmt/"}},
      {"src/export/",
       {"arrow_abi", "ctf", "dump", "firefox", "flamegraph", "folded", "info", "json", "output_file", "perfetto",
        "perfmill", "pgo", "pprof", "script", "tables", "warnings"},
       {"fmt/", "protozero/", "zlib.h"}}};
  return rooms;
}

/// Each may use itself and the public headers.
const std::vector<Room>& client_rooms() {
  static const std::vector<Room> rooms = {
      {"cli/", {}, {"CLI/"}}, {"python/binding/", {}, {"nanobind/"}}, {"examples/", {}, {}}, {"bench/", {}, {}}};
  return rooms;
}

bool is_public(const std::string& path) { return path.starts_with("include/perfmill/"); }

const Room* find_room(const std::vector<Room>& rooms, const std::string& path) {
  for (const Room& room : rooms) {
    const auto is_it = [&](const std::string& header) { return path == "include/perfmill/" + header + ".hpp"; };
    if (path.starts_with(room.folder) || std::ranges::any_of(room.headers, is_it)) return &room;
  }
  return nullptr;
}

bool starts_with_any(const std::string& name, const Names& starts) {
  return std::ranges::any_of(starts, [&](const std::string& start) { return name.starts_with(start); });
}

bool is_standard(const std::string& name) { return name.find_first_of("./") == std::string::npos; }

/// Of the C library or the kernel.
bool is_system(const std::string& name) {
  return starts_with_any(name, {"sys/", "linux/", "dirent.h", "dlfcn.h", "elf.h", "fcntl.h", "link.h", "malloc.h",
                                "poll.h", "pthread.h", "sched.h", "unistd.h"});
}

/// What a line includes, between either kind of delimiter.
std::optional<std::string> included_by(const std::string& line) {
  const std::size_t hash = line.find_first_not_of(" \t");
  if (hash == std::string::npos || line[hash] != '#') return std::nullopt;
  const std::size_t word = line.find_first_not_of(" \t", hash + 1);
  if (word == std::string::npos || line.compare(word, 7, "include") != 0) return std::nullopt;
  const std::size_t start = line.find_first_of("<\"") + 1;
  return line.substr(start, line.find_first_of(">\"", start) - start);
}

std::optional<std::string> find_in_tree(const SourceTree& tree, const std::string& from, const std::string& name) {
  for (const fs::path& folder : {fs::path(from).parent_path(), fs::path("include"), fs::path("src")}) {
    std::string path = (folder / name).lexically_normal();
    if (tree.contains(path)) return path;
  }
  return std::nullopt;
}

/// Why the file may not include that; empty if it may.
std::string objection(const SourceTree& tree, const std::string& path, const Room& room, const std::string& name) {
  const std::optional<std::string> target = find_in_tree(tree, path, name);
  if (is_public(path) && !(target ? is_public(*target) : is_standard(name))) return "is neither standard nor public";
  if (!target) {
    return is_standard(name) || is_system(name) || starts_with_any(name, room.libraries) ? "" : "is not its library";
  }
  if (find_room(client_rooms(), path) != nullptr) {
    const bool is_api = is_public(*target) && target->find("/detail/") == std::string::npos;
    return is_api || target->starts_with(room.folder) ? "" : "is not the API";
  }
  const Room* const theirs = find_room(library_rooms(), *target);
  return theirs != nullptr && theirs <= &room ? "" : "is not in its room or an earlier one";
}

bool uses_detail(const std::string& line) {
  const auto has = [&](const char* text) { return line.find(text) != std::string::npos; };
  return has("detail::") || has("::detail") || has("frame_of(");
}

}  // namespace

SourceTree read_source_tree() {
  const fs::path root = fs::canonical(recording_path("../.."));
  Names folders = {"include", "src"};
  for (const Room& room : client_rooms()) folders.push_back(room.folder);
  SourceTree tree;
  for (const std::string& folder : folders) {
    for (const fs::path& path : std::vector<fs::path>(fs::recursive_directory_iterator(root / folder), {})) {
      const fs::path kind = path.extension();
      if (kind == ".cpp" || kind == ".hpp" || kind == ".h") tree[path.lexically_relative(root)] = read_file(path);
    }
  }
  return tree;
}

std::vector<std::string> breaches_of(const SourceTree& tree) {
  std::vector<std::string> breaches;
  for (const auto& [path, text] : tree) {
    const Room* const client = find_room(client_rooms(), path);
    const Room* const room = client != nullptr ? client : find_room(library_rooms(), path);
    if (room == nullptr) {
      breaches.push_back(path + " has no room");
      continue;
    }
    for (const std::string& line : lines_of(text)) {
      if (client != nullptr && uses_detail(line)) breaches.push_back(path + " uses detail");
      const std::optional<std::string> name = included_by(line);
      const std::string why = name ? objection(tree, path, *room, *name) : "";
      if (!why.empty()) breaches.push_back(std::string(path).append(": ").append(*name).append(" ").append(why));
    }
  }
  return breaches;
}

}  // namespace perfmill::test
