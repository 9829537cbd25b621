#pragma once

#include <functional>
#include <string>
#include <vector>

#include "perfmill/firefox.hpp"

namespace perfmill::exporting::firefox {

/// JSON text whose arrays are spelled only when it is written, and then on several threads.
class Document {
 public:
  void add(std::string_view text) { text_ += text; }
  /// Adds `"key":[...]`. `spell(out, row)` appends one element, and must stay valid until write().
  template <class Spell>
  void add_array(std::string_view key, std::size_t size, Spell spell) {
    text_.append("\"").append(key).append("\":[");
    for (std::size_t first = 0; first < size; first += kRowsInPiece) {
      const std::size_t end = std::min(size, first + kRowsInPiece);
      add_rows(end - first, [spell, first, end](std::string& out) {
        for (std::size_t row = first; row < end; ++row) {
          if (row != 0) out += ',';
          spell(out, row);
        }
      });
    }
    text_ += ']';
  }

  /// Throws too_large() rather than write more than the options allow.
  void write(const FirefoxOptions& options, const Output& output);

 private:
  static constexpr std::size_t kRowsInPiece = 1 << 15;

  struct Part {
    std::string before;
    std::function<void(std::string&)> rows;
  };

  void add_rows(std::size_t count, std::function<void(std::string&)> rows);

  std::string text_;  ///< Since the last part.
  std::vector<std::vector<Part>> pieces_;
  std::size_t rows_in_last_piece_ = kRowsInPiece;
};

}  // namespace perfmill::exporting::firefox
