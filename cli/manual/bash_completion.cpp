#include "../words.hpp"
#include "manual.hpp"

namespace perfmill::cli {
namespace {

/// It needs nothing of the package bash-completion.
constexpr std::string_view kStart = R"(# bash completion for perfmill, from `perfmill --generate bash`.

# _perfmill_offer WORDS TEXT completes the last item of a list with commas.
_perfmill_offer() {
  local item=${2##*[,\'\"]}
  mapfile -t COMPREPLY < <(compgen -P "${replaced%"$item"}" -W "$1" -- "$item")
}

# The same, for a list such as trace:+pid,-period.
_perfmill_offer_signed() {
  local item=${2##*[,:\'\"]}
  _perfmill_offer "$1" "${item#[+-]}"
}

# _perfmill_value OPTION TEXT completes the option's value, and fails if the option takes none.
_perfmill_value() {
  case ${COMP_WORDS[1]}:$1 in
)";

constexpr std::string_view kMiddle = R"(    *) return 1 ;;
  esac
  return 0
}

_perfmill() {
  # COMP_WORDS is also split at = and :, and bash replaces only what follows those.
  local replaced=$2 line=${COMP_LINE:0:COMP_POINT} word before options
  word=${line##* }
  line=${line%"$word"}
  line=${line%"${line##*[! ]}"}
  before=${line##* }
  COMPREPLY=()
  case $COMP_CWORD:${COMP_WORDS[1]} in
)";

constexpr std::string_view kEnd = R"(    *) return ;;
  esac
  case $word in
    --*=*) _perfmill_value "${word%%=*}" "${word#*=}" ;;
    --*) _perfmill_offer "$options" "$word" ;;
    -??*) _perfmill_value "$before" "$word" || _perfmill_value "${word:0:2}" "${word:2}" ;;
    -*) _perfmill_value "$before" "$word" || _perfmill_offer "$options" "$word" ;;
    *) _perfmill_value "$before" "$word" || compopt -o default ;;
  esac
}

complete -F _perfmill perfmill
)";

std::string offer(const std::vector<std::string>& words) {
  return "_perfmill_offer '" + join(words, " ") + "' \"$word\"; return ;;\n";
}

std::string bash_action(const Option& option) {
  if (option.what == "FILE") return "compopt -o default";
  if (option.what == "DIR") return "compopt -o dirnames";
  if (option.choices.empty()) return ":";
  const std::string function = option.is_signed_list ? "_perfmill_offer_signed" : "_perfmill_offer";
  return function + " '" + join(option.choices, " ") + "' \"$2\"";
}

std::string value_cases(const CommandPage& page) {
  std::string out;
  for (const Option* const option : page.offered()) {
    if (option->what.empty()) continue;
    std::vector<std::string> patterns = option->names();
    for (std::string& pattern : patterns) pattern.insert(0, page.about.name + ":");
    out += "    " + join(patterns, " | ") + ") " + bash_action(*option) + " ;;\n";
  }
  return out;
}

}  // namespace

std::string bash_completion(std::span<const CommandPage> pages) {
  std::string out(kStart);
  std::vector<std::string> commands{"help"};
  for (const CommandPage& page : pages) {
    commands.push_back(page.about.name);
    out += value_cases(page);
  }
  out += kMiddle;
  out += "    1:-*) " + offer({"--help", "--version", "--generate"});
  out += "    1:* | 2:help | 2:--help) " + offer(commands);
  out += "    2:--generate) " + offer(generated_kinds());
  for (const CommandPage& page : pages) {
    out += "    *:" + page.about.name + ") options='" + join(page.option_names(), " ") + "' ;;\n";
  }
  return out + std::string(kEnd);
}

}  // namespace perfmill::cli
