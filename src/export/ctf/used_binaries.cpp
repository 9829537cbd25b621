#include "export/ctf/used_binaries.hpp"

#include <array>
#include <tuple>

#include "base/hex.hpp"
#include "export/ctf/tsdl.hpp"

namespace perfmill::ctf {
namespace {

constexpr auto kFieldNames =
    std::to_array<std::string_view>({"name", "path", "kind", "build_id", "file_build_id", "status", "reason"});
using Values = std::array<std::string, kFieldNames.size()>;

/// babeltrace2 2.0 shows an earlier event's text in place of an empty one.
constexpr std::string_view kNone = "-";

Values describe(const Binary& binary, const BinaryFinding& finding) {
  return {binary.name,
          binary.path,
          std::string(name_of(binary.kind)),
          base::to_hex(binary.build_id),
          base::to_hex(finding.build_id),
          std::string(name_of(finding.status)),
          finding.reason};
}

auto content_of(const Binary& binary) {
  return std::tuple_cat(std::tie(binary.name, binary.path, binary.kind, binary.build_id, binary.jitdump),
                        std::tuple(binary.identity ? binary.identity->inode : 0,
                                   binary.identity ? binary.identity->generation : 0, binary.reference_address));
}

}  // namespace

bool UsedBinaries::ByContent::operator()(const Binary& one, const Binary& other) const {
  return content_of(one) < content_of(other);
}

void UsedBinaries::add(const Binary& binary) {
  if (binary.kind == BinaryKind::anonymous) return;
  const std::lock_guard lock(mutex_);
  binaries_.insert(binary);
}

void UsedBinaries::write(const Symbolizer& symbolizer, std::uint64_t stamp, EventClasses& classes, StreamSet& streams,
                         bool swapped) const {
  std::set<Values> distinct;
  for (const auto& binary : binaries_) distinct.insert(describe(binary, symbolizer.find(binary)));

  FieldList fields;
  for (const std::string_view name : kFieldNames) fields.add(kStringType, name);
  const std::uint32_t class_id = classes.id_of({"perf_binary", fields.text()});
  EventBuffer event(swapped);
  for (const Values& values : distinct) {
    event.truncate(0);
    Encoder header = event.room(kEventHeaderSize);
    header.event_header(class_id, stamp);
    event.keep(header);
    for (const std::string& value : values) event.append_text(value.empty() ? kNone : value);
    streams.add_late(kNoCpu, event.slice(0, event.size()));
  }
}

}  // namespace perfmill::ctf
