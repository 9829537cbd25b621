#include "symbols/image_cache.hpp"

#include <sys/stat.h>

#include "symbols/elf/recorded_files.hpp"

namespace perfmill::symbols {

void ImageCache::move_on(Environment environment) {
  const Origin& last = origins_.back();
  const std::size_t number = last.number + 1;
  if (!last.has_images && !last.environment.packed) origins_.pop_back();
  origins_.emplace_back(std::move(environment), number);
}

/// What the search for a binary depends on, beside the binary itself. Recordings that agree in it share the result.
std::string ImageCache::scope_of(const Binary& binary, const Origin& origin) {
  const Environment& environment = origin.environment;
  const Metadata& metadata = environment.metadata;
  std::string own = std::to_string(origin.number);
  if (binary.kind == BinaryKind::jit || environment.packed || !metadata.simpleperf_files.empty()) return own;
  std::string shared = metadata.hostname.value_or("") + '\n' + metadata.os_release.value_or("") + '\n';
  if (binary.kind != BinaryKind::file) return shared + environment.recording_directory;
  const std::string path = environment.options.symfs + binary.path;
  if (environment.recorded_files && environment.recorded_files->changed_meanwhile(path)) return own;
  struct stat status {};
  const bool is_newer =
      environment.recorded_at && ::stat(path.c_str(), &status) == 0 && status.st_mtime > *environment.recorded_at;
  return is_newer ? shared + "newer" : shared;
}

/// Each host has a build under another inode, so only the file that is found shows that it is known.
void ImageCache::fill(Entry& entry, const Binary& binary, Origin& origin) {
  entry.loaded = load(binary, origin);
  const LoadedImage& loaded = entry.loaded;
  if (!loaded.image) return;
  const Bytes id = loaded.image->build_id();
  if (loaded.status == BinaryStatus::ok && !id.empty() && !loaded.own_build_id && binary.kind == BinaryKind::file) {
    const std::lock_guard lock(entries_mutex_);
    const auto [image, number] =
        builds_.try_emplace({binary.name, {id.begin(), id.end()}}, &loaded, origin.number).first->second;
    if (number != origin.number) {
      entry.answer = image;
      entry.loaded.image.reset();
      return;
    }
  }
  origin.has_images = true;
}

LoadedImage ImageCache::load_own(const Binary& binary, Origin& origin) {
  switch (binary.kind) {
    case BinaryKind::file:
      return load_elf(binary, origin.environment);
    case BinaryKind::vdso:
      return load_vdso(binary, origin.environment);
    case BinaryKind::jit:
      return load_jit(binary, origin.environment, jit_budget_);
    case BinaryKind::anonymous:
      return {.status = BinaryStatus::ok};
    default:
      const std::lock_guard lock(kernel_mutex_);
      return origin.kernel.load(binary, binary.kind == BinaryKind::kernel ? &binary : binary.kernel.get());
  }
}

/// A table in the recording was made on the recording machine, so only a file that is known to be right beats it.
LoadedImage ImageCache::load(const Binary& binary, Origin& origin) {
  LoadedImage own = load_own(binary, origin);
  if (own.status == BinaryStatus::ok && own.image && !binary.build_id.empty()) return own;
  if (own.status != BinaryStatus::ok && origin.environment.packed && !origin.environment.packed->failure().empty()) {
    own.reason += "; " + origin.environment.packed->failure();
  }
  LoadedImage embedded = load_embedded(binary, origin.environment);
  return embedded.image ? std::move(embedded) : std::move(own);
}

std::optional<Mapping> ImageCache::kernel_text_beyond_mapping(const AddressSpace& kernel, std::uint64_t address) {
  constexpr std::uint64_t kLargestKernel = 1 << 28;
  const Mapping* const below = kernel.at_or_below({}, address);
  if (below == nullptr || below->binary->kind != BinaryKind::kernel) return std::nullopt;
  if (address < below->binary->end_address || address - below->start > kLargestKernel) return std::nullopt;
  Mapping longer = *below;
  longer.end = address + 1;
  const Image* const image = get(*longer.binary).image.get();
  return image != nullptr && image->symbol(longer, address, 0) ? std::optional(longer) : std::nullopt;
}

const LoadedImage& ImageCache::get(const Binary& binary) {
  Origin& origin = origins_.back();
  const packed::Entry* const entry = origin.environment.packed ? origin.environment.packed->find(binary) : nullptr;
  // An entry without a name stands for many binaries, of which some may be at hand.
  const bool is_own = entry == nullptr || (entry->key.name.empty() && wants_completion(origin.environment.options));
  if (is_own) return get_from_files(binary, origin);
  std::unique_lock lock(entries_mutex_);
  Packed& known = packed_[entry];
  lock.unlock();
  std::call_once(known.loading, [&] {
    known.loaded = load_packed(*entry, origin.environment, [this, binary, &origin]() -> const LoadedImage& {
      return get_from_files(binary, origin);
    });
  });
  return known.loaded ? *known.loaded : get_from_files(binary, origin);
}

const LoadedImage& ImageCache::get_from_files(const Binary& binary, Origin& origin) {
  const LoadedImage& own = get_own(binary, origin);
  if (own.image || !binary.internal.jit) return own;
  const LoadedImage& jit = get_own(*binary.internal.jit, origin);
  // Without a map file or a jitdump, only its path can tell that a file was no program.
  const bool is_memory = binary.path.starts_with("/memfd:") || binary.path.starts_with("/dev/shm/");
  if (jit.status == BinaryStatus::missing && binary.internal.jit->jitdump.empty() && !is_memory) return own;
  const std::lock_guard lock(entries_mutex_);
  const auto [known, is_new] = jit_files_.try_emplace({&own, &jit});
  if (is_new) known->second = load_jit_file(own, jit);
  return known->second;
}

const LoadedImage& ImageCache::get_own(const Binary& binary, Origin& origin) {
  const FileIdentity identity = binary.identity.value_or(FileIdentity());
  const std::string& file = binary.kind == BinaryKind::jit ? binary.jitdump : binary.path;
  const Key key{binary.kind,
                binary.name,
                file,
                binary.build_id,
                identity.inode,
                identity.generation,
                binary.reference_address,
                scope_of(binary, origin)};
  std::unique_lock lock(entries_mutex_);
  std::shared_ptr<Entry>& known = entries_[key];
  if (!known) known = std::make_shared<Entry>();
  const std::shared_ptr<Entry> entry = known;
  lock.unlock();
  std::call_once(entry->loading, [&] { fill(*entry, binary, origin); });
  const bool lacks_map_file =
      binary.kind == BinaryKind::jit && binary.jitdump.empty() && entry->loaded.status == BinaryStatus::missing;
  if (!lacks_map_file) return *entry->answer;

  // Every process may be such a one, so they share one answer, and none is remembered.
  lock.lock();
  if (const auto kept = entries_.find(key); kept != entries_.end() && kept->second == entry) {
    entries_.erase(kept);
  }
  if (!no_map_file_) no_map_file_ = {nullptr, entry->loaded.status, entry->loaded.reason};
  return *no_map_file_;
}

}  // namespace perfmill::symbols
