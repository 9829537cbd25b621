#include "printfmt/parser.hpp"

#include <algorithm>
#include <array>

#include "base/parse.hpp"

namespace perfmill::printfmt {
namespace {

/// The kernel's longest formats have some 20 KB.
constexpr std::size_t kMaxFormatSize = std::size_t{256} << 10;
/// A variable is copied wherever it is used, so a chain of them could double at each step.
constexpr std::size_t kMaxCopiedWeight = 4096;
constexpr std::size_t kMaxVariables = 64;

/// Kernels before 4.1 leave all enumerators unresolved. These have kept their values.
constexpr auto kKnownNames = std::to_array<std::pair<std::string_view, unsigned>>({
    {"false", 0},
    {"true", 1},
    {"HRTIMER_NORESTART", 0},
    {"HRTIMER_RESTART", 1},
    {"HI_SOFTIRQ", 0},
    {"TIMER_SOFTIRQ", 1},
    {"NET_TX_SOFTIRQ", 2},
    {"NET_RX_SOFTIRQ", 3},
    {"BLOCK_SOFTIRQ", 4},
    {"BLOCK_IOPOLL_SOFTIRQ", 5},
    {"IRQ_POLL_SOFTIRQ", 5},
    {"TASKLET_SOFTIRQ", 6},
    {"SCHED_SOFTIRQ", 7},
    {"HRTIMER_SOFTIRQ", 8},
    {"RCU_SOFTIRQ", 9},
});

struct BinaryOperator {
  std::string_view spelling;
  int precedence;
  Op op;
};

constexpr auto kBinaryOperators = std::to_array<BinaryOperator>({
    {"||", 1, Op::conditional},
    {"&&", 2, Op::conditional},
    {"|", 3, Op::bit_or},
    {"^", 4, Op::bit_xor},
    {"&", 5, Op::bit_and},
    {"==", 6, Op::equal},
    {"!=", 6, Op::not_equal},
    {"<", 7, Op::less},
    {"<=", 7, Op::less_or_equal},
    {">", 7, Op::greater},
    {">=", 7, Op::greater_or_equal},
    {"<<", 8, Op::shift_left},
    {">>", 8, Op::shift_right},
    {"+", 9, Op::add},
    {"-", 9, Op::subtract},
    {"*", 10, Op::multiply},
    {"/", 10, Op::divide},
    {"%", 10, Op::remainder},
});

Expression combine(const BinaryOperator& binary, Expression left, Expression right) {
  if (binary.op != Op::conditional) return make_binary(binary.op, std::move(left), std::move(right));
  Expression truth = make_truth(std::move(right));
  if (binary.spelling == "||") return make_conditional(std::move(left), make_constant(1), std::move(truth));
  return make_conditional(std::move(left), std::move(truth), make_constant(0));
}

/// An integer literal has the first type that its suffix allows and that holds it.
Expression number(std::string_view text, unsigned long_size) {
  const std::string_view suffix = text.substr(text.find_last_not_of("uUlL") + 1);
  std::string_view digits = text.substr(0, text.size() - suffix.size());
  int base = digits.starts_with('0') ? 8 : 10;
  if (base::take_prefix(digits, "0x") || base::take_prefix(digits, "0X")) {
    base = 16;
  } else if (base::take_prefix(digits, "0b")) {
    base = 2;
  }
  const auto value = base::to_number<std::uint64_t>(digits, base);
  if (!value) throw CompileError("'" + std::string(text.substr(0, 40)) + "' is not an integer");
  const bool is_unsigned = suffix.find_first_of("uU") != std::string_view::npos;
  const std::size_t longs = suffix.size() - (is_unsigned ? 1 : 0);
  const bool is_narrow = longs == 0 || (longs == 1 && long_size == 4);
  if (is_narrow && !is_unsigned && *value <= INT32_MAX) return make_constant(*value);
  if (is_narrow && (is_unsigned || base != 10) && *value <= UINT32_MAX) return make_constant(*value, {4, false});
  return make_constant(*value, {8, !is_unsigned && *value <= INT64_MAX});
}

}  // namespace

class Parser::Nesting {
 public:
  explicit Nesting(unsigned& depth) : depth_(depth) {
    if (++depth_ > 2 * kMaxDepth) throw CompileError("an expression is nested too deeply");
  }
  Nesting(const Nesting&) = delete;
  Nesting& operator=(const Nesting&) = delete;
  ~Nesting() { --depth_; }

 private:
  unsigned& depth_;
};

Parser::Parser(const TracepointFormat& format, unsigned long_size)
    : format_(format), unsigned_long_{long_size, false}, tokens_(format.print_format()) {
  if (format.print_format().size() > kMaxFormatSize) throw CompileError("the print format is too long");
}

Expression Parser::next_argument() {
  tokens_.expect(",");
  Expression argument = expression();
  if (!tokens_.at(",") && !tokens_.at(")") && !tokens_.at(Token::Kind::end)) tokens_.fail_expecting("an operator");
  return argument;
}

Expression Parser::expression() {
  const Nesting nesting(depth_);
  Expression condition = binary(1);
  if (!tokens_.accept("?")) return condition;
  Expression then = expression();
  tokens_.expect(":");
  return make_conditional(std::move(condition), std::move(then), expression());
}

Expression Parser::binary(int lowest_precedence) {
  const Nesting nesting(depth_);
  Expression left = unary();
  while (true) {
    const auto* next = std::find_if(kBinaryOperators.begin(), kBinaryOperators.end(),
                                    [&](const BinaryOperator& candidate) { return tokens_.at(candidate.spelling); });
    if (next == kBinaryOperators.end() || next->precedence < lowest_precedence) return left;
    tokens_.take();
    left = combine(*next, std::move(left), binary(next->precedence + 1));
  }
}

Expression Parser::unary() {
  const Nesting nesting(depth_);
  if (tokens_.accept("+")) return make_binary(Op::add, make_constant(0), unary());
  if (tokens_.accept("-")) return make_binary(Op::subtract, make_constant(0), unary());
  if (tokens_.accept("~")) return make_binary(Op::bit_xor, make_constant(UINT64_MAX), unary());
  if (tokens_.accept("!")) return make_binary(Op::equal, make_constant(0), make_truth(unary()));
  if (tokens_.accept("*")) return make_element(unary(), make_constant(0));
  if (tokens_.accept("&")) return make_address(unary());
  if (const std::optional<TypeName> name = parenthesized_type()) return cast(unary(), *name);
  Expression operand = primary();
  while (tokens_.accept("[")) {
    operand = make_element(std::move(operand), expression());
    tokens_.expect("]");
  }
  return operand;
}

Expression Parser::primary() {
  if (tokens_.at(Token::Kind::string)) return make_literal(tokens_.expect_string());
  if (tokens_.at(Token::Kind::number)) return number(tokens_.take().text, unsigned_long_.size);
  if (tokens_.at(Token::Kind::character))
    return make_constant(static_cast<unsigned char>(unescape(tokens_.take().text)[0]));
  if (tokens_.at(Token::Kind::name)) return named(tokens_.take().text);
  if (!tokens_.accept("(")) tokens_.fail_expecting("an expression");
  if (tokens_.peek().text == "REC") {
    // Macros wrap their arguments, which gives `(REC)->field`.
    Tokens ahead = tokens_;
    ahead.take();
    if (ahead.accept(")")) {
      tokens_ = ahead;
      return named("REC");
    }
  }
  Expression inner = tokens_.accept("{") ? block() : expression();
  tokens_.expect(")");
  return inner;
}

Expression Parser::named(std::string_view name) {
  if (name == "REC") {
    tokens_.expect("->");
    return field();
  }
  if (name == "sizeof") return size_of();
  for (const auto& [known, value] : kKnownNames) {
    if (name == known) return make_constant(value);
  }
  if (tokens_.accept("(")) {
    Expression result = call(name);
    tokens_.expect(")");
    return result;
  }
  const auto variable =
      std::find_if(variables_.rbegin(), variables_.rend(), [&](const auto& v) { return v.first == name; });
  if (variable != variables_.rend()) {
    copied_weight_ += variable->second.weight;
    if (copied_weight_ > kMaxCopiedWeight) throw CompileError("variables are used too often");
    return variable->second;
  }
  // A kernel variable or an enumerator that the kernel did not resolve. perf takes it for 0.
  return {.is_guessed = true};
}

/// The `({ int a = x; int b = y; a < b ? a : b; })` that min() and max() expand to.
Expression Parser::block() {
  const std::size_t outer = variables_.size();
  while (true) {
    Tokens ahead = tokens_;
    std::string_view variable;
    while (ahead.at(Token::Kind::name)) variable = ahead.take().text;
    if (!ahead.accept("=")) break;
    const char* start = tokens_.peek().text.data();
    if (variable.empty() || variable.data() == start) tokens_.fail_expecting("a declaration");
    if (variables_.size() == kMaxVariables) throw CompileError("there are too many variables");
    Tokens type_tokens(std::string_view(start, variable.data() - start));
    tokens_ = ahead;
    Expression value = cast(expression(), take_type_name(type_tokens, unsigned_long_.size));
    require(Shape::integer, value);
    variables_.emplace_back(variable, std::move(value));
    tokens_.expect(";");
  }
  Expression result = expression();
  if (!tokens_.accept(";") || !tokens_.accept("}")) throw CompileError("the print format holds C statements");
  variables_.resize(outer);
  return result;
}

Expression Parser::size_of() {
  if (const std::optional<TypeName> name = parenthesized_type()) {
    if (name->stars == 0 && !name->base) throw CompileError("sizeof is applied to an unknown type");
    return make_constant(name->stars > 0 ? unsigned_long_.size : name->base->size, unsigned_long_);
  }
  const Expression operand = unary();
  if (operand.shape == Shape::integer && !operand.is_guessed) return make_constant(operand.type.size, unsigned_long_);
  if (operand.op != Op::field) throw CompileError("sizeof is applied to an unknown type");
  return make_constant(operand.field->size, unsigned_long_);
}

Expression Parser::field() {
  std::string name(tokens_.expect_name());
  // The kernel's own name for the common fields, as in `REC->ent.pid`.
  if (name == "ent" && tokens_.accept(".")) name = "common_" + std::string(tokens_.expect_name());
  const TracepointField* found = format_.find(name);
  if (found == nullptr) throw CompileError("there is no field '" + name.substr(0, 40) + "'");
  return make_field(*found);
}

std::optional<TypeName> Parser::parenthesized_type() {
  Tokens ahead = tokens_;
  if (!ahead.accept("(") || !ahead.at(Token::Kind::name)) return std::nullopt;
  const TypeName name = take_type_name(ahead, unsigned_long_.size);
  if (!ahead.accept(")")) return std::nullopt;
  // An unknown `(name)` is a type if an operand follows it.
  const bool operand_follows =
      ahead.at(Token::Kind::punctuator) ? ahead.at("(") || ahead.at("~") : !ahead.at(Token::Kind::end);
  if (!name.is_certain && !operand_follows) return std::nullopt;
  tokens_ = ahead;
  return name;
}

Expression Parser::cast(Expression operand, const TypeName& name) const {
  if (name.is_bool) return make_truth(std::move(operand));
  if (name.stars == 0) return name.base ? make_cast(std::move(operand), *name.base) : std::move(operand);
  if (operand.shape == Shape::integer) return make_cast(std::move(operand), unsigned_long_);
  operand.type = name.stars > 1 ? unsigned_long_ : name.base.value_or(Type{1, false});
  return operand;
}

}  // namespace perfmill::printfmt
