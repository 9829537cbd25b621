#include "options.hpp"

#include <algorithm>

#include "words.hpp"

namespace perfmill::cli {

std::vector<std::string> Option::names() const {
  std::vector<std::string> names = split(declared, ',');
  for (std::string& name : names) std::erase(name, '!');
  return names;
}

void Options::flag(const std::string& names, bool& target, const std::string& help) {
  all_.push_back({.declared = names, .help = help, .heading = heading_, .flag = &target});
}

void Options::text(const std::string& names, const std::string& what, std::optional<std::string>& target,
                   const std::string& help) {
  const auto take = [&target](const std::string& text) { target = text; };
  all_.push_back({.declared = names, .what = what, .help = help, .heading = heading_, .take = take});
}

void Options::value(const std::string& names, const std::string& what,
                    const std::function<void(const std::string&)>& take, const std::string& help,
                    const std::vector<std::string>& choices) {
  all_.push_back({.declared = names,
                  .what = what,
                  .help = help,
                  .heading = heading_,
                  .choices = choices,
                  .take = take,
                  .is_repeatable = true});
}

void Options::signed_list(const std::string& names, const std::string& what,
                          const std::function<void(const std::string&)>& take, const std::string& help,
                          const std::vector<std::string>& choices) {
  value(names, what, take, help, choices);
  all_.back().is_signed_list = true;
}

void Options::optional_value(const std::string& names, const std::string& what,
                             const std::function<void(const std::string&)>& take, const std::string& help,
                             const std::vector<std::string>& choices,
                             const std::function<bool(std::string_view)>& is_value) {
  value(names, what, take, help, choices);
  all_.back().is_value = is_value;
}

void Options::refuse(const std::string& names, const std::string& why) {
  for (const std::string& name : split(names, ' ')) {
    const std::string message = "perf's " + split(name, ',').back() + " is not supported: " + why;
    all_.push_back({.declared = name, .take = [message](const std::string& /*value*/) { throw UsageError(message); }});
  }
}

const Option* Options::find(const std::string& name) const {
  const auto has_name = [&name](const Option& option) { return std::ranges::count(option.names(), name) != 0; };
  const auto found = std::ranges::find_if(all_, has_name);
  return found != all_.end() ? &*found : nullptr;
}

bool Options::was_given(const std::string& name) const {
  const Option* const option = find(name);
  return option != nullptr && option->was_given;
}

}  // namespace perfmill::cli
