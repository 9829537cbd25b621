#include "format/records/sample_rewrite.hpp"

#include <algorithm>
#include <array>

namespace perfmill::format {
namespace {

class Appender {
 public:
  Appender(std::vector<std::byte>& bytes, bool swapped) : bytes_(bytes), swapped_(swapped) {}

  void bytes(Bytes more) { bytes_.insert(bytes_.end(), more.begin(), more.end()); }
  template <class T>
  void number(T value) {
    std::array<std::byte, sizeof(T)> stored{};
    detail::store(stored.data(), value, swapped_);
    bytes(stored);
  }

  /// Appends the field if the edit sets it, and returns whether it did.
  bool edited(Slot slot, const SampleEdit& edit) {
    if (slot == Slot::tid && edit.task) {
      number(edit.task->pid);
      number(edit.task->tid);
      return true;
    }
    if (slot == Slot::callchain && edit.callchain) {
      number<std::uint64_t>(edit.callchain->inner.size() + edit.callchain->outer.size());
      bytes(edit.callchain->inner.bytes());
      bytes(edit.callchain->outer.bytes());
      return true;
    }
    const std::optional<std::uint64_t> word = slot == Slot::ip                               ? edit.ip
                                              : slot == Slot::id || slot == Slot::identifier ? edit.id
                                              : slot == Slot::period                         ? edit.period
                                              : slot == Slot::cgroup                         ? edit.cgroup
                                                                                             : std::nullopt;
    if (word) number(*word);
    return word.has_value();
  }

 private:
  std::vector<std::byte>& bytes_;
  bool swapped_;
};

}  // namespace

Flags<SampleField> SampleEdit::fields() const {
  Flags<SampleField> set;
  if (ip) set = set.with(SampleField::ip);
  if (task) set = set.with(SampleField::tid);
  if (period) set = set.with(SampleField::period);
  if (callchain) set = set.with(SampleField::callchain);
  if (cgroup) set = set.with(SampleField::cgroup);
  return set;
}

void rewrite_sample(const Record& sample, const SampleEdit& edit, const Layout& target, std::vector<std::byte>& bytes) {
  const Layout& stored = *frame_of(sample).layout;
  const bool swapped = frame_of(sample).swapped();
  bytes.assign(sample.bytes().begin(), sample.bytes().begin() + kHeaderSize);
  Appender append(bytes, swapped);
  Bytes rest = sample.bytes().subspan(kHeaderSize);
  for (std::size_t number = 0; number < detail::kSlotCount; ++number) {
    const auto slot = static_cast<Slot>(number);
    if (!stores(target, slot)) continue;
    const std::size_t size = stores(stored, slot) ? field_size(stored, slot, rest, swapped) : 0;
    const bool is_dropped = edit.drops_stack_dump && (slot == Slot::stack_user || slot == Slot::regs_user);
    if (!is_dropped && !append.edited(slot, edit)) append.bytes(rest.first(size));
    rest = rest.subspan(size);
  }
  detail::store(&bytes[6], static_cast<std::uint16_t>(std::min<std::size_t>(bytes.size(), 0xffff)), swapped);
}

std::optional<SampleEdit> off_cpu_edit(const Sample& sample) {
  const Bytes payload = sample.raw();
  if (payload.size() < 32 || sample.event().attr().software() != SoftwareEvent::bpf_output ||
      !sample.event().name().starts_with("offcpu-time")) {
    return std::nullopt;
  }
  const bool swapped = frame_of(sample.record()).swapped();
  const Words words({}, payload.data(), payload.size() / 8, swapped);
  const std::uint64_t depth = words[2];
  if (depth > words.size() - 4) return std::nullopt;
  const Words callchain({}, &payload[24], depth, swapped);
  return SampleEdit{
      .ip = depth > 1 ? std::optional(callchain[1]) : std::nullopt,
      .task = {{detail::load<std::int32_t>(payload.data(), swapped), detail::load<std::int32_t>(&payload[4], swapped)}},
      .period = words[1],
      .callchain = {{callchain, {}}},
      .cgroup = words[3 + depth],
  };
}

}  // namespace perfmill::format
