#include "../words.hpp"
#include "manual.hpp"

namespace perfmill::cli {
namespace {

/// For a part of a specification that stands in single quotes.
std::string zsh_escaped(std::string_view text) {
  std::string out;
  for (const char letter : text) {
    if (letter == '[' || letter == ']' || letter == ':' || letter == '\\') out += '\\';
    out += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  }
  return out;
}

std::string zsh_action(const Option& option) {
  if (option.what == "FILE") return "_files";
  if (option.what == "DIR") return "_files -/";
  if (option.choices.empty()) return " ";
  const std::string choices = join(option.choices, " ");
  if (option.is_signed_list) return " _perfmill_signed " + choices;
  return option.what.ends_with(",...") ? "_sequence compadd - " + choices : "(" + choices + ")";
}

std::string specification(const Option& option, const std::string& name) {
  const std::string help = "[" + zsh_escaped(option.help) + "]";
  if (option.what.empty()) return "'" + name + help + "'";
  return (option.is_repeatable ? "'*" : "'") + name + (name.starts_with("--") ? "=" : "+") + help + ":" +
         zsh_escaped(option.what) + ":" + zsh_action(option) + "'";
}

std::string case_of(const CommandPage& page) {
  std::vector<std::string> lines{"_arguments -s -S", "'(- *)--help[Show the options and an example]'"};
  for (const Option* const option : page.offered()) {
    for (const std::string& name : option->names()) lines.push_back(specification(*option, name));
  }
  for (const Option& option : page.options.all()) {
    if (option.is_operand()) lines.emplace_back(option.is_repeatable ? "'*:recording:_files'" : "':recording:_files'");
  }
  return "  " + page.about.name + ")\n    " + join(lines, " \\\n      ") + "\n    ;;\n";
}

}  // namespace

std::string zsh_completion(std::span<const CommandPage> pages) {
  std::string out =
      "#compdef perfmill\n# From `perfmill --generate zsh`.\n\nlocal -a commands=(\n  'help:Show the options of a "
      "command'\n";
  for (const CommandPage& page : pages) out += "  '" + page.about.name + ":" + zsh_escaped(page.about.summary) + "'\n";
  out += R"()

# Completes the last item of a list such as trace:+pid,-period.
_perfmill_signed() {
  local expl
  compset -P '*[,:]'
  compset -P '[+-]'
  _wanted values expl item compadd -qS , -- "$@"
}

if ((CURRENT == 2)) && [[ $PREFIX == -* ]]; then
  compadd -- --help --version --generate
  return
elif ((CURRENT == 2)); then
  _describe command commands
  return
fi

shift words
((CURRENT--))
case $words[1] in
  help | --help) ((CURRENT == 2)) && _describe command commands ;;
)";
  out += "  --generate) ((CURRENT == 2)) && compadd " + join(generated_kinds(), " ") + " ;;\n";
  for (const CommandPage& page : pages) out += case_of(page);
  return out + "esac\n";
}

}  // namespace perfmill::cli
