// A kallsyms, a perf-PID.map or a jitdump; each input is read as all three.

#include <limits>

#include "support.hpp"
#include "symbols/jit/java_names.hpp"
#include "symbols/jit/jitdump.hpp"
#include "symbols/jit/perf_map.hpp"
#include "symbols/kernel/kallsyms.hpp"
#include "symbols/text_file.hpp"

namespace perfmill::fuzz {
namespace {

using namespace symbols;

void read_kallsyms(std::string_view text) {
  const Kallsyms list{std::string(text)};
  Lines lines(text);
  for (std::string_view line; lines.next(line);) {
    const std::uint64_t address = take_hex(line).value_or(0);
    take_word(line);
    take_word(line);
    if (const auto hit = list.find(address + 1, take_word(line))) {
      require(!hit->name.empty() && hit->offset <= address + 1, "a symbol has a name and starts before the address");
    }
  }
}

void look_up_all(const JitCode& code) {
  const CodeHistory history(code);
  for (const Placement& placement : code.placements) {
    if (placement.size == 0 || placement.size > std::numeric_limits<std::uint64_t>::max() - placement.start) continue;
    const std::uint64_t last = placement.start + placement.size - 1;
    const Placement* found = history.at(last, placement.time);
    require(found != nullptr && found->time == placement.time, "code is there from its own time");
    require(last - found->start < found->size, "what is found covers the address");
    const JitFunction& function = history.function_of(*found);
    for (const JitLine& line : code.lines_of(function)) {
      require(code.text_of(line.file).size() == line.file.size, "a line has a file");
    }
    require(code.text_of(function.eh_frame).size() == function.eh_frame.size, "unwind rules are whole");
    const std::string_view name = history.name_of(*found);
    require(demangle_java(name).empty() == name.empty(), "a name stays a name");
    const Placement* undisputed = history.undisputed(last);
    require(undisputed == nullptr || history.name_of(*undisputed) == name, "nobody disputes it");
  }
}

}  // namespace

void test_one(Bytes input) {
  read_kallsyms(detail::as_text(input));
  look_up_all(parse_perf_map(detail::as_text(input)));
  if (const auto dump = parse_jitdump(input)) look_up_all(dump->code);
}

}  // namespace perfmill::fuzz
