#include "symbols/elf/debuginfod.hpp"

#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <memory>
#include <system_error>

#include "io/file.hpp"

namespace perfmill::symbols {
namespace {

struct Client;
using OnProgress = int(Client*, long done, long total);

template <class Function>
Function* function_of(void* library, const char* name) {
  return library != nullptr ? reinterpret_cast<Function*>(::dlsym(library, name)) : nullptr;
}

struct Debuginfod {
  void* library = ::dlopen("libdebuginfod.so.1", RTLD_NOW);  // For good, as libcurl cannot be unloaded safely.

  using Find = int(Client*, const unsigned char* build_id, int size, char** path);
  Client* (*begin)() = function_of<Client*()>(library, "debuginfod_begin");
  void (*end)(Client*) = function_of<void(Client*)>(library, "debuginfod_end");
  Find* find_binary = function_of<Find>(library, "debuginfod_find_executable");
  Find* find_debug_file = function_of<Find>(library, "debuginfod_find_debuginfo");
  void (*watch)(Client*, OnProgress*) = function_of<void(Client*, OnProgress*)>(library, "debuginfod_set_progressfn");
  void (*set_data)(Client*, void*) = function_of<void(Client*, void*)>(library, "debuginfod_set_user_data");
  void* (*data_of)(Client*) = function_of<void*(Client*)>(library, "debuginfod_get_user_data");
  const char* (*url_of)(Client*) = function_of<const char*(Client*)>(library, "debuginfod_get_url");
  void (*log_to)(Client*, int) = function_of<void(Client*, int)>(library, "debuginfod_set_verbose_fd");
};

const Debuginfod& debuginfod() {
  static const Debuginfod loaded;
  return loaded;
}

struct Transfer {
  const SymbolOptions& options;
  DownloadProgress progress;
  bool is_given_up = false;
};

int report_progress(Client* client, long done, long total) noexcept {
  Transfer& transfer = *static_cast<Transfer*>(debuginfod().data_of(client));
  // Until a server has answered, the numbers count other things than bytes.
  if (debuginfod().url_of(client) != nullptr && done >= 0) {
    transfer.progress.bytes = static_cast<std::uint64_t>(done);
    if (total > 0) transfer.progress.total_bytes = static_cast<std::uint64_t>(total);
  }
  try {
    transfer.is_given_up |= !transfer.options.on_download(transfer.progress);
  } catch (...) {
    transfer.is_given_up = true;
  }
  return transfer.is_given_up ? 1 : 0;
}

/// The library takes every HTTP error for "not found", and only its log has libcurl's message. Empty for 404.
std::string http_error_in(const io::File& log) {
  constexpr std::string_view kLead = "returned error: ";
  std::string text(log.is_open() ? log.size().value_or(0) : 0, ' ');
  if (text.empty() || ::pread(log.descriptor(), text.data(), text.size(), 0) < 0) return {};
  for (std::size_t at = text.find(kLead); at != std::string::npos; at = text.find(kLead, at + 1)) {
    const std::string status = text.substr(at + kLead.size(), 3);
    if (status != "404") return "debuginfod answered with HTTP status " + status;
  }
  return {};
}

}  // namespace

Download ask_debuginfod(Artifact artifact, Bytes build_id, std::string_view name, const SymbolOptions& options) {
  // With a size of 0 the library would take the id for a C string.
  if (!options.debuginfod || build_id.empty()) return {};
  const Debuginfod& library = debuginfod();
  // Of the functions that are needed this is the newest.
  if (library.log_to == nullptr) return {.error = "debuginfod cannot be asked without libdebuginfod.so.1"};
  const std::unique_ptr<Client, void (*)(Client*)> client(library.begin(), library.end);
  if (!client) return {.error = "libdebuginfod could not be started"};

  Transfer transfer{options, {.binary = name, .is_debug_file = artifact == Artifact::debug_file}};
  library.set_data(client.get(), &transfer);
  if (options.on_download) library.watch(client.get(), report_progress);
  const bool is_verbose = std::getenv("DEBUGINFOD_VERBOSE") != nullptr;  // The log is then the user's.
  const io::File log(is_verbose ? -1 : ::memfd_create("debuginfod", MFD_CLOEXEC), "debuginfod's log");
  if (log.is_open()) library.log_to(client.get(), log.descriptor());
  char* path = nullptr;
  const int result = (artifact == Artifact::binary ? library.find_binary : library.find_debug_file)(
      client.get(), reinterpret_cast<const unsigned char*>(build_id.data()), static_cast<int>(build_id.size()), &path);
  const std::unique_ptr<char, decltype(&std::free)> owned(path, &std::free);
  if (result >= 0) ::close(result);
  // Newer versions of the library keep a small file that arrived before the download was given up.
  if (transfer.is_given_up) return {.error = "the download from debuginfod was given up"};
  if (result >= 0) return {.path = path != nullptr ? path : ""};
  if (result == -ENOSYS) return {.error = "DEBUGINFOD_URLS names no server"};
  if (result != -ENOENT) return {.error = "debuginfod failed: " + std::generic_category().message(-result)};
  // The library has the same code for a transfer that broke off as for a file that no server has.
  return {.error = transfer.progress.bytes != 0 ? "the download from debuginfod broke off" : http_error_in(log)};
}

}  // namespace perfmill::symbols
