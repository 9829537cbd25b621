#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "printfmt/printer.hpp"
#include "printfmt/types.hpp"

namespace perfmill::printfmt {

/// ftrace:bprint, which trace_printk() writes: the address of a format string, and its arguments packed.
class BinaryPrintk {
 public:
  /// Empty for any other tracepoint.
  static std::optional<BinaryPrintk> of(const TracepointFormat& format, const TracingData& tracing, Machine machine);

  /// False if the format string is not recorded, or the arguments do not fit it.
  bool print(Bytes payload, const KernelNamer& namer, std::string& out) const;

 private:
  const TracepointField* caller_ = nullptr;
  const TracepointField* format_address_ = nullptr;
  const TracepointField* arguments_ = nullptr;
  Machine machine_;
  std::map<std::uint64_t, std::string> formats_;
};

}  // namespace perfmill::printfmt
