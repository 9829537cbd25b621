#include <algorithm>

#include "stream/batch_source.hpp"

namespace perfmill::stream {
namespace {

/// The later stages see one stream, so counters, deferred callchains and threads go on from piece to piece.
class PieceChain : public BatchSource {
 public:
  PieceChain(detail::RecordingState& first, const ReadOptions& options)
      : first_(first), pieces_(*first.pieces), options_(options), source_(ordered(first, options)) {}

  bool fill(Records& records, Owners& owners) override {
    while (source_) {
      const bool has_records = source_->fill(records, owners);
      note_what_was_read();
      if (has_records) {
        if (later_) adopt(records);
        if (!pieces_.catalogs.empty()) owners.push_back(pieces_.catalogs.back());
        return true;
      }
      records.clear();
      move_on();
    }
    return false;
  }

  std::uint64_t late_records() const override { return late_ + (source_ ? source_->late_records() : 0); }

 private:
  void move_on() {
    late_ += source_->late_records();
    source_.reset();
    later_.reset();
    if (++piece_ == pieces_.paths.size()) return;
    const std::string& path = pieces_.paths[piece_];
    later_ = open_file(path, first_.input.options);
    const auto have_same_attr = [](const Event& a, const Event& b) {
      return std::ranges::equal(a.attr().bytes(), b.attr().bytes());
    };
    if (later_->input.container != Container::file ||
        !std::ranges::equal(later_->input.catalog->stored_events(), first_.input.catalog->stored_events(),
                            have_same_attr)) {
      throw Error(ErrorCode::io, path + " was replaced while it was read");
    }
    source_ = ordered(*later_, options_);
  }

  void note_what_was_read() {
    const format::Input& input = later_ ? later_->input : first_.input;
    const auto piece = static_cast<std::uint32_t>(piece_);
    pieces_.records_read[piece] = std::max(pieces_.records_read[piece], input.records_read);
    if (input.damage.entries().empty()) return;
    const auto begin = std::ranges::lower_bound(pieces_.damage, piece, {}, &Damage::file);
    const auto end = std::ranges::upper_bound(pieces_.damage, piece, {}, &Damage::file);
    if (end - begin > std::ssize(input.damage.entries())) return;  // An earlier pass came further.
    std::vector<Damage> found(input.damage.entries().begin(), input.damage.entries().end());
    for (Damage& damage : found) damage.file = piece;
    pieces_.damage.insert(pieces_.damage.erase(begin, end), found.begin(), found.end());
  }

  /// A piece that is cut before its metadata thereby has the names and tracepoint formats that it lacks.
  void adopt(Records& records) {
    const format::Catalog& catalog = *first_.input.catalog;
    for (Record& record : records) {
      detail::RecordFrame& frame = frame_of(record);
      frame.file = static_cast<std::uint16_t>(piece_);
      if (frame.layout == nullptr) continue;
      const std::optional<Event>& event = frame.layout->event;
      const format::Layout* const same =
          event ? &catalog.attribution().layout(event->index()) : catalog.common_sample_layout();
      // The attrs are equal, so only what the metadata says of groups can tell two layouts apart.
      if (same != nullptr && same->has_branch_counters == frame.layout->has_branch_counters) {
        frame.layout = same;
      } else if (pieces_.catalogs.empty() || pieces_.catalogs.back() != later_->input.catalog) {
        pieces_.catalogs.push_back(later_->input.catalog);
      }
    }
  }

  detail::RecordingState& first_;
  detail::Pieces& pieces_;
  ReadOptions options_;
  std::size_t piece_ = 0;
  std::shared_ptr<detail::RecordingState> later_;  ///< Null in the first piece.
  std::unique_ptr<BatchSource> source_;
  std::uint64_t late_ = 0;
};

}  // namespace

std::unique_ptr<BatchSource> all_pieces(detail::RecordingState& first, const ReadOptions& options) {
  return std::make_unique<PieceChain>(first, options);
}

}  // namespace perfmill::stream
