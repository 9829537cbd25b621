#include "symbols/elf/file_search.hpp"

#include <elf.h>
#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#include <cstdlib>

#include "base/hex.hpp"
#include "base/path.hpp"
#include "symbols/elf/debuginfod.hpp"
#include "symbols/elf/dwarf_cursor.hpp"
#include "symbols/elf/unpack.hpp"

namespace perfmill::symbols {
namespace {

constexpr const char* kSystemDebugDirectory = "/usr/lib/debug";

std::string base_name(const std::string& path) { return std::string(base::file_name(path)); }

/// With its last slash.
std::string directory_of(const std::string& path) { return path.substr(0, path.rfind('/') + 1); }

void append(std::vector<std::string>& paths, const std::vector<std::string>& more) {
  paths.insert(paths.end(), more.begin(), more.end());
}

/// The id as it is, and the shorter ones that it may be the padded form of.
std::vector<Bytes> readings_of(Bytes build_id) {
  std::vector<Bytes> readings{build_id};
  for (const std::size_t size : {16, 8}) {
    if (size < build_id.size() && same_build_id(build_id, build_id.first(size))) {
      readings.push_back(build_id.first(size));
    }
  }
  return readings;
}

struct DebugLink {
  std::string name;
  std::uint32_t checksum = 0;
};

std::optional<DebugLink> debug_link_of(const ElfFile* binary) {
  GElf_Word checksum = 0;
  const char* name = binary != nullptr ? dwelf_elf_gnu_debuglink(binary->get(), &checksum) : nullptr;
  if (name == nullptr) return std::nullopt;
  return DebugLink{name, checksum};
}

bool has_checksum(const ElfFile& file, std::uint32_t checksum) {
  const Bytes bytes = file.bytes();
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) == checksum;
}

std::vector<std::string> debug_file_paths(const DebugFileQuery& query, const std::optional<DebugLink>& link,
                                          const SymbolOptions& options) {
  std::vector<std::string> paths = paths_by_build_id(query.build_id, query.root, options);
  if (!query.path.starts_with('/')) return paths;
  const std::string system = query.root + kSystemDebugDirectory;
  const std::string directory = directory_of(query.path);
  if (link) {
    const std::string beside = query.root + directory;
    append(paths, {beside + link->name, beside + ".debug/" + link->name, system + directory + link->name});
    append(paths, paths_in_debug_directories(directory + link->name, options));
  }
  append(paths, {system + query.path + ".debug", system + query.path,
                 query.root + directory + ".debug/" + base_name(query.path)});
  // Packages from before /lib became a link to /usr/lib.
  if (query.path.starts_with("/usr/lib/")) paths.push_back(system + query.path.substr(std::size("/usr") - 1));
  append(paths, paths_in_debug_directories(query.path, options));
  return paths;
}

std::unique_ptr<ElfFile> open_build(const std::string& path, Bytes build_id) {
  std::unique_ptr<ElfFile> file = ElfFile::open(path);
  return file && same_build_id(build_id, file->build_id()) ? std::move(file) : nullptr;
}

/// What ties a file of dwz to the debug files that share it: GNU's link, or DWARF 5's `.debug_sup`.
struct SharedLink {
  std::string name;
  Bytes id;
};

SharedLink shared_link_of(const ElfFile& file) {
  const ElfSection* const gnu = file.section(".gnu_debugaltlink");
  const ElfSection* const section = gnu != nullptr ? gnu : file.section(".debug_sup");
  const std::size_t name_offset = gnu != nullptr ? 0 : 3;  // After a version, and whether this is the shared file.
  const Bytes bytes = section != nullptr ? section->bytes() : Bytes();
  if (bytes.size() <= name_offset) return {};
  const std::string name(detail::up_to_nul(bytes.subspan(name_offset)));
  const Bytes rest = bytes.subspan(std::min(name_offset + name.size() + 1, bytes.size()));
  if (gnu != nullptr) return {name, rest};
  const std::uint64_t size = DwarfCursor(rest, 0, false).leb128();
  return {name, rest.last(std::min<std::uint64_t>(size, rest.size()))};
}

bool is_shared_file(const ElfFile& file, Bytes id) {
  const SharedLink own = shared_link_of(file);
  return same_build_id(id, file.build_id()) || (own.name.empty() && std::ranges::equal(own.id, id));
}

/// Its answer takes the place of the file in `search`, if `fits` says so.
template <class Fits>
void download_debug_file(Bytes build_id, std::string_view name, const SymbolOptions& options, Fits fits,
                         DebugFile& search) {
  for (const Bytes reading : readings_of(build_id)) {
    Download download = ask_debuginfod(Artifact::debug_file, reading, name, options);
    if (!download.path.empty()) {
      DebugFile answer;
      answer.file = open_candidate(download.path, answer);
      if (answer.file && fits(*answer.file)) {
        search = std::move(answer);
        return;
      }
      download.error = answer.file ? "debuginfod sent a file of another build" : answer.refusal;
    }
    if (download.error.empty()) continue;
    search.refusal += (search.refusal.empty() ? "" : "; ") + download.error;
    return;
  }
}

/// Relative paths in a debug file start from where it really is, not from a link in `.build-id`.
std::string real_directory_of(const std::string& path) {
  const std::unique_ptr<char, decltype(&std::free)> real(::realpath(path.c_str(), nullptr), &std::free);
  return directory_of(real ? real.get() : path);
}

}  // namespace

std::vector<std::string> paths_by_build_id(Bytes build_id, const std::string& root, const SymbolOptions& options) {
  if (build_id.empty()) return {};
  std::vector<std::string> directories = options.debug_directories;
  if (!options.build_id_cache.empty()) directories.insert(directories.begin(), options.build_id_cache);
  if (!options.symfs.empty()) directories.push_back(options.symfs + "/.debug");
  directories.push_back(root + kSystemDebugDirectory);
  if (options.symfs.empty() && !root.empty()) directories.emplace_back(kSystemDebugDirectory);

  std::vector<std::string> paths;
  for (const char* ending : {"/elf", "/vdso", "", "/debug", ".debug"}) {
    for (const Bytes reading : readings_of(build_id)) {
      const std::string name = "/.build-id/" + base::to_hex(reading).insert(2, "/") + ending;
      for (const std::string& directory : directories) paths.push_back(directory + name);
    }
  }
  return paths;
}

std::vector<std::string> paths_in_debug_directories(const std::string& path, const SymbolOptions& options) {
  std::vector<std::string> paths;
  for (const std::string& directory : options.debug_directories) {
    const std::string flat = directory + '/' + base_name(path);
    append(paths, {directory + path, directory + path + ".debug", flat, flat + ".debug"});
  }
  return paths;
}

std::unique_ptr<ElfFile> first_binary(const std::vector<std::string>& paths, Bytes build_id) {
  for (const std::string& path : paths) {
    std::unique_ptr<ElfFile> file = open_build(path, build_id);
    if (file && !file->is_debug_file()) return file;
  }
  return nullptr;
}

std::unique_ptr<ElfFile> open_candidate(const std::string& path, DebugFile& search) {
  OpenFailure failure;
  std::unique_ptr<ElfFile> file = ElfFile::open(path, &failure);
  if (failure.kind != OpenFailure::Kind::absent) search.refuse(path + ' ' + failure.predicate);
  return file;
}

DebugFile find_debug_file(const DebugFileQuery& query, const SymbolOptions& options) {
  const std::optional<DebugLink> link = debug_link_of(query.binary);
  DebugFile search;
  for (const std::string& path : debug_file_paths(query, link, options)) {
    // Under another user's HOME the cache may not even be looked into, which says nothing of any file in it.
    const bool is_in_cache =
        !options.build_id_cache.empty() && path.starts_with(options.build_id_cache + "/.build-id/");
    if (is_in_cache && ::access(path.c_str(), F_OK) != 0) continue;
    std::unique_ptr<ElfFile> file = open_candidate(path, search);
    // A debug link may have the binary's own name.
    if (!file || (query.binary != nullptr && path == query.binary->path())) continue;
    if (!query.build_id.empty() && !same_build_id(query.build_id, file->build_id())) {
      search.refuse(path + (file->build_id().empty() ? " has no build id" : " has another build id"));
    } else if (query.build_id.empty() && !link) {
      if (file->is_debug_file())
        search.refuse(path + " cannot be checked, as the binary has no build id or debug link");
    } else if (query.build_id.empty() && !has_checksum(*file, link->checksum)) {
      search.refuse(path + " does not have the checksum of the debug link");
    } else if (file->has_dwarf()) {
      return {std::move(file)};
    } else if (!search.file && file->section_of_type(SHT_SYMTAB) != nullptr) {
      search.file = std::move(file);
    }
  }
  const auto fits = [&](const ElfFile& file) { return same_build_id(query.build_id, file.build_id()); };
  download_debug_file(query.build_id, query.path, options, fits, search);
  return search;
}

DebugFile find_shared_debug_file(const ElfFile& debug_file, const std::string& root, const SymbolOptions& options) {
  const SharedLink link = shared_link_of(debug_file);
  const std::string& name = link.name;
  if (name.empty()) return {};
  // The file may change under the view.
  const std::vector<std::byte> id(link.id.begin(), link.id.end());
  const auto fits = [&](const ElfFile& file) { return !id.empty() && is_shared_file(file, id); };

  std::vector<std::string> paths = paths_by_build_id(id, root, options);
  paths.insert(paths.begin(), name.starts_with('/') ? root + name : real_directory_of(debug_file.path()) + name);
  const std::string_view system = kSystemDebugDirectory;
  append(paths,
         paths_in_debug_directories(name.starts_with(system) ? name.substr(system.size()) : '/' + name, options));
  DebugFile search;
  for (const std::string& path : paths) {
    std::unique_ptr<ElfFile> file = open_candidate(path, search);
    if (file && fits(*file)) return {std::move(file)};
    if (file) search.refuse(path + " is of another build");
  }
  search.refuse(name + " was not found");
  download_debug_file(id, name, options, fits, search);
  return search;
}

std::unique_ptr<ElfFile> open_mini_debug_info(const ElfFile& binary) {
  const ElfSection* section = binary.section(".gnu_debugdata");
  if (section == nullptr) return nullptr;
  std::vector<std::byte> bytes = unpack_whole(*io::Decoder::xz(), section->bytes());
  return bytes.empty() ? nullptr : ElfFile::from_memory(std::move(bytes));
}

}  // namespace perfmill::symbols
