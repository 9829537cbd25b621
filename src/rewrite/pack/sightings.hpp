#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "perfmill/sample_pass.hpp"
#include "printfmt/printer.hpp"
#include "samples/site_table.hpp"

namespace perfmill::rewrite {

/// What the pass's table of sites does not tell.
struct Sightings {
  /// For code whose names change: the times from which each site had its place.
  std::multimap<SiteId, std::uint64_t> times;
  /// The sites that are a sample's own, each with an address that it had.
  std::map<SiteId, std::uint64_t> sampled;
  /// The site that was last seen at each place of such code.
  std::map<std::tuple<const symbols::LoadedImage*, std::uint64_t, bool>, SiteId> latest;
};

/// Looks up every address of a record that an output may want a name for, so that the pass's table gets its site. Each
/// worker has one.
class AddressFinder {
 public:
  /// The metadata must outlive it, and not change.
  AddressFinder(const Metadata& metadata, std::endian order)
      : metadata_(metadata), is_swapped_(order != std::endian::native) {}

  /// Gives a sample's stack.
  SiteStack look_up(const SampleBatch& batch, std::size_t index);
  /// Call it in the order of the batches.
  void commit(Sightings& sightings);

 private:
  struct Tracepoint {
    std::vector<const TracepointField*> address_fields;
    std::optional<printfmt::Printer> printer;  ///< If its text has names.
  };

  void note(const Site& site, std::uint64_t time);
  void look_up_data(const NamedSample& sample);
  void look_up_fields(const NamedSample& sample, const TracepointFormat& format);
  const Tracepoint& describe(const TracepointFormat& format);

  const Metadata& metadata_;
  bool is_swapped_;
  std::unordered_map<const TracepointFormat*, Tracepoint> tracepoints_;
  std::string text_;
  /// By site.
  std::vector<std::optional<bool>> depends_on_time_;
  std::vector<bool> was_sampled_;
  // Of the batch.
  std::vector<std::pair<const Site*, std::uint64_t>> timed_;
  std::vector<SiteAddress> newly_sampled_;
};

}  // namespace perfmill::rewrite
