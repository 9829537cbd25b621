#include "symbols/elf/file_search.hpp"

#include <dlfcn.h>
#include <elf.h>
#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#include <cstdlib>

#include "base/hex.hpp"
#include "base/path.hpp"
#include "symbols/elf/unpack.hpp"

namespace perfmill::symbols {
namespace {

struct Client;
using Begin = Client*();
using End = void(Client*);
using Find = int(Client*, const unsigned char* build_id, int size, char** path);

template <class Function>
Function* function_of(void* library, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(library, name));
}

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

std::unique_ptr<ElfFile> download_debug_file(Bytes build_id, const SymbolOptions& options) {
  if (!options.debuginfod || build_id.empty()) return nullptr;
  for (const Bytes reading : readings_of(build_id)) {
    if (auto file = open_build(ask_debuginfod(Artifact::debug_file, reading), build_id)) return file;
  }
  return nullptr;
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

std::unique_ptr<ElfFile> find_debug_file(const DebugFileQuery& query, const SymbolOptions& options) {
  const std::optional<DebugLink> link = debug_link_of(query.binary);
  if (query.build_id.empty() && !link) return nullptr;

  std::unique_ptr<ElfFile> with_symbols;
  for (const std::string& path : debug_file_paths(query, link, options)) {
    std::unique_ptr<ElfFile> file = ElfFile::open(path);
    if (!file) continue;
    if (query.build_id.empty() ? !has_checksum(*file, link->checksum)
                               : !same_build_id(query.build_id, file->build_id())) {
      continue;
    }
    if (file->has_dwarf()) return file;
    if (!with_symbols && file->section_of_type(SHT_SYMTAB) != nullptr) with_symbols = std::move(file);
  }
  std::unique_ptr<ElfFile> downloaded = download_debug_file(query.build_id, options);
  return downloaded ? std::move(downloaded) : std::move(with_symbols);
}

std::unique_ptr<ElfFile> find_shared_debug_file(const ElfFile& debug_file, const std::string& root,
                                                const SymbolOptions& options) {
  const ElfSection* section = debug_file.section(".gnu_debugaltlink");
  const Bytes link = section != nullptr ? section->bytes() : Bytes();
  const std::string name(detail::up_to_nul(link));
  if (name.size() + 1 >= link.size()) return nullptr;
  const Bytes build_id = link.subspan(name.size() + 1);

  std::vector<std::string> paths = paths_by_build_id(build_id, root, options);
  paths.push_back(name.starts_with('/') ? root + name : real_directory_of(debug_file.path()) + name);
  const std::string_view system = kSystemDebugDirectory;
  append(paths,
         paths_in_debug_directories(name.starts_with(system) ? name.substr(system.size()) : '/' + name, options));
  for (const std::string& path : paths) {
    if (auto file = open_build(path, build_id)) return file;
  }
  return download_debug_file(build_id, options);
}

std::unique_ptr<ElfFile> open_mini_debug_info(const ElfFile& binary) {
  const ElfSection* section = binary.section(".gnu_debugdata");
  if (section == nullptr) return nullptr;
  std::vector<std::byte> bytes = unpack_whole(*io::Decoder::xz(), section->bytes());
  return bytes.empty() ? nullptr : ElfFile::from_memory(std::move(bytes));
}

std::string ask_debuginfod(Artifact artifact, Bytes build_id) {
  // With a size of 0 the library would take the id for a C string.
  if (build_id.empty()) return {};
  // libcurl cannot be unloaded safely.
  const std::unique_ptr<void, int (*)(void*)> library(::dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_NODELETE),
                                                      &::dlclose);
  if (!library) return {};
  const char* const query = artifact == Artifact::binary ? "debuginfod_find_executable" : "debuginfod_find_debuginfo";
  auto* const begin = function_of<Begin>(library.get(), "debuginfod_begin");
  auto* const end = function_of<End>(library.get(), "debuginfod_end");
  auto* const find = function_of<Find>(library.get(), query);
  if (begin == nullptr || end == nullptr || find == nullptr) return {};

  const std::unique_ptr<Client, End*> client(begin(), end);
  if (!client) return {};
  char* path = nullptr;
  const int descriptor = find(client.get(), reinterpret_cast<const unsigned char*>(build_id.data()),
                              static_cast<int>(build_id.size()), &path);
  if (descriptor < 0) return {};
  ::close(descriptor);
  const std::unique_ptr<char, decltype(&std::free)> owned(path, &std::free);
  return path != nullptr ? path : "";
}

}  // namespace perfmill::symbols
