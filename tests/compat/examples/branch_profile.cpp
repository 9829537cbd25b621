// Writes the branches of one binary in BOLT's pre-aggregated format: branch_profile FILE NAME [SYMFS]
// Record with: perf record -j any,u ./NAME
// Use with: perf2bolt NAME --pa -p PROFILE -o NAME.fdata && llvm-bolt NAME --data NAME.fdata -o NAME.bolt
#include <cstdint>
#include <filesystem>
#include <iostream>
#include <map>
#include <optional>
#include <sstream>
#include <string>
#include <utility>

#include "perfmill/named_samples.hpp"

// As the linker gave it; empty outside the binary.
using Address = std::optional<std::uint64_t>;
using Edge = std::pair<Address, Address>;

struct Taken {
  std::uint64_t times = 0;
  std::uint64_t mispredicted = 0;
};

Address address_in(const std::string& name, const perfmill::Location& location) {
  const auto& binary = location.mapping.binary;
  if (!binary || std::filesystem::path(binary->path).filename() != name) return std::nullopt;
  if (location.linked_address) return location.linked_address;
  throw perfmill::Error(perfmill::ErrorCode::io, "cannot find " + binary->path + " as it was when it was recorded");
}

std::string text_of(const Address& address) {
  return address ? (std::ostringstream() << std::hex << *address).str() : "X:0";
}
std::string text_of(const Edge& edge) { return text_of(edge.first) + ' ' + text_of(edge.second); }

int main(int argc, char** argv) try {
  if (argc < 3) {
    std::cerr << "usage: branch_profile FILE NAME [SYMFS]\n";
    return 2;
  }
  const auto recording = perfmill::Recording::open(argv[1]);
  const std::string name = argv[2];
  const perfmill::SymbolOptions symbols{.symfs = argc > 3 ? argv[3] : "", .inline_frames = false};
  std::map<Edge, Taken> branches;
  std::map<Edge, std::uint64_t> fall_throughs;

  for (const perfmill::NamedSample& sample : perfmill::NamedSamples(recording, {.symbols = symbols})) {
    // A list of only some branches, such as calls, says nothing of the code between them.
    const auto filter = sample.event().attr().branch_filter();
    if (!filter.has(perfmill::BranchFilter::any) || filter.has(perfmill::BranchFilter::call_stack)) continue;
    // Branches come newest first, and the code ran straight from the target of each to the start of the one after it.
    Address next_from;
    for (const perfmill::Branch branch : sample.branches()) {
      const Address from = address_in(name, sample.locate(branch.from()));
      const Address to = address_in(name, sample.locate(branch.to()));
      if (from || to) {
        Taken& taken = branches[{from, to}];
        ++taken.times;
        if (branch.mispredicted()) ++taken.mispredicted;
      }
      if (to && next_from && to <= next_from) ++fall_throughs[{to, next_from}];
      next_from = from;
    }
  }

  for (const auto& [edge, taken] : branches) {
    std::cout << "B " << text_of(edge) << ' ' << taken.times << ' ' << taken.mispredicted << '\n';
  }
  for (const auto& [edge, times] : fall_throughs) std::cout << "F " << text_of(edge) << ' ' << times << '\n';
  for (const perfmill::Damage& damage : recording.damage()) std::cerr << damage.message << '\n';
  if (branches.empty()) std::cerr << "no branch is in " << name << ": record it with perf record -j any,u\n";
  return branches.empty() ? 1 : 0;
} catch (const perfmill::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
