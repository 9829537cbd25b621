#include "format/records/cpu_map.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "format/limits.hpp"

namespace perfmill::format {
namespace {

enum class Encoding : std::uint16_t { list, mask, range };

constexpr std::uint16_t kAnyCpu = 0xffff;

CpuMapContents parse_list(Cursor& cursor) {
  std::vector<std::uint16_t> cpus(cursor.count<std::uint16_t>(2));
  for (std::uint16_t& cpu : cpus) cpu = cursor.read<std::uint16_t>();
  std::sort(cpus.begin(), cpus.end());  // A CpuSet inserts cheaply only at its end.

  CpuMapContents map;
  for (const std::uint16_t cpu : cpus) {
    if (cpu == kAnyCpu) {
      map.includes_any = true;
    } else {
      map.cpus.insert(cpu, cpu);
    }
  }
  return map;
}

std::optional<CpuMapContents> parse_mask(Cursor& cursor) {
  const std::uint32_t word_count = cursor.read<std::uint16_t>();
  const std::uint32_t word_size = cursor.read<std::uint16_t>();
  if (word_size != 4 && word_size != 8) return std::nullopt;
  if (word_size == 8) cursor.bytes(4);

  CpuMapContents map;
  for (std::uint32_t index = 0; index < word_count; ++index) {
    for (std::uint64_t word = word_size == 8 ? cursor.u64() : cursor.u32(); word != 0; word &= word - 1) {
      const std::uint32_t cpu = index * word_size * 8 + static_cast<std::uint32_t>(std::countr_zero(word));
      if (cpu >= kCpuLimit.most) throw Error(ErrorCode::damaged, "it names a CPU that no machine has");
      map.cpus.insert(cpu, cpu);
    }
  }
  return map;
}

CpuMapContents parse_range(Cursor& cursor) {
  CpuMapContents map;
  map.includes_any = cursor.read<std::uint8_t>() != 0;
  cursor.bytes(1);
  const auto first = cursor.read<std::uint16_t>();
  const auto last = cursor.read<std::uint16_t>();
  if (first == kAnyCpu && last == kAnyCpu) return {.includes_any = true};
  if (first > last) throw Error(ErrorCode::damaged, "its range of CPUs runs backwards");
  map.cpus.insert(first, last);
  return map;
}

}  // namespace

std::optional<CpuMapContents> parse_cpu_map(Cursor cursor) {
  switch (Encoding{cursor.read<std::uint16_t>()}) {
    case Encoding::list:
      return parse_list(cursor);
    case Encoding::mask:
      return parse_mask(cursor);
    case Encoding::range:
      return parse_range(cursor);
  }
  return std::nullopt;
}

}  // namespace perfmill::format
