#include "format/framing/file_header.hpp"

#include <algorithm>

#include "format/cursor.hpp"
#include "format/limits.hpp"
#include "io/sources.hpp"

namespace perfmill::format {
namespace {

constexpr std::size_t kOldFileHeaderSize = 72;
constexpr std::size_t kDataSizeAt = 48;
constexpr std::size_t kSmallestAttr = 64;
constexpr std::size_t kSectionSize = 16;

struct Section {
  std::uint64_t offset = 0;
  std::uint64_t size = 0;

  static Section read(Cursor& cursor) { return {cursor.u64(), cursor.u64()}; }
};

bool is_zeros(Bytes bytes) {
  return std::ranges::all_of(bytes, [](std::byte byte) { return byte == std::byte{0}; });
}

/// Whether damage has zeroed a section. Zeros parse as an empty list or string, but a truly empty section is short.
bool is_wiped(Feature feature, Bytes body) {
  const bool may_be_blank = body.size() <= 16 || feature == Feature::cpu_desc || feature == Feature::cpuid ||
                            feature == Feature::version || feature == Feature::compressed ||
                            feature > Feature::cln_size;
  return !may_be_blank && is_zeros(body);
}

class HeaderReader {
 public:
  HeaderReader(ByteSource& source, Catalog& catalog, DamageLog& damage)
      : source_(source), file_size_(source.size().value_or(0)), catalog_(catalog), damage_(damage) {}

  DataSection read() {
    const std::vector<std::byte> start = required({0, kOldFileHeaderSize}, "header");
    Cursor header(Bytes(start).subspan(8), catalog_.swapped());
    const std::uint64_t header_size = header.u64();
    const std::uint64_t attr_stride = header.u64();
    const Section attrs = Section::read(header);
    const Section data = Section::read(header);
    const Section event_types = Section::read(header);
    if (header_size < kOldFileHeaderSize || data.offset < header_size) throw malformed("header");
    if (header_size >= kFileHeaderSize) read_feature_bitmap();
    const DataSection records = read_all_after(data);
    read_events(attrs, attr_stride);
    read_event_types(event_types);
    for (const Section section : {attrs, event_types}) claim(section);
    claim({records.begin, records.end - records.begin});
    if (damage_.entries().empty()) check_end();  // Otherwise the end is not known.
    return records;
  }

 private:
  void claim(Section section) {
    if (is_inside(section)) claimed_end_ = std::max(claimed_end_, section.offset + section.size);
  }

  void check_end() {
    // Some writers pad the file to a multiple of 8 bytes, and not with zeros.
    if (claimed_end_ >= file_size_ || (file_size_ % 8 == 0 && file_size_ - claimed_end_ < 8)) return;
    const std::uint64_t rest = file_size_ - claimed_end_;
    const auto start = contents({claimed_end_, std::min<std::uint64_t>(rest, kPipeHeaderSize)});
    damage_.add({DamageKind::garbage, 0, claimed_end_, rest,
                 start && starts_with_magic(*start) ? kAnotherRecording : "other bytes follow the recording's end"});
  }

  /// Finds where the records really end, and reads the features that follow.
  DataSection read_all_after(Section data) {
    if (data.size == 0 && !has_feature_table_at(data.offset)) {
      damage_.add({DamageKind::unfinished, 0, file_size_, 0,
                   "the recording was never finished: the recorder was killed, ran out of disk, or is still running"});
      return {std::min(data.offset, file_size_), file_size_};
    }
    if (!is_inside(data)) {
      report_cut("inside its records");
      return {std::min(data.offset, file_size_), file_size_};
    }
    const std::uint64_t stated_end = data.offset + data.size;
    const std::uint64_t end = find_feature_table(stated_end);
    if (end != stated_end) {
      damage_.add({DamageKind::feature, 0, kDataSizeAt, 0,
                   "the header's size of the data was overwritten: the records go on to byte " + std::to_string(end)});
    }
    read_features(end);
    return {data.offset, end};
  }

  /// Finds a misplaced feature table by its first entry, which points just past the table's end.
  std::uint64_t find_feature_table(std::uint64_t expected) {
    constexpr std::uint64_t kMostSearched = 16 << 20;
    if (features_.empty() || has_feature_table_at(expected)) return expected;
    const std::uint64_t from = file_size_ - std::min(file_size_ - expected, kMostSearched);
    const std::vector<std::byte> tail = contents({from, file_size_ - from}).value_or(std::vector<std::byte>());
    for (std::size_t at = 0; at + kSectionSize <= tail.size(); ++at) {
      const std::uint64_t room = detail::load<std::uint64_t>(&tail[at], catalog_.swapped()) - (from + at);
      // perf leaves room for the sections that it then fails to write.
      const bool fits = room % kSectionSize == 0 && room / kSectionSize - features_.size() < 16;
      if (fits && from + at >= expected + kSectionSize * features_.size() && has_feature_table_at(from + at))
        return from + at;
    }
    return expected;
  }

  bool is_inside(Section section) const {
    return section.offset <= file_size_ && section.size <= file_size_ - section.offset;
  }

  std::optional<std::vector<std::byte>> contents(Section section) {
    if (!is_inside(section)) return std::nullopt;
    kMetadataLimit.check(section.size);
    std::vector<std::byte> bytes(section.size);
    if (io::read_fully(source_, section.offset, bytes) != bytes.size()) return std::nullopt;
    return bytes;
  }

  std::vector<std::byte> required(Section section, const std::string& what) {
    if (auto bytes = contents(section)) return std::move(*bytes);
    throw Error(ErrorCode::damaged,
                "the file ends at byte " + std::to_string(file_size_) + ", before the end of its " + what +
                    "; no record can be read without that",
                file_size_);
  }

  static Error malformed(const std::string& what) {
    return {ErrorCode::damaged, "the recording's " + what + " is damaged; no record can be read without it", 0};
  }

  void report_cut(const std::string& where) {
    damage_.add_cut({DamageKind::truncated, 0, file_size_, 0,
                     "the file is cut short " + where + ", as by an interrupted copy or a full disk"});
  }

  /// The bitmap is an array of the producer's `long`. Its width is not recorded, and matters on big-endian machines.
  void read_feature_bitmap() {
    const std::vector<std::byte> bitmap = required({kOldFileHeaderSize, 32}, "header");
    const auto bits_of = [&]<class Word>(Word /*width*/) {
      std::vector<Feature> set;
      for (std::uint32_t bit = 0; bit < 256; ++bit) {
        constexpr std::uint32_t kWidth = 8 * sizeof(Word);
        const auto word = detail::load<Word>(&bitmap[bit / kWidth * sizeof(Word)], catalog_.swapped());
        if (((word >> (bit % kWidth)) & 1U) != 0) set.push_back(Feature{bit});
      }
      return set;
    };
    // The wrong width swaps features 0-31 with 32-63, and a recording always has more of the former.
    const auto score = [](const std::vector<Feature>& set) {
      return std::ranges::count_if(set, [](Feature feature) { return feature < Feature::cpu_domain_info; });
    };
    features_ = std::ranges::max(bits_of(std::uint64_t{}), bits_of(std::uint32_t{}), {}, score);
  }

  void read_events(Section table, std::uint64_t stride) {
    if (table.size == 0) return;
    if (stride < kSmallestAttr + kSectionSize || table.size < stride) throw malformed("table of events");
    kAttrSizeLimit.check(stride - kSectionSize);
    kEventLimit.check(table.size / stride);
    const std::vector<std::byte> entries = required(table, "table of events");
    const std::vector<EventDescription>& copies = catalog_.metadata().event_descriptions;
    Cursor cursor(entries, catalog_.swapped());
    for (std::size_t index = 0; cursor.remaining() >= stride; ++index) {
      const Bytes attr = cursor.bytes(stride - kSectionSize);
      const Section ids = Section::read(cursor);
      if (add_event(attr, ids, copies.size() == table.size / stride ? &copies[index] : nullptr)) continue;
      damage_.add({DamageKind::feature, 0, table.offset, 0,
                   "the table of events was overwritten, so their copies in the metadata are used"});
    }
  }

  /// Returns false if the attr entry is damaged, and `copy` from EVENT_DESC was used instead.
  bool add_event(Bytes attr, Section id_section, const EventDescription* copy) {
    const std::endian order = detail::is_big_endian(catalog_.swapped()) ? std::endian::big : std::endian::little;
    if (copy != nullptr && (copy->attr.size() < kSmallestAttr || is_zeros(copy->attr))) copy = nullptr;
    const bool is_wiped_out = is_zeros(attr.first(kSmallestAttr));
    if (copy == nullptr && is_wiped_out) throw malformed("table of events");
    claim(id_section);
    if (copy == nullptr || (!is_wiped_out && is_inside(id_section))) {
      kIdLimit.check(id_section.size / 8);
      const auto ids = id_section.size != 0 ? required(id_section, "event ids") : std::vector<std::byte>();
      if (copy == nullptr || !is_zeros(ids) || is_zeros(std::as_bytes(std::span(copy->ids)))) {
        catalog_.add_event(Attr(attr, order), Words({}, ids.data(), ids.size() / 8, catalog_.swapped()), 0);
        return true;
      }
    }
    const auto* const ids = reinterpret_cast<const std::byte*>(copy->ids.data());
    catalog_.add_event(Attr(copy->attr, order), Words({}, ids, copy->ids.size(), false), 0);
    return false;
  }

  void read_event_types(Section table) {
    constexpr std::size_t kNameSize = 64;
    if (table.size / (8 + kNameSize) > kEventLimit.most) return;
    const std::vector<std::byte> entries = contents(table).value_or(std::vector<std::byte>());
    for (Cursor cursor(entries, catalog_.swapped()); cursor.remaining() >= 8 + kNameSize;) {
      const std::uint64_t config = cursor.u64();
      catalog_.add_tracepoint_name(config, detail::up_to_nul(cursor.bytes(kNameSize)));
    }
  }

  /// Tells a finished recording without records from an unfinished one: both have a data size of 0.
  bool has_feature_table_at(std::uint64_t offset) {
    if (features_.empty()) return offset == file_size_;
    const auto table = contents({offset, kSectionSize});
    if (!table) return false;
    Cursor cursor(*table, catalog_.swapped());
    const Section first = Section::read(cursor);
    return first.offset >= offset + kSectionSize * features_.size() && is_inside(first);
  }

  void read_features(std::uint64_t table_offset) {
    const std::uint64_t table_end = table_offset + kSectionSize * features_.size();
    const auto table = contents({table_offset, table_end - table_offset});
    if (!table) return report_cut("before its metadata");
    std::vector<Section> sections;
    for (Cursor cursor(*table, catalog_.swapped()); !cursor.at_end();) sections.push_back(Section::read(cursor));
    claim({table_offset, table_end - table_offset});
    for (const Section section : sections) claim(section);

    std::string cut;
    for (std::size_t i = 0; i < sections.size(); ++i) {
      // Sections are stored in order, so the file was cut short only if no later section lies inside it.
      const bool is_cut = std::none_of(sections.begin() + static_cast<std::ptrdiff_t>(i), sections.end(),
                                       [this](Section later) { return later.size != 0 && is_inside(later); });
      if (is_cut && !is_inside(sections[i])) {
        cut += (cut.empty() ? "" : ", ") + to_string(features_[i]);
      } else {
        read_feature(features_[i], sections[i], table_offset + kSectionSize * i);
      }
    }
    if (damaged_features_) damage_.add(*damaged_features_);
    if (!cut.empty()) report_cut("inside its metadata, and lacks " + cut);
  }

  void read_feature(Feature feature, Section section, std::uint64_t entry_offset) {
    const bool is_placed = is_inside(section) && section.offset >= kFileHeaderSize;
    try {
      const auto body = is_placed ? contents(section) : std::nullopt;
      if (!body) throw Error(ErrorCode::damaged, "the table of sections puts it where it cannot be");
      if (is_wiped(feature, *body)) throw Error(ErrorCode::damaged, "it is all zeros");
      catalog_.add_feature(feature, *body);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::damaged) throw;
      if (damaged_features_) {
        damaged_features_->message += (damaged_count_ == 1 ? "; so too " : ", ") + to_string(feature);
      } else {
        damaged_features_ = {
            DamageKind::feature, 0, is_placed ? section.offset : entry_offset, 0,
            "the metadata section " + to_string(feature) + " was overwritten or never written (" + error.what() + ")"};
      }
      damaged_features_->skipped += is_placed ? section.size : 0;
      ++damaged_count_;
    }
  }

  ByteSource& source_;
  std::uint64_t file_size_;
  std::uint64_t claimed_end_ = 0;  ///< Of the last section that the header knows.
  Catalog& catalog_;
  DamageLog& damage_;
  std::vector<Feature> features_;
  std::optional<Damage> damaged_features_;  ///< One message for all, as they usually have one cause.
  std::size_t damaged_count_ = 0;
};

}  // namespace

bool starts_with_magic(Bytes bytes) {
  const std::string_view magic = detail::as_text(bytes).substr(0, 8);
  return magic == "PERFILE2" || magic == "2ELIFREP" || magic == "PERFFILE" || magic == "ELIFFREP";
}

std::optional<Signature> read_signature(Bytes start) {
  if (!starts_with_magic(start)) return std::nullopt;
  const std::string_view magic = detail::as_text(start).substr(0, 8);
  if (start.size() < kPipeHeaderSize) {
    throw Error(ErrorCode::damaged, "the recording ends inside its header, so it has no records", start.size());
  }
  // The old magic is the same in both byte orders, but the header's size is small only in the right one.
  const bool swapped = magic == "PERFFILE" ? detail::load<std::uint64_t>(&start[8], false) >> 32 != 0
                                           : detail::is_big_endian(false) == (magic == "PERFILE2");
  return Signature{swapped, detail::load<std::uint64_t>(&start[8], swapped) == kPipeHeaderSize};
}

DataSection read_file_header(ByteSource& source, Catalog& catalog, DamageLog& damage) {
  return HeaderReader(source, catalog, damage).read();
}

}  // namespace perfmill::format
