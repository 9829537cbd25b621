#include "perfmill/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "stream/pipeline.hpp"

namespace perfmill {

unsigned stream::default_threads() {
  // Reading and writing are serial, so more threads would only hold more memory.
  constexpr int kMostUseful = 8;
  cpu_set_t allowed;
  if (::sched_getaffinity(0, sizeof allowed, &allowed) != 0) return kMostUseful;
  return static_cast<unsigned>(std::clamp(CPU_COUNT(&allowed), 1, kMostUseful));
}

namespace {

/// Lets threads through one at a time, by ticket.
class Turnstile {
 public:
  void wait_for(std::uint32_t ticket) const {
    // A turn usually comes sooner than a sleeping thread could be woken.
    constexpr int kYieldsBeforeSleep = 500;
    for (int tries = 0;; ++tries) {
      const std::uint32_t serving = serving_.load(std::memory_order_acquire);
      if (serving == ticket) return;
      if (tries < kYieldsBeforeSleep) {
        std::this_thread::yield();
      } else {
        serving_.wait(serving, std::memory_order_acquire);
      }
    }
  }

  void next() {
    serving_.fetch_add(1);
    serving_.notify_all();
  }

 private:
  std::atomic<std::uint32_t> serving_ = 0;
};

/// Each thread takes a batch all the way, so its bytes stay in the cache of the core that read them.
class Pipeline {
 public:
  explicit Pipeline(const std::function<bool(Batch&)>& next) : next_(next) {}

  void run(BatchWorker& worker) {
    Batch batch;
    for (bool has_batch = true; has_batch;) {
      const std::uint32_t ticket = tickets_.fetch_add(1);
      reading_.wait_for(ticket);
      has_batch = false;
      attempt([&] {
        has_batch = !at_end_ && next_(batch);
        at_end_ = !has_batch;
        if (has_batch) worker.prepare(batch);
      });
      reading_.next();

      if (has_batch) attempt([&] { worker.work(batch); });
      committing_.wait_for(ticket);
      if (has_batch) attempt([&] { worker.commit(batch); });
      committing_.next();
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// After a failure the steps are left out, but every ticket still passes both turnstiles.
  template <class Step>
  void attempt(Step step) noexcept {
    try {
      if (!has_failed_) step();
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  const std::function<bool(Batch&)>& next_;
  std::atomic<std::uint32_t> tickets_ = 0;
  Turnstile reading_;
  Turnstile committing_;
  bool at_end_ = false;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void stream::run_pipeline(const std::function<bool(Batch&)>& next,
                          std::span<const std::unique_ptr<BatchWorker>> workers) {
  Pipeline pipeline(next);
  {
    std::vector<std::jthread> helpers;
    try {
      for (const auto& worker : workers.subspan(1)) helpers.emplace_back([&] { pipeline.run(*worker); });
    } catch (const std::system_error&) {
      // The threads that could be started do the same work.
    }
    pipeline.run(*workers.front());
  }
  pipeline.rethrow_failure();
}

void process_batches(Reader& reader, unsigned threads,
                     const std::function<std::unique_ptr<BatchWorker>()>& make_worker) {
  std::vector<std::unique_ptr<BatchWorker>> workers(threads != 0 ? threads : stream::default_threads());
  std::ranges::generate(workers, std::cref(make_worker));
  stream::run_pipeline([&reader](Batch& batch) { return reader.next(batch); }, workers);
}

}  // namespace perfmill
