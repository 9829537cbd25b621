#include "export/arrow/row_frames.hpp"

namespace perfmill::arrow {

void RowFrames::start_batch() {
  leaves_.clear();
  frames_.clear();
  addresses_.clear();
  stack_limits_.clear();
  stack_ends_.clear();
}

inline RowFrames::Range RowFrames::values_of(const SiteAddress& where) {
  return where.id < ranges_.size() && ranges_[where.id].end != 0 ? ranges_[where.id] : add_values(*where.site);
}

void RowFrames::add_leaf(const NamedSample& sample) {
  leaves_.push_back(sample.ip() ? values_of(sample.site()).first : 0);
}

void RowFrames::add_stack(const NamedSample& sample) {
  const SiteStack stack = sample.sites();
  for (const SiteAddress& where : stack.addresses) {
    for (auto [index, end] = values_of(where); index != end; ++index) {
      frames_.push_back(index);
      addresses_.push_back(where.address);
    }
  }
  stack_limits_.push_back(frames_.size());
  stack_ends_.push_back(stack.end);
}

RowFrames::Range RowFrames::add_values(const Site& site) {
  const auto name = [this](std::string_view text) { return text.empty() ? Name::null : names_.intern(text); };
  const auto first = static_cast<Index>(values_.size());
  const Name symbol = name(site.symbol);
  const Name binary = site.binary ? name(site.binary->name) : Name::null;
  for (const Frame& frame : site.frames) {
    values_.push_back({.symbol_offset = site.symbol_offset,
                       .symbol = symbol,
                       .function = frame.function == site.symbol ? symbol : name(frame.function),
                       .binary = binary,
                       .file = name(frame.file),
                       .line = frame.line,
                       .is_inlined = frame.is_inlined});
  }
  if (site.id >= ranges_.size()) ranges_.resize(site.id + 1);
  return ranges_[site.id] = {first, static_cast<Index>(values_.size())};
}

void RowFrames::forget_sites() {
  values_.resize(1);
  ranges_.clear();
}

}  // namespace perfmill::arrow
