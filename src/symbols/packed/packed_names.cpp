#include "symbols/packed/packed_names.hpp"

#include <sys/stat.h>

#include "format/features/packed_names.hpp"
#include "stream/runs.hpp"
#include "symbols/packed/encoding.hpp"

namespace perfmill::symbols {

std::shared_ptr<const PackedNames> PackedNames::of(const Metadata& metadata) {
  const auto section = metadata.sections.find(Feature::perfmill_names);
  if (section == metadata.sections.end()) return nullptr;
  return std::make_shared<PackedNames>(format::contents_of_packed_names(section->second));
}

PackedNames::PackedNames(std::string_view stored) {
  try {
    contents_ = packed::decode_contents(stored);
  } catch (const Error& error) {
    failure_ = std::string("the table of packed names is damaged, as ") + error.what();
  }
  for (const packed::Entry& entry : contents_.entries) entries_.emplace(entry.key, &entry);
  no_map_file_ = {.key = {BinaryKind::jit}, .status = BinaryStatus::missing, .reason = contents_.why_no_map_file};
}

const packed::Entry* PackedNames::find(const Binary& binary) const {
  packed::Key key = packed::Key::of(binary);
  if (binary.internal.jit) {
    key.jit = binary.internal.jit->name;
    if (const packed::Entry* const entry = find(key, binary.build_id)) return entry;
    key.jit.clear();
  }
  const packed::Entry* const entry = find(key, binary.build_id);
  return entry == nullptr && binary.kind == BinaryKind::jit && !no_map_file_.reason.empty() ? &no_map_file_ : entry;
}

/// A pipe may tell a build id only after the mapping, while a file has them all from the start.
const packed::Entry* PackedNames::find(const packed::Key& key, const std::vector<std::byte>& build_id) const {
  const packed::Entry* without_id = nullptr;
  for (auto [each, end] = entries_.equal_range(key); each != end; ++each) {
    if (each->second->recorded_build_id == build_id) return each->second;
    if (each->second->recorded_build_id.empty()) without_id = each->second;
  }
  return without_id;
}

std::optional<std::int64_t> time_of_recording(const Recording& recording, const PackedNames* packed) {
  if (packed != nullptr) return packed->contents().recorded_at;
  struct stat status {};
  const std::string& last = stream::has_pieces(recording) ? recording.files().back() : recording.files().front();
  const bool is_file = ::stat(last.c_str(), &status) == 0 && S_ISREG(status.st_mode);
  return is_file ? std::optional<std::int64_t>(status.st_mtime) : std::nullopt;
}

bool wants_completion(const SymbolOptions& options) {
  return options.complete_packed_names || !options.symfs.empty() || !options.debug_directories.empty() ||
         !options.kallsyms.empty() || !options.vmlinux.empty();
}

}  // namespace perfmill::symbols
