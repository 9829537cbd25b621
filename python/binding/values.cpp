#include "values.hpp"

namespace perfmill::python {
namespace {

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

template <class Number>
Number number_of(nb::handle value) {
  Number number{};
  if (nb::try_cast(value, number)) return number;
  throw Error(ErrorCode::invalid_argument, std::string(nb::repr(value).c_str()) + " is not a whole number in range");
}

std::optional<std::uint64_t> time_of(nb::handle value) {
  return value.is_none() ? std::nullopt : std::optional(number_of<std::uint64_t>(value));
}

template <class Item>
std::vector<Item> list_of(const nb::object& values, Item (*convert)(nb::handle)) {
  std::vector<Item> items;
  for (const nb::handle value : values) items.push_back(convert(value));
  return items;
}

template <class Enumeration>
Enumeration named(nb::handle name, Enumeration last) {
  const std::string wanted = text_of(name);
  std::string known;
  for (int number = 0; number <= static_cast<int>(last); ++number) {
    const auto value = static_cast<Enumeration>(number);
    if (name_of(value) == wanted) return value;
    known.append(known.empty() ? "" : ", ").append(name_of(value));
  }
  throw Error(ErrorCode::invalid_argument, "'" + wanted + "' is not one of " + known);
}

SymbolOptions symbol_options_of(const nb::dict& options) {
  return {.symfs = text_of(options["symfs"]),
          .debug_directories = list_of(options["debug_directories"], text_of),
          .build_id_cache = text_of(options["build_id_cache"]),
          .kallsyms = text_of(options["kallsyms"]),
          .vmlinux = text_of(options["vmlinux"]),
          .debuginfod = nb::cast<bool>(options["debuginfod"]),
          .demangle = nb::cast<bool>(options["demangle"]),
          .inline_frames = nb::cast<bool>(options["inline_frames"]),
          .max_stack = number_of<std::size_t>(options["max_stack"])};
}

const char* class_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::io:
      return "ReadError";
    case ErrorCode::not_a_recording:
      return "NotARecordingError";
    case ErrorCode::damaged:
      return "DamagedError";
    case ErrorCode::limit:
      return "LimitError";
    case ErrorCode::unsupported:
      return "UnsupportedError";
    case ErrorCode::invalid_argument:
      return "InvalidArgumentError";
    default:
      return "Error";
  }
}

}  // namespace

std::string text_of(nb::handle value) {
  PyObject* encoded = nullptr;
  if (PyUnicode_FSConverter(value.ptr(), static_cast<void*>(&encoded)) == 0) throw nb::python_error();
  const auto bytes = nb::steal<nb::bytes>(encoded);
  return {bytes.c_str(), bytes.size()};
}

OpenOptions open_options_of(const nb::dict& options) {
  return {.temp_directory = text_of(options["temp_directory"]),
          .strict = nb::cast<bool>(options["strict"]),
          .spool = nb::cast<bool>(options["spool"]),
          .like = text_of(options["like"]),
          .tracefs = text_of(options["tracefs"])};
}

Selection selection_of(const nb::dict& options) {
  Selection selection{.pids = list_of(options["pids"], number_of<std::int32_t>),
                      .tids = list_of(options["tids"], number_of<std::int32_t>),
                      .comms = list_of(options["comms"], text_of),
                      .events = list_of(options["events"], text_of)};
  for (const std::uint32_t cpu : list_of(options["cpus"], number_of<std::uint32_t>)) selection.cpus.insert(cpu, cpu);
  const auto range_of = [](nb::handle pair) { return TimeRange{time_of(pair[0]), time_of(pair[1])}; };
  for (const nb::handle pair : options["time_ranges"]) selection.time_ranges.push_back(range_of(pair));
  for (const std::string& text : list_of(options["time_texts"], text_of)) selection.add_times(text);
  return selection;
}

TableOptions table_options_of(const nb::dict& options) {
  TableOptions table{.table = named(options["table"], Table::switches)};
  if (options.contains("event")) table.event = text_of(options["event"]);
  if (options.contains("columns")) table.columns = list_of(options["columns"], text_of);
  if (options.contains("selection")) table.selection = selection_of(nb::cast<nb::dict>(options["selection"]));
  if (options.contains("symbols")) table.symbols = symbol_options_of(nb::cast<nb::dict>(options["symbols"]));
  if (options.contains("threads")) table.threads = number_of<std::uint8_t>(options["threads"]);
  return table;
}

Order order_of(nb::handle name) { return named(name, Order::time); }

nb::object to_python(std::string_view text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}

nb::object to_python(const Statistics& statistics) {
  std::string json;
  write_statistics(statistics, TextFormat::json, [&](std::string_view piece) { json += piece; });
  return to_python(json);
}

nb::object to_python(std::span<const Damage> damage) {
  nb::list list;
  for (const Damage& part : damage) {
    list.append(
        nb::make_tuple(to_python(name_of(part.kind)), part.file, part.offset, part.skipped, to_python(part.message)));
  }
  return list;
}

nb::object to_python(std::span<const TableColumn> columns) {
  nb::list list;
  for (const TableColumn& column : columns) list.append(to_python(column.name));
  return list;
}

nb::object to_python(const TableSummary& summary) {
  nb::list problems;
  for (const BinaryProblem& problem : summary.symbols.problems) {
    problems.append(nb::make_tuple(to_python(problem.name), to_python(name_of(problem.kind)),
                                   to_python(name_of(problem.status)), to_python(problem.reason), problem.samples));
  }
  const nb::dict stack_ends;
  for (const auto& [end, count] : summary.symbols.stack_ends) stack_ends[to_python(name_of(end))] = count;
  return nb::make_tuple(summary.rows, summary.late_records, to_python(summary.statistics), to_python(summary.damage),
                        nb::make_tuple(summary.symbols.samples, problems, stack_ends));
}

void set_exception(const Error& error) {
  const nb::object type = nb::module_::import_("perfmill._errors").attr(class_of(error.code()));
  const nb::object exception = type(to_python(error.what()));
  if (error.offset()) exception.attr("offset") = *error.offset();
  PyErr_SetObject(type.ptr(), exception.ptr());
}

}  // namespace perfmill::python
