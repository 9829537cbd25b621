// A format file, a NUL, and a payload to print by it.

#include <vector>

#include "printfmt/printer.hpp"
#include "support.hpp"

namespace perfmill::fuzz {

void test_one(Bytes input) {
  Choices choices(input);
  const std::string_view text = detail::up_to_nul(input);
  const Bytes rest = input.subspan(std::min(input.size(), text.size() + 1));
  // A copy, so that ASan guards both ends.
  const std::vector<std::byte> payload(rest.begin(), rest.end());

  TracingData tracing{.long_size = choices.flag() ? 8U : 4U};
  // A bprint event takes its format string from here.
  tracing.printk_formats[0] = detail::up_to_nul(rest.last(rest.size() / 2));
  const TracepointFormat format = TracepointFormat::parse("ftrace", text, tracing.long_size);
  const printfmt::Printer printer(format, tracing, choices.flag());
  const printfmt::KernelNamer namer = [](std::uint64_t address) {
    return address % 2 == 0 ? std::optional(printfmt::KernelSymbol{"function", address % 256}) : std::nullopt;
  };

  std::string alone;
  printer.print(payload, namer, alone);
  std::string appended = "before";
  printer.print(payload, namer, appended);
  require(appended == "before" + alone, "a printer only appends, and always the same");
}

}  // namespace perfmill::fuzz
