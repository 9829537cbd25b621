#include "values.hpp"

#include <array>

namespace perfmill::python {
namespace {

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

std::optional<std::uint64_t> time_of(nb::handle value) {
  return value.is_none() ? std::nullopt : std::optional(number_of<std::uint64_t>(value));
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
    case ErrorCode::exists:
      return "ExistsError";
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
          .tracefs = text_of(options["tracefs"]),
          .itrace = text_of(options["itrace"])};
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

TableOptions table_options_of(const nb::dict& options) {
  TableOptions table{.table = named<Table>(options["table"])};
  if (options.contains("event")) table.event = text_of(options["event"]);
  if (options.contains("columns")) table.columns = list_of(options["columns"], text_of);
  if (options.contains("selection")) table.selection = selection_of(nb::cast<nb::dict>(options["selection"]));
  if (options.contains("symbols")) table.symbols = symbol_options_of(nb::cast<nb::dict>(options["symbols"]));
  if (options.contains("threads")) table.threads = number_of<std::uint8_t>(options["threads"]);
  if (options.contains("kinds")) table.span_kinds = list_of(options["kinds"], named<SpanKind>);
  table.plain_names = options.contains("plain_names");
  return table;
}

std::function<std::string(const std::string&)> path_map_of(nb::handle function) {
  if (function.is_none()) return nullptr;
  return [shared = share(function)](const std::string& path) {
    std::string moved;
    with_gil([&] { moved = text_of(nb::handle(shared.get())(nb::bytes(path.data(), path.size()))); });
    return moved;
  };
}

Output appending_to(std::string& text) {
  return [&text](std::string_view piece) { text += piece; };
}

nb::object to_python(std::string_view text) {
  return checked(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "backslashreplace"));
}

nb::object to_python(const Statistics& statistics) {
  std::string json;
  write_statistics(statistics, TextFormat::json, appending_to(json));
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
  nb::list unmeasured;
  for (const auto& [what, count] : summary.unmeasured_spans)
    unmeasured.append(nb::make_tuple(to_python(name_of(what.first)), to_python(name_of(what.second)), count));
  return nb::make_tuple(summary.rows, summary.late_records, to_python(summary.statistics), to_python(summary.damage),
                        nb::make_tuple(summary.symbols.samples, problems, stack_ends), unmeasured,
                        to_python(warnings_of(summary)));
}

nb::object to_python(const Warnings& warnings) {
  constexpr std::array kKinds{"other", "names", "stacks", "loss", "note"};
  nb::list list;
  for (const Warning& warning : warnings) {
    std::string text = printable(warning.message);
    for (const std::string& line : warning.details) text.append("\n").append(printable(line));
    list.append(nb::make_tuple(kKinds.at(static_cast<std::size_t>(warning.kind)), to_python(text)));
  }
  return list;
}

void set_exception(const Error& error) {
  const nb::object type = nb::module_::import_("perfmill._errors").attr(class_of(error.code()));
  std::string message = error.what();
  if (constexpr std::string_view kFlag = "-f replaces it"; message.ends_with(kFlag))
    message.replace(message.size() - kFlag.size(), 2, "replace=True");
  const nb::object exception = type(to_python(message));
  if (error.offset()) exception.attr("offset") = *error.offset();
  PyErr_SetObject(type.ptr(), exception.ptr());
}

}  // namespace perfmill::python
