#include "session.hpp"

#include <unistd.h>

#include <algorithm>
#include <set>
#include <utility>

#include "console.hpp"
#include "damage.hpp"
#include "pager.hpp"
#include "piped_input.hpp"
#include "progress.hpp"
#include "signals.hpp"
#include "warnings.hpp"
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
  const auto declare_input = [&options](const std::string& names, std::vector<std::string>& paths,
                                        const std::string& help) {
    options.value(
        names, "FILE", [&paths](const std::string& path) { paths.push_back(path); }, help);
    options.all().back().is_repeatable = false;
  };
  declare_input("file", input_arguments_, "The recording");
  declare_input("-i,--input", input_options_,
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
  const auto take_letters = [this](const std::string& letters) {
    check_itrace(letters);
    open_options_.itrace = letters;
  };
  options.optional_value("--itrace", "LETTERS", take_letters,
                         "The samples to make of an Arm SPE trace, by perf's letters, such as M or i10i (default: all)",
                         {"fmtabMi1i", "M", "i1i", "bl"}, [](std::string_view /*next*/) { return false; });
  options.flag("--no-itrace", ignores_traces_, "Do not decode a hardware trace, and do not warn of it");
  options.flag("--no-pager", shuns_pager_, "Write straight to the terminal, not to $PERFMILL_PAGER, $PAGER or less");
}

const std::string& Session::input() {
  if (!input_options_.empty() && !input_arguments_.empty())
    throw UsageError("the recording is given twice, with and without -i");
  if (!input_ && names_input()) input_ = input_options_.empty() ? input_arguments_.front() : input_options_.front();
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
  if (input_options_.empty() || input_arguments_.empty()) return std::nullopt;
  return std::exchange(input_arguments_, {}).front();
}

Recording Session::open(const std::string& path) {
  Recording recording = open_input(path);
  // A pager would hold up a live producer, which then loses samples, and would share the terminal with its workload.
  if (shuns_pager_ || !recording.can_be_reread()) forbid_paging();
  page_output();
  return recording;
}

void Session::prepare_to_open(const std::string& path) {
  open_options_.decodes_trace = !ignores_traces_;
  open_options_.cancel = &stop_requested();
  open_options_.temp_directory = temp_directory();
  open_options_.on_progress = [](const ReadProgress& progress) { ProgressLine::get().update(progress); };
  if (path == "-" ? is_pipe(STDIN_FILENO) : is_pipe(path)) {
    outlast_the_producer();
    ProgressLine::get().end();  // The producer, or its workload, may be using the terminal.
  }
  ProgressLine::get().start();
  if (path == "-" && ::isatty(STDIN_FILENO) != 0) throw UsageError("standard input is a terminal, not a recording");
}

Recording Session::open_input(const std::string& path) {
  prepare_to_open(path);
  if (path != "-") return Recording::open(path, open_options_);
  return Recording::open_descriptor(STDIN_FILENO, open_options_);
}

const Recording& Session::recording() {
  if (input_options_.size() > 1) throw UsageError("--input is given twice");
  if (input_arguments_.size() > 1) throw UsageError("'" + input_arguments_.back() + "' is one argument too many");
  if (!recording_) tell_of_borrowing(recording_.emplace(open(input())));
  return *recording_;
}

const Recordings& Session::recordings() {
  if (recordings_) return *recordings_;
  if (!names_several()) return recordings_.emplace(recording());

  std::vector<std::string> paths = input_options_;
  paths.insert(paths.end(), input_arguments_.begin(), input_arguments_.end());
  for (std::string& path : paths) {
    prepare_to_open(path);
    if (path == "-") path = "/dev/stdin";
    if (shuns_pager_ || is_pipe(path)) forbid_paging();
  }
  recordings_ = Recordings::open(paths, open_options_);
  page_output();
  tell_of_left_out(*recordings_);
  const Recording first = recordings_->open_run(0);
  tell_of_borrowing(first);
  warn_of_unreadable_formats(first.metadata());
  return *recordings_;
}

const Recording& Session::rereadable_recording() {
  open_options_.spool = true;
  return recording();
}

const Recording& Session::further_recording(const std::string& path) {
  tell_of_borrowing(further_recordings_.emplace_back(open(path)));
  return further_recordings_.back();
}

void Session::tell_of_undecoded_traces() const {
  if (ignores_traces_) return;
  std::set<std::optional<AuxtraceKind>> kinds;
  if (recording_) {
    kinds.insert(recording_->undecoded_trace());
  } else if (recordings_) {
    for (const Recordings::Run& run : recordings_->runs()) kinds.insert(run.undecoded_trace);
  }
  for (const Recording& recording : further_recordings_) kinds.insert(recording.undecoded_trace());
  for (const std::optional<AuxtraceKind>& kind : kinds) {
    if (kind) tell(warnings_of(*kind));
  }
}

Status Session::finish() const {
  bool is_damaged = false;
  const auto tell_of = [&](const Recording& recording) {
    warn_of_unreadable_formats(recording.metadata());
    if (recording.is_complete()) return;
    warn_of_damage(recording);
    is_damaged = true;
  };
  if (recording_) {
    tell_of(*recording_);
  } else if (recordings_) {
    is_damaged = !std::ranges::all_of(recordings_->left_out(), &Recordings::LeftOut::is_duplicate);
    for (const Recordings::Run& run : recordings_->runs()) {
      warn_of_damage(run);
      is_damaged = is_damaged || !run.damage.empty();
    }
  }
  for (const Recording& recording : further_recordings_) tell_of(recording);
  tell_of_undecoded_traces();
  return is_damaged && !expects_damage_ ? Status::damaged : outcome_;
}

void take_several_inputs(Options& options) {
  for (Option& option : options.all()) {
    if (option.declared == "file" || option.declared == "-i,--input") option.is_repeatable = true;
  }
}

std::string temp_directory() {
  const std::string directory = environment_variable("TMPDIR");
  return directory.empty() ? OpenOptions().temp_directory : directory;
}

}  // namespace perfmill::cli
