#pragma once

#include <map>
#include <memory>
#include <string>
#include <tuple>
#include <vector>

#include "perfmill/process.hpp"
#include "perfmill/tool_records.hpp"

namespace perfmill::process {

/// `/lib/modules/…/snd-pcm.ko.xz` is `[snd_pcm]`.
std::string module_name(std::string_view path);

/// Tells what an MMAP record maps, and keeps one Binary for each thing.
class Binaries {
 public:
  explicit Binaries(Recording recording) : recording_(std::move(recording)) {}

  /// The `binary` of JIT code is left null, as it belongs to the process.
  Mapping user_mapping(const Mmap& mmap);
  Mapping kernel_mapping(const Mmap& mmap);
  Mapping kernel_code(const Ksymbol& symbol) const;

  void set_counter_clock(const TimeConv& conversion);
  std::shared_ptr<const Binary> jit(std::int32_t pid, std::string_view jitdump) const;
  /// Whether code is mapped from a file that nothing in the recording shows to be a program or library.
  static bool may_hold_jit_code(const Mapping& mapping);
  static bool is_jitdump(std::string_view path);

 private:
  std::shared_ptr<const Binary> intern(Binary binary);
  Binary describe(BinaryKind kind, const Mmap& mmap, std::string name);
  std::string vdso_name(const Mmap& mmap);
  bool is_listed(std::string_view path);
  void index_build_ids();

  /// The inode, device, generation, path and build id: what is cheap to compare comes first.
  using Key = std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, std::string, std::vector<std::byte>>;

  Recording recording_;
  std::map<Key, std::weak_ptr<const Binary>, std::less<>> known_;
  std::size_t sweep_at_ = 1024;
  std::shared_ptr<const Binary> kernel_;
  std::optional<detail::CounterClock> counter_clock_;
  std::map<std::string, std::vector<std::byte>, std::less<>> build_ids_;
  std::size_t build_ids_indexed_ = 0;
  std::string vmlinux_;
  bool has_64_bit_mapping_ = false;
};

}  // namespace perfmill::process
