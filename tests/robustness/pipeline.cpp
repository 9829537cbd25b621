#include "robustness/pipeline.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <stdexcept>
#include <thread>
#include <utility>

namespace perfmill::test {
namespace {

template <class Condition>
bool eventually(Condition holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  for (; !holds(); std::this_thread::sleep_for(std::chrono::milliseconds(5))) {
    if (std::chrono::steady_clock::now() > deadline) return false;
  }
  return true;
}

void require(bool is_so, const char* otherwise) {
  if (!is_so) throw std::runtime_error(otherwise);
}

struct Wiring {
  int pipe;
  int pipe_as;
  std::string out;
  std::string err;
};

/// A `group` of 0 starts a new one.
pid_t spawn(std::vector<std::string> argv, pid_t group, const Wiring& wiring) {
  std::vector<char*> pointers(argv.size() + 1);
  std::ranges::transform(argv, pointers.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, wiring.out.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, wiring.err.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, wiring.pipe, wiring.pipe_as);

  sigset_t all;  // A test that runs in the background inherits ignored signals.
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setpgroup(&attributes, group);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int error = posix_spawnp(&child, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  require(error == 0, "cannot start a program");
  return child;
}

}  // namespace

Pipeline::Pipeline(const std::vector<std::string>& arguments, std::string_view last_words) {
  std::array<int, 2> pipe{};
  require(pipe2(pipe.data(), O_CLOEXEC) == 0, "cannot make a pipe");
  input_ = pipe[1];

  const std::string trap = last_words.empty() ? "''" : R"('exec cat "$0"')";
  const std::string script = "trap " + trap + " INT TERM HUP; echo ready >&2; while :; do sleep 0.05; done";
  producer_ = spawn({"sh", "-c", script, outputs_.write("last", last_words)}, 0,
                    {pipe[1], STDOUT_FILENO, "/dev/null", outputs_.write("producer", "")});
  std::vector<std::string> argv = arguments;
  argv.insert(argv.begin(), program_path("perfmill"));
  perfmill_ = spawn(argv, producer_, {pipe[0], STDIN_FILENO, outputs_.write("out", ""), outputs_.write("err", "")});
  close(pipe[0]);
  require(comes_to_hold("producer", "ready"), "the producer does not start");
}

Pipeline::~Pipeline() {
  signal_all(SIGKILL);
  close(input_);
  waitpid(producer_, nullptr, 0);
  if (perfmill_ != 0) waitpid(perfmill_, nullptr, 0);
}

void Pipeline::send(std::string_view bytes) const {
  require(write(input_, bytes.data(), bytes.size()) == std::ssize(bytes), "cannot write to the pipe");
  const auto is_drained = [this] {
    int unread = 0;
    return ioctl(input_, FIONREAD, &unread) == 0 && unread == 0;
  };
  require(eventually(is_drained), "perfmill does not read");
}

void Pipeline::end_producer() const { kill(producer_, SIGKILL); }

void Pipeline::signal_all(int signal) const { kill(-producer_, signal); }

bool Pipeline::comes_to_hold(std::string_view file, std::string_view text) const {
  return eventually([&] { return read_file(outputs_ / file).find(text) != std::string::npos; });
}

Outcome Pipeline::outcome() {
  close(std::exchange(input_, -1));
  int status = 0;
  require(eventually([&] { return waitpid(perfmill_, &status, WNOHANG) == perfmill_; }), "perfmill does not end");
  perfmill_ = 0;
  return {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
          .out = read_file(outputs_ / "out"),
          .err = read_file(outputs_ / "err")};
}

}  // namespace perfmill::test
