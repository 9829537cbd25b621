#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "symbols/elf/elf_image.hpp"
#include "symbols/elf/file_search.hpp"

namespace perfmill::symbols {
namespace {

std::unique_ptr<ElfFile> own_vdso() {
  const auto* const header = reinterpret_cast<const ElfW(Ehdr)*>(::getauxval(AT_SYSINFO_EHDR));
  if (header == nullptr) return nullptr;
  // The kernel maps the whole file, which ends with the section headers.
  const auto* const start = reinterpret_cast<const std::byte*>(header);
  return ElfFile::from_memory({start, start + header->e_shoff + std::size_t{header->e_shnum} * header->e_shentsize});
}

bool is_this_kernel(const Metadata& metadata) {
  utsname names{};
  return ::uname(&names) == 0 && metadata.os_release == std::data(names.release) &&
         metadata.arch == std::data(names.machine);
}

}  // namespace

LoadedImage load_vdso(const Binary& binary, const Environment& environment) {
  const SymbolOptions& options = environment.options;
  const Bytes id = binary.build_id;
  ElfFiles files{.binary = first_binary(paths_by_build_id(id, options.symfs, options), id), .root = options.symfs};
  std::unique_ptr<ElfFile> own = !files.binary && options.symfs.empty() ? own_vdso() : nullptr;
  if (own && own->is_64_bit() && binary.name != "[vdso]") own.reset();
  const bool has_own = own != nullptr;
  if (own && (id.empty() ? is_this_kernel(environment.metadata) : same_build_id(id, own->build_id()))) {
    files.binary = std::move(own);
  }
  complete(files, binary, options);
  if (files.binary || files.debug) return make_elf_image(std::move(files), options);
  if (!has_own) return {.reason = "no copy of it was found"};
  if (id.empty()) {
    return {.status = BinaryStatus::unverified,
            .reason = "no build id was recorded, and the kernel is not known to be this one"};
  }
  return {.status = BinaryStatus::mismatched, .reason = "this kernel's is another build, and no copy was found"};
}

}  // namespace perfmill::symbols
