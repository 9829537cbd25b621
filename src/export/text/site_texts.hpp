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
    const char* bytes = nullptr;  ///< Text::kSlack more may be read. They stay in place until trim() or clear().
    std::uint32_t size = 0;
    std::uint32_t first_part = 0;
    std::uint64_t address = 0;  ///< The one that the bytes hold.
  };

  explicit SiteTexts(bool escapes) : draft_(escapes) {}
  SiteTexts(const SiteTexts&) = delete;
  SiteTexts& operator=(const SiteTexts&) = delete;
  virtual ~SiteTexts() = default;

  const Entry& of(const SiteAddress& where) {
    return where.id < entries_.size() && entries_[where.id].bytes != nullptr ? entries_[where.id] : make(where);
  }
  /// Appends the site's bytes, with that address in them.
  void copy(const SiteAddress& where, Text& out);

  /// Clears it if it has grown large.
  void trim();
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

  const Entry& make(const SiteAddress& where);

  std::vector<Entry> entries_;
  std::vector<Part> parts_;
  std::vector<std::vector<char>> blocks_;  ///< None grows beyond its capacity, so no byte moves.
  std::size_t size_ = 0;
  Text draft_;
};

}  // namespace perfmill::exporting
