#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "perfmill/tracepoint.hpp"
#include "perfmill/tracing_data.hpp"

namespace perfmill::printfmt {

struct KernelSymbol {
  std::string_view name;
  std::uint64_t offset = 0;
};

/// Names a kernel address, for `%ps` and its like.
using KernelNamer = std::function<std::optional<KernelSymbol>(std::uint64_t address)>;

/// A tracepoint's print format, compiled. It never changes, so several threads may print at once.
class Printer {
 public:
  /// `format` must outlive it. `tracing` gives the kernel's `long` size and constant strings, and must outlive it too.
  /// If the print format cannot be compiled, the printer gives `name=value` pairs.
  Printer(const TracepointFormat& format, const TracingData& tracing, bool swapped);
  Printer(Printer&& other) noexcept;
  Printer& operator=(Printer&& other) noexcept;
  ~Printer();

  /// Empty if the print format compiled, and otherwise why it did not.
  const std::string& failure() const;

  /// Appends the text of a sample's payload, which may be of any size. One that does not fit the format gives pairs.
  void print(Bytes payload, const KernelNamer& name_kernel_address, std::string& out) const;
  /// Appends one field of the format: a number by the first conversion that shows just it, and else as in a pair.
  /// False if it lies outside the payload.
  bool print_field(const TracepointField& field, Bytes payload, std::string& out) const;

 private:
  struct Plan;
  std::unique_ptr<const Plan> plan_;
};

}  // namespace perfmill::printfmt
