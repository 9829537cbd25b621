#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "perfmill/output.hpp"
#include "perfmill/recording.hpp"
#include "perfmill/statistics.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill {

/// What the time column counts from.
enum class ScriptTime : std::uint8_t { clock, first_line, previous_line };

/// The records that get a line beside the samples, as by perf's `--show-*-events`.
struct ScriptRecords {
  bool tasks = false;  ///< COMM, FORK and EXIT.
  bool mmaps = false;
  bool switches = false;
  bool namespaces = false;
  bool cgroups = false;
  bool lost = false;
  bool bpf = false;  ///< KSYMBOL and BPF_EVENT.
  bool text_pokes = false;
  bool rounds = false;  ///< As in perf, all lines then come in file order.
};

/// They stand for `perf script`'s flags.
struct ScriptOptions {
  /// The arguments of perf's `-F`, in order, such as `+pid,-period` or `trace:time,trace`.
  std::vector<std::string> fields{};
  bool nanoseconds = false;  ///< `--ns`.
  ScriptTime time = ScriptTime::clock;
  bool callchains = true;          ///< False for `-G`.
  bool full_source_paths = false;  ///< `--full-source-path`.
  ScriptRecords records{};
  /// Spell text from the recording and its binaries as printable() does.
  bool escape = false;

  /// Of the samples as perf counts them.
  Selection selection{};
  /// Only the samples whose own address is in one of these binaries, by path or file name, and one of these symbols.
  /// A symbol in hexadecimal also stands for that address.
  std::vector<std::string> only_binaries{};
  std::vector<std::string> only_symbols{};

  /// `source_lines` is not heeded: the fields decide.
  SymbolOptions symbols{};
  /// 0 chooses by the number of CPUs. The output is the same for any number.
  unsigned threads = 0;
};

/// What a user should be told beside the text.
struct ScriptSummary {
  std::uint64_t guest_samples = 0;  ///< As in perf, they are left out.
  std::uint64_t late_records = 0;   ///< See Reader::late_records().
  /// Each tracepoint with samples whose print format is missing or did not compile: its name, and why in parentheses.
  std::vector<std::string> unprintable_formats;
  SymbolSummary symbols;
  Statistics statistics;
};

/// Those that ScriptOptions::fields can name.
std::vector<std::string> script_field_names();

/// Throws Error (invalid_argument) if ScriptOptions::fields would be wrong for any recording.
void check_script_fields(std::span<const std::string> fields);

/// Writes the text of `perf script`, in the layout of perf 7.2. Makes a pass of its own. Throws Error (unsupported) if
/// a field that was asked for by name is not recorded.
ScriptSummary write_script(const Recording& recording, const ScriptOptions& options, const Output& output);

/// Writes the comment lines of `perf script --header`.
void write_script_header(const Recording& recording, const Output& output);

}  // namespace perfmill
