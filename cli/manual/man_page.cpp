#include <algorithm>

#include "../words.hpp"
#include "manual.hpp"
#include "perfmill/version.hpp"

namespace perfmill::cli {
namespace {

constexpr std::string_view kDescription = R"(.SH SYNOPSIS
.B perfmill
.IR COMMAND " [" OPTION "...] [" FILE ]
.br
.B perfmill \-\-help
.RI [ COMMAND ]
.br
.B perfmill \-\-version
.br
.B perfmill \-\-generate
.BR man | bash | zsh
.SH DESCRIPTION
.I FILE
is a recording of
.BR perf\-record (1),
of simpleperf or of hiperf, whole or damaged.
Results go to standard output, and warnings to standard error.
An output file appears whole or not at all.
Where perf has a flag for the same thing, it is spelled the same.
)";

constexpr std::string_view kEnvironment = R"(.SH ENVIRONMENT
.TP
.BR PERFMILL_PAGER ", " PAGER
The pager for results on a terminal; less unless one is set. An empty value means none.
.TP
.B NO_COLOR
If it is set and not empty, messages have no colour.
.TP
.B TERM
If it is
.BR dumb ,
there is neither colour nor progress.
.TP
.B TMPDIR
Where piped input is copied, and records wait to be ordered; /tmp unless set.
.TP
.B PERF_BUILDID_DIR
perf's cache of binaries; \(ti/.debug unless set.
.TP
.B DEBUGINFOD_URLS
Servers to ask for debug files that are not found here. None is asked unless it is set.
.SH SEE ALSO
.BR perf (1),
.BR babeltrace2 (1),
and the manual in share/doc/perfmill/docs under the installation's prefix.
)";

/// So that roff takes none of it for a request, and what is copied from the page can be typed.
std::string roff_escaped(std::string_view text) {
  std::string out = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    switch (letter) {
      case '\\':
        out += "\\e";
        break;
      case '-':
        out += "\\-";
        break;
      case '\'':
        out += "\\(aq";
        break;
      case '`':
        out += "\\(ga";
        break;
      default:
        out += letter;
    }
  }
  return out;
}

std::string entries(const std::vector<const Option*>& options) {
  std::string out;
  for (const Option* const option : options) {
    std::vector<std::string> names = option->names();
    for (std::string& name : names) name = "\\fB" + roff_escaped(name) + "\\fR";
    out += ".TP\n" + join(names, ", ") + (option->what.empty() ? "" : " \\fI" + roff_escaped(option->what) + "\\fR");
    out += "\n" + roff_escaped(option->help) + ".\n";
  }
  return out;
}

std::string command_section(const CommandPage& page) {
  const Command::About& about = page.about;
  std::string out = ".SS \"perfmill " + about.name + " " + roff_escaped(about.operands) + "\"\n";
  out +=
      roff_escaped(about.summary) + ". It takes the shared options of: " + join(page.shared_headings(), ", ") + ".\n";
  out += ".PP\n.RS\n.EX\n" + roff_escaped(about.example) + "\n.EE\n.RE\n";
  return out + entries(page.offered_under(""));
}

}  // namespace

std::string man_page(std::span<const CommandPage> pages) {
  std::string out = ".TH PERFMILL 1 \"\" \"perfmill " PERFMILL_VERSION "\"\n.nh\n.ad l\n";
  out += ".SH NAME\nperfmill \\- " + std::string(kPurpose) + "\n" + std::string(kDescription) + ".SH COMMANDS\n";
  for (const CommandPage& page : pages) out += command_section(page);

  out += ".SH SHARED OPTIONS\n";
  std::vector<std::string> written;
  for (const CommandPage& page : pages) {
    for (const std::string& heading : page.shared_headings()) {
      if (std::ranges::count(written, heading) != 0) continue;
      out += ".SS " + written.emplace_back(heading) + "\n" + entries(page.offered_under(heading));
    }
  }

  out += ".SH EXIT STATUS\n";
  for (unsigned status = 0; const std::string_view meaning : kStatusMeanings) {
    out += ".TP\n.B " + std::to_string(status++) + "\n" + roff_escaped(meaning) + "\n";
  }
  return out + std::string(kEnvironment);
}

}  // namespace perfmill::cli
