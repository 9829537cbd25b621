#include <algorithm>
#include <array>
#include <filesystem>
#include <new>
#include <span>

#include "command.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "manual/manual.hpp"
#include "parser.hpp"
#include "perfmill/version.hpp"
#include "progress.hpp"
#include "session.hpp"
#include "signals.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

struct Counterpart {
  std::string_view of_perf;
  std::string_view advice;
};

constexpr std::array kCounterparts{
    Counterpart{"record", "perfmill only reads what `perf record` wrote"},
    Counterpart{"data", "`perf data convert` is `perfmill convert`"},
    Counterpart{"archive", "`perfmill pack` writes a recording that has its names"},
    Counterpart{"sched", "`perfmill latency` shows waits and wakers"},
    Counterpart{"trace", "`perfmill latency --kind syscall` sums system calls, and `perfmill script` lists them"},
    Counterpart{"lock", "`perfmill latency --kind lock` shows contention"},
    Counterpart{"c2c", "`perf c2c report` is `perfmill report --memory --sort cacheline`"},
    Counterpart{"evlist", "`perfmill info` lists the events"},
    Counterpart{"buildid-list", "`perfmill info` lists the build ids"},
    Counterpart{"mem", "`perf mem report` is `perfmill report --memory`"},
};

std::string advice_on_command(const std::string& typed, const Commands& commands) {
  const auto* const counterpart = std::ranges::find(kCounterparts, typed, &Counterpart::of_perf);
  if (counterpart != kCounterparts.end()) return "; " + std::string(counterpart->advice);
  std::vector<std::string> names{"--help", "--version", "--generate"};
  for (const auto& command : commands) names.push_back(command->about().name);
  std::error_code ignored;
  if (const auto meant = nearest(typed == "-V" ? "--version" : typed.substr(0, typed.find('=')), names))
    return "; did you mean '" + *meant + "'?";
  const bool is_early = typed.starts_with('-') || std::filesystem::exists(typed, ignored);
  return is_early ? "; the command comes first, as in `perfmill report FILE`" : "";
}

Command& find_command(const std::string& typed, const Commands& commands) {
  for (const auto& command : commands) {
    if (command->about().name == typed) return *command;
  }
  throw UsageError("'" + typed + "' is not a command" + advice_on_command(typed, commands));
}

[[noreturn]] void refuse(const std::vector<std::string>& unexpected, const CommandPage& page) {
  // A mistyped option's value is unexpected too, and may push the recording out of its place.
  const auto is_option = [](const std::string& text) { return text.size() > 1 && text[0] == '-'; };
  const auto option = std::ranges::find_if(unexpected, is_option);
  if (option == unexpected.end() || *option == "--")
    throw UsageError("'" + unexpected.back() + "' is one argument too many");
  const std::string typed = option->substr(0, option->find('='));
  const auto meant = nearest(typed, page.option_names());
  throw UsageError(page.about.name + " has no option " + typed + (meant ? "; did you mean " + *meant + "?" : ""));
}

bool asks_for_help(std::string_view word) { return word == "-h" || word == "--help" || word == "help"; }

CommandPage page_of(Command& command, Session& session) {
  CommandPage page{command.about()};
  session.declare(page.options);
  command.declare(page.options);
  return page;
}

std::vector<CommandPage> pages_of(const Commands& commands, Session& session) {
  std::vector<CommandPage> pages;
  for (const auto& command : commands) pages.push_back(page_of(*command, session));
  return pages;
}

std::string generate(std::span<const char* const> arguments, std::span<const CommandPage> pages) {
  if (arguments.size() != 1) throw UsageError("--generate takes one of " + join(generated_kinds(), ", "));
  return std::array{man_page, bash_completion, zsh_completion}[parse_choice(arguments[0], generated_kinds())](pages);
}

/// The command that was chosen, with its options and the session's filled in; null if help was asked for and given.
Command* parse_command_line(std::span<const char* const> arguments, const Commands& commands, Session& session) {
  if (arguments.empty()) throw UsageError("a command is needed");
  const std::string first = arguments.front();
  const std::span<const char* const> rest = arguments.subspan(1);
  if (first == "--version") {
    print("perfmill " PERFMILL_VERSION "\n");
  } else if (first == "--generate") {
    print(generate(rest, pages_of(commands, session)));
  } else if (asks_for_help(first)) {
    print(rest.empty() || asks_for_help(rest[0]) ? overview(pages_of(commands, session))
                                                 : help(page_of(find_command(rest[0], commands), session)));
  } else {
    Command& command = find_command(first, commands);
    CommandPage page = page_of(command, session);
    const Parsed parsed = parse_options(rest, page.options);
    if (!parsed.unexpected.empty()) refuse(parsed.unexpected, page);
    if (!parsed.wants_help) {
      command.check(page.options);
      return &command;
    }
    print(help(page));
  }
  return nullptr;
}

Status run(std::span<const char* const> arguments) {
  try {
    Commands commands;
    for (const auto make : {info_command, stats_command, doctor_command, dump_command, script_command, report_command,
                            annotate_command, diff_command, latency_command, flamegraph_command, convert_command,
                            repair_command, filter_command, pack_command}) {
      commands.push_back(make());
    }
    Session session;
    try {
      if (Command* const command = parse_command_line(arguments, commands, session)) command->run(session);
    } catch (const std::runtime_error&) {
      session.tell_of_undecoded_traces();
      throw;
    }
    return session.finish();
  } catch (const UsageError& error) {
    complain(std::string(error.what()) + " (see --help)");
    return Status::usage;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::cancelled && !output_was_closed()) complain(error.what());
  } catch (const std::bad_alloc&) {
    complain("out of memory");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return Status::failed;
}

}  // namespace
}  // namespace perfmill::cli

int main(int argc, char** argv) {
  using perfmill::cli::Status;
  perfmill::cli::catch_signals();
  const Status status = perfmill::cli::run({argv + (argc > 0 ? 1 : 0), argv + argc});
  perfmill::cli::ProgressLine::get().end();
  if (status == Status::failed) perfmill::cli::end_by_caught_signal();
  return static_cast<int>(status);
}
