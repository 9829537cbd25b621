#include "rewrite/pack/sample_unwinder.hpp"

#include <algorithm>

#include "format/records/sample_rewrite.hpp"
#include "format/writer/sections.hpp"
#include "symbols/stack/unwound_callchain.hpp"

namespace perfmill::rewrite {

Attr without_stack_dump(const Attr& attr) {
  if (!attr.sample_format().has(SampleField::stack_user)) return attr;
  return format::without(format::without(attr, SampleField::stack_user), SampleField::regs_user);
}

SampleUnwinder::SampleUnwinder(const Metadata& metadata)
    : is_arm64_(metadata.arch.value_or("aarch64").starts_with("aarch64") || metadata.arch == "arm64"),
      is_powerpc_(metadata.arch.value_or("").starts_with("ppc")) {}

/// On arm64 and PowerPC, the rules also mend the first caller that the kernel found.
bool SampleUnwinder::needs_unwind_rules(const Attr& attr) const {
  const Flags<SampleField> fields = attr.sample_format();
  if (!fields.has(SampleField::callchain) || attr.flags().has(AttrFlag::defer_callchain)) return false;
  return fields.has(SampleField::stack_user) || is_powerpc_ || (is_arm64_ && fields.has(SampleField::regs_user));
}

bool SampleUnwinder::changes(const Event& event) const {
  return event.attr().sample_format().has(SampleField::stack_user) || needs_unwind_rules(event.attr());
}

Bytes SampleUnwinder::rewrite(const Sample& sample, std::span<const symbols::StackAddress> stack, StackEnd end) {
  const Attr& attr = sample.event().attr();
  const bool is_swapped = sample.record().byte_order() != std::endian::native;
  format::SampleEdit edit{.drops_stack_dump = attr.sample_format().has(SampleField::stack_user)};
  const Words stored = sample.callchain();
  const std::size_t kernel_size = symbols::start_of_user_part(stored);
  const bool is_from_dump = edit.drops_stack_dump && kernel_size + 1 >= stored.size();
  // Callers from the branch record are found again without any binary.
  const bool is_from_branches = !is_from_dump && attr.branch_filter().has(BranchFilter::call_stack);
  if (needs_unwind_rules(attr) && !symbols::is_unwound(stored) && !is_from_branches) {
    const auto user_part = std::ranges::find(stack, CpuMode::user, &symbols::StackAddress::cpu_mode);
    symbols::encode_unwound({user_part, stack.end()}, end, is_from_dump, entries_);
    for (std::uint64_t& entry : entries_)
      detail::store(reinterpret_cast<std::byte*>(&entry), std::uint64_t{entry}, is_swapped);
    edit.callchain = {Words({}, stored.bytes().data(), kernel_size, is_swapped),
                      Words({}, std::as_bytes(std::span(entries_)).data(), entries_.size(), is_swapped)};
  }
  format::rewrite_sample(sample.record(), edit, *frame_of(sample.record()).layout, bytes_);
  if (bytes_.size() > 0xffff) {
    throw Error(ErrorCode::limit, "a sample with its callchain is too large for a record");
  }
  return bytes_;
}

}  // namespace perfmill::rewrite
