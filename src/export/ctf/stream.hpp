#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "export/ctf/output_files.hpp"

namespace perfmill::ctf {

inline constexpr std::uint32_t kPacketMagic = 0xC1FC1FC1;

enum class StreamClass : std::uint32_t { with_cpu, without_cpu };

/// Encoded events that lie one after the other, in time order.
struct EventRun {
  const std::byte* base = nullptr;
  std::span<const std::size_t> bounds;  ///< Offsets from `base`: where each event starts, and where the last ends.
};

/// One stream file. Where packets are cut depends only on the events, not on the runs that bring them.
///
/// A loss is told by a gap: a packet that spans it, and in which `events_discarded` rises. Two readers shape it:
///
/// - babeltrace2 places the loss from the end of the packet before, and gives no number for a stream's first packet.
/// - Trace Compass places it from the gap's last event, and stops at an empty packet that is not the stream's first.
///
/// So a gap holds one event: the last before the loss or, at a stream's start, the first after it. Losses with no
/// event between them share a gap.
class Stream {
 public:
  /// `origin` is where a gap begins if nothing is before it.
  Stream(OutputFiles& files, const std::string& name, std::optional<std::uint32_t> cpu, bool swapped,
         std::uint64_t origin);

  /// No event may be stamped earlier than this.
  std::uint64_t last_stamp() const { return last_stamp_; }
  std::uint64_t discarded() const { return discarded_; }
  /// If the stream has loss but no event to hold it, the stamp for one that must be appended before close_packets().
  std::optional<std::uint64_t> missing_event() const;

  void append(EventRun events);
  /// Starts a gap that ends at `stamp`, for a loss whose count is still to come.
  void reserve_gap(std::uint64_t stamp);
  /// Gives the count to the reserved gap, or to a new one if that has been closed.
  void fill_gap(std::uint64_t count);
  void add_gap(std::uint64_t stamp, std::uint64_t count);
  /// Completes the packets that are open.
  void close_packets();

 private:
  struct Packet {
    std::uint64_t offset = 0;
    std::uint64_t begin = 0;
    std::uint64_t end = 0;
  };

  std::uint64_t size() const { return files_->size(file_); }
  bool has_empty_gap() const { return gap_ && gap_->offset == size(); }
  std::size_t header_size() const;
  Packet start_packet(std::uint64_t begin, std::uint64_t end);
  void move_last_event_to_gap();
  void put_in_gap(Bytes event);
  void complete(const Packet& packet, std::uint64_t end_offset);

  OutputFiles* files_;
  std::size_t file_;
  std::optional<std::uint32_t> cpu_;
  bool swapped_;
  std::uint64_t origin_;
  std::uint64_t last_event_offset_ = 0;
  std::uint64_t last_stamp_ = 0;
  std::uint64_t discarded_ = 0;
  std::optional<Packet> gap_;     ///< Its header is not in the file until it has its event.
  std::optional<Packet> packet_;  ///< The one that takes events. It is directly behind `gap_`.
};

}  // namespace perfmill::ctf
