#include <algorithm>

#include "format/features/sections.hpp"

namespace perfmill::format {
namespace {

// Offsets in bpf_prog_info.
constexpr std::size_t kType = 0;
constexpr std::size_t kId = 4;
constexpr std::size_t kTag = 8;
constexpr std::size_t kName = 64;
constexpr std::size_t kAddressCount = 104;
constexpr std::size_t kSizeCount = 108;
constexpr std::size_t kAddresses = 112;
constexpr std::size_t kSizes = 120;
constexpr std::size_t kBtfId = 128;
constexpr std::size_t kKnownSize = 132;

constexpr std::size_t kProgramNameSize = 16;
constexpr std::uint64_t kFunctionArrays = 1 << 3 | 1 << 4;

/// A bpf_prog_info of any age: the members that it lacks read as 0.
class ProgramInfo {
 public:
  ProgramInfo(Bytes info, bool swapped) : swapped_(swapped) {
    std::copy_n(info.begin(), std::min(info.size(), bytes_.size()), bytes_.begin());
  }

  Cursor at(std::size_t offset) const { return {Bytes(bytes_).subspan(offset), swapped_}; }

 private:
  std::array<std::byte, kKnownSize> bytes_{};
  bool swapped_;
};

std::vector<BpfFunction> read_functions(const ProgramInfo& info, Cursor data) {
  const std::uint32_t count = std::min(info.at(kAddressCount).u32(), info.at(kSizeCount).u32());
  if (count == 0) return {};
  Cursor addresses = data;
  Cursor sizes = data;
  addresses.bytes(info.at(kAddresses).u64());
  sizes.bytes(info.at(kSizes).u64());
  std::vector<BpfFunction> functions;
  while (functions.size() < count) functions.push_back({.address = addresses.u64(), .size = sizes.u32()});
  return functions;
}

BpfProgram read_program(Cursor& cursor) {
  const std::uint32_t info_size = cursor.u32();
  const std::uint32_t data_size = cursor.u32();
  BpfProgram program;
  program.arrays = cursor.u64();
  program.info = copy_of(cursor.bytes(info_size));
  program.data = copy_of(cursor.bytes(data_size));

  const ProgramInfo info(program.info, cursor.swapped());
  program.type = info.at(kType).u32();
  program.id = info.at(kId).u32();
  program.name = detail::up_to_nul(info.at(kName).bytes(kProgramNameSize));
  std::copy_n(info.at(kTag).rest().begin(), program.tag.size(), program.tag.begin());
  if (const std::uint32_t btf_id = info.at(kBtfId).u32(); btf_id != 0) program.btf_id = btf_id;
  if ((program.arrays & kFunctionArrays) == kFunctionArrays) {
    program.functions = read_functions(info, {program.data, cursor.swapped()});
  }
  return program;
}

}  // namespace

std::vector<BpfProgram> parse_bpf_programs(Cursor cursor) { return read_list(cursor, 16, read_program); }

std::vector<Btf> parse_btfs(Cursor cursor) {
  return read_list(cursor, 8, [](Cursor& in) { return Btf{.id = in.u32(), .data = copy_of(in.bytes(in.u32()))}; });
}

}  // namespace perfmill::format
