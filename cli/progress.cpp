#include "progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <system_error>
#include <utility>

#include "console.hpp"

namespace perfmill::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto kPatience = 500ms;
constexpr auto kTick = 100ms;
constexpr std::uint64_t kMegabyte = 1'000'000;

std::size_t columns() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : 80;
}

std::string describe(const std::optional<ReadProgress>& progress) {
  constexpr std::uint64_t kBarWidth = 20;
  if (!progress) return "working";
  const std::string stage = std::string(name_of(progress->stage)) + " ";
  const std::uint64_t total = progress->total_bytes.value_or(0);
  if (total == 0) return stage + std::to_string(progress->bytes / kMegabyte) + " MB";
  const std::uint64_t done = std::min(progress->bytes, total);
  std::string bar(done * kBarWidth / total, '#');
  bar.resize(kBarWidth, '-');
  return stage + "[" + bar + "] " + std::to_string(done * 100 / total) + "% of " + std::to_string(total / kMegabyte) +
         " MB";
}

/// Reports come for each MiB, so the last one falls short of the end.
bool is_through(const ReadProgress& progress) {
  return progress.total_bytes && progress.bytes + 2 * kMegabyte >= *progress.total_bytes;
}

}  // namespace

ProgressLine& ProgressLine::get() {
  static ProgressLine line;
  return line;
}

void ProgressLine::start() {
  if (has_ended_ || ticker_.joinable() || !errors_go_to_terminal() || is_pipe(STDOUT_FILENO)) return;
  // Signals must interrupt the threads that read and write, so this one starts with all of them blocked.
  sigset_t all;
  sigset_t before;
  ::sigfillset(&all);
  ::pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    ticker_ = std::thread([this] { tick(); });
  } catch (const std::system_error&) {
    // The work can do without.
  }
  ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void ProgressLine::update(const ReadProgress& progress) {
  const std::scoped_lock lock(mutex_);
  latest_ = is_through(progress) ? std::nullopt : std::optional(progress);
}

std::unique_lock<std::mutex> ProgressLine::make_way() {
  std::unique_lock lock(mutex_);
  erase();
  return lock;
}

void ProgressLine::end() {
  {
    const auto lock = make_way();
    if (std::exchange(has_ended_, true)) return;
  }
  ending_.notify_one();
  if (ticker_.joinable()) ticker_.join();
}

void ProgressLine::tick() {
  constexpr std::string_view kLead = "perfmill:";
  const auto start = std::chrono::steady_clock::now();
  std::unique_lock lock(mutex_);
  for (auto wait = kPatience; !ending_.wait_for(lock, wait, [this] { return has_ended_; }); wait = kTick) {
    is_shown_ = is_in_foreground(STDERR_FILENO) && columns() > kLead.size();
    if (!is_shown_) continue;
    const auto seconds = (std::chrono::steady_clock::now() - start) / 1s;
    const std::string text = " " + describe(latest_) + ", " + std::to_string(seconds) + " s";
    // The cursor goes back to the start, so that whatever else writes to the terminal writes over the line.
    const std::string line = coloured(kLead, Colour::cyan) + text.substr(0, columns() - kLead.size() - 1) + "\x1b[K\r";
    std::fputs(line.c_str(), stderr);
  }
}

void ProgressLine::erase() {
  if (std::exchange(is_shown_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace perfmill::cli
