#include "printfmt/printer.hpp"

#include "printfmt/pairs.hpp"

namespace perfmill::printfmt {

struct Printer::Plan {
  const TracepointFormat* format;
  bool swapped;
  std::string failure;
};

Printer::Printer(const TracepointFormat& format, const TracingData& /*tracing*/, bool swapped)
    : plan_(std::make_unique<Plan>(Plan{&format, swapped, "print formats are not interpreted"})) {}
Printer::Printer(Printer&& other) noexcept = default;
Printer& Printer::operator=(Printer&& other) noexcept = default;
Printer::~Printer() = default;

const std::string& Printer::failure() const { return plan_->failure; }

void Printer::print(Bytes payload, const KernelNamer& /*name_kernel_address*/, std::string& out) const {
  print_pairs(*plan_->format, payload, plan_->swapped, out);
}

}  // namespace perfmill::printfmt
