// Input that can be read at any offset: every order gives the same records.

#include "support.hpp"

namespace perfmill::fuzz {

void test_one(Bytes input) {
  Choices choices(input);
  const Recording recording = Recording::open_memory(input);
  const Digest stored = read_all(recording, {.order = Order::file});
  require(stored.records == recording.records_read(), "all records are counted");

  const std::size_t budget = choices.memory_budget();
  // A later pass over a damaged stream knows events that the first had yet to meet, and may judge otherwise. A sorted
  // reading is that of the first pass or, where events are declared late, of the second.
  const bool is_damaged_stream = recording.container() == Container::pipe && !recording.is_complete();
  const Digest second = is_damaged_stream ? read_all(recording, {.order = Order::file}) : stored;
  for (const Order order : {Order::causal, Order::time}) {
    const Recording again = is_damaged_stream ? Recording::open_memory(input) : recording;
    const Digest sorted = read_all(again, {.order = order, .memory_budget = budget});
    require(sorted == stored || sorted == second, "orders agree");
  }
  read_all(recording, {.order = static_cast<Order>(choices.below(3)), .expand_samples = true, .memory_budget = budget});
  export_all(recording, choices);
}

}  // namespace perfmill::fuzz
