#include "export/arrow/names.hpp"

#include "base/escape.hpp"

namespace perfmill::arrow {

Name Names::intern(std::string_view text) {
  if (const auto known = numbers_.find(text); known != numbers_.end()) return known->second;
  std::string valid;
  base::append_utf8(valid, text);
  if (valid.size() != text.size()) return intern(valid);

  constexpr std::size_t kOverhead = 96;
  footprint_ += valid.size() + kOverhead;
  const std::string& kept = texts_.emplace_back(std::move(valid));
  return numbers_[kept] = static_cast<Name>(texts_.size());
}

void Names::clear() {
  numbers_.clear();
  texts_.clear();
  footprint_ = 0;
}

}  // namespace perfmill::arrow
