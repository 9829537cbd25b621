#include "symbols/elf/listed_build_id.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "symbols/elf/recorded_files.hpp"

namespace perfmill::symbols {
namespace {

/// Whether a mapping of the recorded file ends where a loader would end one of this build.
bool has_layout_of(const RecordedFile& recorded, const ElfFile& build) {
  const std::vector<ElfSegment>& segments = build.segments();
  for (const std::uint64_t page : {4 << 10, 16 << 10, 64 << 10}) {
    const auto has_end = [&](std::uint64_t end) { return recorded.code_ends.contains((end + page - 1) & -page); };
    for (const ElfSegment& segment : segments) {
      if (segment.is_executable && has_end(segment.file_offset + segment.file_size)) return true;
    }
  }
  return false;
}

/// All of them if none has the layout, which then tells nothing.
std::vector<const RecordedFile*> with_layout_of(std::span<const RecordedFile> files, const ElfFile* build) {
  std::vector<const RecordedFile*> all;
  std::vector<const RecordedFile*> fitting;
  for (const RecordedFile& file : files) {
    all.push_back(&file);
    if (build != nullptr && has_layout_of(file, *build)) fitting.push_back(&file);
  }
  return fitting.empty() ? all : fitting;
}

/// The one that perf found at the path when it ended: the last outside containers. Null if that cannot be told.
const RecordedFile* last_in_place(const std::vector<const RecordedFile*>& files) {
  const RecordedFile* const last = std::ranges::max(files, {}, [](const RecordedFile* file) {
    return std::pair(file->is_on_recorders_device, file->last_mapped_at);
  });
  const auto is_rival = [last](const RecordedFile* file) {
    const bool shares_device =
        file->identity.major == last->identity.major && file->identity.minor == last->identity.minor;
    return file != last &&
           (shares_device ? file->last_mapped_at == last->last_mapped_at : !last->is_on_recorders_device);
  };
  return std::ranges::any_of(files, is_rival) ? nullptr : last;
}

Shortfall unverified_because(std::string_view cause) {
  return {BinaryStatus::unverified, fmt::format("{}; `perf record --buildid-mmap` tells builds apart", cause)};
}

}  // namespace

bool is_listed_build_id(const Binary& binary, Bytes build_id, const Metadata& metadata) {
  return same_build_id(binary.build_id, build_id) || std::ranges::any_of(metadata.build_ids, [&](const auto& entry) {
           return entry.path == binary.path && same_build_id(entry.build_id, build_id);
         });
}

std::optional<Shortfall> doubt_listed_build_id(const Binary& binary, const ElfFile* listed,
                                               const Environment& environment) {
  if (!binary.identity || !environment.recorded_files) return std::nullopt;
  const std::span<const RecordedFile> files = environment.recorded_files->at(binary.path);
  const auto is_own = [&](const RecordedFile* file) { return same_inode(file->identity, *binary.identity); };
  const std::string here = environment.options.symfs + binary.path;
  if (files.size() <= 1) {
    const bool was_replaced = environment.options.symfs.empty() && !has_inode(here, *binary.identity) &&
                              environment.recorded_files->changed_meanwhile(here);
    if (!was_replaced) return std::nullopt;
    return unverified_because("it was replaced during the recording, and the listed build id may be the new file's");
  }

  const std::string several = fmt::format("{} files were mapped under this path", files.size());
  std::optional<Shortfall> unverified = unverified_because(several + ", and the listed build id may be another one's");
  const std::vector<const RecordedFile*> candidates = with_layout_of(files, listed);
  if (std::ranges::none_of(candidates, is_own)) return unverified;
  if (candidates.size() == 1) return std::nullopt;

  const auto is_here = [&](const RecordedFile* file) { return has_inode(here, file->identity); };
  const bool is_another_here =
      std::ranges::any_of(candidates, [&](const RecordedFile* file) { return !is_own(file) && is_here(file); });
  const bool lists_another = std::ranges::any_of(environment.metadata.build_ids, [&](const BuildIdEntry& entry) {
    return entry.path == binary.path && entry.build_id != binary.build_id;
  });
  const RecordedFile* const last = last_in_place(candidates);
  if (is_another_here || lists_another || last == nullptr || !is_own(last)) return unverified;
  return Shortfall{BinaryStatus::suspect, several + ", and the listed build id is taken for the last one's"};
}

}  // namespace perfmill::symbols
