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
  /// Null if no sample was in the binary when it was packed. All JIT code that had no names shares an entry.
  const packed::Entry* find(const Binary& binary) const;

 private:
  const packed::Entry* find(const packed::Key& key, const std::vector<std::byte>& build_id) const;

  packed::Contents contents_;
  std::multimap<packed::Key, const packed::Entry*> entries_;
  packed::Entry no_map_file_;
  std::string failure_;
};

/// What the search for the binary's own files gives. It is called only if the packed names lack something.
using LoadOwn = std::function<const LoadedImage&()>;

/// When the recording was made, in seconds since 1970; empty for a pipe. Packing does not change it.
std::optional<std::int64_t> time_of_recording(const Recording& recording, const PackedNames* packed);

/// Whether the options ask to look in the binaries for what packed names lack.
bool wants_completion(const SymbolOptions& options);

/// Empty if the binary's own files serve better. The environment must outlive the image.
std::optional<LoadedImage> load_packed(const packed::Entry& entry, const Environment& environment,
                                       const LoadOwn& load_own);

}  // namespace perfmill::symbols
