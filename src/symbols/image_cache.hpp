#pragma once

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
  explicit ImageCache(Environment environment) : environment_(std::move(environment)), kernel_(environment_) {}

  const Environment& environment() const { return environment_; }
  /// It takes a lock, so keep what it gives. That lives as long as the cache.
  const LoadedImage& get(const Binary& binary);
  /// perf ends the kernel's mapping before its init text. This gives the mapping as if it reached over an address that
  /// is in none, if the kernel's names have code there.
  std::optional<Mapping> kernel_text_beyond_mapping(const AddressSpace& kernel, std::uint64_t address);

 private:
  struct Entry {
    std::once_flag loading;
    LoadedImage loaded;
  };
  using Key = std::tuple<BinaryKind, std::string, std::string, std::vector<std::byte>, std::uint64_t, std::uint64_t,
                         std::uint64_t>;

  struct Packed {
    std::once_flag loading;
    std::optional<LoadedImage> loaded;
  };

  const LoadedImage& get_from_files(const Binary& binary);
  const LoadedImage& get_own(const Binary& binary);
  LoadedImage load_own(const Binary& binary);
  LoadedImage load(const Binary& binary);

  const Environment environment_;
  std::mutex entries_mutex_;
  std::map<Key, std::shared_ptr<Entry>> entries_;
  std::map<const packed::Entry*, Packed> packed_;
  std::optional<LoadedImage> no_map_file_;
  /// By what was found of the file itself and of its process's JIT code.
  std::map<std::pair<const LoadedImage*, const LoadedImage*>, LoadedImage> jit_files_;
  std::shared_ptr<JitBudget> jit_budget_ = std::make_shared<JitBudget>();
  std::mutex kernel_mutex_;
  KernelImages kernel_;
};

}  // namespace perfmill::symbols
