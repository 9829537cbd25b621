#include "command_line.hpp"

#include <CLI/CLI.hpp>

#include "perfmill/version.hpp"
#include "session.hpp"

namespace perfmill::cli {

void Options::flag(const std::string& names, bool& target, const std::string& help) {
  app_.add_flag(names, target, help);
}

void Options::text(const std::string& names, const std::string& what, std::optional<std::string>& target,
                   const std::string& help) {
  const auto take = [&target](const std::string& text) { target = text; };
  app_.add_option_function<std::string>(names, take, help)->type_name(what);
}

void Options::value(const std::string& names, const std::string& what,
                    const std::function<void(const std::string&)>& take, const std::string& help) {
  const auto take_each = [take, names](const CLI::results_t& values) {
    try {
      for (const std::string& text : values) take(text);
    } catch (const std::runtime_error& error) {
      throw UsageError(names.substr(names.rfind(',') + 1) + ": " + error.what());
    }
    return true;
  };
  app_.add_option(names, take_each, help)->type_name(what)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

void Options::refuse(const std::string& names, const std::string& why) {
  for (const std::string& name : CLI::detail::split(names, ' ')) {
    const auto complain = [name, why](const CLI::results_t& /*values*/) -> bool {
      throw UsageError("perf's " + name.substr(name.rfind(',') + 1) + " is not supported: " + why);
    };
    app_.add_option(name, complain)->expected(0, 1)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->group("");
  }
}

bool Options::was_given(const std::string& name) const { return app_.count(name) != 0; }

Command* parse_command_line(int argc, const char* const* argv, const Commands& commands, Session& session) {
  CLI::App app("Reads Linux perf.data recordings, and turns them into traces, text and tables.", "perfmill");
  app.set_version_flag("--version", "perfmill " PERFMILL_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Exit status: 0 done, 1 failed, 2 wrong usage, 3 done but the recording is unfinished or damaged.");
  Command* chosen = nullptr;
  for (const auto& command : commands) {
    const Command::About about = command->about();
    CLI::App* const subcommand = app.add_subcommand(about.name, about.summary);
    subcommand->group("Commands")->footer("Example:\n  " + about.example);
    subcommand->callback([&, subcommand] {
      command->check(Options(*subcommand));
      chosen = command.get();
    });
    Options options(*subcommand);
    session.declare(options);
    command->declare(options);
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return nullptr;
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  if (chosen == nullptr) throw UsageError("a command is needed");
  return chosen;
}

}  // namespace perfmill::cli
