#include "session.hpp"

#include <unistd.h>

#include <utility>

#include "console.hpp"
#include "damage.hpp"
#include "pager.hpp"
#include "piped_input.hpp"
#include "progress.hpp"
#include "signals.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

unsigned parse_threads(const std::string& text) {
  constexpr unsigned kMostThreads = 256;
  const std::string what = "a number of threads up to " + std::to_string(kMostThreads);
  const auto count = parse_number<unsigned>(text, what);
  if (count > kMostThreads) throw UsageError("'" + text + "' is not " + what);
  return count;
}

auto path_into(std::string& target) {
  return [&target](const std::string& path) {
    if (path.empty() || !target.empty()) throw UsageError("it takes one path");
    target = path;
  };
}

}  // namespace

Session::~Session() { finish_paging(); }

void Session::declare(Options& options) {
  const Options::Heading heading(options, "Input");
  options.text("file", "FILE", input_argument_, "The recording");
  options.text("-i,--input", "FILE", input_option_,
               "The recording, which may also stand alone; - for standard input (default: one that is piped in, or "
               "else perf.data)");
  options.value(
      "-j,--threads", "N", [this](const std::string& text) { threads_ = parse_threads(text); },
      "Threads to work with (default: one for each CPU, up to 8)");
  options.flag("--strict", open_options_.strict, "Fail at the first damage, rather than read past it");
  options.value("--like", "FILE", path_into(open_options_.like),
                "Borrow missing event names and tracepoint formats from a recording of the same boot");
  options.value("--tracefs", "DIR", path_into(open_options_.tracefs),
                "Borrow missing tracepoint formats from a tracefs, such as /sys/kernel/tracing");
  options.flag("--no-pager", shuns_pager_, "Write straight to the terminal, not to $PERFMILL_PAGER, $PAGER or less");
}

const std::string& Session::input() {
  if (input_option_ && input_argument_) throw UsageError("the recording is given twice, with and without -i");
  if (!input_) input_ = input_option_ ? input_option_ : input_argument_;
  if (input_) return *input_;

  set_aside(open_options_.like);
  const StandardInput found = may_take_standard_input_ ? examine_standard_input() : StandardInput::other;
  if (found == StandardInput::doubtful) {
    note("no recording has come on standard input, so reading perf.data; name the input with `-i -` or `-i perf.data`");
  }
  return input_.emplace(found == StandardInput::recording ? "-" : "perf.data");
}

void Session::set_aside(const std::string& path) {
  if (names_standard_input(path)) may_take_standard_input_ = false;
}

std::optional<std::string> Session::take_operand_beside_input() {
  return input_option_ ? std::exchange(input_argument_, std::nullopt) : std::nullopt;
}

Recording Session::open(const std::string& path) {
  Recording recording = open_input(path);
  // A pager would hold up a live producer, which then loses samples, and would share the terminal with its workload.
  if (shuns_pager_ || !recording.can_be_reread()) forbid_paging();
  page_output();
  return recording;
}

Recording Session::open_input(const std::string& path) {
  open_options_.cancel = &stop_requested();
  open_options_.temp_directory = temp_directory();
  open_options_.on_progress = [](const ReadProgress& progress) { ProgressLine::get().update(progress); };
  if (path == "-" ? is_pipe(STDIN_FILENO) : is_pipe(path)) {
    outlast_the_producer();
    ProgressLine::get().end();  // The producer, or its workload, may be using the terminal.
  }
  ProgressLine::get().start();
  if (path != "-") return Recording::open(path, open_options_);
  if (::isatty(STDIN_FILENO) != 0) throw UsageError("standard input is a terminal, not a recording");
  return Recording::open_descriptor(STDIN_FILENO, open_options_);
}

const Recording& Session::recording() {
  if (!recording_) tell_of_borrowing(recording_.emplace(open(input())));
  return *recording_;
}

const Recording& Session::rereadable_recording() {
  open_options_.spool = true;
  return recording();
}

const Recording& Session::further_recording(const std::string& path) {
  tell_of_borrowing(further_recordings_.emplace_back(open(path)));
  return further_recordings_.back();
}

Status Session::finish() const {
  bool is_damaged = false;
  const auto tell = [&](const Recording& recording) {
    warn_of_unreadable_formats(recording.metadata());
    if (recording.is_complete()) return;
    warn_of_damage(recording);
    is_damaged = true;
  };
  if (recording_) tell(*recording_);
  for (const Recording& recording : further_recordings_) tell(recording);
  return is_damaged && !expects_damage_ ? Status::damaged : outcome_;
}

std::string temp_directory() {
  const std::string directory = environment_variable("TMPDIR");
  return directory.empty() ? OpenOptions().temp_directory : directory;
}

}  // namespace perfmill::cli
