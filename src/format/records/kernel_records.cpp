#include "perfmill/kernel_records.hpp"

#include <algorithm>

namespace perfmill {
namespace {

constexpr unsigned kBuildIdBit = 14;

}  // namespace

Bytes Mmap::build_id() const {
  if (!is_mmap2() || !misc_bit(kBuildIdBit)) return {};
  return rest(44).first(std::min<std::size_t>(at<std::uint8_t>(40), 20));
}

std::optional<FileIdentity> Mmap::file_identity() const {
  if (!is_mmap2() || misc_bit(kBuildIdBit)) return std::nullopt;
  return FileIdentity{at<std::uint32_t>(40), at<std::uint32_t>(44), at<std::uint64_t>(48), at<std::uint64_t>(56)};
}

std::optional<Flags<Protection>> Mmap::protection() const {
  if (!is_mmap2()) return std::nullopt;
  return Flags<Protection>(at<std::uint32_t>(64));
}

std::optional<std::uint32_t> Mmap::map_flags() const {
  if (!is_mmap2()) return std::nullopt;
  return at<std::uint32_t>(68);
}

LostSamples::Cause LostSamples::cause() const {
  if (misc_bit(15)) return Cause::bpf_filter;
  if (record().is_derived()) return Cause::hardware;
  const detail::Layout* const layout = frame_of(record()).layout;
  if (layout != nullptr && !layout->read_format.has(ReadField::lost)) return Cause::hardware;
  if (record().time() || record().tid()) return record().is_synthesized() ? Cause::exit_total : Cause::hardware;
  return frame_of(record()).has(detail::RecordFrame::kAfterRounds) ? Cause::exit_total : Cause::hardware;
}

Counters Read::counters() const {
  if (record().event() == nullptr) return {};
  return {{}, rest(16).data(), frame_of(record()).layout->read_format, swapped()};
}

std::optional<std::int32_t> Switch::other(std::size_t offset) const {
  if (record().type() != RecordType::context_switch_cpu_wide) return std::nullopt;
  return at<std::int32_t>(offset);
}

std::vector<Namespace> Namespaces::namespaces() const {
  const Words pairs = words(24, 2 * at<std::uint64_t>(16));
  std::vector<Namespace> all;
  for (std::size_t kind = 0; 2 * kind < pairs.size(); ++kind) {
    all.push_back({NamespaceKind{kind}, pairs[2 * kind], pairs[2 * kind + 1]});
  }
  return all;
}

}  // namespace perfmill
