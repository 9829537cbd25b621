// The exporters' threaded paths, inside this process, so that TSan sees them without a build of the command.

#include <gtest/gtest.h>

#include "perfmill/ctf.hpp"
#include "perfmill/dump.hpp"
#include "support/reading.hpp"
#include "support/recording_builder.hpp"
#include "support/trickle_source.hpp"

namespace perfmill::test {
namespace {

/// A stream that keeps declaring events while the workers hold its records.
std::string growing_stream() {
  std::string bytes = RecordingBuilder({.pipe = true}).build();
  for (std::uint64_t id = 1, time = 1000; id <= 20; ++id) {
    RecordingBuilder piece({.pipe = true});
    piece.event({.config = id, .ids = {id}}).id_index({{.id = 1, .buffer = id, .cpu = 0}});
    for (std::uint32_t i = 0; i < 500; ++i) piece.sample(0, {.time = time++ ^ 5, .cpu = i % 4});
    bytes += piece.finished_round().build().substr(16);
  }
  return bytes;
}

class Threads : public testing::TestWithParam<const char*> {
 protected:
  static Recording open() {
    return *GetParam() != '\0' ? open_bundled(GetParam()) : Recording::open_source(trickle(growing_stream(), 5000));
  }
};

TEST_P(Threads, DumpIsTheSameWithAnyNumber) {
  const auto dump = [](Order order, unsigned threads) {
    std::string text;
    write_dump(open(), {.order = order, .threads = threads}, [&](std::string_view piece) { text += piece; });
    return text;
  };
  for (const Order order : {Order::file, Order::time}) EXPECT_TRUE(dump(order, 4) == dump(order, 1));
}

TEST_P(Threads, ATraceIsTheSameWithAnyNumber) {
  const TempDir one;
  const TempDir many;
  write_ctf(open(), one.path(), {.all_records = true, .threads = 1});
  write_ctf(open(), many.path(), {.all_records = true, .threads = 4});
  ASSERT_EQ(list_directory(many.path()), list_directory(one.path()));
  for (const std::string& name : list_directory(one.path())) {
    EXPECT_TRUE(name == "index" || read_file(many / name) == read_file(one / name)) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Inputs, Threads,
                         testing::Values("", "x86_64-zstd-big.data", "s390x-lost.data", "x86_64-threads-zstd.data",
                                         "x86_64-group-lost.data", "x86_64-callgraph-defer.data"));

}  // namespace
}  // namespace perfmill::test
