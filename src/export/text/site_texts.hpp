#pragma once

#include <vector>

#include "export/text/text.hpp"
#include "perfmill/symbols.hpp"

namespace perfmill::exporting {

/// The bytes that one worker of an output has made of each site, in an array by the site's number. A subclass says how
/// they are made: as parts, each of which follows the address. Only the address differs between processes.
class SiteTexts {
 public:
  struct Entry {
    char* bytes = nullptr;  ///< Text::kSlack more may be read. They stay as they are until release() or clear().
    std::uint32_t size = 0;
    std::uint32_t given_in = 0;  ///< The round in which it was last given out.
    std::uint64_t address = 0;   ///< The one that the bytes hold.
  };

  explicit SiteTexts(bool escapes) : draft_(escapes) {}
  SiteTexts(const SiteTexts&) = delete;
  SiteTexts& operator=(const SiteTexts&) = delete;
  virtual ~SiteTexts() = default;

  /// With that address in its bytes, unless they have been given out with another since the last release().
  const Entry& of(const SiteAddress& where) {
    Entry& entry = where.id < entries_.size() && entries_[where.id].bytes != nullptr ? entries_[where.id] : make(where);
    if (entry.address != where.address && entry.given_in != round_) [[unlikely]] {
      readdress(entry, where.address);
    }
    entry.given_in = round_;
    return entry;
  }
  /// Appends the site's bytes, with that address in them.
  void copy(const SiteAddress& where, Text& out);

  /// Says that no bytes are in use any more. It forgets them all if they have grown large.
  void release();
  void clear();

 protected:
  virtual std::size_t count_parts(const Site& /*site*/) const { return 1; }
  virtual void write_address(std::uint64_t address, Text& out) = 0;
  virtual void write_part(const Site& site, std::size_t part, Text& out) = 0;

 private:
  struct Part {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
  };

  Entry& make(const SiteAddress& where);
  void readdress(Entry& entry, std::uint64_t address);
  /// They are stored just before the bytes, the first part nearest.
  static Part part_of(const Entry& entry, std::size_t index);

  std::vector<Entry> entries_;
  std::vector<Part> parts_;                ///< Of the draft.
  std::vector<std::vector<char>> blocks_;  ///< None grows beyond its capacity, so no byte moves.
  std::size_t size_ = 0;
  std::uint32_t round_ = 0;
  Text draft_;
};

}  // namespace perfmill::exporting
