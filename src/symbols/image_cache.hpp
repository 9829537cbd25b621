#pragma once

#include <atomic>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "symbols/image.hpp"
#include "symbols/jit/load_jit.hpp"
#include "symbols/kernel/kernel_images.hpp"
#include "symbols/packed/packed_names.hpp"

namespace perfmill::symbols {

/// Loads each binary once. Several threads ask at once.
class ImageCache {
 public:
  explicit ImageCache(Environment environment) { origins_.emplace_back(std::move(environment)); }

  /// Goes on with another recording, which gets the images of the earlier ones where it would load the same. No thread
  /// may be asking.
  void move_on(Environment environment);
  const Environment& environment() const { return origins_.back().environment; }
  /// It takes a lock, so keep what it gives. That lives as long as the cache.
  const LoadedImage& get(const Binary& binary);
  /// perf ends the kernel's mapping before its init text. This gives the mapping as if it reached over an address that
  /// is in none, if the kernel's names have code there.
  std::optional<Mapping> kernel_text_beyond_mapping(const AddressSpace& kernel, std::uint64_t address);

 private:
  struct Entry {
    std::once_flag loading;
    LoadedImage loaded;
    const LoadedImage* answer = &loaded;  ///< Or an earlier recording's image of the same build.
  };
  /// Its last part is scope_of().
  using Key = std::tuple<BinaryKind, std::string, std::string, std::vector<std::byte>, std::uint64_t, std::uint64_t,
                         std::uint64_t, std::string>;
  /// A recording, which the images that were loaded for it refer to.
  struct Origin {
    explicit Origin(Environment given, std::size_t place = 0)
        : environment(std::move(given)), kernel(environment), number(place) {}

    const Environment environment;
    KernelImages kernel;
    std::size_t number;
    std::atomic<bool> has_images = false;
  };
  struct Packed {
    std::once_flag loading;
    std::optional<LoadedImage> loaded;
  };

  const LoadedImage& get_from_files(const Binary& binary, Origin& origin);
  const LoadedImage& get_own(const Binary& binary, Origin& origin);
  LoadedImage load_own(const Binary& binary, Origin& origin);
  LoadedImage load(const Binary& binary, Origin& origin);
  void fill(Entry& entry, const Binary& binary, Origin& origin);
  static std::string scope_of(const Binary& binary, const Origin& origin);

  std::list<Origin> origins_;  ///< The last is the present one.
  std::mutex entries_mutex_;
  std::map<Key, std::shared_ptr<Entry>> entries_;
  /// The sound images of programs and libraries, by name and build id, with the numbers of their origins.
  std::map<std::pair<std::string, std::vector<std::byte>>, std::pair<const LoadedImage*, std::size_t>> builds_;
  std::map<const packed::Entry*, Packed> packed_;
  std::optional<LoadedImage> no_map_file_;
  /// By what was found of the file itself and of its process's JIT code.
  std::map<std::pair<const LoadedImage*, const LoadedImage*>, LoadedImage> jit_files_;
  std::shared_ptr<JitBudget> jit_budget_ = std::make_shared<JitBudget>();
  std::mutex kernel_mutex_;
};

}  // namespace perfmill::symbols
