#pragma once

#include <functional>
#include <set>
#include <sstream>
#include <string>

#include "support/encoder.hpp"
#include "support/process.hpp"
#include "support/reading.hpp"
#include "symbols/image.hpp"

namespace perfmill::test {

/// `name+0x12`, or `?`.
inline std::string describe(std::optional<symbols::SymbolHit> hit) {
  if (!hit || hit->name.empty()) return "?";
  std::ostringstream text;
  text << hit->name << "+0x" << std::hex << hit->offset;
  return text.str();
}

struct NamedAddresses {
  std::set<std::string> lines;  ///< `address name+0x12`, and then ` file:line` if there is one.
  SymbolSummary summary;
};

/// Of all the stacks of a recording, the addresses in the binaries that are wanted.
inline NamedAddresses named_addresses(const Recording& recording, const SymbolOptions& options,
                                      const std::function<bool(const Binary&)>& is_wanted) {
  NamedAddresses named;
  const Symbolizer symbolizer(recording, options);
  StackResolver resolver(symbolizer);
  ProcessTracker tracker(recording);
  ThreadStates states;
  Reader reader = recording.records(Order::time);
  for (Batch batch; reader.next(batch);) {
    tracker.follow(batch, states);
    std::size_t index = 0;
    for (const Record& record : batch) {
      const ThreadState& thread = states[index++];
      const auto sample = record.as<Sample>();
      if (!sample) continue;
      for (const Location* at : resolver.stack(*sample, thread).locations) {
        if (!at->mapping.binary || !is_wanted(*at->mapping.binary)) continue;
        std::ostringstream line;
        line << std::hex << at->address << std::dec << ' ' << describe({{at->symbol, at->symbol_offset}});
        const Frame& frame = at->frames.front();
        if (options.source_lines && frame.line != 0) {
          line << ' ' << frame.file.substr(frame.file.rfind('/') + 1) << ':' << frame.line;
        }
        named.lines.insert(line.str());
      }
    }
  }
  named.summary = symbolizer.summary();
  return named;
}

}  // namespace perfmill::test
