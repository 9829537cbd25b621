#pragma once

#include <map>
#include <memory>
#include <unordered_map>

#include "export/perfetto/sequence.hpp"
#include "perfmill/sample_pass.hpp"
#include "samples/stack_table.hpp"

namespace perfmill::perfetto {

/// The stacks of one batch's samples, found in the work step.
struct FoundStacks {
  struct Entry {
    std::uint32_t index = 0;
    std::size_t first = 0;
    samples::StackKey key;
  };

  void add(const SampleBatch& batch, std::uint32_t index);
  void clear();

  std::vector<Entry> entries;
  std::vector<SiteId> ids;
  std::vector<const Site*> sites;  ///< Those of `ids`.
};

/// Writes samples with interned stacks, as one of Perfetto's perf sessions for each event.
class Profiles {
 public:
  explicit Profiles(Wire& wire) : wire_(wire) {}

  void add(const SampleBatch& batch, const FoundStacks& found);

 private:
  struct StackRow {
    std::size_t first;
    std::uint32_t size;
    SiteId own_site;
    StackEnd end;
  };
  struct Tables {
    Tables(Wire& wire, std::uint64_t id) : sequence(wire, id) {}

    Sequence sequence;
    samples::StackTable<StackRow> stacks;
    std::vector<Iid> first_frames;  ///< By site; 0 if it has none yet. Its other frames have the next numbers.
    Iid frames = 0;
    std::map<std::pair<Iid, Iid>, Iid> mappings;  ///< By path and build id.
  };
  struct Session {
    std::unique_ptr<Tables> tables;
    std::unordered_map<std::uint32_t, std::uint64_t> counts;  ///< The sums of the periods, by CPU.
  };

  Session& session_of(const Event& event);
  Iid intern_stack(Tables& tables, const FoundStacks& found, const FoundStacks::Entry& entry);
  void intern_frames(Tables& tables, const Site& site);
  Iid intern_mapping(Tables& tables, const Binary* binary);

  Wire& wire_;
  std::vector<Session> sessions_;  ///< By event.
  std::size_t weight_ = 0;         ///< Roughly the bytes of all tables.
};

}  // namespace perfmill::perfetto
