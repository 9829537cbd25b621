#include "printfmt/expression.hpp"

#include <algorithm>
#include <utility>

#include "printfmt/tokens.hpp"

namespace perfmill::printfmt {
namespace {

bool is_less(Type type, std::uint64_t left, std::uint64_t right) {
  return type.is_signed ? static_cast<std::int64_t>(left) < static_cast<std::int64_t>(right) : left < right;
}

std::uint64_t quotient(Type type, std::uint64_t left, std::uint64_t right) {
  if (!type.is_signed) return left / right;
  const auto divisor = static_cast<std::int64_t>(right);
  // The lowest number divided by -1 would trap.
  return divisor == -1 ? 0 - left : static_cast<std::uint64_t>(static_cast<std::int64_t>(left) / divisor);
}

Expression guessed_if(bool is_guessed, Expression expression) {
  expression.is_guessed |= is_guessed;
  return expression;
}

}  // namespace

std::optional<std::uint64_t> calculate(Op op, Type type, std::uint64_t left, std::uint64_t right) {
  if ((op == Op::divide || op == Op::remainder) && right == 0) return std::nullopt;
  if ((op == Op::shift_left || op == Op::shift_right) && right >= 8 * std::uint64_t{type.size}) return std::nullopt;
  switch (op) {
    case Op::multiply:
      return type.convert(left * right);
    case Op::divide:
      return type.convert(quotient(type, left, right));
    case Op::remainder:
      return type.convert(left - quotient(type, left, right) * right);
    case Op::add:
      return type.convert(left + right);
    case Op::subtract:
      return type.convert(left - right);
    case Op::shift_left:
      return type.convert(left << right);
    case Op::shift_right:
      return is_less(type, left, 0) ? ~(~left >> right) : left >> right;
    case Op::less:
      return is_less(type, left, right);
    case Op::less_or_equal:
      return !is_less(type, right, left);
    case Op::greater:
      return is_less(type, right, left);
    case Op::greater_or_equal:
      return !is_less(type, left, right);
    case Op::equal:
      return left == right;
    case Op::not_equal:
      return left != right;
    case Op::bit_and:
      return left & right;
    case Op::bit_xor:
      return left ^ right;
    case Op::bit_or:
      return left | right;
    default:
      return std::nullopt;
  }
}

void require(Shape shape, const Expression& expression) {
  if (expression.shape == shape) return;
  throw CompileError(shape == Shape::integer ? "an array or string stands where a number is needed"
                                             : "an array is needed, but the record does not hold it");
}

Expression make_node(Op op, Shape shape, Type type, std::vector<Expression> operands) {
  Expression node{.op = op, .shape = shape, .type = type, .operands = std::move(operands)};
  for (const Expression& operand : node.operands) {
    node.is_guessed |= operand.is_guessed;
    node.depth = std::max(node.depth, operand.depth + 1);
    node.weight += operand.weight;
  }
  if (node.depth > kMaxDepth) throw CompileError("an expression is nested too deeply");
  return node;
}

Expression make_constant(std::uint64_t value, Type type) { return {.type = type, .value = type.convert(value)}; }

Expression make_literal(std::string text) {
  return {.op = Op::literal, .shape = Shape::memory, .type = {1, false}, .text = std::move(text)};
}

Expression make_field(const TracepointField& field) {
  const Type type{field.element_size, field.is_signed};
  if (field.kind == TracepointField::Kind::integer) {
    return {.op = Op::load, .type = type, .value = field.offset, .field = &field};
  }
  return {.op = Op::field, .shape = Shape::memory, .type = type, .field = &field};
}

Expression make_cast(Expression operand, Type type) {
  require(Shape::integer, operand);
  if (operand.type.size == type.size && operand.type.is_signed == type.is_signed) return operand;
  if (operand.is_constant()) return guessed_if(operand.is_guessed, make_constant(operand.value, type));
  return make_node(Op::cast, Shape::integer, type, operands_of(std::move(operand)));
}

Expression make_binary(Op op, Expression left, Expression right) {
  const bool is_shift = op == Op::shift_left || op == Op::shift_right;
  const Type type = is_shift ? promoted(left.type) : common_type(left.type, right.type);
  const Type result = op >= Op::less && op <= Op::not_equal ? kInt : type;
  const Type right_type = is_shift ? right.type : type;
  left = make_cast(std::move(left), type);
  right = make_cast(std::move(right), right_type);
  if (left.is_constant() && right.is_constant()) {
    const std::optional<std::uint64_t> value = calculate(op, type, left.value, right.value);
    if (value) return guessed_if(left.is_guessed || right.is_guessed, make_constant(*value, result));
  }
  return make_node(op, Shape::integer, result, operands_of(std::move(left), std::move(right)));
}

Expression make_truth(Expression operand) {
  // An array or a string is never a null pointer.
  if (operand.shape != Shape::integer) return make_constant(1);
  return make_binary(Op::not_equal, std::move(operand), make_constant(0));
}

Expression make_conditional(Expression condition, Expression then, Expression otherwise) {
  if (condition.shape != Shape::integer) condition = make_constant(1);
  const Shape shape = then.shape == otherwise.shape ? then.shape : Shape::text;
  const Type type = shape == Shape::integer ? common_type(then.type, otherwise.type) : then.type;
  if (shape == Shape::integer) {
    then = make_cast(std::move(then), type);
    otherwise = make_cast(std::move(otherwise), type);
  }
  if (condition.is_constant()) {
    return guessed_if(condition.is_guessed, std::move(condition.value != 0 ? then : otherwise));
  }
  return make_node(Op::conditional, shape, type,
                   operands_of(std::move(condition), std::move(then), std::move(otherwise)));
}

Expression make_address(Expression operand) {
  if (operand.op == Op::field) return operand;
  if (operand.op != Op::load || operand.field == nullptr) throw CompileError("only a field has an address");
  return {.op = Op::field, .shape = Shape::memory, .type = operand.type, .field = operand.field};
}

Expression make_element(Expression memory, Expression index) {
  require(Shape::memory, memory);
  require(Shape::integer, index);
  const TracepointField* field = memory.op == Op::field ? memory.field : nullptr;
  const Type type = memory.type;
  if (field != nullptr && field->kind == TracepointField::Kind::strings) {
    Expression member = make_node(Op::member, Shape::memory, type, operands_of(std::move(index)));
    member.field = field;
    return member;
  }
  if (field != nullptr && field->location == TracepointField::Location::fixed && index.is_constant() &&
      index.value < field->size / type.size) {
    return {.op = Op::load, .type = type, .value = field->offset + index.value * type.size};
  }
  return make_node(Op::element, Shape::integer, type, operands_of(std::move(memory), std::move(index)));
}

}  // namespace perfmill::printfmt
