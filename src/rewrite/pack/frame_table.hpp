#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>

#include "symbols/packed/tables.hpp"

namespace perfmill::rewrite {

/// Fills packed::Frames, so that each text and frame is there once. The texts must outlive it.
class FrameTable {
 public:
  explicit FrameTable(symbols::packed::Frames& frames) : frames_(frames) {}

  std::uint64_t text(std::string_view text) {
    if (text.empty()) return 0;
    const auto [known, is_new] = texts_.try_emplace(text, frames_.texts.size() + 1);
    if (is_new) frames_.texts.push_back(text);
    return known->second;
  }

  /// Namesakes stay apart, as two compilations of a function by a JIT must.
  std::uint64_t symbol(std::string_view name) {
    if (name.empty()) return 0;
    const auto [known, is_new] = symbols_.try_emplace(name.data(), frames_.texts.size() + 1);
    if (is_new) frames_.texts.push_back(name);
    return known->second;
  }

  /// The frames are innermost first. Gives 0 if they tell no more than `symbol` does.
  std::uint64_t stack(std::span<const Frame> frames, std::string_view symbol) {
    std::uint64_t caller = 0;
    for (std::size_t depth = std::min(frames.size(), symbols::packed::Frames::kDeepest); depth-- > 0;) {
      const Frame& frame = frames[depth];
      const bool is_symbol = caller == 0 && !frame.is_inlined && frame.function == symbol;
      const symbols::packed::FrameRow row{is_symbol ? 0 : text(frame.function), text(frame.file), frame.line,
                                          frame.is_inlined ? 1U : 0U,           caller,           frame.start_line};
      if (depth == 0 && row == symbols::packed::FrameRow()) return 0;
      const auto [known, is_new] = rows_.try_emplace(row, frames_.rows.size() + 1);
      if (is_new) frames_.rows.push_back(row);
      caller = known->second;
    }
    return caller;
  }

 private:
  symbols::packed::Frames& frames_;
  std::unordered_map<std::string_view, std::uint64_t> texts_;
  std::unordered_map<const char*, std::uint64_t> symbols_;
  std::map<symbols::packed::FrameRow, std::uint64_t> rows_;
};

}  // namespace perfmill::rewrite
