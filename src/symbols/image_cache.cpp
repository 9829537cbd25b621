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
  std::map<Key, std::shared_ptr<Entry>> entries;
  std::optional<LoadedImage> no_map_file;
  std::mutex kernel_mutex;
  KernelImages kernel;
};

ImageCache::ImageCache(Environment environment) : state_(std::make_unique<State>(std::move(environment))) {}
ImageCache::~ImageCache() = default;

const Environment& ImageCache::environment() const { return state_->environment; }

const LoadedImage& ImageCache::get(const Binary& binary) {
  const std::uint64_t inode = binary.identity ? binary.identity->inode : 0;
  const std::string& file = binary.kind == BinaryKind::jit ? binary.jitdump : binary.path;
  const State::Key key{binary.kind, binary.name, file, binary.build_id, inode, binary.reference_address};
  std::unique_lock lock(state_->entries_mutex);
  std::shared_ptr<State::Entry>& known = state_->entries[key];
  if (!known) known = std::make_shared<State::Entry>();
  const std::shared_ptr<State::Entry> entry = known;
  lock.unlock();
  std::call_once(entry->loading, [&] { entry->loaded = state_->load(binary); });
  const bool lacks_map_file =
      binary.kind == BinaryKind::jit && binary.jitdump.empty() && entry->loaded.status == BinaryStatus::missing;
  if (!lacks_map_file) return entry->loaded;

  // Every process may be such a one, so they share one answer, and none is remembered.
  lock.lock();
  if (const auto kept = state_->entries.find(key); kept != state_->entries.end() && kept->second == entry) {
    state_->entries.erase(kept);
  }
  if (!state_->no_map_file) state_->no_map_file = {nullptr, entry->loaded.status, entry->loaded.reason};
  return *state_->no_map_file;
}

}  // namespace perfmill::symbols
