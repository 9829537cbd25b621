#pragma once

#include <functional>
#include <map>

#include "symbols/packed/tables.hpp"

namespace perfmill::symbols {

/// The names that a packed recording carries. Several threads ask at once.
class PackedNames {
 public:
  /// Null unless the recording is packed.
  static std::shared_ptr<const PackedNames> of(const Metadata& metadata);
  /// If the contents cannot be read, there are no entries, and failure() says why.
  explicit PackedNames(std::string_view stored);

  const packed::Contents& contents() const { return contents_; }
  const std::string& failure() const { return failure_; }
  /// Null if no sample was in the binary when it was packed.
  const packed::Entry* find(const Binary& binary) const;

 private:
  const packed::Entry* find(const packed::Key& key, const std::vector<std::byte>& build_id) const;

  packed::Contents contents_;
  std::multimap<packed::Key, const packed::Entry*> entries_;
  std::string failure_;
};

/// What the search for the binary's own files gives. It is called only if the packed names lack something.
using LoadOwn = std::function<const LoadedImage&()>;

/// Empty if the binary's own files serve better. The environment must outlive the image.
std::optional<LoadedImage> load_packed(const packed::Entry& entry, const Environment& environment,
                                       const LoadOwn& load_own);

}  // namespace perfmill::symbols
