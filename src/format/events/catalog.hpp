#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "format/events/attribution.hpp"
#include "format/events/event_data.hpp"
#include "perfmill/metadata.hpp"
#include "perfmill/record.hpp"

namespace perfmill::format {

/// The events and metadata of a recording, as far as they have been declared.
///
/// Declarations change drafts, from which publish() makes Events and Layouts. Those are immutable and live as long as
/// the catalog, so other threads can use them while a pipe declares more.
class Catalog {
 public:
  explicit Catalog(bool swapped) : swapped_(swapped), attribution_(swapped) {}

  bool swapped() const { return swapped_; }
  const Metadata& metadata() const { return metadata_; }

  /// `offset` is that of the HEADER_ATTR record in a pipe, and 0 in a file.
  void add_event(Attr attr, Words ids, std::uint64_t offset);
  /// Throws Error (damaged) if `body` is malformed.
  void add_feature(Feature feature, Bytes body);
  /// Very old recordings name tracepoints by their config.
  void add_tracepoint_name(std::uint64_t config, std::string_view name);
  /// Borrowed names and formats apply only where the recording has none of its own, now or later.
  void borrow_name(std::size_t event, std::string_view name);
  void borrow_format(std::shared_ptr<const TracepointFormat> format);

  static bool is_declaration(RecordType type);
  /// Whether the declaration can change which event a record belongs to, or where its fields are.
  static bool bears_on_layouts(const Record& declaration);
  /// Applies a record that declares events or metadata. Throws Error (damaged) for a malformed feature.
  void apply(const Record& declaration);

  bool has_unpublished_layouts() const { return !changed_.empty() || !changed_tracepoints_.empty() || all_changed_; }
  void publish();
  /// Ids declared in mid-stream attribute records at once, but their Events list them only after this call.
  void publish_added_ids();

  std::span<const Event> events() const { return events_; }
  std::span<const Event> stored_events() const { return events().first(events_.size() - decoded_.size()); }
  /// Adds an event whose samples are made of a hardware trace, at once. No stored record is ever attributed to it.
  void add_decoded_event(const Attr& attr, std::string_view name);
  /// Those of the decoded events, in their order. They follow the stored ones, and move up if a pipe declares another.
  std::span<const Layout* const> decoded_layouts() const { return decoded_; }
  const Attribution& attribution() const { return attribution_; }
  /// The fields at the same offsets in all events' samples, or trailers; null if there are none.
  const Layout* common_sample_layout() const { return common_; }
  const Layout* common_trailer_layout() const { return trailers_alike_ ? common_ : nullptr; }

  /// The layout of a sample that was stored as `stored`, is credited to `event`, and has gained `added` fields.
  const Layout& derived_layout(const Layout& stored, std::size_t event, Flags<SampleField> added);

 private:
  struct Draft {
    detail::EventData data;
    std::optional<std::string> updated_name;
    std::string borrowed_name;
    bool changed = false;
    bool has_added_ids = false;
  };

  struct Tracepoint {
    std::shared_ptr<const TracepointFormat> format;
    std::string name;  ///< From add_tracepoint_name().
    std::vector<std::size_t> events;
  };

  void add_id(std::size_t event, std::uint64_t id);
  detail::EventData& edit(std::size_t event);
  Tracepoint& edit_tracepoint(std::uint64_t id);
  void index_new_formats();
  void apply_id_index(const Record& record);
  void apply_event_update(const Record& record);
  void index_metadata();
  void publish_event(std::size_t index);
  void publish_decoded_event(const detail::EventData& data);
  void name_event(std::size_t index, detail::EventData& data) const;
  void join_common_layout(const Layout& layout);
  const Layout& keep(Layout layout);
  void charge(std::size_t bytes);

  bool swapped_;
  Metadata metadata_;
  std::vector<Draft> drafts_;
  std::vector<std::size_t> changed_;
  std::set<std::uint64_t> changed_tracepoints_;
  bool all_changed_ = false;
  std::size_t id_count_ = 0;
  std::uint64_t bytes_kept_ = 0;

  // An event's place in its group. Indexed once, as every event looks it up.
  struct Membership {
    std::size_t leader = 0;
    bool has_branch_counters = false;
  };
  std::unordered_map<std::size_t, Membership> groups_;
  std::uint64_t groups_end_ = 0;  ///< No event from this index on is in a group.
  std::map<std::uint64_t, Tracepoint> tracepoints_;
  std::size_t formats_indexed_ = 0;
  std::vector<std::string> simpleperf_names_;

  std::deque<detail::EventData> published_;
  std::deque<Layout> layouts_;
  std::map<std::tuple<const Layout*, const Layout*, std::uint64_t>, const Layout*> derived_;
  std::vector<Event> events_;
  std::deque<detail::EventData> decoded_data_;
  std::vector<const Layout*> decoded_;
  Attribution attribution_;
  const Layout* common_ = nullptr;
  bool trailers_alike_ = true;
};

}  // namespace perfmill::format
