#include <gmock/gmock.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>
#include <thread>

#include "perfmill/parallel.hpp"
#include "stream/order_model.hpp"

namespace perfmill::test {
namespace {

constexpr Scenario kScenario{.seed = 11, .records = 40'000, .longest_run = 300, .most_frames = 30};

/// What the workers share. Only `worked` is touched outside the ordered steps.
struct Log {
  std::vector<Place> prepared;
  std::vector<Place> committed;
  std::atomic<std::size_t> worked = 0;
  std::string failing_step;
  std::size_t failing_serial = 0;
};

class Worker : public BatchWorker {
 public:
  Worker(const OrderModel& model, Log& log) : model_(model), log_(log) {}

  void prepare(const Batch& batch) override {
    places_.clear();
    for (const Record& record : batch) {
      if (const auto place = model_.place_of(record)) places_.push_back(*place);
    }
    fail_if_asked("prepare");
    log_.prepared.insert(log_.prepared.end(), places_.begin(), places_.end());
  }

  void work(const Batch& batch) override {
    fail_if_asked("work");
    std::this_thread::yield();  // Lets a later batch overtake.
    log_.worked += std::count_if(batch.begin(), batch.end(), [&](auto& r) { return model_.place_of(r).has_value(); });
  }

  void commit(const Batch& /*batch*/) override {
    fail_if_asked("commit");
    log_.committed.insert(log_.committed.end(), places_.begin(), places_.end());
  }

 private:
  void fail_if_asked(const std::string& step) const {
    const auto is_fatal = [&](const Place& place) { return place.serial == log_.failing_serial; };
    if (step == log_.failing_step && std::any_of(places_.begin(), places_.end(), is_fatal)) {
      throw std::domain_error(step);
    }
  }

  const OrderModel& model_;
  Log& log_;
  std::vector<Place> places_;
};

class ProcessBatches : public testing::TestWithParam<unsigned> {
 protected:
  void SetUp() override { std::sort(sorted_.begin(), sorted_.end()); }

  void process(Log& log) const {
    const Recording recording = model_.open();
    Reader reader = recording.records(Order::time);
    process_batches(reader, GetParam(), [&] { return std::make_unique<Worker>(model_, log); });
  }

  OrderModel model_{kScenario, Medium::file};
  std::vector<Place> sorted_ = model_.places();
};

TEST_P(ProcessBatches, PreparesAndCommitsInOrder) {
  Log log;
  process(log);
  EXPECT_TRUE(log.prepared == sorted_);
  EXPECT_TRUE(log.committed == sorted_);
  EXPECT_EQ(log.worked, sorted_.size());
}

TEST_P(ProcessBatches, PassesOnAnExceptionAndCommitsNothingAfterIt) {
  for (const std::string step : {"prepare", "work", "commit"}) {
    for (const std::size_t at : {std::size_t{0}, sorted_.size() / 2, sorted_.size() - 1}) {
      SCOPED_TRACE(step + " of record " + std::to_string(at));
      Log log{.failing_step = step, .failing_serial = sorted_[at].serial};
      EXPECT_THAT([&] { process(log); }, testing::ThrowsMessage<std::domain_error>(step));
      ASSERT_LE(log.committed.size(), at);
      EXPECT_TRUE(std::equal(log.committed.begin(), log.committed.end(), sorted_.begin()));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Threads, ProcessBatches, testing::Range(1U, 5U), testing::PrintToStringParamName());

}  // namespace
}  // namespace perfmill::test
