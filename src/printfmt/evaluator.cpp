#include "printfmt/evaluator.hpp"

#include "printfmt/memory_text.hpp"
#include "printfmt/numbers.hpp"

namespace perfmill::printfmt {
namespace {

void print_flags(const Expression& call, std::uint64_t bits, std::string& out) {
  std::string_view separator;
  for (const auto& [mask, name] : call.names) {
    if (bits == 0) return;
    if ((bits & mask) != mask) continue;
    out.append(separator).append(name);
    separator = call.text;
    bits &= ~mask;
  }
  if (bits != 0) append_0x(out.append(separator), bits);
}

bool print_symbolic(const Expression& call, std::uint64_t bits, std::string& out) {
  for (const auto& [value, name] : call.names) {
    if (value != bits) continue;
    out += name;
    return true;
  }
  append_0x(out, bits);
  return false;
}

}  // namespace

std::string_view without_line_end(std::string_view constant) {
  return constant.ends_with("\\n") ? constant.substr(0, constant.size() - 2) : constant;
}

const Expression& Evaluator::branch(const Expression& conditional) {
  return conditional.operands[integer(conditional.operands[0]) != 0 ? 1 : 2];
}

std::uint64_t Evaluator::compute(const Expression& expression) {
  const Expression& first = expression.operands[0];
  switch (expression.op) {
    case Op::conditional:
      return integer(branch(expression));
    case Op::cast:
      return expression.type.convert(integer(first));
    case Op::swap_bytes:
      return detail::byteswap(integer(first)) >> (64 - 8 * expression.type.size);
    case Op::length:
      return memory(first).size();
    case Op::element: {
      const Bytes bytes = memory(first);
      const std::uint64_t index = integer(expression.operands[1]);
      return index < bytes.size() ? load(bytes, index * expression.type.size, expression.type) : fail();
    }
    default: {
      const auto result = calculate(expression.op, first.type, integer(first), integer(expression.operands[1]));
      return result ? *result : fail();
    }
  }
}

Bytes Evaluator::memory(const Expression& expression) {
  if (expression.op == Op::conditional) return memory(branch(expression));
  if (expression.op == Op::literal)
    return std::as_bytes(std::span(expression.text.c_str(), expression.text.size() + 1));
  if (const auto value = TracepointValue::read({}, *expression.field, payload_, machine_.swapped)) {
    if (expression.op == Op::field) return value->bytes();
    const std::uint64_t index = integer(expression.operands[0]);
    if (index < value->size()) return std::as_bytes(std::span(value->as_string(index)));
  }
  fail();
  return {};
}

/// The memory of a call's first operand, cut to the count that its second gives.
Bytes Evaluator::elements(const Expression& call, std::uint64_t element_size) {
  const Bytes bytes = memory(call.operands[0]);
  const std::uint64_t count = integer(call.operands[1]);
  return bytes.first(count <= bytes.size() / element_size ? count * element_size : fail());
}

void Evaluator::constant_string(const Expression& address, std::string& out) {
  const std::uint64_t value = bits(address);
  const auto found = tracing_.printk_formats.find(value);
  if (found != tracing_.printk_formats.end()) {
    out += without_line_end(found->second);
  } else if (!address.is_constant()) {
    append_number(out, value, 16);
  }
}

bool Evaluator::text(const Expression& expression, std::string& out) {
  if (expression.op == Op::conditional) return text(branch(expression), out);
  if (expression.shape == Shape::memory) {
    out += detail::up_to_nul(memory(expression));
    return true;
  }
  if (expression.op == Op::symbolic) return print_symbolic(expression, bits(expression.operands[0]), out);
  if (expression.op == Op::flags) {
    print_flags(expression, bits(expression.operands[0]), out);
    return true;
  }
  if (expression.shape == Shape::integer) {
    constant_string(expression, out);
  } else {
    memory_text(expression, out);
  }
  return false;
}

void Evaluator::memory_text(const Expression& call, std::string& out) {
  const std::vector<Expression>& operands = call.operands;
  switch (call.op) {
    case Op::hex:
      return print_hex(elements(call, 1), call.text, out);
    case Op::hex_dump: {
      const HexDumpStyle style{call.text, call.value != 0, integer(operands[2]), integer(operands[3]),
                               integer(operands[4]) != 0};
      return print_hex_dump(elements(call, 1), style, machine_, out);
    }
    case Op::array: {
      const std::uint64_t size = integer(operands[2]);
      if (size <= 8 && std::has_single_bit(size)) return print_array(elements(call, size), size, machine_, out);
      fail();
      return;
    }
    default: {
      const Bytes longs = memory(operands[0]);
      (call.op == Op::bitmask ? print_bitmask : print_bit_list)(longs, 8 * longs.size(), machine_, out);
    }
  }
}

}  // namespace perfmill::printfmt
