#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"
#include "support/process.hpp"

namespace perfmill::test {

/// `producer | perfmill ARGUMENTS` in a process group of its own, as a shell's job.
///
/// The producer holds the pipe open while send() writes to it. Like perf, it answers SIGINT, SIGTERM and SIGHUP with
/// some last records and then ends; without `last_words` it ignores them.
class Pipeline {
 public:
  explicit Pipeline(const std::vector<std::string>& arguments, std::string_view last_words = {});
  Pipeline(const Pipeline&) = delete;
  Pipeline& operator=(const Pipeline&) = delete;
  ~Pipeline();

  /// Returns when perfmill has taken the bytes from its pipe.
  void send(std::string_view bytes) const;
  void end_producer() const;
  void signal_all(int signal) const;

  /// These say whether the text appears, within a time that only a hang exceeds.
  bool comes_to_print(std::string_view text) const { return comes_to_hold("out", text); }
  bool comes_to_say(std::string_view text) const { return comes_to_hold("err", text); }
  /// Sends no more, and waits for the end of perfmill.
  Outcome outcome();

 private:
  bool comes_to_hold(std::string_view file, std::string_view text) const;

  TempDir outputs_;
  int input_ = -1;
  pid_t perfmill_ = 0;
  pid_t producer_ = 0;  ///< Leads the group.
};

}  // namespace perfmill::test
