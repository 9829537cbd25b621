#include "printfmt/printer.hpp"

#include <algorithm>
#include <charconv>
#include <utility>
#include <vector>

#include "base/parse.hpp"
#include "printfmt/binary_printk.hpp"
#include "printfmt/conversion.hpp"
#include "printfmt/evaluator.hpp"
#include "printfmt/pairs.hpp"
#include "printfmt/parser.hpp"
#include "printfmt/pointee.hpp"

namespace perfmill::printfmt {
namespace {

using Kind = Conversion::Kind;

/// Bounds the work for one sample. The kernel's formats have at most some 60.
constexpr std::size_t kMaxSteps = 256;

/// A conversion with its arguments, and the plain text before it.
struct Step {
  std::string before;
  Conversion conversion;
  Expression argument;
  Expression width;
  Expression precision;
  bool is_plain = false;  ///< A `%d`, `%u` or `%x` without flags or width, as most are.
};

bool is_plain(const Conversion& conversion) {
  return std::string_view("dux").find(conversion.letter) != std::string_view::npos && !conversion.width &&
         !conversion.precision && !conversion.takes_width && !conversion.takes_precision && !conversion.is_alternate &&
         conversion.positive_sign == '\0';
}

void print_plain(const Conversion& conversion, std::uint64_t value, std::string& out) {
  value = Type{conversion.size, conversion.letter == 'd'}.convert(value);
  char text[24];
  const char* end = nullptr;
  if (conversion.letter == 'x') {
    end = std::to_chars(text, std::end(text), value, 16).ptr;
  } else if (conversion.letter == 'd') {
    end = std::to_chars(text, std::end(text), static_cast<std::int64_t>(value)).ptr;
  } else {
    end = std::to_chars(text, std::end(text), value).ptr;
  }
  out.append(text, end - text);
}

Step read_arguments(std::string before, const Conversion& conversion, Parser& parser) {
  Step step{.before = std::move(before), .conversion = conversion, .is_plain = is_plain(conversion)};
  if (conversion.takes_width) step.width = parser.next_argument(Shape::integer);
  if (conversion.takes_precision) step.precision = parser.next_argument(Shape::integer);
  step.argument = parser.next_argument();
  if (conversion.kind == Kind::string) return step;
  if (conversion.kind == Kind::pointee && step.argument.shape == Shape::integer) {
    // The pointer was recorded, but not what it points to.
    step.conversion = {.kind = Kind::pointer};
    return step;
  }
  if (step.argument.op == Op::load) {
    // perf extends no field's sign, and its long has 64 bits: a 32-bit kernel's long -2 shows as 4294967294.
    step.argument.type.is_signed = false;
    if (conversion.is_long) step.conversion.size = 8;
  }
  require(conversion.kind == Kind::pointee ? Shape::memory : Shape::integer, step.argument);
  return step;
}

/// Most of the time of a tracepoint's line is spent here.
[[gnu::flatten]] void run_plain(const Step& step, Evaluator& evaluator, std::string& out) {
  out += step.before;
  print_plain(step.conversion, evaluator.integer(step.argument), out);
}

Conversion with_stars_filled(const Step& step, Evaluator& evaluator) {
  Conversion conversion = step.conversion;
  if (conversion.takes_width) conversion.set_width(evaluator.integer(step.width));
  if (conversion.takes_precision) conversion.set_precision(evaluator.integer(step.precision));
  return conversion;
}

bool shows_number(const Step& step, const TracepointField& field) {
  const Conversion& conversion = step.conversion;
  if (conversion.kind == Kind::string || conversion.takes_width || conversion.takes_precision) return false;
  const Expression* argument = &step.argument;
  while (argument->op == Op::cast) argument = &argument->operands.front();
  return argument->op == Op::load && argument->field == &field;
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
    ending += base::take_until(rest, '%');
    const std::optional<Conversion> conversion = take_conversion(rest, machine.long_size);
    if (!conversion) throw CompileError("the format string has an unknown conversion");
    if (steps.size() == kMaxSteps) throw CompileError("the format string has too many conversions");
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
    if (evaluator.text(argument, out)) fit_string(conversion, start, out);
  } else {
    print_number(conversion, evaluator.integer(argument), namer, out);
  }
  return true;
}

bool Printer::Plan::run(Bytes payload, const KernelNamer& namer, std::string& out) const {
  if (binary_printk) return binary_printk->print(payload, namer, out);
  const std::size_t limit = out.size() + kMaxText;
  Evaluator evaluator(payload, machine, tracing);
  for (const Step& step : steps) {
    if (step.is_plain) {
      run_plain(step, evaluator, out);
      continue;
    }
    out += step.before;
    const bool has_star = step.conversion.takes_width || step.conversion.takes_precision;
    const bool fits = has_star ? convert(with_stars_filled(step, evaluator), step.argument, evaluator, namer, out)
                               : convert(step.conversion, step.argument, evaluator, namer, out);
    if (!fits || out.size() > limit) return false;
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

bool Printer::print_field(const TracepointField& field, Bytes payload, std::string& out) const {
  const std::optional<TracepointValue> value = TracepointValue::read({}, field, payload, plan_->machine.swapped);
  if (!value) return false;
  const auto step = std::ranges::find_if(plan_->steps, [&](const Step& one) { return shows_number(one, field); });
  if (step == plan_->steps.end()) {
    print_value(*value, out.size() + kMaxText, out);
    return true;
  }
  if (step->before.ends_with("0x")) out += "0x";
  const auto without_names = [](std::uint64_t /*address*/) { return std::optional<KernelSymbol>(); };
  print_number(step->conversion, Evaluator(payload, plan_->machine, plan_->tracing).integer(step->argument),
               without_names, out);
  return true;
}

}  // namespace perfmill::printfmt
