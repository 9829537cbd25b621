#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace perfmill::stream {

/// 0 chooses by the number of CPUs.
unsigned thread_count(unsigned wanted);

/// What a thread does with each job that it takes. The steps get the thread's number.
struct Steps {
  std::function<bool(std::size_t)> take;    ///< One thread at a time. False if no job is left.
  std::function<void(std::size_t)> work;    ///< Beside everything that other threads do.
  std::function<void(std::size_t)> commit;  ///< One thread at a time, in the order of taking.
  /// Optional, between `take` and `work`. One thread at a time, in the order of taking, but beside the other steps.
  std::function<void(std::size_t)> follow{};
};

/// Does all jobs on so many threads, the caller's among them. The first exception stops them all and is thrown here.
void run_pipeline(std::size_t threads, const Steps& steps);

/// Calls `make(index, piece)` for each index below `count` in parallel, and `commit(piece)` in the order of the
/// indexes. Each thread reuses one Piece.
template <class Piece, class Make, class Commit>
void make_pieces(std::size_t count, unsigned threads, const Make& make, const Commit& commit) {
  struct alignas(128) Job {
    std::size_t index = 0;
    Piece piece{};
  };
  std::vector<Job> jobs(std::clamp<std::size_t>(count, 1, thread_count(threads)));
  std::size_t taken = 0;
  run_pipeline(jobs.size(), {[&](std::size_t thread) { return (jobs[thread].index = taken++) < count; },
                             [&](std::size_t thread) { make(jobs[thread].index, jobs[thread].piece); },
                             [&](std::size_t thread) { commit(jobs[thread].piece); }});
}

}  // namespace perfmill::stream
