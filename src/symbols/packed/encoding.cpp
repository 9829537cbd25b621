#include "symbols/packed/encoding.hpp"

#include <algorithm>
#include <array>
#include <protozero/pbf_reader.hpp>
#include <protozero/pbf_writer.hpp>

#include "io/decoder.hpp"
#include "io/encoder.hpp"

namespace perfmill::symbols::packed {
namespace {

using protozero::pbf_tag_type;
using protozero::pbf_wire_type;

constexpr std::array kFrameColumns{&FrameRow::function,   &FrameRow::file,   &FrameRow::line,
                                   &FrameRow::is_inlined, &FrameRow::caller, &FrameRow::start_line};
constexpr std::array kSiteColumns{&SiteRow::offset,       &SiteRow::since,   &SiteRow::flags,         &SiteRow::symbol,
                                  &SiteRow::symbol_start, &SiteRow::bias,    &SiteRow::unnamed_start, &SiteRow::frame,
                                  &SiteRow::shortfall,    &SiteRow::function};
constexpr std::array kOriginColumns{&OriginRow::address, &OriginRow::frame};
constexpr std::array kTargetColumns{&TargetRow::address, &TargetRow::name, &TargetRow::offset};

void require(bool holds, const char* otherwise) {
  if (!holds) throw Error(ErrorCode::damaged, otherwise);
}

// A message is described once, by a function that gives its members to a FieldWriter or a FieldReader in the order of
// their field numbers, which count from 1. Later versions may only add to the end of such a function.

template <class Message, class Like>
concept Is = std::same_as<std::remove_const_t<Message>, Like>;

void describe(Is<Key> auto& key, auto& field) {
  field(key.kind, key.name, key.file, key.jit, key.inode, key.generation, key.reference_address);
}
void describe(Is<Entry> auto& entry, auto& field) {
  field(entry.key, entry.recorded_build_id, entry.status, entry.reason, entry.own_build_id, entry.build_id,
        entry.has_dwarf, entry.depends_on_time, entry.sites, entry.code);
}
void describe(Is<FileFinding> auto& finding, auto& field) {
  field(finding.kind, finding.count, finding.total, finding.unit, finding.message, finding.details, finding.remedy);
}
void describe(Is<Contents> auto& contents, auto& field) {
  field(contents.recorded_at, contents.is_demangled, contents.full_dumps.stacks, contents.full_dumps.enough_bytes,
        contents.entries, contents.findings, contents.why_no_map_file);
}
void describe(Is<Frames> auto& frames, auto& field) {
  field(frames.texts);
  field.table(frames.rows, kFrameColumns);
}
void describe(Is<Shortfall> auto& shortfall, auto& field) { field(shortfall.status, shortfall.reason); }
void describe(Is<Sites> auto& sites, auto& field) {
  field(sites.frames, sites.shortfalls);
  field.table(sites.rows, kSiteColumns);
}
void describe(Is<Function> auto& function, auto& field) {
  auto& set = function.instruction_set;
  field(function.start, function.bias, function.bytes, set.machine, set.is_64_bit, set.is_big_endian, set.is_thumb,
        function.remark, function.built_at);
  field.table(function.origins, kOriginColumns);
  field.table(function.targets, kTargetColumns);
}
void describe(Is<SourceText> auto& source, auto& field) { field(source.is_newer, source.lines); }
void describe(Is<Code> auto& code, auto& field) { field(code.frames, code.functions, code.sources); }
/// An item of a map.
template <class Item>
requires requires(Item item) { item.first; }
void describe(Item& item, auto& field) { field(item.first, item.second); }

template <class T>
concept Number = std::integral<T> || std::is_enum_v<T>;
template <class T>
concept Text =
    std::same_as<T, std::string> || std::same_as<T, std::string_view> || std::same_as<T, std::vector<std::byte>>;
template <class T>
concept Optional = requires(T value) {
  value.has_value();
};

class FieldWriter {
 public:
  static std::string write(const auto& message) {
    FieldWriter writer;
    describe(message, writer);
    return std::move(writer.out_);
  }

  void operator()(const auto&... members) { ((++field_, put(members)), ...); }

  void table(const auto& rows, const auto& columns) {
    std::vector<std::int64_t> steps(rows.size());
    for (const auto column : columns) {
      std::uint64_t last = 0;
      for (std::size_t row = 0; row < rows.size(); ++row) {
        steps[row] = static_cast<std::int64_t>(rows[row].*column - last);
        last = rows[row].*column;
      }
      protozero::pbf_writer(out_).add_packed_sint64(++field_, steps.begin(), steps.end());
    }
  }

 private:
  template <class T>
  void put(const T& value) {
    if constexpr (Number<T>) {
      protozero::pbf_writer(out_).add_uint64(field_, static_cast<std::uint64_t>(value));
    } else if constexpr (Text<T>) {
      protozero::pbf_writer(out_).add_bytes(field_, value.empty() ? "" : reinterpret_cast<const char*>(value.data()),
                                            value.size());
    } else if constexpr (Optional<T>) {
      if (value) put(*value);
    } else if constexpr (std::ranges::range<T>) {
      for (const auto& item : value) put(item);
    } else {
      put(write(value));
    }
  }

  std::string out_;
  pbf_tag_type field_ = 0;
};

class FieldReader {
 public:
  /// Skips the fields that it does not know.
  static void read(std::string_view stored, auto& message) {
    for (protozero::pbf_reader in(stored.data(), stored.size()); in.next();) {
      FieldReader reader(in);
      describe(message, reader);
      if (reader.field_ < reader.wanted_) in.skip();
    }
  }

  void operator()(auto&... members) { ((++field_ == wanted_ ? take(members) : void()), ...); }

  void table(auto& rows, const auto& columns) {
    for (const auto column : columns) {
      if (++field_ != wanted_) continue;
      expect(pbf_wire_type::length_delimited);
      const auto steps = in_.get_packed_sint64();
      const std::size_t count = steps.size();
      require(rows.empty() || rows.size() == count, "its columns differ in length");
      rows.resize(count);
      std::uint64_t value = 0;
      for (std::size_t row = 0; const std::int64_t step : steps)
        rows.at(row++).*column = value += static_cast<std::uint64_t>(step);
    }
  }

 private:
  explicit FieldReader(protozero::pbf_reader& in) : in_(in), wanted_(in.tag()) {}

  void expect(pbf_wire_type type) const { require(in_.wire_type() == type, "a field has the wrong type"); }

  std::string_view take_text() {
    expect(pbf_wire_type::length_delimited);
    const protozero::data_view view = in_.get_view();
    return {view.data(), view.size()};
  }

  template <class T>
  void take(T& value) {
    if constexpr (Number<T>) {
      expect(pbf_wire_type::varint);
      value = static_cast<T>(in_.get_uint64());
    } else if constexpr (std::same_as<T, std::vector<std::byte>>) {
      const Bytes bytes = std::as_bytes(std::span<const char>(take_text()));
      value.assign(bytes.begin(), bytes.end());
    } else if constexpr (Text<T>) {
      value = take_text();
    } else if constexpr (Optional<T>) {
      take(value.emplace());
    } else if constexpr (requires { typename T::mapped_type; }) {
      std::pair<typename T::key_type, typename T::mapped_type> item;
      take(item);
      value.insert(std::move(item));
    } else if constexpr (std::ranges::range<T>) {
      take(value.emplace_back());
    } else {
      read(take_text(), value);
    }
  }

  protozero::pbf_reader& in_;
  pbf_tag_type wanted_;
  pbf_tag_type field_ = 0;
};

template <class Message>
Message decode(std::string_view stored) try {
  Message message;
  FieldReader::read(stored, message);
  return message;
} catch (const protozero::exception&) {
  throw Error(ErrorCode::damaged, "it is no valid message");
}

/// Bounds what a small table can make a reader allocate.
std::size_t most_unpacked(std::size_t packed) { return (64 << 10) + 100 * packed; }

std::string compress(std::string plain) {
  constexpr unsigned kLevel = 6;
  io::ZstdEncoder encoder(kLevel);
  const Bytes bytes = encoder.encode(std::as_bytes(std::span(plain)));
  std::string stored(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  // Each flush adds a block, so a table that is too regular gets enough of them to be within the bound.
  for (std::size_t piece = 1 << 12; plain.size() > most_unpacked(stored.size()); piece /= 2) {
    io::ZstdEncoder in_pieces(kLevel);
    stored.clear();
    for (std::size_t at = 0; at < plain.size(); at += piece) {
      const Bytes block =
          in_pieces.encode(std::as_bytes(std::span<const char>(std::string_view(plain).substr(at, piece))));
      stored.append(reinterpret_cast<const char*>(block.data()), block.size());
    }
  }
  return stored;
}

std::string_view decompress(std::string_view stored, std::string& buffer) {
  const std::unique_ptr<io::Decoder> decoder = io::Decoder::zstd();
  Bytes input = std::as_bytes(std::span(stored));
  std::size_t size = 0;
  for (std::size_t written = 1; written != 0; size += written) {
    require(size <= most_unpacked(stored.size()), "it unpacks to too many bytes");
    if (size == buffer.size()) buffer.resize(std::max(2 * size, 4 * stored.size() + 1));
    written = decoder->decode(input, std::as_writable_bytes(std::span(buffer)).subspan(size));
  }
  require(decoder->failure().empty(), "it cannot be unpacked");
  return {buffer.data(), size};
}

void check(const Frames& frames) {
  std::vector<std::size_t> depths{0};
  for (const FrameRow& row : frames.rows) {
    require(std::max(row.function, row.file) <= frames.texts.size() && row.caller < depths.size(),
            "a frame is invalid");
    require(depths.emplace_back(depths[row.caller] + 1) <= Frames::kDeepest, "its frames nest too deeply");
  }
}

}  // namespace

Key Key::of(const Binary& binary) {
  const FileIdentity identity = binary.identity.value_or(FileIdentity());
  const std::string& file = binary.kind == BinaryKind::jit ? binary.jitdump : binary.path;
  return {binary.kind, binary.name, file, {}, identity.inode, identity.generation, binary.reference_address};
}

std::string encode(const Contents& contents) { return FieldWriter::write(contents); }
std::string encode(const Sites& sites) { return compress(FieldWriter::write(sites)); }
std::string encode(const Code& code) { return compress(FieldWriter::write(code)); }

Contents decode_contents(std::string_view stored) {
  auto contents = decode<Contents>(stored);
  for (const Entry& entry : contents.entries) require(entry.status <= BinaryStatus::unverified, "a status is invalid");
  return contents;
}

Sites decode_sites(std::string_view stored, std::string& buffer) {
  auto sites = decode<Sites>(decompress(stored, buffer));
  check(sites.frames);
  for (const Shortfall& each : sites.shortfalls)
    require(each.status <= BinaryStatus::unverified, "a status is invalid");
  for (const SiteRow& row : sites.rows) {
    require(row.symbol <= sites.frames.texts.size() && row.frame <= sites.frames.rows.size() &&
                row.shortfall <= sites.shortfalls.size() &&
                (row.has(SiteRow::kIsReturnAddress) || !row.has(SiteRow::kIsNamedByCall | SiteRow::kHasAfterCall)),
            "a site is invalid");
  }
  require(std::ranges::is_sorted(sites.rows, {}, &SiteRow::place), "its sites are out of order");
  return sites;
}

Code decode_code(std::string_view stored, std::string& buffer) {
  auto code = decode<Code>(decompress(stored, buffer));
  check(code.frames);
  for (const Function& function : code.functions) {
    for (const OriginRow& origin : function.origins)
      require(origin.frame <= code.frames.rows.size(), "a line is invalid");
    for (const TargetRow& target : function.targets)
      require(target.name <= code.frames.texts.size(), "a target is invalid");
    require(std::ranges::is_sorted(function.origins, {}, &OriginRow::address) &&
                std::ranges::is_sorted(function.targets, {}, &TargetRow::address),
            "its addresses are out of order");
  }
  return code;
}

}  // namespace perfmill::symbols::packed
