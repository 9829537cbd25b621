#include "printfmt/printer.hpp"

#include <utility>
#include <vector>

#include "format/text.hpp"
#include "printfmt/binary_printk.hpp"
#include "printfmt/conversion.hpp"
#include "printfmt/evaluator.hpp"
#include "printfmt/pairs.hpp"
#include "printfmt/parser.hpp"
#include "printfmt/pointee.hpp"

namespace perfmill::printfmt {
namespace {

using Kind = Conversion::Kind;

/// perf hands every `%l` to its own printf, so a 32-bit kernel's long -2 shows as 4294967294.
constexpr unsigned kPrintedLongSize = 8;

/// A conversion with its arguments, and the plain text before it.
struct Step {
  std::string before;
  Conversion conversion;
  Expression argument;
  Expression width;
  Expression precision;
};

Step read_arguments(std::string before, const Conversion& conversion, Parser& parser) {
  Step step{.before = std::move(before), .conversion = conversion};
  if (conversion.takes_width) step.width = parser.next_argument(Shape::integer);
  if (conversion.takes_precision) step.precision = parser.next_argument(Shape::integer);
  step.argument = parser.next_argument();
  if (conversion.kind == Kind::string) return step;
  if (conversion.kind == Kind::pointee && step.argument.shape == Shape::integer) {
    // The pointer was recorded, but not what it points to.
    step.conversion = {.kind = Kind::pointer};
    return step;
  }
  require(conversion.kind == Kind::pointee ? Shape::memory : Shape::integer, step.argument);
  return step;
}

}  // namespace

struct Printer::Plan {
  const TracepointFormat& format;
  const TracingData& tracing;
  Machine machine;
  std::optional<BinaryPrintk> binary_printk = BinaryPrintk::of(format, tracing, machine);
  std::string format_string;  ///< The steps' conversions point into it.
  std::vector<Step> steps;
  std::string ending;
  std::string failure;

  void compile();
  bool run(Bytes payload, const KernelNamer& namer, std::string& out) const;
  bool convert(const Conversion& conversion, const Expression& argument, Evaluator& evaluator, const KernelNamer& namer,
               std::string& out) const;
};

void Printer::Plan::compile() {
  Parser parser(format, machine.long_size);
  format_string = parser.format_string();
  std::string_view rest = format_string;
  while (rest.find('%') != std::string_view::npos) {
    ending += format::take_until(rest, '%');
    const std::optional<Conversion> conversion = take_conversion(rest, kPrintedLongSize);
    if (!conversion) throw CompileError("the format string has an unknown conversion");
    if (conversion->kind == Kind::percent) {
      ending += '%';
    } else {
      steps.push_back(read_arguments(std::exchange(ending, {}), *conversion, parser));
    }
  }
  ending += rest;
}

bool Printer::Plan::convert(const Conversion& conversion, const Expression& argument, Evaluator& evaluator,
                            const KernelNamer& namer, std::string& out) const {
  if (conversion.kind == Kind::pointee) {
    return print_pointee(conversion.extension, evaluator.memory(argument), conversion.width, machine, out);
  }
  if (conversion.kind == Kind::string) {
    const std::size_t start = out.size();
    evaluator.text(argument, out);
    fit_string(conversion, start, out);
  } else {
    // Like perf, do not extend the sign of an argument that is narrower than its conversion.
    print_number(conversion, argument.type.truncate(evaluator.integer(argument)), namer, out);
  }
  return true;
}

bool Printer::Plan::run(Bytes payload, const KernelNamer& namer, std::string& out) const {
  if (binary_printk) return binary_printk->print(payload, namer, out);
  const std::size_t limit = out.size() + kMaxText;
  Evaluator evaluator(payload, machine, tracing);
  for (const Step& step : steps) {
    out += step.before;
    Conversion conversion = step.conversion;
    if (conversion.takes_width) conversion.set_width(evaluator.integer(step.width));
    if (conversion.takes_precision) conversion.set_precision(evaluator.integer(step.precision));
    if (!convert(conversion, step.argument, evaluator, namer, out) || out.size() > limit) return false;
  }
  out += ending;
  return !evaluator.failed();
}

Printer::Printer(const TracepointFormat& format, const TracingData& tracing, bool swapped) {
  auto plan = std::make_unique<Plan>(Plan{format, tracing, {tracing.long_size == 4 ? 4U : 8U, swapped}});
  try {
    plan->compile();
  } catch (const CompileError& error) {
    plan->failure = error.what();
  }
  plan_ = std::move(plan);
}

Printer::Printer(Printer&& other) noexcept = default;
Printer& Printer::operator=(Printer&& other) noexcept = default;
Printer::~Printer() = default;

const std::string& Printer::failure() const { return plan_->failure; }

void Printer::print(Bytes payload, const KernelNamer& name_kernel_address, std::string& out) const {
  const std::size_t start = out.size();
  if (plan_->failure.empty() && plan_->run(payload, name_kernel_address, out)) return;
  out.resize(start);
  print_pairs(plan_->format, payload, plan_->machine.swapped, out);
}

}  // namespace perfmill::printfmt
