#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <thread>

#include "perfmill/recording.hpp"

namespace perfmill::cli {

/// A line on the terminal that shows how far long work has come. There is one, as there is one terminal.
class ProgressLine {
 public:
  static ProgressLine& get();

  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { end(); }

  /// Does nothing unless standard error is a terminal, or if the results go into a pipe, where a pager may show them.
  void start();
  void update(const ReadProgress& progress);
  /// Takes it off the screen, and keeps it off while the lock is held.
  [[nodiscard]] std::unique_lock<std::mutex> make_way();
  /// For good.
  void end();

 private:
  ProgressLine() = default;

  void tick();
  void erase();

  std::mutex mutex_;
  std::condition_variable ending_;
  bool has_ended_ = false;
  bool is_shown_ = false;
  std::optional<ReadProgress> latest_;  ///< Empty before a sweep over the input, and after it.
  std::thread ticker_;
};

}  // namespace perfmill::cli
