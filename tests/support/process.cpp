#include "support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <thread>

#include "support/files.hpp"

namespace perfmill::test {
namespace {

/// Gives 0 or an errno.
int spawn(pid_t& child, const std::vector<std::string>& argv, int input, const TempDir& outputs) {
  std::vector<char*> pointers(argv.size() + 1);
  std::transform(argv.begin(), argv.end(), pointers.begin(),
                 [](auto& word) { return const_cast<char*>(word.c_str()); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (outputs / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (outputs / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  const int error = posix_spawnp(&child, pointers[0], &actions, nullptr, pointers.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/// Runs on a thread of its own, so that the SIGPIPE of a child that stops reading is discarded with that thread.
void feed(int pipe, std::string_view input) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  while (!input.empty()) {
    const ssize_t written = write(pipe, input.data(), input.size());
    if (written < 0) break;
    input.remove_prefix(static_cast<std::size_t>(written));
  }
  close(pipe);
}

}  // namespace

Outcome run(const std::vector<std::string>& argv, std::string_view input) {
  const TempDir outputs;
  std::array<int, 2> pipe{};
  if (pipe2(pipe.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "pipe");

  pid_t child = 0;
  const int error = spawn(child, argv, pipe[0], outputs);
  close(pipe[0]);
  std::thread(feed, pipe[1], input).join();
  if (error != 0) throw std::system_error(error, std::generic_category(), argv[0]);

  int status = 0;
  if (waitpid(child, &status, 0) < 0) throw std::system_error(errno, std::generic_category(), argv[0]);
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = read_file(outputs / "out"),
          .err = read_file(outputs / "err")};
}

Outcome run_perfmill(std::vector<std::string> arguments, std::string_view input) {
  arguments.insert(arguments.begin(), program_path("perfmill"));
  return run(arguments, input);
}

std::string program_path(std::string_view name) { return PERFMILL_BUILD_DIRECTORY "/" + std::string(name); }

std::vector<std::string> lines_of(std::string_view text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

}  // namespace perfmill::test
