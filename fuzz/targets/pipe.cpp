// Input that comes once, in short reads: every order gives the same records.

#include "support.hpp"
#include "support/trickle_source.hpp"

namespace perfmill::fuzz {

void test_one(Bytes input) {
  Choices choices(input);
  const std::size_t longest_read = std::size_t{16} << 2 * choices.below(5);
  const auto open = [&] {
    return Recording::open_source(test::trickle(std::string(detail::as_text(input)), longest_read));
  };
  const Digest stored = read_all(open(), {.order = Order::file});

  const ReadOptions options{.order = choices.flag() ? Order::time : Order::causal,
                            .expand_samples = choices.below(4) == 0,
                            .memory_budget = choices.memory_budget()};
  require(read_all(open(), options) == stored || options.expand_samples, "orders agree");
  export_all(open(), choices);
}

}  // namespace perfmill::fuzz
