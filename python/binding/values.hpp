#pragma once

#include "interpreter.hpp"
#include "perfmill/output.hpp"
#include "perfmill/tables.hpp"
#include "perfmill/warnings.hpp"

// Options come as dictionaries, and results go as copies; the Python code gives both their public form.
namespace perfmill::python {

/// Of a str, bytes or path, as the file system would have it.
std::string text_of(nb::handle value);

template <class Number>
Number number_of(nb::handle value) {
  Number number{};
  if (nb::try_cast(value, number)) return number;
  const char* const kind = std::is_integral_v<Number> ? " is not a whole number in range" : " is not a number";
  throw Error(ErrorCode::invalid_argument, std::string(nb::repr(value).c_str()) + kind);
}

template <class Item>
std::vector<Item> list_of(const nb::object& values, Item (*convert)(nb::handle)) {
  std::vector<Item> items;
  for (const nb::handle value : values) items.push_back(convert(value));
  return items;
}

/// Of an enumeration that counts from 0.
template <class Enumeration>
Enumeration named(nb::handle name) {
  const std::string wanted = text_of(name);
  std::string known;
  for (std::uint8_t number = 0; !name_of(Enumeration{number}).empty(); ++number) {
    if (name_of(Enumeration{number}) == wanted) return Enumeration{number};
    known.append(known.empty() ? "" : ", ").append(name_of(Enumeration{number}));
  }
  throw Error(ErrorCode::invalid_argument, "'" + wanted + "' is not one of " + known);
}

OpenOptions open_options_of(const nb::dict& options);
Selection selection_of(const nb::dict& options);
SymbolOptions symbol_options_of(const nb::dict& options);
TableOptions table_options_of(const nb::dict& options);
/// From a Python function of a path, or None. Any thread may call the result.
std::function<std::string(const std::string&)> path_map_of(nb::handle function);

/// The library's options for a pass, with the three members that all of them have.
template <class Options>
Options pass_options_of(const nb::dict& given) {
  Options options;
  options.selection = selection_of(nb::cast<nb::dict>(given["selection"]));
  options.symbols = symbol_options_of(nb::cast<nb::dict>(given["symbols"]));
  options.threads = number_of<std::uint8_t>(given["threads"]);
  return options;
}

/// The same for the options that also tell where source files are.
template <class Options>
Options source_options_of(const nb::dict& given) {
  auto options = pass_options_of<Options>(given);
  options.source_directories = list_of(given["source_directories"], text_of);
  options.map_source_path = path_map_of(given["source_map"]);
  return options;
}

Output appending_to(std::string& text);

/// A byte that is not UTF-8 becomes `\xNN`, as in the tables.
nb::object to_python(std::string_view text);
nb::object to_python(const Statistics& statistics);  ///< As JSON text.
nb::object to_python(std::span<const Damage> damage);
nb::object to_python(std::span<const TableColumn> columns);
nb::object to_python(const TableSummary& summary);
nb::object to_python(const Warnings& warnings);

/// Makes it the current Python exception.
void set_exception(const Error& error);

}  // namespace perfmill::python
