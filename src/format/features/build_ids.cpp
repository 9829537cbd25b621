#include <algorithm>

#include "format/features/sections.hpp"
#include "format/records/sample_layout.hpp"

namespace perfmill::format {
namespace {

constexpr std::size_t kMaxIdSize = 20;
constexpr std::uint16_t kMiscCpuMode = 7;
constexpr std::uint16_t kMiscHasIdSize = 1 << 15;

BuildIdEntry read_entry(Cursor& section, bool has_pid) {
  section.u32();  // The record type, which old producers left unset.
  const auto misc = section.read<std::uint16_t>();
  const auto size = section.read<std::uint16_t>();
  if (size < kHeaderSize) throw Error(ErrorCode::damaged, "an entry is smaller than its header");
  Cursor cursor(section.bytes(size - kHeaderSize), section.swapped());

  BuildIdEntry entry{.has_exact_size = (misc & kMiscHasIdSize) != 0,
                     .cpu_mode = static_cast<CpuMode>(misc & kMiscCpuMode)};
  if (has_pid) entry.machine_pid = cursor.read<std::int32_t>();
  const Bytes id = cursor.bytes(kMaxIdSize);
  const auto id_size = std::to_integer<std::size_t>(cursor.bytes(4)[0]);
  entry.build_id = copy_of(entry.has_exact_size ? id.first(std::min(id_size, kMaxIdSize)) : id);
  entry.path = detail::up_to_nul(cursor.rest());
  return entry;
}

std::vector<BuildIdEntry> read_entries(Cursor cursor, bool has_pid) {
  std::vector<BuildIdEntry> entries;
  do {
    entries.push_back(read_entry(cursor, has_pid));
  } while (has_more(cursor));
  return entries;
}

}  // namespace

std::vector<BuildIdEntry> parse_build_ids(Cursor cursor) {
  std::vector<BuildIdEntry> entries = read_entries(cursor, true);
  // The first layout had no pid. Nothing marks it but that the kernel's name then loses four characters.
  const auto is_shifted = [](const BuildIdEntry& entry) { return entry.path == "nel.kallsyms]"; };
  if (std::any_of(entries.begin(), entries.end(), is_shifted)) return read_entries(cursor, false);
  return entries;
}

}  // namespace perfmill::format
