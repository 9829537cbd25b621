#pragma once

#include <memory>

#include "symbols/image.hpp"

namespace perfmill::symbols {

/// Loads the kernel, its modules and its run-time code, which share one reading of kallsyms. One thread at a time.
class KernelImages {
 public:
  explicit KernelImages(const Environment& environment);
  ~KernelImages();

  /// `kernel` is the recording's kernel, which tells whether a kallsyms fits; null if it has none.
  LoadedImage load(const Binary& binary, const Binary* kernel);

 private:
  class Loader;
  std::unique_ptr<Loader> loader_;
};

}  // namespace perfmill::symbols
