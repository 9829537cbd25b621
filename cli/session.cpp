#include "session.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "borrowing.hpp"
#include "console.hpp"
#include "perfmill/metadata.hpp"
#include "signals.hpp"

namespace perfmill::cli {
namespace {

unsigned parse_threads(const std::string& text) {
  constexpr unsigned kMostThreads = 256;
  unsigned count = 0;
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (failure != std::errc() || *end != '\0' || count > kMostThreads) {
    throw UsageError("'" + text + "' is not a number of threads up to " + std::to_string(kMostThreads));
  }
  return count;
}

auto path_into(std::string& target) {
  return [&target](const std::string& path) {
    if (path.empty() || !target.empty()) throw UsageError("it takes one path");
    target = path;
  };
}

/// Some shells make their pipes of sockets.
bool is_pipe(const std::string& input) {
  struct stat status {};
  const int result = input == "-" ? ::fstat(STDIN_FILENO, &status) : ::stat(input.c_str(), &status);
  return result == 0 && (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode));
}

std::string describe(const Damage& damage, const Recording& recording) {
  const std::string& file = recording.files()[damage.file];
  std::string text = (file.empty() ? "standard input" : file) + ": ";
  if (damage.kind != DamageKind::missing_file) text += "at offset " + std::to_string(damage.offset) + ", ";
  text += damage.message;
  return damage.skipped != 0 ? text + "; skipped " + counted(damage.skipped, "byte") : text;
}

/// In the order of the files, with one entry for all that has the same cause.
std::vector<Damage> folded(std::span<const Damage> all) {
  std::vector<Damage> sorted(all.begin(), all.end());
  std::ranges::stable_sort(sorted, {}, [](const Damage& damage) { return std::pair(damage.file, damage.offset); });
  std::vector<Damage> firsts;
  std::vector<std::uint64_t> repeats;
  for (const Damage& damage : sorted) {
    const auto first = std::ranges::find_if(
        firsts, [&](const Damage& known) { return known.file == damage.file && known.message == damage.message; });
    if (first == firsts.end()) {
      firsts.push_back(damage);
      repeats.push_back(0);
    } else {
      first->skipped += damage.skipped;
      ++repeats[first - firsts.begin()];
    }
  }
  for (std::size_t i = 0; i < firsts.size(); ++i) {
    if (repeats[i] != 0) firsts[i].message += "; so too in " + counted(repeats[i], "later place");
  }
  return firsts;
}

void warn_of_unreadable_formats(const Metadata& metadata) {
  if (!metadata.tracing_data || metadata.tracing_data->unreadable_formats.empty()) return;
  const std::vector<UnreadableFormat>& formats = metadata.tracing_data->unreadable_formats;
  const UnreadableFormat& first = formats.front();
  const std::string name = first.name.empty() ? "a tracepoint in " + first.system : first.system + ":" + first.name;
  const std::string others =
      formats.size() > 1 ? "; `perfmill info` lists " + counted(formats.size() - 1, "other such format") : "";
  warn("the format of " + name + " cannot be parsed (" + first.reason +
       "), so its samples have raw bytes instead of fields" + others);
}

void warn_of_damage(const Recording& recording) {
  constexpr std::size_t kMostLines = 10;
  const std::vector<Damage> damage = folded(recording.damage());
  const std::string kept = "; kept " + counted(recording.records_read(), "record");
  for (std::size_t i = 0; i < damage.size() && i < kMostLines; ++i) {
    warn(describe(damage[i], recording) + (i + 1 == damage.size() ? kept : ""));
  }
  if (damage.size() > kMostLines) {
    std::uint64_t skipped = 0;
    for (const Damage& rest : std::span(damage).subspan(kMostLines)) skipped += rest.skipped;
    warn("there is more damage further on; skipped " + counted(skipped, "byte") + " there" + kept + " in all");
  }
  suggest_borrowing(recording);
}

}  // namespace

void Session::declare(Options& options) {
  options.text("file", "FILE", input_argument_, "The recording: perf.data unless given, and - for standard input");
  options.text("-i,--input", "FILE", input_option_, "The same");
  options.value(
      "-j,--threads", "N", [this](const std::string& text) { threads_ = parse_threads(text); },
      "Threads to work with (default: one for each CPU, up to 8)");
  options.flag("--strict", open_options_.strict, "Fail at the first damage, rather than read past it");
  options.value("--like", "FILE", path_into(open_options_.like),
                "Borrow missing event names and tracepoint formats from a recording of the same boot");
  options.value("--tracefs", "DIR", path_into(open_options_.tracefs),
                "Borrow missing tracepoint formats from a tracefs, such as /sys/kernel/tracing");
}

std::string Session::input() const {
  if (input_option_ && input_argument_) throw UsageError("the recording is given twice, with and without -i");
  return input_option_.value_or(input_argument_.value_or("perf.data"));
}

Recording Session::open(const std::string& path) {
  open_options_.cancel = &stop_requested();
  open_options_.temp_directory = temp_directory();
  if (is_pipe(path)) outlast_the_producer();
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

const Recording& Session::second_recording(const std::string& path) {
  if (path == "-" && input() == "-") throw UsageError("only one recording can come from standard input");
  tell_of_borrowing(second_recording_.emplace(open(path)));
  return *second_recording_;
}

Status Session::finish() const {
  bool is_damaged = false;
  for (const std::optional<Recording>* const opened : {&recording_, &second_recording_}) {
    if (!opened->has_value()) continue;
    const Recording& recording = **opened;
    warn_of_unreadable_formats(recording.metadata());
    if (recording.is_complete()) continue;
    warn_of_damage(recording);
    is_damaged = true;
  }
  return is_damaged && !expects_damage_ ? Status::damaged : outcome_;
}

std::string temp_directory() {
  const char* const directory = std::getenv("TMPDIR");
  return directory != nullptr && *directory != '\0' ? directory : OpenOptions().temp_directory;
}

void warn_of_loss(const Loss& loss) {
  if (loss.total == 0) return;
  warn("the recording says that it lost " + counted(loss.total, "record") +
       " while it was made; `perfmill stats` tells whose, and when");
}

void warn_of_unattributed_samples(std::uint64_t count) {
  if (count != 0) warn("the event of " + counted(count, "sample") + " cannot be told");
}

void warn_of_late_records(std::uint64_t count) {
  if (count != 0) warn(counted(count, "record") + " came too late to be put in order");
}

}  // namespace perfmill::cli
