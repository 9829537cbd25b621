#include <sys/stat.h>
#include <sys/sysmacros.h>

#include <filesystem>
#include <set>

#include "base/hex.hpp"
#include "symbols/elf/elf_image.hpp"
#include "symbols/elf/file_search.hpp"
#include "symbols/elf/listed_build_id.hpp"
#include "symbols/elf/live_files.hpp"
#include "symbols/elf/recorded_files.hpp"
#include "symbols/text_file.hpp"
#include "symbols/this_machine.hpp"

namespace perfmill::symbols {
namespace {

class NamelessImage final : public Image {
 public:
  explicit NamelessImage(std::unique_ptr<ElfFile> file) : file_(std::move(file)) {}

  std::optional<SymbolHit> symbol(const Mapping&, std::uint64_t, std::uint64_t) const override { return std::nullopt; }
  const ElfFile* file() const override { return file_.get(); }

 private:
  std::unique_ptr<ElfFile> file_;
};

void add_debug_file(ElfFiles& files, const Binary& binary, const Environment& environment) {
  if (environment.reads_names) complete(files, binary, environment.options);
}

LoadedImage image_of(ElfFiles files, const Environment& environment) {
  if (environment.reads_names) return make_elf_image(std::move(files), environment.options);
  return {std::make_unique<NamelessImage>(std::move(files.binary)), BinaryStatus::ok};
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

bool is_recorded_inode(const std::string& path, const Binary& binary) {
  return binary.identity && has_inode(path, *binary.identity);
}

bool is_newer_than_recording(const ElfFile& file, const Environment& environment) {
  return environment.recorded_at && file.modified_at() > *environment.recorded_at;
}

std::vector<std::string> live_paths(const Binary& binary, const Environment& environment) {
  return environment.live_files ? environment.live_files->paths_of(binary, environment) : std::vector<std::string>();
}

/// The very file that was recorded, from a process that still has it mapped.
std::unique_ptr<ElfFile> open_live(const Binary& binary, const Environment& environment,
                                   std::optional<std::string>& refusal) {
  for (const std::string& path : live_paths(binary, environment)) {
    std::unique_ptr<ElfFile> file = ElfFile::open(path);
    if (!file) {
      if (const auto cause = refusal_to_open(path)) refusal = path + ": " + *cause;
    } else if (!is_newer_than_recording(*file, environment) &&
               (!binary.identity || binary.identity->inode == 0 || is_recorded_inode(path, binary))) {
      return file;
    }
  }
  return nullptr;
}

/// The very file that was recorded, if it has another name in its directory now, as a redeploy may leave it.
std::unique_ptr<ElfFile> open_renamed(const Binary& binary, const Environment& environment) {
  // Without a generation, any later file may have got the inode's number.
  if (!binary.identity || binary.identity->generation == 0 || !environment.options.symfs.empty()) return nullptr;
  if (environment.metadata.hostname.value_or(host_name()) != host_name()) return nullptr;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(std::filesystem::path(binary.path).parent_path(), error), end;
       entry != end; entry.increment(error)) {
    struct stat status {};
    const std::string& path = entry->path().native();
    if (path == binary.path || ::lstat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    if (status.st_dev != makedev(binary.identity->major, binary.identity->minor)) continue;
    if (status.st_ino != binary.identity->inode || !is_recorded_inode(path, binary)) continue;
    std::unique_ptr<ElfFile> file = ElfFile::open(path);
    if (file && !file->is_debug_file() && !is_newer_than_recording(*file, environment)) return file;
  }
  return nullptr;
}

/// For a file that is known to be the recorded one, whatever build id is listed for its path.
LoadedImage load_identified(std::unique_ptr<ElfFile> file, const Binary& binary, const Environment& environment) {
  std::optional<std::vector<std::byte>> own_build_id;
  if (!binary.build_id.empty() && !same_build_id(binary.build_id, file->build_id())) {
    own_build_id.emplace(file->build_id().begin(), file->build_id().end());
  }
  const bool is_live = file->path().starts_with("/proc/");
  ElfFiles files{.binary = std::move(file), .root = environment.options.symfs};
  if (is_live) files.root = container_root(binary, environment).value_or("");
  add_debug_file(files, binary, environment);
  LoadedImage loaded = image_of(std::move(files), environment);
  loaded.own_build_id = std::move(own_build_id);
  return loaded;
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
  if (!files.binary) files.binary = first_binary(live_paths(binary, environment), id);
  if (!files.binary) download_binary(files, binary, options);
  return files;
}

/// Why the file at the recorded path seems not to be the one that ran; empty if it does not.
std::string doubt_about(const ElfFile& file, const Binary& binary, const Environment& environment) {
  if (binary.identity && binary.identity->inode != 0 && !is_recorded_inode(file.path(), binary)) {
    return "no build id was recorded, and the file has another inode now";
  }
  if (is_newer_than_recording(file, environment)) {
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
      if (file->is_debug_file()) return {.reason = "the file has only debug information"};
      return {.status = BinaryStatus::unreadable, .reason = "it could not be opened when it was needed"};
    }
    const std::string found = file->build_id().empty() ? "none" : base::to_hex(file->build_id());
    return {.status = BinaryStatus::mismatched,
            .reason = "build id " + base::to_hex(binary.build_id) + " was recorded, but the file has " + found};
  }
  if (failure.kind == OpenFailure::Kind::unreadable)
    return {nullptr, BinaryStatus::unreadable, "it " + failure.predicate};
  if (struct stat status{}; ::stat(path.c_str(), &status) == 0) {
    return {.reason = S_ISREG(status.st_mode) ? "it is not an ELF file" : "it is not a regular file"};
  }
  return {.reason =
              binary.build_id.empty() ? "no such file" : "no file with build id " + base::to_hex(binary.build_id)};
}

/// What is at its path now has replaced it. A copy of it counts under the recorded name, with the mark.
LoadedImage load_deleted(const Binary& binary, const Environment& environment,
                         const std::optional<std::string>& refusal) {
  std::string doubt;
  ElfFiles files = find_by_path(binary, environment, doubt);
  if (files.binary) return load_identified(std::move(files.binary), binary, environment);
  if (refusal) return {.status = BinaryStatus::unreadable, .reason = *refusal};
  return {.reason = "it was deleted, no build id was recorded, and no running process has it"};
}

void cast_doubt(LoadedImage& loaded, std::string doubt) {
  if (doubt.empty() || (loaded.status != BinaryStatus::ok && loaded.status != BinaryStatus::incomplete)) return;
  loaded.status = BinaryStatus::suspect;
  loaded.reason = std::move(doubt);
}

LoadedImage load_files(ElfFiles files, const Binary& binary, const Environment& environment, std::string doubt = {}) {
  if (!files.debug) add_debug_file(files, binary, environment);
  if (!files.binary && !files.debug) return with_refusal(explain_failure(binary, environment.options), files);
  LoadedImage loaded = image_of(std::move(files), environment);
  cast_doubt(loaded, std::move(doubt));
  return loaded;
}

LoadedImage load_by_path(const Binary& binary, const Environment& environment) {
  std::string doubt;
  ElfFiles files = find_by_path(binary, environment, doubt);
  if (auto file = doubt.empty() ? nullptr : open_renamed(binary, environment)) {
    return load_identified(std::move(file), binary, environment);
  }
  return load_files(std::move(files), binary, environment, std::move(doubt));
}

/// perf lists several builds for one path if their containers still run when it ends.
std::unique_ptr<ElfFile> open_other_listed_build(const Binary& binary, const Environment& environment) {
  constexpr std::size_t kMostTries = 16;
  std::set<std::string> tried{base::to_hex(binary.build_id)};
  Binary other = binary;
  for (const BuildIdEntry& entry : environment.metadata.build_ids) {
    if (entry.path != binary.path || tried.size() > kMostTries || !tried.insert(base::to_hex(entry.build_id)).second)
      continue;
    other.build_id = entry.build_id;
    std::unique_ptr<ElfFile> file = find_by_build_id(other, environment).binary;
    if (file && !doubt_listed_build_id(other, file.get(), environment)) return file;
  }
  return nullptr;
}

LoadedImage load_by_listed_id(const Binary& binary, const Environment& environment) {
  ElfFiles files = find_by_build_id(binary, environment);
  if (!files.binary) add_debug_file(files, binary, environment);
  // Doubting can take a pass over the recording, which is wasted if there is no file to doubt.
  const bool is_found = files.binary || files.debug;
  const auto doubt = is_found ? doubt_listed_build_id(binary, files.binary.get(), environment) : std::nullopt;
  if (is_found && !doubt) return load_files(std::move(files), binary, environment);

  std::unique_ptr<ElfFile> file = open_renamed(binary, environment);
  if (!file) file = open_other_listed_build(binary, environment);
  if (file) return load_identified(std::move(file), binary, environment);
  if (!doubt) return with_refusal(explain_failure(binary, environment.options), files);
  if (doubt->status == BinaryStatus::suspect) return load_files(std::move(files), binary, environment, doubt->reason);
  return {.status = doubt->status, .reason = doubt->reason, .own_build_id = std::vector<std::byte>()};
}

LoadedImage find_and_load(const Binary& binary, const Environment& environment) {
  Binary wanted = binary;
  wanted.path = without_deleted_mark(binary.path);
  const bool has_id = !binary.build_id.empty();
  const bool has_identity = binary.identity && binary.identity->inode != 0;
  // A record has an inode or a build id of its own. So an id beside an inode is from the list, which goes by path.
  if (has_id && !has_identity) return load_files(find_by_build_id(wanted, environment), wanted, environment);

  const bool is_deleted = wanted.path != binary.path;
  const std::string path = environment.options.symfs + wanted.path;
  std::unique_ptr<ElfFile> file;
  std::optional<std::string> refusal;
  if (is_deleted || (has_identity && !is_recorded_inode(path, binary))) {
    file = open_live(binary, environment, refusal);
  } else if (has_id) {
    file = ElfFile::open(path);
    if (file && !is_listed_build_id(binary, file->build_id(), environment.metadata)) file.reset();
  }
  if (file && !file->is_debug_file()) return load_identified(std::move(file), wanted, environment);
  if (has_id) return load_by_listed_id(wanted, environment);
  return is_deleted ? load_deleted(binary, environment, refusal) : load_by_path(wanted, environment);
}

}  // namespace

LoadedImage load_elf(const Binary& binary, const Environment& environment) {
  LoadedImage loaded = find_and_load(binary, environment);
  const bool is_here = environment.options.symfs.empty() && is_recorded_inode(binary.path, binary);
  if (is_here && environment.recorded_files &&
      environment.recorded_files->overwritten_meanwhile(binary.path, binary.identity.value_or(FileIdentity()))) {
    cast_doubt(loaded, "it was overwritten during the recording, so earlier samples may be of another build");
  }
  return loaded;
}

}  // namespace perfmill::symbols
