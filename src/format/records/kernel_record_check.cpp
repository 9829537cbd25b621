#include "format/records/kernel_record_check.hpp"

#include <algorithm>

namespace perfmill::format {
namespace {

Fit ends_at(std::uint64_t end, Bytes body) {
  if (end > body.size()) return Fit::none;
  return body.size() - end < 8 ? Fit::exact : Fit::loose;
}

Fit ends_with_text_at(std::size_t offset, Bytes body) {
  if (offset >= body.size()) return Fit::none;
  const std::size_t end = offset + detail::up_to_nul(body.subspan(offset)).size() + 1;
  // Producers differ in how far they pad.
  constexpr std::size_t kMostPadding = 64;
  if (end > body.size()) return Fit::none;
  return body.size() - end <= kMostPadding ? Fit::exact : Fit::loose;
}

Fit ends_with_array(std::size_t item_size, Bytes body, bool swapped) {
  if (body.size() < 24) return Fit::none;
  return ends_at(24 + item_size * std::min(detail::load<std::uint64_t>(&body[16], swapped), kOverrun), body);
}

Fit read_fit(Bytes body, const Layout* layout, bool swapped) {
  if (body.size() < 24) return Fit::none;
  if (layout == nullptr || !layout->event) return Fit::loose;
  return ends_at(16 + counters_size(layout->read_format, body.subspan(16), swapped), body);
}

Fit text_poke_fit(Bytes body, bool swapped) {
  if (body.size() < 20) return Fit::none;
  const auto length = [&](std::size_t at) -> std::size_t { return detail::load<std::uint16_t>(&body[at], swapped); };
  return ends_at(20 + length(16) + length(18), body);
}

}  // namespace

Fit kernel_record_fit(RecordType type, Bytes body, const Layout* layout, bool swapped) {
  using enum RecordType;
  switch (type) {
    case context_switch:
      return ends_at(8, body);
    case context_switch_cpu_wide:
    case itrace_start:
    case lost_samples:
    case aux_output_hw_id:
      return ends_at(16, body);
    case lost:
    case bpf_event:
      return ends_at(24, body);
    case fork:
    case exit:
    case throttle:
    case unthrottle:
    case aux:
      return ends_at(32, body);
    case comm:
    case cgroup:
      return ends_with_text_at(16, body);
    case ksymbol:
      return ends_with_text_at(24, body);
    case mmap:
      return ends_with_text_at(40, body);
    case mmap2:
      return ends_with_text_at(72, body);
    case namespaces:
      return ends_with_array(16, body, swapped);
    case callchain_deferred:
      return ends_with_array(8, body, swapped);
    case read:
      return read_fit(body, layout, swapped);
    case text_poke:
      return text_poke_fit(body, swapped);
    default:
      return Fit::loose;
  }
}

}  // namespace perfmill::format
