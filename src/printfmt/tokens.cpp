#include "printfmt/tokens.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/parse.hpp"

namespace perfmill::printfmt {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_character(char c) { return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

std::string_view take_front(std::string_view& text, std::size_t size) {
  const std::string_view front = text.substr(0, size);
  text.remove_prefix(front.size());
  return front;
}

std::string_view take_quoted(std::string_view& text) {
  std::size_t end = 1;
  while (end < text.size() && text[end] != text[0]) end += text[end] == '\\' ? 2 : 1;
  if (end >= text.size()) throw CompileError("a quote is not closed");
  return take_front(text, end + 1).substr(1, end - 1);
}

/// `text` is what follows the backslash, and is not empty.
char take_escaped(std::string_view& text) {
  const bool is_hex = text[0] == 'x';
  const std::string_view digits = text.substr(0, 3).substr(is_hex ? 1 : 0);
  unsigned code = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), code, is_hex ? 16 : 8);
  if (error == std::errc()) {
    text.remove_prefix(end - text.data());
    return static_cast<char>(code);
  }
  const char letter = take_front(text, 1)[0];
  const std::size_t known = std::string_view("abfnrtv").find(letter);
  return known == std::string_view::npos ? letter : "\a\b\f\n\r\t\v"[known];
}

}  // namespace

Token Tokens::scan() {
  rest_ = base::trimmed(rest_);
  if (rest_.empty()) return {};
  const char first = rest_[0];
  if (first == '"' || first == '\'')
    return {first == '"' ? Token::Kind::string : Token::Kind::character, take_quoted(rest_)};
  if (is_word_character(first)) {
    const auto size = std::find_if_not(rest_.begin(), rest_.end(), is_word_character) - rest_.begin();
    return {is_digit(first) ? Token::Kind::number : Token::Kind::name, take_front(rest_, size)};
  }
  for (const std::string_view pair : {"->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"}) {
    if (rest_.starts_with(pair)) return {Token::Kind::punctuator, take_front(rest_, 2)};
  }
  return {Token::Kind::punctuator, take_front(rest_, 1)};
}

Token Tokens::take() { return std::exchange(next_, scan()); }

bool Tokens::accept(std::string_view punctuator) {
  if (!at(punctuator)) return false;
  take();
  return true;
}

void Tokens::expect(std::string_view punctuator) {
  if (!accept(punctuator)) fail_expecting("'" + std::string(punctuator) + "'");
}

std::string_view Tokens::expect_name() {
  if (!at(Token::Kind::name)) fail_expecting("a name");
  return take().text;
}

std::string Tokens::expect_string() {
  if (!at(Token::Kind::string)) fail_expecting("a string");
  std::string joined;
  while (at(Token::Kind::string)) joined += unescape(take().text);
  return joined;
}

void Tokens::fail_expecting(std::string_view what) const {
  const std::string found = at(Token::Kind::end) ? "the end" : "'" + std::string(next_.text.substr(0, 40)) + "'";
  throw CompileError("expected " + std::string(what) + ", found " + found);
}

std::string unescape(std::string_view literal) {
  std::string text;
  while (!literal.empty()) {
    const char c = take_front(literal, 1)[0];
    text += c == '\\' && !literal.empty() ? take_escaped(literal) : c;
  }
  return text;
}

}  // namespace perfmill::printfmt
