#include "base/parse.hpp"
#include "printfmt/parser.hpp"

namespace perfmill::printfmt {
namespace {

Expression make_text(Op op, std::vector<Expression> operands, std::string text = {}) {
  Expression node = make_node(op, Shape::text, kInt, std::move(operands));
  node.text = std::move(text);
  return node;
}

Expression length_of(Expression memory) {
  return make_node(Op::length, Shape::integer, {4, false}, operands_of(std::move(memory)));
}

/// __builtin_bswap16 and its like, which ntohs() expands to.
Expression swap_bytes(Expression operand, unsigned size) {
  return make_node(Op::swap_bytes, Shape::integer, {size, false},
                   operands_of(make_cast(std::move(operand), {size, false})));
}

}  // namespace

Expression Parser::next_argument(Shape shape) {
  Expression argument = next_argument();
  require(shape, argument);
  return argument;
}

/// Reads what stands between the parentheses.
Expression Parser::call(std::string_view function) {
  if (std::string_view accessor = function; base::take_prefix(accessor, "__get_")) return field_call(accessor);
  if (function == "__print_flags" || function == "__print_flags_u64") return table_call(Op::flags);
  if (function == "__print_symbolic" || function == "__print_symbolic_u64") return table_call(Op::symbolic);
  if (function == "__print_hex_dump") return hex_dump_call();
  if (function == "__print_hex" || function == "__print_hex_str" || function == "__print_array") {
    std::vector<Expression> operands = operands_of(expression());
    require(Shape::memory, operands[0]);
    operands.push_back(next_argument(Shape::integer));
    if (function != "__print_array")
      return make_text(Op::hex, std::move(operands), function == "__print_hex" ? " " : "");
    operands.push_back(next_argument(Shape::integer));
    return make_text(Op::array, std::move(operands));
  }
  if (function == "__print_dynamic_array") {
    const Expression memory = make_address(field());
    const Expression size = next_argument(Shape::integer);
    if (!size.is_constant()) throw CompileError("the size of an array's elements is not constant");
    return make_text(Op::array, operands_of(memory, make_binary(Op::divide, length_of(memory), size), size));
  }
  if (function == "__builtin_expect") {
    Expression value = expression();
    next_argument(Shape::integer);
    return value;
  }
  if (function == "__builtin_constant_p") return make_constant(expression().is_constant() ? 1 : 0);
  if (function == "__builtin_bswap16" || function == "__fswab16") return swap_bytes(expression(), 2);
  if (function == "__builtin_bswap32" || function == "__fswab32") return swap_bytes(expression(), 4);
  if (function == "__builtin_bswap64" || function == "__fswab64") return swap_bytes(expression(), 8);
  throw CompileError("only the kernel can call " + std::string(function.substr(0, 60)) + "()");
}

/// `__get_str(field)` and its family. The field itself says whether its place is relative.
Expression Parser::field_call(std::string_view accessor) {
  base::take_prefix(accessor, "rel_");
  Expression memory = make_address(field());
  if (tokens_.accept("[")) {
    memory = make_element(std::move(memory), expression());
    tokens_.expect("]");
    require(Shape::memory, memory);
  }
  if (accessor == "str" || accessor == "dynamic_array" || accessor.starts_with("sockaddr")) return memory;
  if (accessor == "dynamic_array_len") return length_of(std::move(memory));
  if (accessor == "bitmask") return make_text(Op::bitmask, operands_of(std::move(memory)));
  if (accessor == "cpumask") return make_text(Op::cpu_list, operands_of(std::move(memory)));
  throw CompileError("only the kernel can call __get_" + std::string(accessor.substr(0, 60)) + "()");
}

Expression Parser::table_call(Op op) {
  Expression node = make_text(op, operands_of(expression()));
  require(Shape::integer, node.operands[0]);
  if (op == Op::flags) {
    tokens_.expect(",");
    node.text = tokens_.expect_string();
  }
  bool has_ended = false;
  while (tokens_.accept(",")) {
    if (!tokens_.accept("{")) continue;
    if (tokens_.accept("}")) {
      has_ended = true;
      continue;
    }
    const Expression key = expression();
    tokens_.expect(",");
    Expression name = expression();
    tokens_.expect("}");
    has_ended = has_ended || name.is_constant();  // A null name ends the table.
    // A name whose value is not known must not be given to some other value.
    if (has_ended || key.is_guessed) continue;
    if (!key.is_constant() || name.op != Op::literal) throw CompileError("a table of names is not constant");
    const Type type = node.operands[0].type;
    const std::uint64_t bits = type.truncate(key.value);
    if (bits != key.value && Type{type.size, true}.convert(bits) != key.value) continue;
    if (op == Op::symbolic || bits != 0) node.names.push_back({bits, std::move(name.text)});
  }
  return node;
}

/// `__print_hex_dump(prefix, numbering, row size, group size, memory, length, with ASCII)`
Expression Parser::hex_dump_call() {
  std::string prefix = tokens_.expect_string();
  tokens_.expect(",");
  // An address in the kernel's buffer is not recorded, so rows that would show one show their offset.
  const bool is_named_none = tokens_.peek().text == "DUMP_PREFIX_NONE";
  const Expression numbering = expression();
  Expression row = next_argument(Shape::integer);
  Expression group = next_argument(Shape::integer);
  std::vector<Expression> operands = operands_of(next_argument(Shape::memory));
  operands.push_back(next_argument(Shape::integer));
  operands.push_back(std::move(row));
  operands.push_back(std::move(group));
  operands.push_back(next_argument(Shape::integer));
  Expression node = make_text(Op::hex_dump, std::move(operands), std::move(prefix));
  node.value = !is_named_none && (numbering.is_guessed || numbering.value != 0) ? 1 : 0;
  return node;
}

}  // namespace perfmill::printfmt
