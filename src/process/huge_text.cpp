#include "process/huge_text.hpp"

namespace perfmill::process {
namespace {

constexpr std::uint64_t kHugePage = 2 << 20;
constexpr std::uint64_t kSmallestHugePage = 1 << 20;  // On s390.

bool is_file_text(const Mapping* mapping) {
  return mapping != nullptr && mapping->is_executable && mapping->binary->kind == BinaryKind::file;
}

bool is_whole_huge_pages(const Mapping& mapping) { return (mapping.start | mapping.end) % kSmallestHugePage == 0; }

std::uint64_t down_to_huge_page(std::uint64_t address) { return address & -kHugePage; }
std::uint64_t up_to_huge_page(std::uint64_t address) { return down_to_huge_page(address + kHugePage - 1); }

}  // namespace

bool is_copy_of_text(const Process& process, const Mapping& anonymous) {
  const Mapping* text = process.space.find(anonymous.start);
  if (!is_file_text(text)) text = process.space.find(up_to_huge_page(anonymous.start + 1) - 1);
  if (!is_file_text(text) || anonymous.end <= text->start) return false;

  // The program itself is never unmapped.
  const bool is_program = text->binary->path == process.program;
  if (is_program && anonymous.start >= text->start && anonymous.end <= text->end) return true;
  if (!is_whole_huge_pages(anonymous) || anonymous.end > up_to_huge_page(text->end)) return false;
  if (is_program) return true;
  // A library is copied as it is loaded, and as far as huge pages fit.
  return !process.has_anonymous_code && anonymous.start == up_to_huge_page(text->start) &&
         anonymous.end == down_to_huge_page(text->end);
}

std::optional<Mapping> hole_after_text(const AddressSpace& space, const Mapping& anonymous) {
  const Mapping* const text = space.find(anonymous.start - 1);
  if (!anonymous.is_executable || !is_whole_huge_pages(anonymous) || !is_file_text(text)) return std::nullopt;
  // A loader puts the file's data after its code, so no other memory can lie there.
  return Mapping{anonymous.start, anonymous.end, text->to_file_offset(anonymous.start), true, text->binary};
}

std::optional<Mapping> hole_before_text(const AddressSpace& space, const Mapping& text) {
  const Mapping* const hole = is_file_text(&text) ? space.find(text.start - 1) : nullptr;
  if (hole == nullptr || hole->binary->kind != BinaryKind::jit || !is_whole_huge_pages(*hole)) return std::nullopt;
  // A loader puts the earlier parts of the file there.
  if (text.start - hole->start > text.file_offset) return std::nullopt;
  return Mapping{hole->start, text.start, text.to_file_offset(hole->start), true, text.binary};
}

}  // namespace perfmill::process
