#include "symbols/elf/debuginfod.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

namespace perfmill::symbols {
namespace {

struct Client;
using Begin = Client*();
using End = void(Client*);
using Find = int(Client*, const unsigned char* build_id, int size, char** path);

template <class Function>
Function* function_of(void* library, const char* name) {
  return reinterpret_cast<Function*>(::dlsym(library, name));
}

}  // namespace

std::string ask_debuginfod(Artifact artifact, Bytes build_id) {
  // With a size of 0 the library would take the id for a C string.
  if (build_id.empty()) return {};
  // libcurl cannot be unloaded safely.
  const std::unique_ptr<void, int (*)(void*)> library(::dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_NODELETE),
                                                      &::dlclose);
  if (!library) return {};
  const char* const query = artifact == Artifact::binary ? "debuginfod_find_executable" : "debuginfod_find_debuginfo";
  auto* const begin = function_of<Begin>(library.get(), "debuginfod_begin");
  auto* const end = function_of<End>(library.get(), "debuginfod_end");
  auto* const find = function_of<Find>(library.get(), query);
  if (begin == nullptr || end == nullptr || find == nullptr) return {};

  const std::unique_ptr<Client, End*> client(begin(), end);
  if (!client) return {};
  char* path = nullptr;
  const int descriptor = find(client.get(), reinterpret_cast<const unsigned char*>(build_id.data()),
                              static_cast<int>(build_id.size()), &path);
  if (descriptor < 0) return {};
  ::close(descriptor);
  const std::unique_ptr<char, decltype(&std::free)> owned(path, &std::free);
  return path != nullptr ? path : "";
}

}  // namespace perfmill::symbols
