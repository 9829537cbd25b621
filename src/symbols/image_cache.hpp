#pragma once

#include <memory>

#include "symbols/image.hpp"

namespace perfmill::symbols {

/// Loads each binary once. Several threads ask at once.
class ImageCache {
 public:
  explicit ImageCache(Environment environment);
  ~ImageCache();

  const Environment& environment() const;
  /// It takes a lock, so keep what it gives. That lives as long as the cache.
  const LoadedImage& get(const Binary& binary);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace perfmill::symbols
