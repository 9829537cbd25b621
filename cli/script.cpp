#include "perfmill/script.hpp"

#include <unistd.h>

#include <algorithm>

#include "commands.hpp"
#include "console.hpp"
#include "selection_options.hpp"
#include "session.hpp"
#include "symbol_options.hpp"
#include "warnings.hpp"

namespace perfmill::cli {
namespace {

void declare_records(Options& options, ScriptRecords& records) {
  options.flag("--show-task-events", records.tasks, "Show COMM, FORK and EXIT records");
  options.flag("--show-mmap-events", records.mmaps, "Show mappings");
  options.flag("--show-switch-events", records.switches, "Show context switches");
  options.flag("--show-namespace-events", records.namespaces, "Show namespaces");
  options.flag("--show-cgroup-events", records.cgroups, "Show cgroups");
  options.flag("--show-lost-events", records.lost, "Show LOST records");
  options.flag("--show-bpf-events", records.bpf, "Show KSYMBOL and BPF_EVENT records");
  options.flag("--show-text-poke-events", records.text_pokes, "Show changes to the kernel's code");
  options.flag("--show-round-events", records.rounds, "Show FINISHED_ROUND records, and keep the file's order");
}

void refuse_the_rest(Options& options) {
  options.refuse("--call-trace --call-ret-trace --insn-trace --xed --graph-function --max-blocks",
                 "traces of instructions are not decoded");
  options.refuse("-s,--script -g,--gen-script -l,--list --dlfilter --dlarg --list-dlfilters",
                 "scripts and plugins are not run; they can read `perfmill dump --json`");
  options.refuse("-D,--dump-raw-trace --dump-unsorted-raw-trace --no-merge-callchains",
                 "`perfmill dump` shows the records as they are stored");
  options.refuse("-I,--show-info", "`perfmill info` shows all of the header");
  options.refuse("-d,--debug-mode", "`perfmill stats` tells of loss and damage");
  options.refuse("-a,--all-cpus", "perfmill does not record");
  options.refuse("--per-event-dump", "choose an event with --event");
  options.refuse("--switch-on --switch-off --show-on-off-events", "choose a span with --time");
  options.refuse("--guest-code --guestkallsyms --guestmodules --guestmount --guestvmlinux",
                 "guests' samples are left out");
  options.refuse("--addr2line --unwind-style", "perfmill reads DWARF itself");
  options.refuse("-L,--Latency -v,--verbose --addr-range --demangle-kernel --show-kernel-path --stitch-lbr --stop-bt",
                 "there is no counterpart");
}

class Script : public Command {
 public:
  About about() const override {
    return {"script", "Show the samples as `perf script` does",
            "perfmill script -F +pid perf.data | inferno-collapse-perf"};
  }

  void declare(Options& options) override {
    using Text = const std::string&;
    const auto take_fields = [this](Text list) {
      script_.fields.push_back(list);
      check_script_fields(script_.fields);
    };
    options.signed_list("-F,--fields", "[CLASS:]FIELD,...", take_fields,
                        "The fields to show; with + and -, to add and remove", script_field_names());
    options.flag("--ns", script_.nanoseconds, "Show times to the nanosecond");
    options.flag("--reltime", from_first_line_, "Count times from the first line");
    options.flag("--deltatime", from_previous_line_, "Count times from the line before");
    options.flag("-G,--hide-call-graph", hides_callchains_, "Show each sample's own address instead of its stack");
    options.flag("--full-source-path", script_.full_source_paths, "Show the directories of source files");
    options.flag("--header", has_header_, "Start with comments on the machine and the events");
    options.flag("--header-only", has_only_header_, "Show only those comments");
    declare_records(options, script_.records);
    declare_selection(options, script_.selection);
    options.value(
        "--dsos", "BINARY,...", [this](Text list) { add_names(list, script_.only_binaries); },
        "Only those in these binaries, by path or file name");
    options.value(
        "-S,--symbols", "SYMBOL,...", [this](Text list) { add_function_names(list, script_.only_symbols); },
        "Only those in these symbols, or at these hexadecimal addresses");
    symbols_.declare(options);
    options.flag("-f,--force,--merge-callchains", is_without_effect_, "Taken for perf's sake: it is always so");
    refuse_the_rest(options);
  }

  void run(Session& session) override {
    if (from_first_line_ && from_previous_line_) throw UsageError("--reltime and --deltatime exclude each other");
    if (from_first_line_) script_.time = ScriptTime::first_line;
    if (from_previous_line_) script_.time = ScriptTime::previous_line;
    script_.callchains = !hides_callchains_;
    script_.escape = ::isatty(STDOUT_FILENO) != 0;
    script_.symbols = symbols_.get();
    script_.threads = session.threads();

    if (has_header_ || has_only_header_) write_script_header(session.recording(), print);
    if (!has_only_header_) tell(warnings_of(write_script(session.recording(), script_, print)));
  }

 private:
  ScriptOptions script_;
  SymbolFlags symbols_;
  bool from_first_line_ = false;
  bool from_previous_line_ = false;
  bool hides_callchains_ = false;
  bool has_header_ = false;
  bool has_only_header_ = false;
  bool is_without_effect_ = false;
};

}  // namespace

std::unique_ptr<Command> script_command() { return std::make_unique<Script>(); }

}  // namespace perfmill::cli
