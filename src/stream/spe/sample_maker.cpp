#include "stream/spe/sample_maker.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "perfmill/branch.hpp"
#include "stream/run_heap.hpp"

namespace perfmill::stream {
namespace {

namespace spe = format::spe;
using detail::Slot;
using Frame = detail::RecordFrame;
using Role = spe::Operation::Role;

/// Where the core does not tell, perf takes an indirect branch for a return.
bool is_return(const spe::Operation& branch) {
  return branch.role() == Role::ret || (branch.role() != Role::call && branch.is_indirect());
}

BranchType type_of_branch(const spe::Operation& branch) {
  using enum BranchType;
  if (branch.role() == Role::call) return branch.is_conditional() ? cond_call : call;
  if (is_return(branch)) return branch.is_conditional() ? cond_ret : ret;
  if (branch.is_conditional()) return cond;
  return branch.role() == Role::neither ? uncond : unknown;
}

unsigned marks_of_branch(const spe::Operation& branch) {
  const auto when = [](bool holds, unsigned mark) { return holds ? mark : 0; };
  return Frame::kBranch | when(branch.is_conditional(), Frame::kConditional) |
         when(branch.role() == Role::call, Frame::kCall) | when(is_return(branch), Frame::kReturn) |
         when(branch.has(spe::kMispredicted), Frame::kMispredicted) |
         when(branch.has(spe::kNotTaken), Frame::kNotTaken) |
         when(branch.has(spe::kTransactional), Frame::kInTransaction);
}

}  // namespace

void SpeSampleMaker::start() {
  const auto* layout = input_.catalog->decoded_layouts().data();
  for (std::size_t kind = 0; kind < spe::kKindCount; ++kind) {
    if ((setup_.request.kinds >> kind & 1U) != 0) layouts_[kind] = *layout++;
  }
  if (owner_) return;
  io::Buffer buffer = input_.buffers.get(Outlet::kMostBytes);
  owner_ = std::move(buffer.owner);
  room_ = buffer.bytes.first(Outlet::kMostBytes);
}

void SpeSampleMaker::make(const Decoded& decoded, Runner runner, std::uint32_t cpu, Records& records, Owners& owners) {
  if (decoded.kinds == 0 && decoded.operation.is_whole) return;
  if (owner_) owners.push_back(std::exchange(owner_, nullptr));
  const Origin origin{setup_.clock ? decoded.time : before_.time, runner, cpu};
  if (!decoded.operation.is_whole) {
    records.emplace_back(write_loss(origin));
    return;
  }
  // A sample has no id, so those of one access differ only in their layouts, and share their bytes.
  Frame access{};
  for (unsigned kinds = decoded.kinds; kinds != 0; kinds &= kinds - 1) {
    const auto kind = static_cast<spe::Kind>(std::countr_zero(kinds));
    const format::Layout* const layout = layouts_[static_cast<std::size_t>(kind)];
    if (kind == spe::Kind::branch || kind == spe::Kind::instructions) {
      records.emplace_back(write_sample(kind, decoded, origin));
      continue;
    }
    if (access.layout == nullptr || access.layout->walk_length != layout->walk_length)
      access = write_sample(kind, decoded, origin);
    access.layout = layout;
    records.emplace_back(access);
  }
}

Frame SpeSampleMaker::write_sample(spe::Kind kind, const Decoded& decoded, const Origin& origin) {
  const spe::Operation& operation = decoded.operation;
  const format::Layout& layout = *layouts_[static_cast<std::size_t>(kind)];
  const bool is_of_code = kind == spe::Kind::branch || kind == spe::Kind::instructions;
  const bool has_data = kind != spe::Kind::branch;

  std::byte* at = put(room_.data() + 8, operation.pc);
  at = put(put(at, static_cast<std::uint32_t>(origin.runner.pid)), static_cast<std::uint32_t>(origin.runner.tid));
  if (setup_.clock) at = put(at, origin.time);
  at = put(at, is_of_code ? operation.target : operation.address);
  if (layout.sample_format.has(SampleField::cpu)) at = put(put(at, origin.cpu), std::uint32_t{0});
  at = put(at, layout.default_period);
  if (layout.sample_format.has(SampleField::branch_stack))
    at = write_branches(at, is_of_code ? operation : spe::Operation());
  at = put(at, std::uint64_t{operation.latency});
  at = put(at, has_data ? decoded.data_source : 0);
  if (layout.sample_format.has(SampleField::phys_addr)) at = put(at, has_data ? operation.physical_address : 0);

  const CpuMode mode = operation.pc >> 63 != 0 ? CpuMode::kernel : CpuMode::user;
  Frame frame = finish(RecordType::sample, mode, static_cast<std::size_t>(at - room_.data()), origin);
  frame.layout = &layout;
  const unsigned branch = is_of_code && operation.is_branch() ? marks_of_branch(operation) : 0;
  frame.marks |= static_cast<std::uint16_t>(Frame::kSample | branch | (setup_.clock ? unsigned{Frame::kTimed} : 0));
  return frame;
}

/// The operation itself, if it is a branch; and the branch before it, of which only the target is known.
std::byte* SpeSampleMaker::write_branches(std::byte* at, const spe::Operation& operation) const {
  const std::uint64_t own = operation.is_branch() ? 1 : 0;
  const bool has_previous = operation.previous_target != 0 && setup_.request.branch_depth > own;
  at = put(put(at, own + (has_previous ? 1 : 0)), ~std::uint64_t{0});
  if (operation.is_branch()) {
    const auto field = [this](std::uint64_t value, unsigned first, unsigned width) {
      return value << (detail::is_big_endian(swapped_) ? 64 - first - width : first);
    };
    const std::uint64_t flags = field(1, operation.has(spe::kMispredicted) ? 0 : 1, 1) |
                                field(operation.has(spe::kTransactional) ? 1 : 0, 2, 1) |
                                field(operation.latency, 4, 16) |
                                field(static_cast<std::uint64_t>(type_of_branch(operation)), 20, 4) |
                                field(operation.has(spe::kNotTaken) ? 1 : 0, 33, 1);
    at = put(put(put(at, operation.pc), operation.target), flags);
  }
  return has_previous ? put(put(put(at, std::uint64_t{0}), operation.previous_target), std::uint64_t{0}) : at;
}

Frame SpeSampleMaker::write_loss(const Origin& origin) {
  const format::Layout& layout = input_.catalog->attribution().layout(setup_.event);
  const std::size_t size = 16 + std::size_t{layout.trailer_size};
  std::ranges::fill(room_.first(size), std::byte{0});
  put(room_.data() + 8, std::uint64_t{1});
  std::byte* const end = room_.data() + size;
  if (const std::size_t back = layout.in_trailer(Slot::tid); back != 0)
    put(put(end - back, static_cast<std::uint32_t>(origin.runner.pid)), static_cast<std::uint32_t>(origin.runner.tid));
  if (const std::size_t back = layout.in_trailer(Slot::cpu); back != 0) put(end - back, origin.cpu);
  const std::size_t time_back = layout.in_trailer(Slot::time);
  if (time_back != 0) put(end - time_back, origin.time);

  Frame frame = finish(RecordType::lost_samples, CpuMode::unknown, size, origin);
  frame.layout = &layout;
  if (time_back != 0) frame.marks |= Frame::kTimed;
  return frame;
}

/// Writes the header of the record at the front of the room, and takes it off.
inline Frame SpeSampleMaker::finish(RecordType type, CpuMode mode, std::size_t size, const Origin& origin) {
  std::byte* const data = room_.data();
  put(put(put(data, static_cast<std::uint32_t>(type)), static_cast<std::uint16_t>(mode)),
      static_cast<std::uint16_t>(size));
  room_ = room_.subspan(size);
  const auto marks = static_cast<std::uint16_t>(Frame::kDerived | Frame::kDecoded | (swapped_ ? Frame::kSwapped : 0));
  return {data,         nullptr, origin.time, before_.sequence, before_.offset, static_cast<std::uint32_t>(size),
          before_.file, marks};
}

}  // namespace perfmill::stream
