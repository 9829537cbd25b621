#pragma once

#include "interpreter.hpp"
#include "perfmill/tables.hpp"

// Options come as dictionaries, and results go as copies; the Python code gives both their public form.
namespace perfmill::python {

/// Of a str, bytes or path, as the file system would have it.
std::string text_of(nb::handle value);

OpenOptions open_options_of(const nb::dict& options);
Selection selection_of(const nb::dict& options);
TableOptions table_options_of(const nb::dict& options);
Order order_of(nb::handle name);

/// A byte that is not UTF-8 becomes `\xNN`, as in the tables.
nb::object to_python(std::string_view text);
nb::object to_python(const Statistics& statistics);  ///< As JSON text.
nb::object to_python(std::span<const Damage> damage);
nb::object to_python(std::span<const TableColumn> columns);
nb::object to_python(const TableSummary& summary);

/// Makes it the current Python exception.
void set_exception(const Error& error);

}  // namespace perfmill::python
