#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/output.hpp"
#include "perfmill/profile.hpp"

namespace perfmill {

struct AnnotateOptions {
  Selection selection{};
  SymbolOptions symbols{};  ///< Lines are read whatever `source_lines` says.
  /// As reports show them, or whole, or without template arguments and parameters. Empty for all.
  std::vector<std::string> functions{};
  std::vector<std::string> binaries{};  ///< Paths or file names. Empty for all.
  /// Where a source file is now, given the path that the binary has for it. It is tried first.
  std::function<std::string(const std::string&)> map_source_path{};
  /// A source file is looked for in these under ever shorter ends of its path.
  std::vector<std::string> source_directories{};
  bool intel_syntax = false;  ///< For x86, instead of AT&T's.
  unsigned threads = 0;       ///< As in ProfileOptions.
};

/// The samples of one event at the addresses of one function. Two that share a name, such as two compilations by a
/// JIT, stay apart.
struct SampledFunction {
  Profile::Index event = 0;
  std::string name;    ///< Like `app+0x1a2b30` without a symbol; empty without an unwind entry too.
  std::string binary;  ///< As Profile::Binary::name.
  std::uint64_t samples = 0;
  std::uint64_t period = 0;
};

/// A function's instructions and source lines. Its tables refer to each other by index.
struct Annotation {
  using Index = Profile::Index;

  struct File {
    std::string path;       ///< As the binary has it.
    std::string read_from;  ///< Empty if it was not found.
    bool is_newer = false;  ///< Than the binary, so its lines may have moved.
  };
  struct Line {
    Index file = 0;
    std::uint32_t line = 0;
    std::optional<std::string> text;
    std::uint64_t samples = 0;
    std::uint64_t period = 0;
    std::uint64_t total_samples = 0;  ///< With those of the code that is inlined there.
    std::uint64_t total_period = 0;
  };
  /// Where instructions come from.
  struct Origin {
    Index line = Profile::kNone;
    std::string inlined_function;   ///< Empty for the function's own code.
    Index caller = Profile::kNone;  ///< For inlined code, the origin of its call.
  };
  /// What an instruction jumps to, calls, or addresses relative to itself.
  struct Target {
    std::uint64_t address = 0;
    std::string name;          ///< Empty if there is none, or if it is in this function.
    std::uint64_t offset = 0;  ///< From the start of what has that name.
  };
  struct Instruction {
    std::uint64_t address = 0;  ///< As objdump has it; for code without a file, as it ran.
    std::uint32_t size = 0;     ///< 0, with an empty text, for a sampled address whose code is not at hand.
    Index origin = Profile::kNone;
    std::string text;  ///< It ends with the address of its target, if it has one.
    std::optional<Target> target;
    std::uint64_t samples = 0;
    std::uint64_t period = 0;
  };

  SampledFunction function;
  std::uint64_t start = 0;
  std::vector<std::byte> code;            ///< From `start` on. Empty if it is not at hand, or cannot be decoded.
  std::vector<Instruction> instructions;  ///< By address. They have all of the function's samples.
  std::vector<Origin> origins;
  std::vector<Line> lines;  ///< By file and line.
  std::vector<File> files;
  std::vector<std::string> remarks;  ///< Clauses on why there is no code, or on what is doubtful about it.
};

/// Sums a recording's samples by address, and then annotates the functions that it is asked for. One thread at a time.
class Annotator {
 public:
  /// Makes a pass of its own. Throws Error (invalid_argument) if there are samples, but none in a function or binary
  /// that the options name; and Error (io) for a source directory that is none.
  explicit Annotator(const Recording& recording, const AnnotateOptions& options = {});
  /// Sums the runs as build_profile() does. Each build of a function is listed by itself.
  explicit Annotator(const Recordings& recordings, const AnnotateOptions& options = {});
  Annotator(Annotator&& other) noexcept;
  Annotator& operator=(Annotator&& other) noexcept;
  ~Annotator();

  /// It has the events and all that there is to warn of, but no stacks, threads or lines.
  const Profile& profile() const;
  /// Those that the options ask for: by event, and then the greatest period first.
  const std::vector<SampledFunction>& functions() const;
  /// Takes an index into functions().
  Annotation annotate(std::size_t function);

 private:
  class State;
  std::unique_ptr<State> state_;
};

struct AnnotationStyle {
  TextFormat format = TextFormat::readable;
  std::size_t limit = 0;       ///< The most functions of an event; 0 for all.
  double least_share = 0;      ///< Of its event's period, for a function to be shown.
  bool skips_missing = false;  ///< Functions with neither code nor lines are only summed, and do not count as shown.

  // The rest is for the readable form. JSON always has everything.
  bool source = true;
  bool instructions = true;
  bool folds = true;  ///< Cold stretches take one line each.
  bool bytes = false;
  bool full_paths = false;
  bool full_names = false;
  bool sample_counts = false;
  bool periods = false;
  bool shares_of_event = false;    ///< Rather than of the function.
  bool shares_of_samples = false;  ///< Rather than of the period.
};

void write_annotations(Annotator& annotator, const AnnotationStyle& style, const Output& output);

}  // namespace perfmill
