#pragma once

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

#include "stream/pipeline.hpp"

namespace perfmill::stream {

/// Calls `make(index, piece)` for each index below `count`, on several threads, and then `take(piece)` in their order,
/// on one thread at a time. Each thread reuses one Piece. The first exception stops them all and is thrown here.
template <class Piece, class Make, class Take>
void make_pieces(std::size_t count, unsigned threads, const Make& make, const Take& take) {
  std::mutex mutex;
  std::condition_variable changed;
  std::size_t started = 0;
  std::size_t taken = 0;
  std::exception_ptr failure;

  const auto work = [&] {
    std::unique_lock lock(mutex);
    try {
      for (Piece piece; !failure && started < count; changed.notify_all()) {
        const std::size_t index = started++;
        lock.unlock();
        make(index, piece);
        lock.lock();
        changed.wait(lock, [&] { return failure || taken == index; });
        if (failure) return;
        lock.unlock();
        take(piece);
        lock.lock();
        ++taken;
      }
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      if (!failure) failure = std::current_exception();
      changed.notify_all();
    }
  };
  {
    std::vector<std::jthread> helpers;
    const std::size_t useful = std::min<std::size_t>(threads != 0 ? threads : default_threads(), count);
    try {
      while (helpers.size() + 1 < useful) helpers.emplace_back(work);
    } catch (const std::system_error&) {
      // The threads that could be started do the same work.
    }
    work();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace perfmill::stream
