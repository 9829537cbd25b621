#include "piped_input.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <chrono>
#include <cstdlib>
#include <optional>
#include <system_error>
#include <thread>
#include <vector>

#include "console.hpp"
#include "perfmill/error.hpp"
#include "perfmill/opening.hpp"
#include "pipeline.hpp"
#include "session.hpp"
#include "signals.hpp"

namespace perfmill::cli {
namespace {

using namespace std::chrono_literals;

/// zstd gives nothing of a block until it has all of it, which is up to 128 KiB.
constexpr int kMostPeeked = 256 << 10;

void throw_if_stopped() {
  if (stop_requested()) throw Error(ErrorCode::cancelled, "interrupted");
}

/// tee(2) copies what a pipe holds to another pipe, and leaves it there.
ssize_t peek_at_pipe(std::string& into) {
  std::array<int, 2> copy{};
  if (::pipe2(copy.data(), O_CLOEXEC | O_NONBLOCK) != 0) return -1;
  ::fcntl(copy[1], F_SETPIPE_SZ, kMostPeeked);
  ssize_t size = ::tee(STDIN_FILENO, copy[1], into.size(), SPLICE_F_NONBLOCK);
  if (size > 0) size = ::read(copy[0], into.data(), into.size());
  for (const int end : copy) ::close(end);
  return size;
}

/// The bytes that standard input holds now.
std::string peek(mode_t mode) {
  std::string bytes(kMostPeeked, '\0');
  const ssize_t size = S_ISFIFO(mode) ? peek_at_pipe(bytes)
                       : S_ISSOCK(mode)
                           ? ::recv(STDIN_FILENO, bytes.data(), bytes.size(), MSG_PEEK | MSG_DONTWAIT)
                           : ::pread(STDIN_FILENO, bytes.data(), bytes.size(), ::lseek(STDIN_FILENO, 0, SEEK_CUR));
  bytes.resize(std::max<ssize_t>(size, 0));
  return bytes;
}

bool writers_are_gone() {
  pollfd request{.fd = STDIN_FILENO, .events = POLLRDHUP};
  return ::poll(&request, 1, 0) == 1;
}

bool starts_with_text(std::string_view bytes) {
  const auto is_text = [](char letter) { return (letter >= ' ' && letter <= '~') || letter == '\n' || letter == '\t'; };
  return !bytes.empty() && std::ranges::all_of(bytes.substr(0, 4), is_text);
}

void make_room_in_pipe() {
  if (::fcntl(STDIN_FILENO, F_GETPIPE_SZ) < kMostPeeked) ::fcntl(STDIN_FILENO, F_SETPIPE_SZ, kMostPeeked);
}

}  // namespace

StandardInput examine_standard_input() {
  struct stat status {};
  if (::fstat(STDIN_FILENO, &status) != 0) return StandardInput::other;
  const bool is_file = S_ISREG(status.st_mode);
  if (!is_file && !is_pipe(STDIN_FILENO)) return StandardInput::other;

  // A pipe that a script has inherited, as from ssh or a build server, is often idle for good.
  const bool is_for_us = !is_file && shell_made_our_input();
  const auto deadline = std::chrono::steady_clock::now() + (is_for_us ? 3s : 1s);
  // The time that a script has had the pipe counts, so that it waits once in all, and not for each command.
  const auto idle_deadline = deadline - age_of_inherited_input();
  for (auto pause = 1ms;; pause = std::min(2 * pause, 100ms)) {
    const bool has_ended = is_file || writers_are_gone();
    const std::string start = peek(status.st_mode);
    const std::optional<bool> is_recording = starts_a_recording(start);
    if (is_recording == true) return StandardInput::recording;
    if (is_recording == false || has_ended) return is_for_us ? StandardInput::doubtful : StandardInput::other;
    if (recorder_feeds_our_input()) return StandardInput::recording;
    // Lines that a script reads, as in `while read`, must not cost a wait for each.
    const bool may_be_magic = std::string_view("PERFILE2").starts_with(start);
    if (!is_for_us && !may_be_magic && starts_with_text(start)) return StandardInput::other;
    if (std::chrono::steady_clock::now() >= (start.empty() ? idle_deadline : deadline)) return StandardInput::doubtful;
    if (!start.empty()) make_room_in_pipe();
    std::this_thread::sleep_for(pause);
    throw_if_stopped();
  }
}

bool names_standard_input(const std::string& path) {
  struct stat named {};
  struct stat ours {};
  return path == "-" || (::stat(path.c_str(), &named) == 0 && ::fstat(STDIN_FILENO, &ours) == 0 &&
                         named.st_dev == ours.st_dev && named.st_ino == ours.st_ino);
}

std::string rereadable(const std::string& path) {
  if (!is_pipe(path)) return path;
  const auto checked = [&path](auto result) {
    throw_if_stopped();
    if (result >= 0) return result;
    const std::string reason = std::generic_category().message(errno);
    throw Error(ErrorCode::io, "cannot copy " + path + " to a temporary file in " + temp_directory() + ": " + reason);
  };
  std::string name = temp_directory() + "/perfmill-XXXXXX";
  const int copy = ::mkostemp(name.data(), O_CLOEXEC);
  if (copy >= 0) ::unlink(name.c_str());
  checked(copy);
  const int pipe = checked(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::vector<char> block(64 << 10);
  while (const ssize_t size = checked(::read(pipe, block.data(), block.size()))) {
    for (ssize_t done = 0; done < size;) done += checked(::write(copy, &block[done], size - done));
  }
  ::close(pipe);
  return "/dev/fd/" + std::to_string(copy);
}

}  // namespace perfmill::cli
