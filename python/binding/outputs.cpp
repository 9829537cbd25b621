
#include "definitions.hpp"
#include "perfmill/ctf.hpp"
#include "perfmill/filter.hpp"
#include "perfmill/firefox.hpp"
#include "perfmill/folded.hpp"
#include "perfmill/json.hpp"
#include "perfmill/output_file.hpp"
#include "perfmill/pack.hpp"
#include "perfmill/perfetto.hpp"
#include "perfmill/pgo.hpp"
#include "perfmill/pprof.hpp"
#include "perfmill/profile.hpp"
#include "perfmill/script.hpp"

namespace perfmill::python {
namespace {

using Write = std::function<Warnings(const Recordings&, const std::string& path, bool replace)>;

nb::object write_path(const Handle& handle, const nb::dict& given, const Write& write) {
  const std::string path = text_of(given["path"]);
  const bool replace = nb::cast<bool>(given["replace"]);
  Warnings warnings;
  handle.use_all([&](const Recordings& recordings) { warnings = write(recordings, path, replace); });
  return to_python(warnings);
}

nb::object write_file(const Handle& handle, const nb::dict& given,
                      const std::function<Warnings(const Recordings&, const Output&)>& write) {
  const SymbolOptions symbols = symbol_options_of(nb::cast<nb::dict>(given["symbols"]));
  return write_path(handle, given, [&](const Recordings& recordings, const std::string& path, bool replace) {
    OutputFile file(path, {.replace = replace, .symbols = symbols, .recordings = recordings});
    Warnings warnings = write(recordings, file.output());
    file.finish();
    return warnings;
  });
}

nb::object folded(const Handle& handle, const nb::dict& given) {
  const auto options = pass_options_of<ProfileOptions>(given);
  const FoldedWeight weight = nb::cast<bool>(given["by_samples"]) ? FoldedWeight::samples : FoldedWeight::period;
  return write_file(handle, given, [&](const Recordings& recordings, const Output& output) {
    const Profile profile = build_profile(recordings, options);
    Warnings warnings = warnings_of(profile, options);
    std::string written;
    for (Profile::Index index = 0; const Profile::Event& event : profile.events) {
      if (event.samples != 0 && written.empty()) {
        write_folded(profile, {index, weight, options.threads}, output);
        written = event.name;
      } else if (event.samples != 0) {
        warnings.push_back({"folded stacks hold one event: wrote " + written + ", and left out " + event.name});
      }
      ++index;
    }
    if (written.empty()) warnings.push_back({"there are no samples to write"});
    return warnings;
  });
}

nb::object pprof(const Handle& handle, const nb::dict& given) {
  auto options = pass_options_of<ProfileOptions>(given);
  options.symbols.source_lines = true;
  return write_file(handle, given, [&](const Recordings& recordings, const Output& output) {
    const Profile profile = build_profile(recordings, options);
    write_pprof(profile, {options.threads}, output);
    return warnings_of(profile, options);
  });
}

nb::object firefox(const Handle& handle, const nb::dict& given) {
  auto options = pass_options_of<FirefoxOptions>(given);
  options.symbols.source_lines = true;
  options.gzip = text_of(given["path"]).ends_with(".gz");
  options.max_markers = number_of<std::uint64_t>(given["max_markers"]);
  options.max_bytes = number_of<std::uint64_t>(given["max_bytes"]);
  return write_file(handle, given, [&](const Recordings& recordings, const Output& output) {
    return warnings_of(write_firefox(recordings, options, output));
  });
}

nb::object pgo(const Handle& handle, const nb::dict& given) {
  auto options = pass_options_of<PgoOptions>(given);
  const auto format = PgoFormat{number_of<std::uint8_t>(given["format"])};
  return write_path(handle, given, [&](const Recordings& recordings, const std::string& path, bool replace) {
    options.replace = replace;
    return warnings_of(write_pgo_profiles(recordings, format, path, options));
  });
}

// The rest is for one recording.

nb::object script(const Handle& handle, const nb::dict& given) {
  auto options = pass_options_of<ScriptOptions>(given);
  options.fields = list_of(given["fields"], text_of);
  options.nanoseconds = nb::cast<bool>(given["nanoseconds"]);
  options.callchains = nb::cast<bool>(given["callchains"]);
  const bool has_header = nb::cast<bool>(given["header"]);
  return write_file(handle, given, [&](const Recordings& recordings, const Output& output) {
    if (has_header) write_script_header(recordings.open_run(0), output);
    return warnings_of(write_script(recordings.open_run(0), options, output));
  });
}

nb::object json(const Handle& handle, const nb::dict& given) {
  const auto options = pass_options_of<JsonOptions>(given);
  return write_file(handle, given, [&](const Recordings& recordings, const Output& output) {
    const JsonSummary summary = write_json(recordings.open_run(0), options, output);
    return warnings_of(summary.statistics, summary.symbols, summary.late_records);
  });
}

nb::object perfetto(const Handle& handle, const nb::dict& given) {
  auto options = pass_options_of<PerfettoOptions>(given);
  options.all_tracepoints = nb::cast<bool>(given["all_tracepoints"]);
  return write_file(handle, given, [&](const Recordings& recordings, const Output& output) {
    return warnings_of(write_perfetto(recordings.open_run(0), options, output));
  });
}

nb::object ctf(const Handle& handle, const nb::dict& given) {
  auto options = pass_options_of<CtfOptions>(given);
  options.all_records = nb::cast<bool>(given["all_records"]);
  options.time_of_day = nb::cast<bool>(given["time_of_day"]);
  options.raw = nb::cast<bool>(given["raw"]);
  if (!nb::cast<bool>(given["names"])) options.symbols.reset();
  return write_path(handle, given, [&](const Recordings& recordings, const std::string& path, bool replace) {
    options.replace = replace;
    const CtfSummary summary = write_ctf(recordings.open_run(0), path, options);
    return warnings_of(summary.statistics, summary.symbols, summary.late_records);
  });
}

WriteOptions write_options_of(const nb::dict& given) {
  return {.compression_level = nb::cast<bool>(given["compress"]) ? PackOptions().write.compression_level : 0,
          .replace = nb::cast<bool>(given["replace"]),
          .temp_directory = text_of(given["temp_directory"])};
}

std::optional<PerfVersion> perf_version_of(const nb::dict& given) {
  if (given["for_perf"].is_none()) return std::nullopt;
  return PerfVersion::parse(text_of(given["for_perf"]));
}

Warnings with_changes(Warnings warnings, const RewriteSummary& written) {
  for (const std::string& change : written.changes) warnings.push_back({change});
  if (written.samples == 0) warnings.push_back({"the new recording has no samples"});
  return warnings;
}

nb::object packed(const Handle& handle, const nb::dict& given) {
  auto options = source_options_of<PackOptions>(given);
  options.code = nb::cast<bool>(given["code"]);
  options.for_perf = perf_version_of(given);
  options.write = write_options_of(given);
  return write_path(handle, given, [&](const Recordings& recordings, const std::string& path, bool /*replace*/) {
    const PackSummary summary = pack(recordings.open_run(0), path, options);
    return with_changes(warnings_of(summary), summary.written);
  });
}

nb::object filtered(const Handle& handle, const nb::dict& given) {
  const FilterOptions options{selection_of(nb::cast<nb::dict>(given["selection"])), write_options_of(given)};
  return write_path(handle, given, [&](const Recordings& recordings, const std::string& path, bool /*replace*/) {
    const FilterSummary summary = filter(recordings.open_run(0), path, options);
    return with_changes(warnings_of({.loss = {.total = summary.lost}}, {}, 0), summary.written);
  });
}

nb::object repaired(const Handle& handle, const nb::dict& given) {
  const RepairOptions options{write_options_of(given), perf_version_of(given)};
  return write_path(handle, given, [&](const Recordings& recordings, const std::string& path, bool /*replace*/) {
    return with_changes({}, repair(recordings.open_run(0), path, options));
  });
}

}  // namespace

void define_outputs(nb::module_& module) {
  module.def("folded", folded).def("pprof", pprof).def("firefox", firefox).def("pgo", pgo);
  module.def("script", script).def("json", json).def("perfetto", perfetto).def("ctf", ctf);
  module.def("pack", packed).def("filter", filtered).def("repair", repaired);
}

}  // namespace perfmill::python
