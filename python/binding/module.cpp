#include "definitions.hpp"
#include "handle.hpp"
#include "perfmill/dump.hpp"
#include "perfmill/info.hpp"
#include "perfmill/version.hpp"
#include "values.hpp"

namespace perfmill::python {
namespace {

/// A pass over the records, as the lines of `dump --json`. It holds the recording only while it reads a batch.
class Records {
 public:
  Records(Handle handle, const ReadOptions& options) : handle_(std::move(handle)) {
    handle_.use([&](const Recording& recording) { reader_ = recording.records(options); });
  }

  /// Empty at the end.
  nb::object next() {
    std::string lines;
    handle_.use([&](const Recording& /*recording*/) {
      if (Batch batch; reader_->next(batch)) write_dump(batch, TextFormat::json, appending_to(lines));
    });
    return nb::bytes(lines.data(), lines.size());
  }
  std::uint64_t late_records() const { return reader_->late_records(); }

 private:
  Handle handle_;
  std::optional<Reader> reader_;
};

/// Gives a copy of what `query` finds.
template <auto Query>
nb::object ask(const Handle& handle) {
  decltype(Query(std::declval<const Recording&>())) answer;
  handle.use([&](const Recording& recording) { answer = Query(recording); });
  return to_python(answer);
}

std::string info_of(const Recording& recording) {
  std::string json;
  write_info(recording, TextFormat::json, appending_to(json));
  return json;
}

nb::object statistics_of(const Handle& handle) {
  Statistics statistics;
  handle.use_all([&](const Recordings& recordings) { statistics = collect_statistics(recordings); });
  return to_python(statistics);
}

/// Each run's name, and what the passes so far could not read of it.
nb::list runs_of(const Handle& handle) {
  std::vector<Recordings::Run> runs;
  handle.use_all(
      [&](const Recordings& recordings) { runs.assign(recordings.runs().begin(), recordings.runs().end()); });
  nb::list list;
  for (const Recordings::Run& run : runs) {
    const Warnings of_trace = run.undecoded_trace ? warnings_of(*run.undecoded_trace) : Warnings();
    list.append(nb::make_tuple(to_python(run.name), to_python(run.damage), to_python(of_trace)));
  }
  return list;
}

nb::object left_out_of(const Handle& handle) {
  Warnings warnings;
  handle.use_all([&](const Recordings& recordings) {
    for (const Recordings::LeftOut& file : recordings.left_out())
      warnings.push_back({file.reason + (file.is_duplicate ? "" : "; it is left out")});
  });
  return to_python(warnings);
}

std::vector<Damage> damage_of(const Recording& recording) {
  return {recording.damage().begin(), recording.damage().end()};
}

void translate(const std::exception_ptr& exception, void* /*payload*/) {
  try {
    std::rethrow_exception(exception);
  } catch (const Raised& raised) {
    raised.restore();
  } catch (const Error& error) {
    set_exception(error);
  }
}

void define_opening(nb::module_& module) {
  module.def("open_path", [](nb::handle path, const nb::dict& options) {
    return Handle::open_path(text_of(path), open_options_of(options));
  });
  module.def("open_file", [](nb::handle read, std::uint64_t size, const nb::dict& options) {
    return Handle::open_reader(read, size, open_options_of(options));
  });
  module.def("open_pipe", [](nb::handle read, const nb::dict& options) {
    return Handle::open_reader(read, std::nullopt, open_options_of(options));
  });
  module.def("open_paths", [](const nb::list& paths, const nb::dict& options) {
    return Handle::open_paths(list_of(paths, text_of), open_options_of(options));
  });
  nb::class_<Handle>(module, "Handle")
      .def("info", ask<info_of>)
      .def("statistics", statistics_of)
      .def("damage", ask<damage_of>)
      .def("runs", runs_of)
      .def("left_out", left_out_of)
      .def("records", [](const Handle& handle, nb::handle order, const nb::dict& selection) {
        return Records(handle, {.order = named<Order>(order), .selection = selection_of(selection)});
      });
  nb::class_<Records>(module, "Records").def("next", &Records::next).def("late_records", &Records::late_records);
}

void define_tables(nb::module_& module) {
  module.def("static_schema", [](const nb::dict& options) {
    const TableOptions table = table_options_of(options);
    return schema_capsule([&](ArrowSchema* out) { export_table_schema(table, out); });
  });
  module.def("schema", [](const Handle& handle, const nb::dict& options) {
    const TableOptions table = table_options_of(options);
    return schema_capsule([&](ArrowSchema* out) { handle.tables().export_schema(table, out); });
  });
  module.def("columns", [](const Handle& handle, const nb::dict& options) {
    const TableOptions table = table_options_of(options);
    std::vector<TableColumn> columns;
    without_gil([&] { columns = handle.tables().columns(table); });
    return to_python(columns);
  });
  module.def(
      "stream",
      [](const Handle& handle, const nb::dict& options, nb::handle on_findings) {
        return Stream(handle, table_options_of(options), on_findings);
      },
      nb::arg(), nb::arg(), nb::arg().none());
  nb::class_<Stream>(module, "Stream")
      .def("capsule", &Stream::capsule)
      .def("summary",
           [](const Stream& stream) -> nb::object {
             const std::optional<TableSummary> summary = stream.pass().summary();
             return summary ? to_python(*summary) : nb::none();
           })
      .def("raise_failure", &Stream::raise_failure);
}

}  // namespace
}  // namespace perfmill::python

NB_MODULE(_core, module) {
  using namespace perfmill::python;
  nb::set_leak_warnings(false);  // A consumer's threads may rightly hold a table until the process ends.
  nb::register_exception_translator(translate);
  nb::module_::import_("atexit").attr("register")(nb::cpp_function(shut_out_other_threads));
  module.attr("VERSION") = PERFMILL_VERSION;
  define_opening(module);
  define_tables(module);
  define_reports(module);
  define_outputs(module);
}
