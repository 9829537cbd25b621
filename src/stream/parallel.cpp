#include "perfmill/parallel.hpp"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <system_error>
#include <thread>
#include <vector>

#include "stream/pipeline.hpp"

namespace perfmill {

unsigned stream::thread_count(unsigned wanted) {
  if (wanted != 0) return wanted;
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

/// Each thread takes a job all the way, so a batch's bytes stay in the cache of the core that read them.
class Pipeline {
 public:
  explicit Pipeline(const stream::Steps& steps) : steps_(steps) {}

  void run(std::size_t thread) {
    for (bool has_job = true; has_job;) {
      const std::uint32_t ticket = tickets_.fetch_add(1);
      taking_.wait_for(ticket);
      has_job = false;
      attempt([&] {
        has_job = !at_end_ && steps_.take(thread);
        at_end_ = !has_job;
      });
      taking_.next();

      if (steps_.follow) {
        following_.wait_for(ticket);
        if (has_job) attempt([&] { steps_.follow(thread); });
        following_.next();
      }

      if (has_job) attempt([&] { steps_.work(thread); });

      committing_.wait_for(ticket);
      if (has_job) attempt([&] { steps_.commit(thread); });
      committing_.next();
    }
  }

  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  /// After a failure the steps are left out, but every ticket still passes the turnstiles.
  template <class Step>
  void attempt(Step step) noexcept {
    try {
      if (!has_failed_) step();
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  const stream::Steps& steps_;
  std::atomic<std::uint32_t> tickets_ = 0;
  Turnstile taking_;
  Turnstile following_;
  Turnstile committing_;
  bool at_end_ = false;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void stream::run_pipeline(std::size_t threads, const Steps& steps) {
  Pipeline pipeline(steps);
  {
    std::vector<std::jthread> helpers;
    try {
      for (std::size_t thread = 1; thread < threads; ++thread) helpers.emplace_back(&Pipeline::run, &pipeline, thread);
    } catch (const std::system_error&) {
      // The threads that could be started do the same work.
    }
    pipeline.run(0);
  }
  pipeline.rethrow_failure();
}

void process_batches(Reader& reader, unsigned threads,
                     const std::function<std::unique_ptr<BatchWorker>()>& make_worker) {
  std::vector<std::unique_ptr<BatchWorker>> workers(stream::thread_count(threads));
  std::ranges::generate(workers, std::cref(make_worker));
  std::vector<Batch> batches(workers.size());
  const auto take = [&](std::size_t thread) {
    if (!reader.next(batches[thread])) return false;
    workers[thread]->prepare(batches[thread]);
    return true;
  };
  stream::run_pipeline(workers.size(), {take, [&](std::size_t thread) { workers[thread]->work(batches[thread]); },
                                        [&](std::size_t thread) { workers[thread]->commit(batches[thread]); }});
}

}  // namespace perfmill
