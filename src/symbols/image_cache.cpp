#include "symbols/image_cache.hpp"

#include <map>
#include <mutex>
#include <tuple>

#include "symbols/kernel/kernel_images.hpp"

namespace perfmill::symbols {

struct ImageCache::State {
  struct Entry {
    std::once_flag loading;
    LoadedImage loaded;
  };
  using Key = std::tuple<BinaryKind, std::string, std::string, std::vector<std::byte>, std::uint64_t, std::uint64_t>;

  explicit State(Environment given) : environment(std::move(given)), kernel(environment) {}

  LoadedImage load_own(const Binary& binary) {
    switch (binary.kind) {
      case BinaryKind::file:
        return load_elf(binary, environment);
      case BinaryKind::vdso:
        return load_vdso(binary, environment);
      case BinaryKind::jit:
        return load_jit(binary, environment);
      case BinaryKind::anonymous:
        return {.status = BinaryStatus::ok};
      default:
        const std::lock_guard lock(kernel_mutex);
        return kernel.load(binary, binary.kind == BinaryKind::kernel ? &binary : binary.kernel.get());
    }
  }

  /// A table in the recording was made on the recording machine, so only a file that is known to be right beats it.
  LoadedImage load(const Binary& binary) {
    LoadedImage own = load_own(binary);
    if (own.status == BinaryStatus::ok && own.image && !binary.build_id.empty()) return own;
    LoadedImage embedded = load_embedded(binary, environment);
    return embedded.image ? std::move(embedded) : std::move(own);
  }

  const Environment environment;
  std::mutex entries_mutex;
  std::map<Key, Entry> entries;
  std::mutex kernel_mutex;
  KernelImages kernel;
};

ImageCache::ImageCache(Environment environment) : state_(std::make_unique<State>(std::move(environment))) {}
ImageCache::~ImageCache() = default;

const Environment& ImageCache::environment() const { return state_->environment; }

const LoadedImage& ImageCache::get(const Binary& binary) {
  const std::uint64_t inode = binary.identity ? binary.identity->inode : 0;
  const std::string& file = binary.kind == BinaryKind::jit ? binary.jitdump : binary.path;
  std::unique_lock lock(state_->entries_mutex);
  State::Entry& entry =
      state_->entries[{binary.kind, binary.name, file, binary.build_id, inode, binary.reference_address}];
  lock.unlock();
  std::call_once(entry.loading, [&] { entry.loaded = state_->load(binary); });
  return entry.loaded;
}

}  // namespace perfmill::symbols
