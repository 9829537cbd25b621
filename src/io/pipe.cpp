#include "io/pipe.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <system_error>

#include "io/cancel.hpp"

namespace perfmill::io {

Pipe::Pipe(File file, const std::atomic<bool>* cancel)
    : file_(std::move(file)), cancel_(cancel), ring_(new std::byte[kMostBacklog]) {
  // A larger pipe lets the recorder run on until the drainer gets a CPU. Users may have this much, or are refused.
  ::fcntl(file_.descriptor(), F_SETPIPE_SZ, 1 << 20);
  try {
    drainer_ = std::jthread([this](const std::stop_token& stop) {
      for (bool is_open = true; is_open && !stop.stop_requested();) is_open = drain();
    });
  } catch (const std::system_error&) {
    // Then the reader drains the pipe when it needs more.
  }
}

std::size_t Pipe::read(std::uint64_t /*offset*/, std::span<std::byte> into) {
  for (bool is_ready = false; !is_ready;) is_ready = await_input();
  std::unique_lock lock(mutex_);
  if (backlog_size_ == 0 && error_ != 0) {
    errno = error_;
    throw_errno("read", file_.name());
  }
  const std::size_t start = backlog_start_;
  const std::size_t size = std::min({into.size(), backlog_size_, kMostBacklog - start});
  if (size == 0) return 0;
  lock.unlock();
  std::memcpy(into.data(), &ring_[start], size);
  position_ += size;

  lock.lock();
  backlog_start_ = (start + size) % kMostBacklog;
  backlog_size_ -= size;
  lock.unlock();
  changed_.notify_one();
  return size;
}

bool Pipe::await_input() {
  throw_if_cancelled(cancel_);
  if (!drainer_.joinable() && !has_input()) drain();
  std::unique_lock lock(mutex_);
  return drainer_.joinable() ? changed_.wait_for(lock, kMoment, [this] { return has_input(); }) : has_input();
}

bool Pipe::drain() {
  pollfd request{.fd = file_.descriptor(), .events = POLLIN};
  if (::poll(&request, 1, static_cast<int>(kMoment.count())) <= 0) return true;

  std::unique_lock lock(mutex_);
  if (!changed_.wait_for(lock, kMoment, [this] { return backlog_size_ < kMostBacklog; })) return true;
  if (backlog_size_ == 0) backlog_start_ = 0;  // So a reader that keeps up touches little of the ring.
  const std::size_t end = (backlog_start_ + backlog_size_) % kMostBacklog;
  const std::size_t room = std::min(kMostBacklog - backlog_size_, kMostBacklog - end);
  lock.unlock();
  const ssize_t got = ::read(file_.descriptor(), &ring_[end], room);
  const int error = got < 0 ? errno : 0;
  if (error == EINTR || error == EAGAIN) return true;

  lock.lock();
  if (got > 0) backlog_size_ += static_cast<std::size_t>(got);
  has_ended_ = got <= 0;
  error_ = error;
  lock.unlock();
  changed_.notify_one();
  return got > 0;
}

}  // namespace perfmill::io
