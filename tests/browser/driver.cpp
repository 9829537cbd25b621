#include "browser/driver.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <stdexcept>

namespace perfmill::test {

BrowserProcess::BrowserProcess(std::vector<std::string> words, const char* variable, int socket) {
  if (const char* const chosen = std::getenv(variable)) words[0] = chosen;
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int descriptor : {3, 4}) {
    if (socket != -1) posix_spawn_file_actions_adddup2(&actions, socket, descriptor);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  const int failure = posix_spawnp(&pid_, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::runtime_error("cannot start " + words[0] + "; `scripts/setup test` installs it");
}

BrowserProcess::~BrowserProcess() {
  ::kill(-pid_, SIGKILL);
  ::waitpid(pid_, nullptr, 0);
}

bool BrowserProcess::has_ended() const {
  siginfo_t end{};
  return ::waitid(P_PID, pid_, &end, WEXITED | WNOWAIT | WNOHANG) != 0 || end.si_pid != 0;
}

void BrowserProcess::await_end() const {
  siginfo_t end{};
  ::waitid(P_PID, pid_, &end, WEXITED | WNOWAIT);
}

}  // namespace perfmill::test
