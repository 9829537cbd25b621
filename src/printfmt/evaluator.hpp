#pragma once

#include <cstdint>
#include <string>

#include "perfmill/tracing_data.hpp"
#include "printfmt/expression.hpp"
#include "printfmt/types.hpp"

namespace perfmill::printfmt {

/// Evaluates expressions over one payload. What has no value gives 0 or nothing, and sets failed().
class Evaluator {
 public:
  Evaluator(Bytes payload, Machine machine, const TracingData& tracing)
      : payload_(payload), machine_(machine), tracing_(tracing) {}

  std::uint64_t integer(const Expression& expression) {
    if (expression.op == Op::load) return load(payload_, expression.value, expression.type);
    return expression.is_constant() ? expression.value : compute(expression);
  }
  /// The same without the sign's extension.
  std::uint64_t bits(const Expression& expression) { return expression.type.truncate(integer(expression)); }
  Bytes memory(const Expression& expression);
  /// Appends what `%s` shows for an expression of any shape. False if perf would not fit it to a width.
  bool text(const Expression& expression, std::string& out);

  /// Something lay outside the payload, or was undefined in C.
  bool failed() const { return failed_; }

 private:
  std::uint64_t load(Bytes bytes, std::uint64_t offset, Type type) {
    if (offset + type.size > bytes.size()) return fail();
    return type.convert(machine_.load(bytes.data() + offset, type.size));
  }
  std::uint64_t fail() {
    failed_ = true;
    return 0;
  }
  std::uint64_t compute(const Expression& expression);
  const Expression& branch(const Expression& conditional);
  Bytes elements(const Expression& call, std::uint64_t element_size);
  void memory_text(const Expression& call, std::string& out);
  void constant_string(const Expression& address, std::string& out);

  Bytes payload_;
  Machine machine_;
  const TracingData& tracing_;
  bool failed_ = false;
};

/// A string of TracingData::printk_formats without the `\n` that it may end with.
std::string_view without_line_end(std::string_view constant);

}  // namespace perfmill::printfmt
