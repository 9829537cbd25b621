#include "symbols/image_cache.hpp"

namespace perfmill::symbols {

LoadedImage ImageCache::load_own(const Binary& binary) {
  switch (binary.kind) {
    case BinaryKind::file:
      return load_elf(binary, environment_);
    case BinaryKind::vdso:
      return load_vdso(binary, environment_);
    case BinaryKind::jit:
      return load_jit(binary, environment_, jit_budget_);
    case BinaryKind::anonymous:
      return {.status = BinaryStatus::ok};
    default:
      const std::lock_guard lock(kernel_mutex_);
      return kernel_.load(binary, binary.kind == BinaryKind::kernel ? &binary : binary.kernel.get());
  }
}

/// A table in the recording was made on the recording machine, so only a file that is known to be right beats it.
LoadedImage ImageCache::load(const Binary& binary) {
  LoadedImage own = load_own(binary);
  if (own.status == BinaryStatus::ok && own.image && !binary.build_id.empty()) return own;
  if (own.status != BinaryStatus::ok && environment_.packed && !environment_.packed->failure().empty()) {
    own.reason += "; " + environment_.packed->failure();
  }
  LoadedImage embedded = load_embedded(binary, environment_);
  return embedded.image ? std::move(embedded) : std::move(own);
}

std::optional<Mapping> ImageCache::kernel_text_beyond_mapping(const AddressSpace& kernel, std::uint64_t address) {
  constexpr std::uint64_t kLargestKernel = 1 << 28;
  const Mapping* const below = kernel.at_or_below(address);
  if (below == nullptr || below->binary->kind != BinaryKind::kernel) return std::nullopt;
  if (address < below->binary->end_address || address - below->start > kLargestKernel) return std::nullopt;
  Mapping longer = *below;
  longer.end = address + 1;
  const Image* const image = get(*longer.binary).image.get();
  return image != nullptr && image->symbol(longer, address, 0) ? std::optional(longer) : std::nullopt;
}

const LoadedImage& ImageCache::get(const Binary& binary) {
  const packed::Entry* const entry = environment_.packed ? environment_.packed->find(binary) : nullptr;
  if (entry == nullptr) return get_from_files(binary);
  std::unique_lock lock(entries_mutex_);
  Packed& known = packed_[entry];
  lock.unlock();
  std::call_once(known.loading, [&] {
    known.loaded =
        load_packed(*entry, environment_, [this, binary]() -> const LoadedImage& { return get_from_files(binary); });
  });
  return known.loaded ? *known.loaded : get_from_files(binary);
}

const LoadedImage& ImageCache::get_from_files(const Binary& binary) {
  const LoadedImage& own = get_own(binary);
  if (own.image || !binary.jit) return own;
  const LoadedImage& jit = get_own(*binary.jit);
  // Without a map file or a jitdump, only its path can tell that a file was no program.
  const bool is_memory = binary.path.starts_with("/memfd:") || binary.path.starts_with("/dev/shm/");
  if (jit.status == BinaryStatus::missing && binary.jit->jitdump.empty() && !is_memory) return own;
  const std::lock_guard lock(entries_mutex_);
  const auto [known, is_new] = jit_files_.try_emplace({&own, &jit});
  if (is_new) known->second = load_jit_file(own, jit);
  return known->second;
}

const LoadedImage& ImageCache::get_own(const Binary& binary) {
  const FileIdentity identity = binary.identity.value_or(FileIdentity());
  const std::string& file = binary.kind == BinaryKind::jit ? binary.jitdump : binary.path;
  const Key key{
      binary.kind, binary.name, file, binary.build_id, identity.inode, identity.generation, binary.reference_address};
  std::unique_lock lock(entries_mutex_);
  std::shared_ptr<Entry>& known = entries_[key];
  if (!known) known = std::make_shared<Entry>();
  const std::shared_ptr<Entry> entry = known;
  lock.unlock();
  std::call_once(entry->loading, [&] { entry->loaded = load(binary); });
  const bool lacks_map_file =
      binary.kind == BinaryKind::jit && binary.jitdump.empty() && entry->loaded.status == BinaryStatus::missing;
  if (!lacks_map_file) return entry->loaded;

  // Every process may be such a one, so they share one answer, and none is remembered.
  lock.lock();
  if (const auto kept = entries_.find(key); kept != entries_.end() && kept->second == entry) {
    entries_.erase(kept);
  }
  if (!no_map_file_) no_map_file_ = {nullptr, entry->loaded.status, entry->loaded.reason};
  return *no_map_file_;
}

}  // namespace perfmill::symbols
