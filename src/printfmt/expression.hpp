#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "perfmill/tracepoint.hpp"
#include "printfmt/types.hpp"

namespace perfmill::printfmt {

enum class Op : std::uint8_t {
  // Integers.
  constant,  ///< `value`.
  load,      ///< From the payload, at the offset `value`.
  element,   ///< (memory, index)
  length,    ///< (memory), in bytes.
  cast,
  swap_bytes,
  multiply,
  divide,
  remainder,
  add,
  subtract,
  shift_left,
  shift_right,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  equal,
  not_equal,
  bit_and,
  bit_xor,
  bit_or,
  // Of the shape of its branches.
  conditional,  ///< (condition, then, else)
  // Memory.
  literal,  ///< `text`.
  field,    ///< The bytes of `field`.
  member,   ///< (index) into `field`, which holds several strings.
  // Text.
  flags,     ///< (integer), by `names`, with `text` between them.
  symbolic,  ///< (integer), by `names`.
  hex,       ///< (memory, length), with `text` between the bytes.
  hex_dump,  ///< (memory, length, row size, group size, with ASCII), after `text` and, if `value`, offsets.
  array,     ///< (memory, count, element size)
  bitmask,   ///< (memory)
  cpu_list,  ///< (memory)
};

/// What an expression gives. Memory can be indexed, and can stand for text; text can only be printed.
enum class Shape : std::uint8_t { integer, memory, text };

struct NamedValue {
  std::uint64_t value = 0;
  std::string name;
};

/// A typed C expression, with its constant parts folded and its fields looked up.
struct Expression {
  Op op = Op::constant;
  Shape shape = Shape::integer;
  Type type = kInt;         ///< Of an integer, or of memory's elements.
  bool is_guessed = false;  ///< It depends on a name that only the kernel's source defines.
  unsigned depth = 1;
  unsigned weight = 1;  ///< The size of the whole tree.
  std::uint64_t value = 0;
  const TracepointField* field = nullptr;
  std::vector<Expression> operands;
  std::string text;
  std::vector<NamedValue> names;

  bool is_constant() const { return op == Op::constant; }
};

/// Bounds every recursion. The kernel's formats nest some 30 deep.
inline constexpr unsigned kMaxDepth = 128;

// These throw CompileError if an operand has the wrong shape, or if the tree grows too deep.
Expression make_node(Op op, Shape shape, Type type, std::vector<Expression> operands);
Expression make_constant(std::uint64_t value, Type type = kInt);
Expression make_literal(std::string text);
Expression make_field(const TracepointField& field);
Expression make_cast(Expression operand, Type type);
Expression make_binary(Op op, Expression left, Expression right);
Expression make_truth(Expression operand);
Expression make_conditional(Expression condition, Expression then, Expression otherwise);
Expression make_element(Expression memory, Expression index);
Expression make_address(Expression operand);
void require(Shape shape, const Expression& expression);

template <class... Operands>
std::vector<Expression> operands_of(Operands... operands) {
  std::vector<Expression> all;
  (all.push_back(std::move(operands)), ...);
  return all;
}

/// A binary operator, for operands of `type`. Empty for a division by zero, or a shift by more than the width.
std::optional<std::uint64_t> calculate(Op op, Type type, std::uint64_t left, std::uint64_t right);

}  // namespace perfmill::printfmt
