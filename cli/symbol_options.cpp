#include "symbol_options.hpp"

#include <chrono>

#include "console.hpp"
#include "piped_input.hpp"
#include "signals.hpp"
#include "words.hpp"

namespace perfmill::cli {
namespace {

/// A line when a file begins to arrive, and one every few seconds while it arrives or is waited for.
bool show_download(const DownloadProgress& progress) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::seconds kPause(3);
  // A thread makes one request at a time.
  thread_local std::string current;
  thread_local bool has_begun = false;
  thread_local Clock::time_point shown_at;

  const std::string file = (progress.is_debug_file ? "the debug file of " : "") + std::string(progress.binary);
  if (file != current) {
    current = file;
    has_begun = false;
    shown_at = Clock::now();
  }
  if ((progress.bytes != 0 && !has_begun) || Clock::now() - shown_at >= kPause) {
    has_begun = progress.bytes != 0;
    shown_at = Clock::now();
    const auto kibibytes = [](std::uint64_t bytes) { return std::to_string((bytes + 1023) / 1024); };
    const std::string total = progress.total_bytes ? " of " + kibibytes(*progress.total_bytes) : "";
    note(has_begun ? "downloading " + file + " from debuginfod: " + kibibytes(progress.bytes) + total + " KiB"
                   : "waiting for debuginfod to send " + file);
  }
  return !stop_requested();
}

std::string path_of(const std::string& text) {
  if (text.empty()) throw UsageError("the path is empty");
  return text;
}

/// perf takes a layout after a comma.
std::string symfs_of(const std::string& text) {
  if (text.ends_with(",flat"))
    throw UsageError("perf's flat layout is not supported; --debug-dir takes such a directory");
  return path_of(text.ends_with(",hierarchy") ? text.substr(0, text.rfind(',')) : text);
}

}  // namespace

void SymbolFlags::declare(Options& options) {
  using Text = const std::string&;
  const Options::Heading heading(options, "Symbols");
  options.value(
      "--symfs", "DIR", [this](Text text) { options_.symfs = symfs_of(text); },
      "Take binaries from this copy of the recording machine's root");
  options.value(
      "--debug-dir", "DIR", [this](Text text) { options_.debug_directories.push_back(path_of(text)); },
      "Also look here for binaries and debug files; may be repeated");
  options.value(
      "--kallsyms", "FILE", [this](Text text) { options_.kallsyms = rereadable(path_of(text)); },
      "A copy of the recording machine's /proc/kallsyms");
  options.value(
      "-k,--vmlinux", "FILE", [this](Text text) { options_.vmlinux = rereadable(path_of(text)); },
      "The kernel's ELF file");
  options.flag("--demangle,!--no-demangle", options_.demangle, "Demangle C++ and Rust names (default)");
  options.flag("--inline,!--no-inline", options_.inline_frames,
               "Show inlined functions in stacks (default, except in report and diff)");
  options.value(
      "--max-stack", "N",
      [this](Text text) { options_.max_stack = parse_number<std::size_t>(text, "a number of frames"); },
      "The most addresses of a stack (default: 127)");
}

SymbolOptions SymbolFlags::get() const {
  SymbolOptions options = options_;
  options.build_id_cache = environment_variable("PERF_BUILDID_DIR");
  if (const std::string home = environment_variable("HOME"); options.build_id_cache.empty() && !home.empty()) {
    options.build_id_cache = home + "/.debug";
  }
  options.debuginfod = !environment_variable("DEBUGINFOD_URLS").empty();
  options.on_download = show_download;
  return options;
}

bool SymbolFlags::names_files() const {
  return !options_.symfs.empty() || !options_.debug_directories.empty() || !options_.kallsyms.empty() ||
         !options_.vmlinux.empty();
}

}  // namespace perfmill::cli
