#include "symbols/kernel/kallsyms_search.hpp"

#include <fmt/format.h>

#include <vector>

#include "base/hex.hpp"
#include "base/parse.hpp"
#include "symbols/elf/file_search.hpp"
#include "symbols/symbol_table.hpp"
#include "symbols/text_file.hpp"

namespace perfmill::symbols {
namespace {

FoundKallsyms unusable(BinaryStatus status, std::string reason) {
  return {.status = status, .reason = std::move(reason)};
}

/// Places the list by the reference symbol, which is right for any boot of one build. `is_of_that_boot` says that it
/// can do without.
FoundKallsyms read_and_place(const std::string& path, const Binary& kernel, bool is_of_that_boot) {
  std::optional<std::string> text = read_whole_file(path);
  if (const auto refusal = text ? std::nullopt : refusal_to_open(path)) {
    return unusable(BinaryStatus::unreadable, path + ": " + *refusal);
  }
  if (!text) return unusable(BinaryStatus::missing, "cannot read " + path);
  auto symbols = std::make_shared<const Kallsyms>(std::move(*text));
  if (symbols->empty()) return unusable(BinaryStatus::stripped, path + " has no lines of the form ADDRESS TYPE NAME");
  if (symbols->hides_addresses()) {
    return unusable(BinaryStatus::unreadable, path + " hides its addresses; read it as root, or see kptr_restrict");
  }

  const std::string_view reference = reference_symbol(kernel);
  std::uint64_t shift = 0;
  if (!reference.empty()) {
    const auto listed = symbols->address_of(reference);
    if (!listed) return unusable(BinaryStatus::unverified, fmt::format("{} does not list {}", path, reference));
    shift = kernel.reference_address - *listed;
    if (shift % kSmallestPage != 0) return unusable(BinaryStatus::mismatched, path + " is of another kernel");
  } else if (!is_of_that_boot) {
    return unusable(BinaryStatus::unverified,
                    path + " may be of another boot, and the kernel's address was not recorded");
  }
  return {.symbols = std::move(symbols), .shift = shift, .status = BinaryStatus::ok};
}

/// A kallsyms has no build id, but perf 6 and later end the kernel's mapping at `_etext` or, if it is listed, `_edata`.
bool ends_elsewhere(const FoundKallsyms& found, const Binary& kernel, const Metadata& metadata) {
  constexpr std::uint64_t kLargestKernel = 1 << 28;
  const std::string version = metadata.perf_version.value_or("");
  if (base::to_number<int>(version.substr(0, version.find('.')), 10) < 6) return false;
  if (reference_symbol(kernel).empty() || kernel.end_address - kernel.reference_address > kLargestKernel) return false;
  const std::uint64_t end = kernel.end_address - found.shift;
  const auto text_end = found.symbols->address_of("_etext");
  const auto data_end = found.symbols->address_of("_edata");
  if (!text_end || end == text_end || end == data_end) return false;
  // A list may have been cut down to its functions, and then an end far beyond them says nothing.
  return data_end || end < *text_end + (*text_end - (kernel.reference_address - found.shift)) / 8;
}

FoundKallsyms read_given(const Binary& kernel, const Environment& environment, const RunningKernel& running) {
  const std::string& path = environment.options.kallsyms;
  FoundKallsyms found = read_and_place(path, kernel, true);
  if (!found.symbols) return found;
  found.is_live = path == running.root + "/proc/kallsyms";
  const std::vector<std::byte> id = found.is_live ? running.build_id() : std::vector<std::byte>();
  const bool has_ids = !id.empty() && !kernel.build_id.empty();
  if (has_ids ? !same_build_id(kernel.build_id, id) : ends_elsewhere(found, kernel, environment.metadata)) {
    return unusable(BinaryStatus::mismatched, path + " is of another kernel");
  }
  return found;
}

std::vector<std::string> cached_paths(const Binary& kernel, const SymbolOptions& options) {
  if (kernel.build_id.empty()) return {};
  const std::string id = base::to_hex(kernel.build_id);
  std::vector<std::string> caches = options.debug_directories;
  if (!options.build_id_cache.empty()) caches.push_back(options.build_id_cache);
  if (!options.symfs.empty()) caches.push_back(options.symfs + "/.debug");
  std::vector<std::string> paths;
  for (const std::string& cache : caches) {
    paths.push_back(fmt::format("{}/[kernel.kallsyms]/{}/kallsyms", cache, id));
    paths.push_back(fmt::format("{}/[kernel.kallsyms]/{}", cache, id));  // As old versions of perf have it.
  }
  return paths;
}

FoundKallsyms read_running(const Binary& kernel, const Environment& environment, const RunningKernel& running) {
  const auto another = [](BinaryStatus status, std::string_view what) {
    return unusable(status, fmt::format("it was recorded {}; give its kallsyms or vmlinux", what));
  };
  const Metadata& metadata = environment.metadata;
  const std::vector<std::byte> running_id = running.build_id();
  const bool has_ids = !kernel.build_id.empty() && !running_id.empty();
  if (has_ids ? !same_build_id(kernel.build_id, running_id)
              : metadata.os_release.value_or(running.release) != running.release) {
    return another(BinaryStatus::mismatched, "on another kernel");
  }

  const bool is_this_host = metadata.hostname == running.host && metadata.os_release == running.release;
  const bool is_this_boot = is_this_host && environment.recorded_at.value_or(running.booted_at) >= running.booted_at;
  const std::string notes = running.root + "/sys/kernel/notes";
  if (const auto refusal = has_ids || is_this_boot || kernel.build_id.empty() ? std::nullopt : refusal_to_open(notes)) {
    return unusable(BinaryStatus::unreadable, notes + ": " + *refusal);
  }
  const std::string lack =
      kernel.build_id.empty() ? "without a build id" : "with a build id, but this kernel tells none";
  if (!has_ids && !is_this_boot) return another(BinaryStatus::unverified, lack + ", and not evidently on this boot");

  FoundKallsyms found = read_and_place(running.root + "/proc/kallsyms", kernel, is_this_boot);
  if (!has_ids && found.shift != 0) return another(BinaryStatus::unverified, lack + ", on another boot");
  found.is_live = true;
  return found;
}

}  // namespace

std::string_view reference_symbol(const Binary& kernel) {
  const std::size_t bracket = kernel.path.find(']');
  if (kernel.reference_address == 0 || bracket == std::string::npos) return {};
  return std::string_view(kernel.path).substr(bracket + 1);
}

FoundKallsyms find_kallsyms(const Binary& kernel, const Environment& environment, const RunningKernel& running) {
  const SymbolOptions& options = environment.options;
  if (!options.kallsyms.empty()) return read_given(kernel, environment, running);

  FoundKallsyms best = unusable(BinaryStatus::missing, "no kallsyms or vmlinux of this kernel was found");
  // A list of the recorded boot beats one of another, as it names the modules too.
  const auto is_settled_by = [&best](FoundKallsyms found) {
    const bool is_exact = found.symbols && found.shift == 0;
    if (is_exact || (!best.symbols && found.status != BinaryStatus::missing)) best = std::move(found);
    return is_exact;
  };
  if (!environment.recording_directory.empty() &&
      is_settled_by(read_and_place(environment.recording_directory + "/kcore_dir/kallsyms", kernel, true))) {
    return best;
  }
  // A copy comes first, as the kernel is slow to write the list out.
  for (const std::string& path : cached_paths(kernel, options)) {
    if (is_settled_by(read_and_place(path, kernel, false))) return best;
  }
  if (options.symfs.empty()) is_settled_by(read_running(kernel, environment, running));
  return best;
}

}  // namespace perfmill::symbols
