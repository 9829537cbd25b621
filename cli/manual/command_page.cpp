#include <algorithm>

#include "manual.hpp"

namespace perfmill::cli {

std::vector<const Option*> CommandPage::offered() const {
  std::vector<const Option*> chosen;
  for (const Option& option : options.all()) {
    if (!option.is_operand() && !option.is_refused()) chosen.push_back(&option);
  }
  return chosen;
}

std::vector<const Option*> CommandPage::offered_under(std::string_view heading) const {
  std::vector<const Option*> chosen = offered();
  std::erase_if(chosen, [heading](const Option* option) { return option->heading != heading; });
  return chosen;
}

std::vector<std::string> CommandPage::option_names() const {
  std::vector<std::string> names{"--help"};
  for (const Option* const option : offered()) {
    for (std::string& name : option->names()) names.push_back(std::move(name));
  }
  return names;
}

std::vector<std::string> CommandPage::shared_headings() const {
  std::vector<std::string> headings;
  for (const Option* const option : offered()) {
    const std::string& heading = option->heading;
    if (!heading.empty() && std::ranges::count(headings, heading) == 0) headings.push_back(heading);
  }
  return headings;
}

}  // namespace perfmill::cli
