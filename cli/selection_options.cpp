#include "selection_options.hpp"

#include "perfmill/error.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

/// The commas between a pair of `brackets`, as in `cpu-clock/call-graph=fp,period=9/`, are part of their item.
std::vector<std::string> items_of(const std::string& list, char bracket = '\0') {
  std::vector<std::string> items;
  for (std::size_t begin = 0, at = 0; at <= list.size(); ++at) {
    if (at == list.size() || list[at] == ',') {
      if (at == begin) throw UsageError("'" + list + "' has an empty item");
      items.push_back(list.substr(begin, at - begin));
      begin = at + 1;
    } else if (list[at] == bracket && list.find(bracket, at + 1) != std::string::npos) {
      at = list.find(bracket, at + 1);
    }
  }
  return items;
}

void add_ids(const std::string& list, std::vector<std::int32_t>& ids) {
  for (const std::string& item : items_of(list)) {
    ids.push_back(parse_number<std::int32_t>(item, "a number of a process or thread"));
  }
}

void add_cpus(const std::string& list, CpuSet& cpus) {
  CpuSet more;
  try {
    more = CpuSet::parse(list);
  } catch (const Error&) {
    // Told below, in the user's terms.
  }
  if (more.empty()) throw UsageError("'" + list + "' is not a list of CPUs, such as 0-3,8");
  for (const std::uint32_t cpu : more.cpus()) cpus.insert(cpu, cpu);
}

}  // namespace

void add_names(const std::string& list, std::vector<std::string>& names, char bracket) {
  for (std::string& item : items_of(list, bracket)) {
    if (item.starts_with("file://"))
      throw UsageError("perf's file:// lists are not supported; give the names themselves");
    names.push_back(std::move(item));
  }
}

void add_function_names(const std::string& list, std::vector<std::string>& names) {
  std::vector<std::string> pieces;
  add_names(list, pieces);
  for (const std::string& piece : pieces) {
    // A demangled name has a space after each of its commas.
    const bool is_first = &piece == pieces.data();
    const bool follows_argument =
        !is_first && piece.starts_with(' ') && names.back().find_first_of("(<") != std::string::npos;
    if (follows_argument || (!is_first && names.back().ends_with("operator") && piece.starts_with('('))) {
      names.back() += ',' + piece;
    } else {
      names.push_back(piece);
    }
  }
}

void declare_selection(Options& options, Selection& selection) {
  using Text = const std::string&;
  const Options::Heading heading(options, "Selection");
  const auto take_times = [&selection](Text text) {
    if (text.find(':') != std::string::npos) {
      throw UsageError("perf's times for each file are not supported; `perfmill filter --time` cuts each by itself");
    }
    selection.add_times(text);
  };
  options.value(
      "--time", "RANGES", take_times,
      "Only the samples in these times: START,STOP in seconds, with spaces between ranges, or percentages such as "
      "0%-10%,30%-40% and 10%/2 (the second tenth)");
  options.value(
      "--pid", "PID,...", [&selection](Text list) { add_ids(list, selection.pids); }, "Only those of these processes");
  options.value(
      "--tid", "TID,...", [&selection](Text list) { add_ids(list, selection.tids); }, "Only those of these threads");
  options.value(
      "-c,--comms,--comm", "NAME,...", [&selection](Text list) { add_names(list, selection.comms); },
      "Only those of threads that had one of these names at the time");
  options.value(
      "-C,--cpu", "LIST", [&selection](Text list) { add_cpus(list, selection.cpus); },
      "Only those of these CPUs, such as 0-3,8");
  options.value(
      "--event", "NAME,...", [&selection](Text list) { add_names(list, selection.events, '/'); },
      "Only those of these events");
}

}  // namespace perfmill::cli
