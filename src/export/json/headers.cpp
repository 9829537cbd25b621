#include "export/json/headers.hpp"

#include <sys/stat.h>

#include <array>
#include <ctime>
#include <fstream>

#include "export/fields/json_sink.hpp"
#include "perfmill/metadata.hpp"
#include "symbols/packed/packed_names.hpp"

namespace perfmill::json {
namespace {

using exporting::FieldSink;

struct Extent {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

/// As the file's header states it.
Extent data_section(const Recording& recording) {
  constexpr std::size_t kDataSectionAt = 40;
  if (recording.container() == Container::pipe || recording.packing() != Packing::none) return {};
  std::array<std::byte, kDataSectionAt + 16> header{};
  std::ifstream file(recording.files().front(), std::ios::binary);
  if (!file.read(reinterpret_cast<char*>(header.data()), header.size())) return {};
  const bool swapped = recording.byte_order() != std::endian::native;
  return {detail::load<std::uint64_t>(&header[kDataSectionAt], swapped),
          detail::load<std::uint64_t>(&header[kDataSectionAt + 8], swapped)};
}

std::string utc_time(std::time_t seconds) {
  std::tm parts{};
  std::array<char, 64> text{};
  if (::gmtime_r(&seconds, &parts) == nullptr) return "";
  return {text.data(), std::strftime(text.data(), text.size(), "%FT%TZ", &parts)};
}

void describe_file(const Recording& recording, FieldSink& sink) {
  struct stat status {};
  const bool is_file = ::stat(recording.files().front().c_str(), &status) == 0 && S_ISREG(status.st_mode);
  const Extent data = is_file ? data_section(recording) : Extent();
  const auto time = symbols::time_of_recording(recording, symbols::PackedNames::of(recording.metadata()).get());
  sink.number("header-version", 1);
  sink.text("captured-on", time ? utc_time(*time) : "");
  sink.number("data-offset", data.offset);
  sink.number("data-size", data.size);
  sink.number("feat-offset", data.offset + data.size);
}

/// Readers count on perf's keys, so what was not recorded is `""` or 0, as there.
void describe_run(const Metadata& metadata, FieldSink& sink) {
  sink.text("hostname", metadata.hostname.value_or(""));
  sink.text("os-release", metadata.os_release.value_or(""));
  sink.text("arch", metadata.arch.value_or(""));
  if (metadata.cpu_description) sink.text("cpu-desc", *metadata.cpu_description);
  sink.text("cpuid", metadata.cpuid.value_or(""));
  sink.number("nrcpus-online", metadata.cpus_online.value_or(0));
  sink.number("nrcpus-avail", metadata.cpus_available.value_or(0));
  if (const auto clock = metadata.clock_data) {
    sink.number("clockid", static_cast<std::uint32_t>(clock->clock));
    sink.number("clock-time", clock->clock_ns);
    sink.number("real-time", clock->wall_ns);
  }
  sink.text("perf-version", metadata.perf_version.value_or(""));
  sink.begin_list("cmdline");
  for (const std::string& word : metadata.command_line) sink.text("", word);
  sink.end_list();
}

}  // namespace

std::string headers_text(const Recording& recording) {
  std::string text;
  exporting::JsonSink sink(text);
  sink.begin_object("");
  describe_file(recording, sink);
  describe_run(recording.metadata(), sink);
  sink.end_object();
  text.pop_back();
  return text;
}

}  // namespace perfmill::json
