#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "format/salvage/kernel_identity.hpp"

namespace perfmill::format {

/// The events and tracepoint formats that can be borrowed from another recording or from a tracefs.
struct Lender {
  struct NamedAttr {
    Attr attr;
    std::string name;
  };

  std::string path;
  KernelIdentity kernel;
  /// By tracepoint id. A directory assembled from several boots can have several formats for one id.
  std::multimap<std::uint64_t, std::shared_ptr<const TracepointFormat>> formats;
  std::vector<NamedAttr> events;

  /// Both throw Error if the path is not a recording, or not a tracefs.
  static Lender recording(const std::string& path, const OpenOptions& options);
  static Lender tracefs(const std::string& path);
};

}  // namespace perfmill::format
