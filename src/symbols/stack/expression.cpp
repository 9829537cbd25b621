#include "symbols/stack/expression.hpp"

#include <dwarf.h>
#include <elf.h>

#include <algorithm>
#include <array>

namespace perfmill::symbols {
namespace {

using Value = std::optional<std::uint64_t>;

/// DWARF's stack machine. After a fault it goes on with zeros, and gives no result.
class Evaluator {
 public:
  explicit Evaluator(const ExpressionContext& context) : context_(context) {}

  Value run(const Expression& expression) {
    constexpr unsigned kMostSteps = 1000;
    std::uint64_t next = 0;
    for (unsigned steps = 0; next < expression.size(); ++steps) {
      if (has_failed_ || steps == kMostSteps) return std::nullopt;
      const Operation& operation = expression[next++];
      if (operation.code != DW_OP_skip && operation.code != DW_OP_bra) {
        execute(operation);
      } else if (operation.code == DW_OP_skip || pop() != 0) {
        next = operation.operand;
      }
    }
    const std::uint64_t result = pop();
    return has_failed_ ? Value() : result;
  }

 private:
  void execute(const Operation& operation) {
    const std::uint8_t code = operation.code;
    if (code >= DW_OP_lit0 && code <= DW_OP_lit31) return push(code - DW_OP_lit0);
    if (code >= DW_OP_const1u && code <= DW_OP_consts) return push(operation.operand);
    if (code >= DW_OP_breg0 && code <= DW_OP_breg31) return push_register(code - DW_OP_breg0, operation.operand);
    switch (code) {
      case DW_OP_nop:
        return;
      case DW_OP_bregx:
        return push_register(operation.operand, operation.second_operand);
      case DW_OP_call_frame_cfa:
        return push(context_.frame_address);
      case DW_OP_deref:
        return push(context_.stack.read(pop(), context_.architecture.word_size));
      case DW_OP_deref_size:
        return push(context_.stack.read(pop(), operation.operand));
      case DW_OP_drop:
        return static_cast<void>(pop());
      case DW_OP_dup:
        return push(peek(0));
      case DW_OP_over:
        return push(peek(1));
      case DW_OP_pick:
        return push(peek(operation.operand));
      case DW_OP_swap:
        return sink_top(2);
      case DW_OP_rot:
        return sink_top(3);
      case DW_OP_plus_uconst:
        return push(pop() + operation.operand);
      case DW_OP_neg:
        return push(-pop());
      case DW_OP_not:
        return push(~pop());
      case DW_OP_abs: {
        const std::uint64_t value = pop();
        return push(as_signed(value) < 0 ? -value : value);
      }
      default: {
        const std::uint64_t right = pop();
        return push(combine(code, pop(), right));
      }
    }
  }

  Value combine(std::uint8_t code, std::uint64_t left, std::uint64_t right) const {
    switch (code) {
      case DW_OP_and:
        return left & right;
      case DW_OP_or:
        return left | right;
      case DW_OP_xor:
        return left ^ right;
      case DW_OP_plus:
        return left + right;
      case DW_OP_minus:
        return left - right;
      case DW_OP_mul:
        return left * right;
      case DW_OP_div:
        if (as_signed(right) == -1) return -left;  // The lowest number would overflow.
        return right != 0 ? Value(as_signed(left) / as_signed(right)) : std::nullopt;
      case DW_OP_mod:
        return right != 0 ? Value(left % right) : std::nullopt;
      case DW_OP_shl:
        return right < 64 ? left << right : 0;
      case DW_OP_shr:
        return right < 64 ? left >> right : 0;
      case DW_OP_shra:
        return as_signed(left) >> std::min<std::uint64_t>(right, 63);
      case DW_OP_eq:
        return left == right;
      case DW_OP_ne:
        return left != right;
      case DW_OP_lt:
        return as_signed(left) < as_signed(right);
      case DW_OP_le:
        return as_signed(left) <= as_signed(right);
      case DW_OP_gt:
        return as_signed(left) > as_signed(right);
      case DW_OP_ge:
        return as_signed(left) >= as_signed(right);
      default:
        return std::nullopt;
    }
  }

  void push_register(std::uint64_t number, std::uint64_t offset) {
    // The rules for x86's PLT go by the program counter.
    const std::uint16_t machine = context_.architecture.machine;
    const bool is_program_counter = (machine == EM_X86_64 && number == 16) || (machine == EM_386 && number == 8);
    const Value value = is_program_counter ? context_.program_counter : context_.registers.get(number);
    push(value ? Value(*value + offset) : std::nullopt);
  }

  void push(Value value) {
    has_failed_ = has_failed_ || !value || depth_ == stack_.size();
    if (!has_failed_) stack_[depth_++] = *value & context_.architecture.word_mask();
  }
  std::uint64_t pop() {
    has_failed_ = has_failed_ || depth_ == 0;
    return has_failed_ ? 0 : stack_[--depth_];
  }
  Value peek(std::uint64_t index) const { return index < depth_ ? Value(stack_[depth_ - 1 - index]) : std::nullopt; }
  void sink_top(std::size_t count) {
    has_failed_ = has_failed_ || depth_ < count;
    for (std::size_t i = 1; i < count && !has_failed_; ++i) std::swap(stack_[depth_ - i], stack_[depth_ - i - 1]);
  }
  std::int64_t as_signed(std::uint64_t value) const {
    return context_.architecture.word_size == 4 ? static_cast<std::int32_t>(value) : static_cast<std::int64_t>(value);
  }

  const ExpressionContext& context_;
  std::array<std::uint64_t, 32> stack_{};
  std::size_t depth_ = 0;
  bool has_failed_ = false;
};

Operation read_operation(DwarfCursor& in) {
  const auto code = static_cast<std::uint8_t>(in.fixed(1));
  if (code >= DW_OP_const1u && code <= DW_OP_const8s) {
    const unsigned size = 1U << (code - DW_OP_const1u) / 2;
    return {code, (code - DW_OP_const1u) % 2 == 0 ? in.fixed(size) : in.fixed_signed(size)};
  }
  if (code == DW_OP_consts || (code >= DW_OP_breg0 && code <= DW_OP_breg31)) return {code, in.leb128(true)};
  if (code == DW_OP_constu || code == DW_OP_plus_uconst) return {code, in.leb128()};
  if (code == DW_OP_bregx) return {code, in.leb128(), in.leb128(true)};
  if (code == DW_OP_pick || code == DW_OP_deref_size) return {code, in.fixed(1)};
  if (code != DW_OP_skip && code != DW_OP_bra) return {code};
  const std::uint64_t distance = in.fixed_signed(2);
  return {code, in.offset() + distance};
}

}  // namespace

Expression decode_expression(DwarfCursor in, bool starts_with_frame_address) {
  // No compiler comes near it, and it bounds what a bad file can put into the cache.
  constexpr std::size_t kLongest = 64;
  Expression expression;
  if (starts_with_frame_address) expression.push_back({DW_OP_call_frame_cfa});
  std::vector<std::optional<std::uint64_t>> offsets(expression.size());
  while (!in.at_end()) {
    if (expression.size() == kLongest) return {};
    offsets.emplace_back(in.offset());
    expression.push_back(read_operation(in));
  }
  offsets.emplace_back(in.offset());
  for (Operation& operation : expression) {
    if (operation.code != DW_OP_skip && operation.code != DW_OP_bra) continue;
    const auto target = std::ranges::find(offsets, operation.operand);
    if (target == offsets.end()) return {};
    operation.operand = static_cast<std::uint64_t>(target - offsets.begin());
  }
  return in.has_failed() ? Expression() : expression;
}

std::optional<std::uint64_t> evaluate(const Expression& expression, const ExpressionContext& context) {
  return Evaluator(context).run(expression);
}

}  // namespace perfmill::symbols
