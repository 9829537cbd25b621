#pragma once

#include <tuple>

#include "symbols/image.hpp"
#include "symbols/kernel/kallsyms_search.hpp"

namespace perfmill::symbols {

/// Loads the kernel, its modules and its run-time code, which share one reading of kallsyms. One thread at a time.
class KernelImages {
 public:
  explicit KernelImages(const Environment& environment, RunningKernel running = RunningKernel::here())
      : environment_(environment), running_(std::move(running)) {}

  /// `kernel` is the recording's kernel, which tells whether a kallsyms fits; null if it has none.
  LoadedImage load(const Binary& binary, const Binary* kernel);

 private:
  LoadedImage load_kernel(const Binary& kernel);
  LoadedImage load_module(const Binary& module, const Binary& kernel);
  LoadedImage load_listed_module(const Binary& module, const Binary& kernel);
  const FoundKallsyms& kallsyms_of(const Binary& kernel);

  const Environment& environment_;
  RunningKernel running_;
  /// For the latest kernel alone. Only a forged recording has many.
  std::optional<std::tuple<std::string, std::vector<std::byte>, std::uint64_t>> searched_for_;
  FoundKallsyms kallsyms_;
};

}  // namespace perfmill::symbols
