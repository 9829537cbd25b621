#include "process/binaries.hpp"

#include <algorithm>
#include <array>

#include "base/path.hpp"
#include "format/records/counter_clock.hpp"
#include "perfmill/metadata.hpp"

namespace perfmill {

std::string_view name_of(BinaryKind kind) {
  constexpr std::array<std::string_view, 7> kNames{"file",   "vdso",   "jit",        "anonymous",
                                                   "kernel", "module", "kernel_code"};
  const auto index = static_cast<std::size_t>(kind);
  return index < kNames.size() ? kNames[index] : "";
}

namespace process {
namespace {

constexpr std::string_view kKernelName = "[kernel.kallsyms]";
constexpr std::uint64_t kHighestAddress = ~std::uint64_t{0};

bool is_anonymous(const Mmap& mmap) {
  constexpr std::uint32_t kHugeTlb = 0x40000;
  const std::string_view path = mmap.path();
  const auto starts_so = [path](std::string_view start) { return path.starts_with(start); };
  return path == "//anon" || path == "[heap]" || (mmap.map_flags().value_or(0) & kHugeTlb) != 0 ||
         std::ranges::any_of(std::array{"/dev/zero", "/anon_hugepage", "[stack", "/SYSV", "[anon:"}, starts_so);
}

Mapping range(std::uint64_t start, std::uint64_t length) {
  return {.start = start, .end = start + std::min(length, kHighestAddress - start), .is_executable = true};
}

}  // namespace

std::string module_name(std::string_view path) {
  if (path.starts_with('[')) return std::string(path);
  const std::string_view file = base::file_name(path);
  const std::size_t suffix = file.rfind(".ko");
  if (suffix == std::string_view::npos) return std::string(path);
  std::string name = "[" + std::string(file.substr(0, suffix)) + "]";
  std::ranges::replace(name, '-', '_');
  return name;
}

Mapping Binaries::user_mapping(const Mmap& mmap) {
  Mapping mapping = range(mmap.start(), mmap.length());
  has_64_bit_mapping_ = has_64_bit_mapping_ || mmap.start() >> 32 != 0;
  const auto protection = mmap.protection();
  // simpleperf and hiperf leave the protection of MMAP2 blank for code.
  mapping.is_executable = protection && !protection->empty() ? protection->has(Protection::execute) : !mmap.is_data();
  if (is_anonymous(mmap)) {
    mapping.file_offset = mapping.start;
    if (!mapping.is_executable) {
      mapping.binary =
          intern({.kind = BinaryKind::anonymous, .path = std::string(mmap.path()), .name = std::string(mmap.path())});
    }
  } else if (mmap.path() == "[vdso]") {
    mapping.binary = intern(describe(BinaryKind::vdso, mmap, vdso_name(mmap)));
  } else {
    mapping.file_offset = mmap.file_offset();
    mapping.binary = intern(describe(BinaryKind::file, mmap, std::string(mmap.path())));
  }
  return mapping;
}

Mapping Binaries::kernel_mapping(const Mmap& mmap) {
  Mapping mapping = range(mmap.start(), mmap.length());
  const std::string_view path = mmap.path();
  if (path.starts_with(kKernelName.substr(0, kKernelName.size() - 1))) {
    // Under kptr_restrict the kernel's place is hidden.
    if (mmap.start() == 0 && mmap.length() == 0) mapping.end = kHighestAddress;
    Binary kernel = describe(BinaryKind::kernel, mmap, std::string(kKernelName));
    kernel.reference_address = mmap.file_offset();
    kernel.end_address = mapping.end;
    index_build_ids();
    kernel.internal.vmlinux = vmlinux_;
    has_64_bit_mapping_ = has_64_bit_mapping_ || mmap.start() >> 32 != 0;
    mapping.file_offset = mapping.start;
    mapping.binary = kernel_ = std::make_shared<const Binary>(std::move(kernel));
    return mapping;
  }
  // perf shows a module by its path if the table of build ids has it so.
  const bool is_module = path.starts_with('/') || path.starts_with('[');
  Binary binary = is_module
                      ? describe(BinaryKind::module, mmap, is_listed(path) ? std::string(path) : module_name(path))
                      : describe(BinaryKind::kernel_code, mmap, std::string(path));
  binary.kernel = kernel_;
  if (is_module) binary.reference_address = mapping.start;
  mapping.binary = std::make_shared<const Binary>(std::move(binary));
  return mapping;
}

Mapping Binaries::kernel_code(const Ksymbol& symbol) const {
  Mapping mapping = range(symbol.start(), symbol.length());
  mapping.binary = std::make_shared<const Binary>(Binary{.kind = BinaryKind::kernel_code,
                                                         .path = std::string(symbol.name()),
                                                         .name = std::string(symbol.name()),
                                                         .kernel = kernel_});
  return mapping;
}

void Binaries::set_counter_clock(const TimeConv& conversion) {
  if (const auto extension = conversion.extension(); extension && !extension->has_zero) return;
  if (const auto clock = format::counter_clock_of(conversion)) counter_clock_ = clock;
}

std::shared_ptr<const Binary> Binaries::jit(std::int32_t pid, std::string_view jitdump) const {
  return std::make_shared<const Binary>(Binary{.kind = BinaryKind::jit,
                                               .path = "//anon",
                                               .name = "/tmp/perf-" + std::to_string(pid) + ".map",
                                               .pid = pid,
                                               .jitdump = std::string(jitdump),
                                               .internal = {.counter_clock = counter_clock_}});
}

bool Binaries::may_hold_jit_code(const Mapping& mapping) {
  const Binary& binary = *mapping.binary;
  if (!mapping.is_executable || binary.kind != BinaryKind::file || !binary.build_id.empty()) return false;
  // A pipe has no build ids, and its processes should still share their libraries.
  const std::string_view name = base::file_name(binary.path);
  return !name.ends_with(".so") && name.find(".so.") == std::string_view::npos;
}

bool Binaries::is_jitdump(std::string_view path) {
  return base::file_name(path).starts_with("jit-") && path.ends_with(".dump");
}

Binary Binaries::describe(BinaryKind kind, const Mmap& mmap, std::string name) {
  Binary binary{.kind = kind,
                .path = std::string(mmap.path()),
                .name = std::move(name),
                .identity = mmap.file_identity(),
                .pid = mmap.pid()};
  binary.build_id.assign(mmap.build_id().begin(), mmap.build_id().end());
  if (!binary.build_id.empty()) return binary;
  index_build_ids();
  auto listed = build_ids_.find(binary.name);
  if (listed == build_ids_.end() && kind != BinaryKind::vdso) listed = build_ids_.find(binary.path);
  if (listed != build_ids_.end()) binary.build_id = listed->second;
  return binary;
}

/// A 32-bit process has a vdso of its own, which only a 32-bit perf lists as plain `[vdso]`.
std::string Binaries::vdso_name(const Mmap& mmap) {
  if (mmap.start() >> 32 != 0) return "[vdso]";
  if (is_listed("[vdso32]")) return "[vdso32]";
  if (is_listed("[vdsox32]")) return "[vdsox32]";
  return is_listed("[vdso]") && !has_64_bit_mapping_ ? "[vdso]" : "[vdso32]";
}

bool Binaries::is_listed(std::string_view path) {
  index_build_ids();
  return build_ids_.contains(path);
}

void Binaries::index_build_ids() {
  const std::vector<BuildIdEntry>& entries = recording_.metadata().build_ids;
  for (; build_ids_indexed_ < entries.size(); ++build_ids_indexed_) {
    const BuildIdEntry& entry = entries[build_ids_indexed_];
    // `perf inject -b` can mark the host's libraries as a guest's.
    const bool is_guests = entry.cpu_mode == CpuMode::guest_user && entry.machine_pid != -1;
    if (is_guests || entry.cpu_mode == CpuMode::guest_kernel) continue;
    // perf lists the kernel by the path of the vmlinux that it found.
    const bool is_no_module = entry.path.starts_with('/') && module_name(entry.path) == entry.path;
    const bool is_vmlinux =
        entry.cpu_mode == CpuMode::kernel && (is_no_module || base::file_name(entry.path).starts_with("vmlinux"));
    if (is_vmlinux) vmlinux_ = entry.path;
    build_ids_[is_vmlinux ? std::string(kKernelName) : entry.path] = entry.build_id;
  }
}

std::shared_ptr<const Binary> Binaries::intern(Binary binary) {
  if (known_.size() >= sweep_at_) {
    std::erase_if(known_, [](const auto& entry) { return entry.second.expired(); });
    sweep_at_ = std::max(sweep_at_, 2 * known_.size());
  }
  const FileIdentity file = binary.identity.value_or(FileIdentity());
  const std::uint64_t device = std::uint64_t{file.major} << 32 | file.minor;
  const auto key = std::tie(file.inode, device, file.generation, binary.path, binary.build_id);
  const auto found = known_.find(key);
  std::weak_ptr<const Binary>& known = found != known_.end() ? found->second : known_[Key(key)];
  std::shared_ptr<const Binary> shared = known.lock();
  if (!shared || shared->kind != binary.kind || shared->name != binary.name)
    known = shared = std::make_shared<const Binary>(std::move(binary));
  return shared;
}

}  // namespace process
}  // namespace perfmill
