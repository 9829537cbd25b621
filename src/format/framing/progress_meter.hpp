#pragma once

#include <cstdint>

#include "format/framing/input.hpp"

namespace perfmill::format {

/// Reports the progress of one pass to OpenOptions::on_progress.
class ProgressMeter {
 public:
  ProgressMeter(const Input& input, ReadProgress::Stage stage) : options_(&input.options), progress_{stage} {
    if (input.parts.empty() || !input.can_seek()) return;
    std::uint64_t total = 0;
    for (const Part& part : input.parts) total += *part.end - part.begin;
    progress_.total_bytes = total;
  }

  void set_stage(ReadProgress::Stage stage) { progress_.stage = stage; }

  void advance(std::uint64_t bytes) {
    constexpr std::uint64_t kStep = 1 << 20;
    progress_.bytes += bytes;
    if (progress_.bytes - told_ < kStep || !options_->on_progress) return;
    told_ = progress_.bytes;
    options_->on_progress(progress_);
  }

 private:
  const OpenOptions* options_;
  ReadProgress progress_;
  std::uint64_t told_ = 0;
};

}  // namespace perfmill::format
