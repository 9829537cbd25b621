#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "format/salvage/kernel_identity.hpp"

namespace perfmill::format {

/// What another recording, or a tracefs, has to offer.
struct Lender {
  struct NamedAttr {
    Attr attr;
    std::string name;
  };

  std::string path;
  KernelIdentity kernel;
  /// By id. A directory that was put together from several boots can have more than one.
  std::multimap<std::uint64_t, std::shared_ptr<const TracepointFormat>> formats;
  std::vector<NamedAttr> events;

  /// These throw Error if the path is no such thing.
  static Lender recording(const std::string& path, const OpenOptions& options);
  static Lender tracefs(const std::string& path);
};

}  // namespace perfmill::format
