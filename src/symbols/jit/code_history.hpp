#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace perfmill::symbols {

/// A part of one of JitCode's pools. A file has less than 2 GiB, so 32 bits will do.
struct Extent {
  std::uint32_t start = 0;
  std::uint32_t size = 0;
};

struct JitLine {
  std::uint64_t offset = 0;  ///< In the function. The line goes on until the next one's.
  std::uint32_t line = 0;
  Extent file;
};

struct JitFunction {
  Extent name;
  Extent lines;  ///< By offset.
  Extent eh_frame;
  Extent load_record;  ///< In the jitdump. Its code is read from there when it is needed.
};

/// A function's taking of an address range, which it keeps until another takes it.
struct Placement {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  std::uint64_t time = 0;
  std::size_t function = 0;  ///< An index into JitCode::functions.
};

/// What a map file or a jitdump says.
struct JitCode {
  Extent add_text(std::string_view text);
  std::string_view text_of(Extent extent) const { return std::string_view(texts).substr(extent.start, extent.size); }
  std::span<const JitLine> lines_of(const JitFunction& function) const {
    return std::span(lines).subspan(function.lines.start, function.lines.size);
  }

  std::vector<JitFunction> functions;
  std::vector<Placement> placements;
  std::vector<JitLine> lines;
  std::string texts;  ///< Names, paths and unwind rules.
};

/// Tells what was at an address, in logarithmic time however the placements overlap.
class CodeHistory {
 public:
  /// Of placements with one time, the later in the list is the newer.
  explicit CodeHistory(JitCode code);

  const JitCode& code() const { return code_; }
  const JitFunction& function_of(const Placement& placement) const { return code_.functions[placement.function]; }
  std::string_view name_of(const Placement& placement) const { return code_.text_of(function_of(placement).name); }
  /// The bytes of memory that it takes.
  std::size_t footprint() const;

  /// The newest placement over the address that was made by then; or null.
  const Placement* at(std::uint64_t address, std::uint64_t time) const;
  /// The newest placement over the address, if all that it ever had are of one name; or null.
  const Placement* undisputed(std::uint64_t address) const;
  /// The placement over the address, if it had only one; or null.
  const Placement* sole(std::uint64_t address) const;

 private:
  std::size_t leaf_of(std::uint64_t address) const;
  std::vector<std::size_t> collect_bounds();
  void fill_nodes(std::span<const std::size_t> leaves);
  void mark_disputed_nodes();
  bool have_one_name(std::size_t left, std::size_t right) const;

  JitCode code_;  ///< Its placements are sorted by time.
  // A segment tree, whose leaves are the ranges between neighbouring bounds. Node n is the parent of 2n and 2n + 1, and
  // lists the placements that cover it but not its parent, oldest first.
  std::vector<std::uint64_t> bounds_;
  std::vector<std::size_t> list_starts_;  ///< In `lists_`, by node.
  std::vector<std::uint32_t> lists_;
  std::vector<bool> is_disputed_;  ///< By node: its list has several names.
};

}  // namespace perfmill::symbols
