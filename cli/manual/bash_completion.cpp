#include "../words.hpp"
#include "manual.hpp"

namespace perfmill::cli {
namespace {

/// It needs nothing of the package bash-completion.
constexpr std::string_view kStart = R"(# bash completion for perfmill, from `perfmill --generate bash`.

# Completes the last item of a list with commas.
_perfmill_offer() {
  local done=${2%"${2##*,}"}
  mapfile -t COMPREPLY < <(compgen -P "$done" -W "$1" -- "${2##*,}")
}

_perfmill() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD - 1]} options
  # bash makes three words of --option=value.
  if [[ $word == = ]]; then
    word=
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD - 2]}
  fi
  COMPREPLY=()
)";

constexpr std::string_view kEnd = R"(    *) return ;;
  esac
  if [[ $word == -* ]]; then
    _perfmill_offer "$options" "$word"
  else
    compopt -o default
  fi
}

complete -F _perfmill perfmill
)";

std::string offer(const std::vector<std::string>& words) {
  return "_perfmill_offer '" + join(words, " ") + "' \"$word\"";
}

std::string bash_action(const Option& option) {
  if (option.what == "FILE") return "compopt -o default; return";
  if (option.what == "DIR") return "compopt -o dirnames; return";
  return option.choices.empty() ? "return" : offer(option.choices) + "; return";
}

}  // namespace

std::string bash_completion(std::span<const CommandPage> pages) {
  std::vector<std::string> commands{"help"};
  std::string cases;
  for (const CommandPage& page : pages) {
    cases += "    *:" + commands.emplace_back(page.about.name) + ")\n      case $before in\n";
    for (const Option* const option : page.offered()) {
      if (!option->what.empty())
        cases += "        " + join(option->names(), " | ") + ") " + bash_action(*option) + " ;;\n";
    }
    cases += "      esac\n      options='" + join(page.option_names(), " ") + "'\n      ;;\n";
  }
  std::string out = std::string(kStart) + "  case $COMP_CWORD:${COMP_WORDS[1]} in\n";
  out += "    1:-*) " + offer({"--help", "--version", "--generate"}) + "; return ;;\n";
  out += "    1:* | 2:help | 2:--help) " + offer(commands) + "; return ;;\n";
  out += "    2:--generate) " + offer(generated_kinds()) + "; return ;;\n";
  return out + cases + std::string(kEnd);
}

}  // namespace perfmill::cli
