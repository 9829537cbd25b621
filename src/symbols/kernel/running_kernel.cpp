#include "symbols/kernel/running_kernel.hpp"

#include <sys/utsname.h>

#include "format/salvage/kernel_identity.hpp"
#include "symbols/text_file.hpp"
#include "symbols/this_machine.hpp"

namespace perfmill::symbols {
namespace {

std::vector<std::byte> read_build_id(const std::string& path) {
  const std::string notes = read_whole_file(path).value_or("");
  const Bytes id = format::build_id_in_notes(std::as_bytes(std::span(notes)));
  return {id.begin(), id.end()};
}

}  // namespace

RunningKernel RunningKernel::here() {
  utsname names{};
  ::uname(&names);
  return {.host = std::data(names.nodename), .release = std::data(names.release), .booted_at = boot_time()};
}

std::vector<std::byte> RunningKernel::build_id() const { return read_build_id(root + "/sys/kernel/notes"); }

std::vector<std::byte> RunningKernel::build_id(std::string_view module) const {
  if (module.size() < 2 || module.find('/') != std::string_view::npos) return {};
  const std::string name(module.substr(1, module.size() - 2));
  return read_build_id(root + "/sys/module/" + name + "/notes/.note.gnu.build-id");
}

}  // namespace perfmill::symbols
