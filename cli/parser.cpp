#include "parser.hpp"

#include <CLI/CLI.hpp>

namespace perfmill::cli {
namespace {

CLI::Option* bind(const Option& option, CLI::App& app) {
  if (option.flag != nullptr) return app.add_flag(option.declared, *option.flag);
  const auto take_each = [&option](const CLI::results_t& values) {
    if (option.is_refused()) option.take("");
    if (values.size() > 1 && !option.is_repeatable) throw UsageError(option.names().back() + " is given twice");
    try {
      for (const std::string& text : values) option.take(text);
    } catch (const std::runtime_error& error) {
      throw UsageError(option.names().back() + ": " + error.what());
    }
    return true;
  };
  CLI::Option* const bound = app.add_option(option.declared, take_each)->type_name(option.what);
  if (option.is_refused()) bound->expected(0, 1);
  if (option.is_operand() && option.is_repeatable) bound->expected(1, -1)->allow_extra_args();
  if (!option.is_operand()) bound->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  return bound;
}

/// Fills in the values that may be left out, and refuses what CLI11 would misread: it would take the next argument for
/// the value of `--output=`, and any value after a flag's `=`.
std::vector<std::string> with_all_values(std::span<const char* const> typed, const Options& options) {
  std::vector<std::string> arguments(typed.begin(), typed.end());
  for (auto next = arguments.begin(); next != arguments.end() && *next != "--";) {
    const std::string argument = *next++;
    const std::string name = argument.substr(0, argument.find('='));
    const Option* const option = name.starts_with('-') ? options.find(name) : nullptr;
    if (option == nullptr || option->is_refused()) continue;
    if (option->flag != nullptr) {
      if (name != argument) throw UsageError(name + " takes no value");
      continue;
    }
    if (name == argument && option->is_value && (next == arguments.end() || !option->is_value(*next))) {
      next = arguments.insert(next, option->choices.front());
    }
    if (name == argument ? next == arguments.end() : name.size() + 1 == argument.size()) {
      throw UsageError(name + " needs a value: " + option->what);
    }
    if (name == argument) ++next;
  }
  return arguments;
}

}  // namespace

Parsed parse_options(std::span<const char* const> arguments, Options& options) {
  const std::vector<std::string> complete = with_all_values(arguments, options);
  CLI::App app;
  std::vector<const CLI::Option*> bound;
  for (const Option& option : options.all()) bound.push_back(bind(option, app));
  try {
    app.parse(std::vector<std::string>(complete.rbegin(), complete.rend()));
  } catch (const CLI::CallForHelp&) {
    return {.wants_help = true};
  } catch (const CLI::ExtrasError&) {
    return {.unexpected = app.remaining()};
  } catch (const CLI::ParseError& error) {
    throw UsageError(error.what());
  }
  for (std::size_t index = 0; index < bound.size(); ++index) options.all()[index].was_given = !bound[index]->empty();
  return {};
}

}  // namespace perfmill::cli
