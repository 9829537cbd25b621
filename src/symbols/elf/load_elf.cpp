#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/hex.hpp"
#include "symbols/elf/elf_image.hpp"
#include "symbols/elf/file_search.hpp"
#include "symbols/this_machine.hpp"

namespace perfmill::symbols {
namespace {

/// The kernel adds this to the path of a file that is no longer there.
std::string without_deleted_mark(std::string path) {
  constexpr std::string_view kMark = " (deleted)";
  if (path.ends_with(kMark)) path.resize(path.size() - kMark.size());
  return path;
}

/// The root of the recorded process, if it still runs here and sees another file at `path` than we do.
std::optional<std::string> container_root(const Binary& binary, const Environment& environment) {
  constexpr std::int64_t kRoundingSeconds = 2;
  if (!environment.options.symfs.empty() || binary.pid <= 0) return std::nullopt;
  std::string root = "/proc/" + std::to_string(binary.pid) + "/root";
  struct stat theirs {};
  struct stat ours {};
  if (::stat((root + binary.path).c_str(), &theirs) != 0) return std::nullopt;
  if (::stat(binary.path.c_str(), &ours) == 0 && ours.st_dev == theirs.st_dev && ours.st_ino == theirs.st_ino) {
    return std::nullopt;
  }
  if (!binary.build_id.empty()) return root;

  // Nothing will check the file, so the process must be the recorded one and not a later owner of its pid.
  const std::optional<LiveProcess> process = live_process(binary.pid);
  if (!process || environment.metadata.hostname.value_or(host_name()) != host_name()) return std::nullopt;
  if (environment.recorded_at && process->started_at > *environment.recorded_at + kRoundingSeconds) return std::nullopt;
  return root;
}

ElfFiles find_by_build_id(const Binary& binary, const Environment& environment) {
  const SymbolOptions& options = environment.options;
  const Bytes id = binary.build_id;
  ElfFiles files{.root = options.symfs};
  if (binary.path.starts_with('/')) {
    files.binary = first_binary({files.root + binary.path}, id);
    if (const auto root = files.binary ? std::nullopt : container_root(binary, environment)) {
      files.binary = first_binary({*root + binary.path}, id);
      if (files.binary) files.root = *root;
    }
    if (!files.binary) files.binary = first_binary(paths_in_debug_directories(binary.path, options), id);
  }
  if (!files.binary) files.binary = first_binary(paths_by_build_id(id, files.root, options), id);
  if (!files.binary) download_binary(files, binary, options);
  return files;
}

/// Why the file at the recorded path seems not to be the one that ran; empty if it does not.
std::string doubt_about(const ElfFile& file, const Binary& binary, const Environment& environment) {
  if (binary.identity && binary.identity->inode != 0 && binary.identity->inode != file.inode()) {
    return "no build id was recorded, and the file has another inode now";
  }
  if (environment.recorded_at && file.modified_at() > *environment.recorded_at) {
    return "no build id was recorded, and the file is newer than the recording";
  }
  return {};
}

ElfFiles find_by_path(const Binary& binary, const Environment& environment, std::string& doubt) {
  const SymbolOptions& options = environment.options;
  if (!binary.path.starts_with('/')) return {};
  ElfFiles files{.root = container_root(binary, environment).value_or(options.symfs)};
  const auto open = [&](const std::string& root) {
    files.binary = ElfFile::open(root + binary.path);
    if (files.binary && files.binary->is_debug_file()) files.binary.reset();
  };
  open(files.root);
  if (files.binary && options.symfs.empty()) doubt = doubt_about(*files.binary, binary, environment);
  for (const std::string& directory : options.debug_directories) {
    if (!files.binary) open(directory);
  }
  return files;
}

LoadedImage explain_failure(const Binary& binary, const SymbolOptions& options) {
  if (!binary.path.starts_with('/')) return {.reason = "it is not a file"};
  const std::string path = options.symfs + binary.path;
  OpenFailure failure;
  if (const std::unique_ptr<ElfFile> file = ElfFile::open(path, &failure)) {
    if (binary.build_id.empty() || same_build_id(binary.build_id, file->build_id())) {
      return {.reason = "the file has only debug information"};
    }
    const std::string found = file->build_id().empty() ? "none" : base::to_hex(file->build_id());
    return {.status = BinaryStatus::mismatched,
            .reason = "build id " + base::to_hex(binary.build_id) + " was recorded, but the file has " + found};
  }
  if (failure.kind == OpenFailure::Kind::unreadable)
    return {nullptr, BinaryStatus::unreadable, "it " + failure.predicate};
  if (::access(path.c_str(), R_OK) == 0) {
    return {.reason = open_regular(path).is_open() ? "it is not an ELF file" : "it is not a regular file"};
  }
  if (errno != ENOENT && errno != ENOTDIR) return {.reason = std::generic_category().message(errno)};
  return {.reason =
              binary.build_id.empty() ? "no such file" : "no file with build id " + base::to_hex(binary.build_id)};
}

}  // namespace

LoadedImage load_elf(const Binary& binary, const Environment& environment) {
  Binary wanted = binary;
  wanted.path = without_deleted_mark(binary.path);
  std::string doubt;
  ElfFiles files =
      wanted.build_id.empty() ? find_by_path(wanted, environment, doubt) : find_by_build_id(wanted, environment);
  complete(files, wanted, environment.options);
  if (!files.binary && !files.debug) return with_refusal(explain_failure(wanted, environment.options), files);

  LoadedImage loaded = make_elf_image(std::move(files), environment.options);
  if (loaded.status == BinaryStatus::ok && !doubt.empty()) {
    loaded.status = BinaryStatus::suspect;
    loaded.reason = std::move(doubt);
  }
  return loaded;
}

}  // namespace perfmill::symbols
