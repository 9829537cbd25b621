#include "printfmt/binary_printk.hpp"

#include <algorithm>

#include "base/parse.hpp"
#include "printfmt/conversion.hpp"
#include "printfmt/evaluator.hpp"
#include "printfmt/pairs.hpp"
#include "printfmt/tokens.hpp"

namespace perfmill::printfmt {
namespace {

using Kind = Conversion::Kind;

/// Numbers are aligned to their size, but to no more than 4. Strings lie in place.
class PackedArguments {
 public:
  PackedArguments(Bytes bytes, Machine machine) : bytes_(bytes), machine_(machine) {}

  std::uint64_t number(std::size_t size) {
    const std::size_t alignment = std::min<std::size_t>(size, 4);
    at_ = (at_ + alignment - 1) / alignment * alignment + size;
    return overran() ? 0 : machine_.load(bytes_.data() + at_ - size, size);
  }
  std::string_view string() {
    const std::string_view text = detail::up_to_nul(bytes_.subspan(std::min(at_, bytes_.size())));
    at_ += text.size() + 1;
    return text;
  }
  bool overran() const { return at_ > bytes_.size(); }

 private:
  Bytes bytes_;
  Machine machine_;
  std::size_t at_ = 0;
};

void print_argument(Conversion conversion, PackedArguments& arguments, unsigned long_size, const KernelNamer& namer,
                    std::string& out) {
  if (conversion.takes_width) conversion.set_width(arguments.number(4));
  if (conversion.takes_precision) conversion.set_precision(arguments.number(4));
  const std::size_t start = out.size();
  switch (conversion.kind) {
    case Kind::percent:
      out += '%';
      return;
    case Kind::pointee:  // The kernel has printed it already.
      out += arguments.string();
      return;
    case Kind::string:
      out += arguments.string();
      return fit_string(conversion, start, out);
    case Kind::character:
      return print_number(conversion, arguments.number(1), namer, out);
    case Kind::integer:
      return print_number(conversion, arguments.number(conversion.size), namer, out);
    default:
      return print_number(conversion, arguments.number(long_size), namer, out);
  }
}

}  // namespace

std::optional<BinaryPrintk> BinaryPrintk::of(const TracepointFormat& format, const TracingData& tracing,
                                             Machine machine) {
  if (format.system() != "ftrace" || format.name() != "bprint") return std::nullopt;
  BinaryPrintk printk;
  printk.caller_ = format.find("ip");
  printk.format_address_ = format.find("fmt");
  printk.arguments_ = format.find("buf");
  printk.machine_ = machine;
  for (const TracepointField* field : {printk.caller_, printk.format_address_}) {
    if (field == nullptr || field->kind != TracepointField::Kind::integer) return std::nullopt;
  }
  if (printk.arguments_ == nullptr) return std::nullopt;
  for (const auto& [address, text] : tracing.printk_formats)
    printk.formats_[address] = unescape(without_line_end(text));
  return printk;
}

bool BinaryPrintk::print(Bytes payload, const KernelNamer& namer, std::string& out) const {
  const auto caller = TracepointValue::read({}, *caller_, payload, machine_.swapped);
  const auto address = TracepointValue::read({}, *format_address_, payload, machine_.swapped);
  const auto packed = TracepointValue::read({}, *arguments_, payload, machine_.swapped);
  const auto found = address ? formats_.find(address->as_unsigned()) : formats_.end();
  if (!caller || !packed || found == formats_.end()) return false;

  const std::size_t limit = out.size() + kMaxText;
  print_number({.kind = Kind::symbol, .extension = "s"}, caller->as_unsigned(), namer, out);
  out += ": ";
  PackedArguments arguments(packed->bytes(), machine_);
  for (std::string_view rest = found->second; !arguments.overran() && out.size() <= limit;) {
    const bool is_last = rest.find('%') == std::string_view::npos;
    out += base::take_until(rest, '%');
    if (is_last) return true;
    const std::optional<Conversion> conversion = take_conversion(rest, machine_.long_size);
    if (!conversion) break;
    print_argument(*conversion, arguments, machine_.long_size, namer, out);
  }
  return false;
}

}  // namespace perfmill::printfmt
