#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace perfmill::symbols {

struct JitLine {
  std::uint64_t offset = 0;  ///< In the function. The line goes on until the next one's.
  std::uint32_t line = 0;
  std::uint32_t file = 0;  ///< An index into JitFunction::files.
};

struct JitFunction {
  std::string name;
  std::vector<JitLine> lines;  ///< By offset.
  std::vector<std::string> files;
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
  std::vector<JitFunction> functions;
  std::vector<Placement> placements;
};

/// Tells what was at an address, in logarithmic time however the placements overlap.
class CodeHistory {
 public:
  /// Of placements with one time, the later in the list is the newer.
  explicit CodeHistory(JitCode code);

  const JitFunction& function_of(const Placement& placement) const { return code_.functions[placement.function]; }
  /// The newest placement over the address that was made by then; or null.
  const Placement* at(std::uint64_t address, std::uint64_t time) const;
  /// The newest placement over the address, if all that it ever had are of one name; or null.
  const Placement* undisputed(std::uint64_t address) const;
  /// The placement over the address, if it had only one; or null.
  const Placement* sole(std::uint64_t address) const;

 private:
  std::size_t leaf_of(std::uint64_t address) const;
  template <class Visit>
  void for_each_node(const Placement& placement, Visit visit) const;
  void fill_nodes();
  void mark_disputed_nodes();
  bool have_one_name(std::size_t left, std::size_t right) const;

  JitCode code_;  ///< Its placements are sorted by time.
  // A segment tree, whose leaves are the ranges between neighbouring bounds. Node n is the parent of 2n and 2n + 1, and
  // lists the placements that cover it but not its parent, oldest first.
  std::vector<std::uint64_t> bounds_;
  std::vector<std::size_t> list_starts_;  ///< In `lists_`, by node.
  std::vector<std::size_t> lists_;
  std::vector<bool> is_disputed_;  ///< By node: its list has several names.
};

}  // namespace perfmill::symbols
