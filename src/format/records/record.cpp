#include "perfmill/record.hpp"

namespace perfmill {

bool Record::is_synthesized() const {
  if (frame_.has(detail::RecordFrame::kSample) || !is_kernel_type(type())) return false;
  if (const auto stamp = time()) return *stamp == 0;
  return tid() == 0 && pid() == 0 && cpu().value_or(0) == 0;
}

std::optional<std::uint32_t> Record::infer_cpu() const {
  // In an off-CPU total, the CPU and the id are meaningless.
  if (!detail::is_clock_time(time().value_or(0))) return std::nullopt;
  if (const auto stored = cpu(); stored && *stored != ~std::uint32_t{0} && !is_synthesized()) return stored;
  if (event() == nullptr) return std::nullopt;
  const bool is_lost = type() == RecordType::lost;
  const std::optional<std::uint64_t> own_id = is_lost ? frame_.at<std::uint64_t>(8) : id();
  const Descriptor* const descriptor = own_id ? event()->descriptor(*own_id) : nullptr;
  return descriptor != nullptr ? descriptor->cpu : std::nullopt;
}

}  // namespace perfmill
