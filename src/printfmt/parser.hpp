#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "printfmt/expression.hpp"
#include "printfmt/tokens.hpp"

namespace perfmill::printfmt {

/// Reads a print format: a string, then C expressions. Everything here throws CompileError.
class Parser {
 public:
  Parser(const TracepointFormat& format, unsigned long_size);

  std::string format_string() { return tokens_.expect_string(); }
  Expression next_argument();
  Expression next_argument(Shape shape);

 private:
  class Nesting;

  // C's grammar: parser.cpp.
  Expression expression();
  Expression binary(int lowest_precedence);
  Expression unary();
  Expression primary();
  Expression named(std::string_view name);
  Expression block();
  Expression size_of();
  Expression field();
  std::optional<TypeName> parenthesized_type();
  Expression cast(Expression operand, const TypeName& name) const;

  // The kernel's helpers: calls.cpp.
  Expression call(std::string_view function);
  Expression field_call(std::string_view accessor);
  Expression table_call(Op op);
  Expression hex_dump_call();

  const TracepointFormat& format_;
  Type unsigned_long_;
  Tokens tokens_;
  std::vector<std::pair<std::string_view, Expression>> variables_;
  unsigned depth_ = 0;
  std::size_t copied_weight_ = 0;
};

}  // namespace perfmill::printfmt
