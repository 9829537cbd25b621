#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>

#include "options.hpp"
#include "perfmill/output.hpp"
#include "perfmill/recordings.hpp"

namespace perfmill::cli {

enum class Status : std::uint8_t { done, failed, usage, damaged, check_failed };

/// What all commands share: the input, the number of threads, and what is said about the recording.
class Session {
 public:
  Session() = default;
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  /// Waits for the pager, if there is one.
  ~Session();

  void declare(Options& options);

  /// Opens it on first use.
  const Recording& recording();
  /// All that are named, for a command that has called take_several_inputs(). Opens them on first use.
  const Recordings& recordings();
  /// recording() for a command that makes several passes: a pipe is copied first.
  const Recording& rereadable_recording();
  /// One of several to compare, which is opened with the same options, and whose damage is told too.
  const Recording& further_recording(const std::string& path);
  /// The path of the first, as it was given. If none was, `-` for a recording on standard input, or else `perf.data`.
  const std::string& input();
  bool names_input() const { return !input_options_.empty() || !input_arguments_.empty(); }
  bool names_several() const { return input_options_.size() + input_arguments_.size() > 1; }
  /// Tells, before the first is opened, of a path that is for something else. It may be that of standard input.
  void set_aside(const std::string& path);
  /// For a command with two operands: where -i stands for the first, what was taken for that is the second.
  std::optional<std::string> take_operand_beside_input();
  /// Before the first is opened: the letters that count unless --itrace is given.
  void prefer_itrace(const std::string& letters) {
    if (open_options_.itrace.empty()) open_options_.itrace = letters;
  }
  unsigned threads() const { return threads_; }

  /// Damage is then still told, but does not show in the status.
  void expect_damage() { expects_damage_ = true; }
  /// The status then says so, unless there is damage to tell of.
  void fail_check() { outcome_ = Status::check_failed; }
  /// Also for a command that has failed, as such a trace may be why it found no samples.
  void tell_of_undecoded_traces() const;
  /// Tells of any damage, and of such traces.
  Status finish() const;

 private:
  Recording open(const std::string& path);
  void prepare_to_open(const std::string& path);
  Recording open_input(const std::string& path);

  std::vector<std::string> input_options_;
  std::vector<std::string> input_arguments_;
  std::optional<std::string> input_;
  bool may_take_standard_input_ = true;
  unsigned threads_ = 0;
  OpenOptions open_options_;
  bool shuns_pager_ = false;
  bool ignores_traces_ = false;
  bool expects_damage_ = false;
  Status outcome_ = Status::done;
  std::optional<Recording> recording_;
  std::optional<Recordings> recordings_;
  std::deque<Recording> further_recordings_;
};

/// Lets the operand and `-i` be given any number of times.
void take_several_inputs(Options& options);

/// Declares `--json`.
class FormatOption {
 public:
  void declare(Options& options, const std::string& help = "Write JSON") { options.flag("--json", is_json_, help); }
  TextFormat get() const { return is_json_ ? TextFormat::json : TextFormat::readable; }

 private:
  bool is_json_ = false;
};

/// $TMPDIR, or else the library's default.
std::string temp_directory();

}  // namespace perfmill::cli
