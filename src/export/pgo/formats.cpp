#include "export/pgo/formats.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <iterator>

#include "analysis/branches/code_file.hpp"

namespace perfmill::exporting::pgo {
namespace {

using analysis::CountedEdge;

/// The number of lines, and then a line for each edge that has a text.
void append_list(std::string& out, const std::vector<CountedEdge>& edges, auto is_wanted, auto append_ends) {
  fmt::format_to(std::back_inserter(out), "{}\n", std::ranges::count_if(edges, is_wanted));
  for (const CountedEdge& edge : edges) {
    if (!is_wanted(edge)) continue;
    append_ends(edge);
    fmt::format_to(std::back_inserter(out), FMT_COMPILE(":{}\n"), edge.count);
  }
}

/// An address that an earlier run counted without the file at hand may lie outside its code.
bool is_code(const analysis::CodeFile& code, std::uint64_t offset) { return code.address_of(offset).has_value(); }

}  // namespace

std::string llvm_profgen_text(const analysis::BuildCounts& build) {
  // llvm-profgen counts from the 4 KiB page in which the code starts, whatever the machine's pages are.
  constexpr std::uint64_t kPage = 4096;
  constexpr std::uint64_t kExternalAddress = 1;
  const analysis::CodeFile code(*build.file());
  const std::uint64_t base = code.first_address() & -kPage;
  std::string out;
  const auto ends = [&](std::string_view separator) {
    return [&, separator](const CountedEdge& edge) {
      fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:x}{}{:x}"),
                     code.address_of(edge.from).value_or(kExternalAddress) - base, separator,
                     *code.address_of(edge.to) - base);
    };
  };
  append_list(
      out, build.ranges, [&](const CountedEdge& edge) { return is_code(code, edge.from) && is_code(code, edge.to); },
      ends("-"));
  // A call from outside counts as an entry of its function.
  append_list(
      out, build.branches, [&](const CountedEdge& edge) { return is_code(code, edge.to); }, ends("->"));
  return out;
}

std::string bolt_text(const analysis::BuildCounts& build) {
  const analysis::CodeFile code(*build.file());
  std::string out;
  const auto start_line = [&](char kind, const CountedEdge& edge, std::uint64_t count) {
    out += kind;
    for (const std::uint64_t offset : {edge.from, edge.to}) {
      if (const std::optional<std::uint64_t> address = code.address_of(offset)) {
        fmt::format_to(std::back_inserter(out), FMT_COMPILE(" {:x}"), *address);
      } else {
        out += " X:0";
      }
    }
    return fmt::format_to(std::back_inserter(out), FMT_COMPILE(" {}"), count);
  };
  for (const CountedEdge& branch : build.branches) {
    fmt::format_to(start_line('B', branch, branch.count), FMT_COMPILE(" {}\n"), branch.part);
  }
  // After a return, as `f` tells, BOLT also counts the step from the call to the next block.
  for (const CountedEdge& range : build.ranges) {
    if (range.count != range.part) *start_line('F', range, range.count - range.part) = '\n';
    if (range.part != 0) *start_line('f', range, range.part) = '\n';
  }
  return out;
}

std::string autofdo_text(const analysis::BuildCounts& build) {
  std::string out;
  const auto is_within = [](const CountedEdge& edge) { return std::max(edge.from, edge.to) != CountedEdge::kOutside; };
  const auto ends = [&out](std::string_view separator) {
    return [&out, separator](const CountedEdge& edge) {
      fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:x}{}{:x}"), edge.from, separator, edge.to);
    };
  };
  append_list(out, build.ranges, is_within, ends("-"));
  append_list(out, build.addresses, is_within, [&out](const CountedEdge& edge) {
    fmt::format_to(std::back_inserter(out), FMT_COMPILE("{:x}"), edge.from);
  });
  append_list(out, build.branches, is_within, ends("->"));
  return out;
}

}  // namespace perfmill::exporting::pgo
