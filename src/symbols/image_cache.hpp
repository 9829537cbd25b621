#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "symbols/image.hpp"
#include "symbols/kernel/kernel_images.hpp"

namespace perfmill::symbols {

/// Loads each binary once. Several threads ask at once.
class ImageCache {
 public:
  explicit ImageCache(Environment environment) : environment_(std::move(environment)), kernel_(environment_) {}

  const Environment& environment() const { return environment_; }
  /// It takes a lock, so keep what it gives. That lives as long as the cache.
  const LoadedImage& get(const Binary& binary);

 private:
  struct Entry {
    std::once_flag loading;
    LoadedImage loaded;
  };
  using Key = std::tuple<BinaryKind, std::string, std::string, std::vector<std::byte>, std::uint64_t, std::uint64_t>;

  LoadedImage load_own(const Binary& binary);
  LoadedImage load(const Binary& binary);

  const Environment environment_;
  std::mutex entries_mutex_;
  std::map<Key, std::shared_ptr<Entry>> entries_;
  std::optional<LoadedImage> no_map_file_;
  std::mutex kernel_mutex_;
  KernelImages kernel_;
};

}  // namespace perfmill::symbols
