#include "format/random_sample.hpp"

#include <bit>

namespace perfmill::test {
namespace {

std::vector<std::uint64_t> random_words(Random& random, std::size_t count) {
  std::vector<std::uint64_t> words(count);
  for (std::uint64_t& word : words) word = random.word();
  return words;
}

RegistersSpec random_registers(Random& random, std::uint64_t mask) {
  const std::uint64_t abi = random.below(3);
  return {abi, random_words(random, abi == PERF_SAMPLE_REGS_ABI_NONE ? 0 : std::popcount(mask))};
}

}  // namespace

EventSpec random_event(Random& random) {
  EventSpec event;
  event.period = 1 + random.below(100'000);
  event.sample_type = random.below(std::uint64_t{PERF_SAMPLE_WEIGHT_STRUCT} << 1);
  if (random.one_in(3)) event.sample_type &= random.word();
  if (event.sample_type & PERF_SAMPLE_WEIGHT_STRUCT) event.sample_type &= ~std::uint64_t{PERF_SAMPLE_WEIGHT};
  event.read_format = random.below(kFormatLost << 1);
  event.branch_sample_type = PERF_SAMPLE_BRANCH_ANY | (random.word() & (PERF_SAMPLE_BRANCH_HW_INDEX | kBranchCounters));
  event.regs_user = random.word() >> random.below(64) | 1;
  event.regs_intr = random.word() | 1;
  event.stack_user = static_cast<std::uint32_t>(8 + 8 * random.below(40));
  return event;
}

SampleSpec random_sample(Random& random, const EventSpec& event) {
  SampleSpec sample;
  for (std::uint64_t* word :
       {&sample.ip, &sample.time, &sample.addr, &sample.stream_id, &sample.period, &sample.time_enabled,
        &sample.time_running, &sample.hw_index, &sample.weight, &sample.data_src, &sample.transaction,
        &sample.phys_addr, &sample.cgroup, &sample.data_page_size, &sample.code_page_size}) {
    *word = random.word();
  }
  sample.pid = static_cast<std::int32_t>(random.word());
  sample.tid = static_cast<std::int32_t>(random.word());
  sample.id = event.ids.at(random.below(event.ids.size()));
  sample.cpu = static_cast<std::uint32_t>(random.below(4096));

  sample.counters.resize(event.read_format & PERF_FORMAT_GROUP ? 1 + random.below(4) : 1);
  for (CounterSpec& counter : sample.counters) counter = {random.word(), random.word(), random.word()};
  sample.branches.resize(random.below(5));
  for (BranchSpec& branch : sample.branches) branch = {random.word(), random.word(), random.word(), random.word()};

  sample.callchain = random_words(random, random.below(12));
  sample.raw = random.bytes(4 + 8 * random.below(6));
  sample.user_registers = random_registers(random, event.regs_user);
  sample.interrupt_registers = random_registers(random, event.regs_intr);
  sample.user_stack = random.bytes(random.one_in(4) ? 0 : 1 + random.below(event.stack_user));
  sample.aux = random.bytes(8 * random.below(4));
  sample.misc = static_cast<std::uint16_t>(1 + random.below(5) + (random.word() & PERF_RECORD_MISC_EXACT_IP));
  return sample;
}

}  // namespace perfmill::test
