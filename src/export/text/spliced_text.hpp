#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "export/text/site_texts.hpp"
#include "perfmill/output.hpp"

namespace perfmill::exporting {

/// Text that only points to its stacks' texts, and copies them as it is written, through a small buffer. Copied at
/// once, a batch's stacks would push the tables that name them out of the core's cache.
class SplicedText : public Text {
 public:
  using Text::Text;

  /// Makes texts for splice(). They live here, so that they keep their bytes until flush().
  template <class Texts, class... Arguments>
  Texts& add_site_texts(Arguments&&... arguments) {
    return static_cast<Texts&>(
        *site_texts_.emplace_back(std::make_unique<Texts>(std::forward<Arguments>(arguments)...)));
  }
  void forget_sites() {
    for (const auto& texts : site_texts_) texts->clear();
  }

  void splice(SiteTexts& texts, std::span<const SiteAddress> stack);
  void drop_last_letter();

  std::size_t whole_size() const { return size() + spliced_size_; }
  /// Leaves it empty, and says whether it had anything.
  bool flush(const Output& output);

 private:
  struct Splice {
    std::size_t place = 0;  ///< In the text's own letters.
    std::size_t pieces_end = 0;
  };
  class Writer;

  void end_splice(const std::string_view* pieces_end);

  std::vector<std::unique_ptr<SiteTexts>> site_texts_;
  std::vector<Splice> splices_;
  std::vector<std::string_view> pieces_;
  std::size_t piece_count_ = 0;
  std::size_t spliced_size_ = 0;
  std::vector<char> buffer_;
};

}  // namespace perfmill::exporting
