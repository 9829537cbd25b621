#include "support/abi.hpp"

#include <algorithm>

namespace perfmill::test {
namespace {

std::uint64_t first_id(const EventSpec& event) { return event.ids.empty() ? 0 : event.ids.front(); }

void put_counters(Encoder& out, std::uint64_t format, const SampleSpec& sample) {
  const auto put_times = [&] {
    if (format & PERF_FORMAT_TOTAL_TIME_ENABLED) out.u64(sample.time_enabled);
    if (format & PERF_FORMAT_TOTAL_TIME_RUNNING) out.u64(sample.time_running);
  };
  const bool is_group = (format & PERF_FORMAT_GROUP) != 0;
  if (is_group) {
    out.u64(sample.counters.size());
    put_times();
  }
  for (const CounterSpec& counter : sample.counters) {
    out.u64(counter.value);
    if (!is_group) put_times();
    if (format & PERF_FORMAT_ID) out.u64(counter.id);
    if (format & kFormatLost) out.u64(counter.lost);
  }
}

void put_raw(Encoder& out, const std::string& raw) {
  const std::size_t padding = (12 - raw.size() % 8) % 8;
  out.u32(raw.size() + padding).bytes(raw).zeros(padding);
}

void put_branches(Encoder& out, std::uint64_t format, const SampleSpec& sample) {
  out.u64(sample.branches.size());
  if (format & PERF_SAMPLE_BRANCH_HW_INDEX) out.u64(sample.hw_index);
  for (const BranchSpec& branch : sample.branches) {
    out.u64(branch.from).u64(branch.to).bitfield(branch.flags, {1, 1, 1, 1, 16, 4, 2, 4, 3});
  }
  if (format & kBranchCounters) {
    for (const BranchSpec& branch : sample.branches) out.u64(branch.counters);
  }
}

void put_stack(Encoder& out, std::size_t room, const std::string& stack) {
  room = stack.empty() ? 0 : std::max(room, (stack.size() + 7) / 8 * 8);
  out.u64(room);
  if (room != 0) out.bytes(stack).zeros(room - stack.size()).u64(stack.size());
}

}  // namespace

std::string encode_attr(std::endian order, const EventSpec& event, std::uint32_t size) {
  std::vector<unsigned> flag_widths(15, 1);
  flag_widths.push_back(2);  // precise_ip

  Encoder out(order);
  out.u32(event.type).u32(size).u64(event.config).u64(event.period).u64(event.sample_type).u64(event.read_format);
  out.bitfield(event.flags, flag_widths).u32(event.wakeup).u32(event.bp_type).u64(event.config1).u64(event.config2);
  out.u64(event.branch_sample_type).u64(event.regs_user).u32(event.stack_user).u32(event.clockid).u64(event.regs_intr);
  return out.zeros(size).data().substr(0, size);
}

std::string encode_sample(std::endian order, const EventSpec& event, const SampleSpec& sample) {
  const std::uint64_t type = event.sample_type;
  const std::uint64_t id = sample.id.value_or(first_id(event));
  Encoder out(order);
  if (type & PERF_SAMPLE_IDENTIFIER) out.u64(id);
  if (type & PERF_SAMPLE_IP) out.u64(sample.ip);
  if (type & PERF_SAMPLE_TID) out.u32(sample.pid).u32(sample.tid);
  if (type & PERF_SAMPLE_TIME) out.u64(sample.time);
  if (type & PERF_SAMPLE_ADDR) out.u64(sample.addr);
  if (type & PERF_SAMPLE_ID) out.u64(id);
  if (type & PERF_SAMPLE_STREAM_ID) out.u64(sample.stream_id);
  if (type & PERF_SAMPLE_CPU) out.u32(sample.cpu).u32(0);
  if (type & PERF_SAMPLE_PERIOD) out.u64(sample.period);
  if (type & PERF_SAMPLE_READ) put_counters(out, event.read_format, sample);
  if (type & PERF_SAMPLE_CALLCHAIN) out.u64(sample.callchain.size()).words(sample.callchain);
  if (type & PERF_SAMPLE_RAW) put_raw(out, sample.raw);
  if (type & PERF_SAMPLE_BRANCH_STACK) put_branches(out, event.branch_sample_type, sample);
  if (type & PERF_SAMPLE_REGS_USER) out.u64(sample.user_registers.abi).words(sample.user_registers.values);
  if (type & PERF_SAMPLE_STACK_USER) put_stack(out, event.stack_user, sample.user_stack);
  if (type & (PERF_SAMPLE_WEIGHT | PERF_SAMPLE_WEIGHT_STRUCT)) out.u64(sample.weight);
  if (type & PERF_SAMPLE_DATA_SRC) out.u64(sample.data_src);
  if (type & PERF_SAMPLE_TRANSACTION) out.u64(sample.transaction);
  if (type & PERF_SAMPLE_REGS_INTR) out.u64(sample.interrupt_registers.abi).words(sample.interrupt_registers.values);
  if (type & PERF_SAMPLE_PHYS_ADDR) out.u64(sample.phys_addr);
  if (type & PERF_SAMPLE_CGROUP) out.u64(sample.cgroup);
  if (type & PERF_SAMPLE_DATA_PAGE_SIZE) out.u64(sample.data_page_size);
  if (type & PERF_SAMPLE_CODE_PAGE_SIZE) out.u64(sample.code_page_size);
  if (type & PERF_SAMPLE_AUX) out.u64(sample.aux.size()).bytes(sample.aux);
  return out.data();
}

std::string encode_trailer(std::endian order, const EventSpec& event, const TrailerSpec& trailer) {
  const std::uint64_t type = (event.flags & kAttrSampleIdAll) != 0 ? event.sample_type : 0;
  const std::uint64_t id = trailer.id.value_or(first_id(event));
  Encoder out(order);
  if (type & PERF_SAMPLE_TID) out.u32(trailer.pid).u32(trailer.tid);
  if (type & PERF_SAMPLE_TIME) out.u64(trailer.time);
  if (type & PERF_SAMPLE_ID) out.u64(id);
  if (type & PERF_SAMPLE_STREAM_ID) out.u64(trailer.stream_id);
  if (type & PERF_SAMPLE_CPU) out.u32(trailer.cpu).u32(0);
  if (type & PERF_SAMPLE_IDENTIFIER) out.u64(id);
  return out.data();
}

}  // namespace perfmill::test
