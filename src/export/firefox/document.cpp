#include "export/firefox/document.hpp"

#include <utility>

#include "export/firefox/timeline.hpp"
#include "io/encoder.hpp"
#include "stream/pipeline.hpp"

namespace perfmill::exporting::firefox {

void Document::add_rows(std::size_t count, std::function<void(std::string&)> rows) {
  if (rows_in_last_piece_ >= kRowsInPiece) {
    pieces_.emplace_back();
    rows_in_last_piece_ = 0;
  }
  rows_in_last_piece_ += count + text_.size() / 8;
  pieces_.back().push_back({text_, std::move(rows)});
  text_.clear();
}

void Document::write(const FirefoxOptions& options, const Output& output) {
  struct Piece {
    std::string plain;
    io::GzipPiece gzip;
  };
  add_rows(0, [](std::string& /*out*/) {});
  const auto make = [&](std::size_t index, Piece& piece) {
    piece.plain.clear();
    for (const Part& part : pieces_[index]) part.rows(piece.plain += part.before);
    if (options.gzip) piece.gzip.pack(piece.plain);
  };
  io::GzipFrame frame;
  std::uint64_t bytes = 0;
  const auto take = [&](const Piece& piece) {
    bytes += piece.plain.size();
    if (bytes > options.max_bytes) throw too_large(options.max_bytes);
    if (options.gzip) frame.count(piece.gzip);
    output(options.gzip ? piece.gzip.packed : piece.plain);
  };
  if (options.gzip) output(io::GzipFrame::header());
  stream::make_pieces<Piece>(pieces_.size(), options.threads, make, take);
  if (options.gzip) output(frame.trailer());
}

}  // namespace perfmill::exporting::firefox
