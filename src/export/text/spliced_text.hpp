#pragma once

#include <algorithm>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "export/location_cache.hpp"
#include "export/text/text.hpp"
#include "perfmill/output.hpp"

namespace perfmill::exporting {

/// Text into which that of stacks is spliced only as it is written, through a small buffer. Copied at once, a
/// batch's stacks would push the tables that name them out of the core's cache.
class SplicedText : public Text {
 public:
  using Text::Text;

  /// `make` is LocationCache's.
  template <class Make>
  void splice(LocationCache& cache, const Stack& stack, Make make) {
    const std::size_t first = std::exchange(piece_count_, piece_count_ + stack.keys.size());
    if (pieces_.size() < piece_count_) pieces_.resize(2 * piece_count_);
    std::string_view* next = pieces_.data() + first;
    std::size_t size = 0;
    cache.for_each(stack, make, [&](std::string_view piece) {
      *next++ = piece;
      size += piece.size();
    });
    spliced_size_ += size;
    splices_.push_back({this->size(), piece_count_});
    if (std::ranges::find(owners_, cache.owner().get(), &Owner::get) == owners_.end()) owners_.push_back(cache.owner());
  }
  /// Takes back the last letter of what was just spliced in.
  void drop_last_letter() {
    pieces_[piece_count_ - 1].remove_suffix(1);
    --spliced_size_;
  }

  std::size_t whole_size() const { return size() + spliced_size_; }
  /// Leaves it empty, and says whether it had anything.
  bool flush(const Output& output);

 private:
  using Owner = std::shared_ptr<const void>;
  struct Splice {
    std::size_t place = 0;  ///< In the text's own letters.
    std::size_t pieces_end = 0;
  };
  class Writer;

  std::vector<Splice> splices_;
  std::vector<std::string_view> pieces_;
  std::size_t piece_count_ = 0;
  std::size_t spliced_size_ = 0;
  std::vector<Owner> owners_;
  std::vector<char> buffer_;
};

}  // namespace perfmill::exporting
