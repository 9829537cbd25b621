#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/profile/key_cache.hpp"

namespace perfmill::analysis {

/// Numbers the places in the code, for all threads and whatever process they were seen in. The numbers depend on the
/// threads' race, so they are given anew at the end.
class SiteTable {
 public:
  /// It takes a lock: see SiteCache.
  Index add(const Location& location);
  /// Fills the tables of sites, functions, files and binaries, and renumbers all that refers to a site.
  void finish(Profile& profile) const;

 private:
  class Renumbering;

  using BinaryKey = std::tuple<BinaryKind, std::string, std::vector<std::byte>>;
  /// The file offsets that were mapped, and the least distance from those to addresses.
  struct Extent {
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
    std::uint64_t bias = 0;
  };
  using KnownBinary = std::pair<const BinaryKey, Extent>;

  struct Site {
    const KnownBinary* binary = nullptr;
    std::uint64_t offset = 0;  ///< Without a binary, the address.
    bool is_kernel = false;
    std::string_view symbol;
    std::vector<Frame> frames;
  };

  const KnownBinary* add_binary(const Mapping& mapping);
  std::string_view keep(std::string_view text);

  std::mutex mutex_;
  std::map<BinaryKey, Extent, std::less<>> binaries_;
  std::set<std::string, std::less<>> texts_;
  std::vector<Site> sites_;
  IndexTable index_;
};

/// One thread's way to a SiteTable, for the locations of one StackResolver.
class SiteCache {
 public:
  explicit SiteCache(SiteTable& table) : table_(table) {}

  Index of(const Location& location) { return of(location.key, location); }
  Index of(std::uint64_t key, const Location& location) {
    return known_.of(key, [&] { return table_.add(location); });
  }

 private:
  SiteTable& table_;
  KeyCache known_;
};

}  // namespace perfmill::analysis
