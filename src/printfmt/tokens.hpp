#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace perfmill::printfmt {

/// Says why a print format cannot be compiled. It never leaves the Printer.
struct CompileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Token {
  enum class Kind : std::uint8_t { end, name, number, string, character, punctuator };
  Kind kind = Kind::end;
  std::string_view text;  ///< Without the quotes of a string or character, and with its escapes as written.
};

/// Reads C text token by token. A copy keeps its place, which is how the parser looks ahead.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { take(); }

  const Token& peek() const { return next_; }
  bool at(Token::Kind kind) const { return next_.kind == kind; }
  bool at(std::string_view punctuator) const { return at(Token::Kind::punctuator) && next_.text == punctuator; }

  Token take();
  bool accept(std::string_view punctuator);
  void expect(std::string_view punctuator);
  std::string_view expect_name();
  /// One or more string literals in a row, joined and unescaped.
  std::string expect_string();
  [[noreturn]] void fail_expecting(std::string_view what) const;

 private:
  Token scan();

  std::string_view rest_;
  Token next_;
};

/// What the text between the quotes of a C literal stands for.
std::string unescape(std::string_view literal);

}  // namespace perfmill::printfmt
