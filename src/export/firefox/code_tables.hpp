#pragma once

#include <array>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/index_table.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill::exporting::firefox {

using base::Index;
using base::kNone;

enum class Category : std::uint8_t { other, user, kernel, jit, blocked, runnable, loss };

/// The tables that all tracks share. Rows are numbered as they are first met, whatever numbers the pass gave its sites.
class CodeTables {
 public:
  struct Library {
    Index name = 0;
    Index path = 0;
    std::string build_id;
  };
  struct Function {
    Index name = 0;
    Index library = kNone;
    Index source = kNone;
    Index symbol = kNone;  ///< Only if something was inlined into it.
  };
  /// It has no address, so the profiler has nothing to ask a symbol server for.
  struct Frame {
    Index function = 0;
    Index inlined_into = kNone;  ///< A symbol.
    std::uint32_t inline_depth = 0;
    std::uint32_t line = 0;
    Category category{};

    bool operator==(const Frame&) const = default;
  };
  struct Stack {
    Index caller = kNone;
    Index frame = 0;
  };

  Index string(std::string_view text);
  /// `sites` is innermost first; kNone if it is empty. Stacks with the same `hint` are likely to start alike.
  Index stack(std::span<const Site* const> sites, Index hint);
  /// A frame that stands for no code.
  Index label(std::string_view name, Category category);
  Index call(Index caller, Index frame);

  /// About what the tables take as JSON.
  std::uint64_t bytes() const { return string_bytes_ + 45 * functions.size() + 40 * frames.size() + 8 * stacks.size(); }

  std::vector<std::string> strings;
  std::vector<Library> libraries;
  std::vector<Index> sources;  ///< Their paths.
  std::vector<Index> symbols;  ///< Their functions.
  std::vector<Function> functions;
  std::vector<Frame> frames;
  std::vector<Stack> stacks;

 private:
  struct Range {
    Index first = 0;
    Index size = 0;
  };
  struct Step {
    const Site* site = nullptr;
    Index stack = kNone;
  };

  std::span<const Index> frames_of(const Site& site);
  Range add_frames(const Site& site);
  Index library(const Binary& binary);
  Index function(std::string_view name, Index library);
  std::uint32_t line_in(Index function, const perfmill::Frame& frame);
  Index frame(const Frame& frame);

  std::uint64_t string_bytes_ = 0;
  base::IndexTable string_index_;
  base::IndexTable function_index_;
  base::IndexTable frame_index_;
  base::IndexTable stack_index_;
  std::unordered_map<Index, Index> library_of_path_;
  std::unordered_map<Index, Index> source_of_path_;
  std::vector<Range> site_ranges_;  ///< By site, into `site_frames_`.
  std::vector<Index> site_frames_;  ///< Outermost first.
  /// By hint, the last stack from its root. What the next one shares with it needs no lookup.
  std::array<std::vector<Step>, 256> last_paths_;
};

}  // namespace perfmill::exporting::firefox
