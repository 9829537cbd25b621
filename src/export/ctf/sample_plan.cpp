#include "export/ctf/sample_plan.hpp"

namespace perfmill::ctf {
namespace {

/// Fields may overlap, but not so much that a small sample makes a huge event.
constexpr std::size_t kMostOverlap = 4;
/// More than any step writes beyond the bytes that it takes from the sample.
constexpr std::size_t kStepOverhead = 32;

/// An array of strings counts with the words that point to them.
std::size_t content_size(const TracepointValue& value, std::size_t enough) {
  std::size_t size = value.bytes().size();
  if (value.field().kind != TracepointField::Kind::strings) return size;
  for (std::size_t index = 0; index < value.size() && size <= enough; ++index) size += value.as_string(index).size();
  return size;
}

}  // namespace

bool SamplePlan::fits_payload(const Sample& sample) const {
  const std::size_t size = sample.raw().size();
  if (size < payload.least_size || (size & (payload.size_multiple - 1)) != 0) return false;
  const std::size_t allowance = kMostOverlap * size;
  std::uint64_t content = payload.fixed_bytes;
  for (const TracepointField* field : payload.dynamic_fields) {
    const std::optional<TracepointValue> value = sample.field(*field);
    if (!value || content > allowance) return false;
    content += content_size(*value, allowance);
  }
  return content <= allowance;
}

void SamplePlan::encode(const Sample& sample, std::uint64_t stamp, EventBuffer& buffer) const {
  const Bytes record = sample.record().bytes();
  const std::byte* raw = payload.any ? sample.raw().data() : nullptr;
  const std::size_t growth = payload.any ? kMostOverlap * Encoder::kTextGrowth : 1;

  Encoder out = buffer.room(kEventHeaderSize + growth * record.size() + kStepOverhead * steps.size());
  out.event_header(class_id, stamp);
  for (const Step& step : steps) {
    switch (step.action) {
      case Step::Action::copy_record:
        out.copy(record.data() + step.offset, step.size);
        break;
      case Step::Action::copy_payload:
        out.copy(raw + step.offset, step.size);
        break;
      case Step::Action::payload_text:
        out.text(detail::as_text({raw + step.offset, step.size}));
        break;
      case Step::Action::callchain:
        out.sequence(sample.callchain().bytes(), 8);
        break;
      case Step::Action::mode:
        out.put(static_cast<std::uint8_t>(static_cast<unsigned>(sample.record().cpu_mode()) |
                                          (sample.is_exact_ip() ? 0x80U : 0U)));
        break;
      case Step::Action::call:
        out = step.function(out, sample, step);
        break;
    }
  }
  buffer.keep(out);
}

}  // namespace perfmill::ctf
