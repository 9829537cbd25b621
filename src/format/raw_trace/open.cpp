#include "format/raw_trace/open.hpp"

#include <fcntl.h>

#include <algorithm>
#include <filesystem>

#include "format/framing/file_header.hpp"
#include "format/framing/framing.hpp"
#include "format/limits.hpp"
#include "format/raw_trace/header.hpp"
#include "format/raw_trace/merge.hpp"

namespace perfmill::format::raw_trace {
namespace {

namespace fs = std::filesystem;

/// All parts lie in one file, so that they take one descriptor.
class SharedFile : public ByteSource {
 public:
  explicit SharedFile(std::shared_ptr<const io::File> file) : file_(std::move(file)) {}

  std::size_t read(std::uint64_t offset, std::span<std::byte> into) override { return file_->read_at(offset, into); }
  std::optional<std::uint64_t> size() const override { return file_->size(); }

 private:
  std::shared_ptr<const io::File> file_;
};

Header read_header(ByteSource& source, const std::string& path) {
  kMetadataLimit.check(source.size().value_or(0));
  std::vector<std::byte> bytes(source.size().value_or(0));
  bytes.resize(io::read_fully(source, 0, bytes));
  try {
    return Header::decode(bytes);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::damaged) throw;
    throw Error(ErrorCode::damaged, path + " is damaged (" + error.what() + "); no record can be read without it");
  }
}

void declare(const Header& header, Input& input) {
  for (Damage damage : header.damage) {
    damage.message = "in the recording that the trace was made from, " + damage.message;
    input.damage.add(std::move(damage));
  }
  for (const auto& [feature, body] : header.features) {
    try {
      input.catalog->add_feature(feature, body);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::damaged) throw;
      input.damage.add({DamageKind::feature, 0, 0, body.size(),
                        "the metadata section " + to_string(feature) + " is damaged (" + error.what() + ")"});
    }
  }
  for (std::size_t index = 0; index < header.events.size(); ++index) {
    const Header::StoredEvent& event = header.events[index];
    const Words ids({}, std::as_bytes(std::span(event.ids)).data(), event.ids.size(), false);
    input.catalog->add_event(Attr(event.attr, header.byte_order), ids, 0);
    input.catalog->borrow_name(index, event.name);
  }
}

std::vector<std::string> stream_paths(const std::string& directory) {
  std::vector<std::string> paths;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end; !error && entry != end; entry.increment(error)) {
    if (entry->path().filename().native().starts_with(kStreamPrefix)) paths.push_back(entry->path());
  }
  if (error) throw Error(ErrorCode::io, "cannot list " + directory + ": " + error.message());
  std::ranges::sort(paths);
  return paths;
}

/// Makes Input::parts, and gives the number of records that are missing. What was compressed is there twice: in its
/// wrappers, which give the recording as it was, and `unwrapped`, which can be read beyond a gap.
std::uint64_t rebuild(Input& input, const Header& header, std::span<const io::Source> streams, bool unwrapped) {
  constexpr std::size_t kWorthAWrite = 256 << 10;
  const auto file = std::make_shared<const io::File>(io::File::temporary(input.options.temp_directory));
  std::vector<std::byte> pending(kPipeHeaderSize);  // No record of a real recording is at offset 0.
  std::uint64_t begin = pending.size();
  std::uint64_t end = begin;
  const auto end_part = [&] {
    input.parts.push_back({std::make_unique<SharedFile>(file), std::exchange(begin, end), end});
  };
  const auto take = [&](const Tag& tag, Bytes record) {
    while (tag.sequence >= header.file_ends[input.parts.size()]) end_part();
    const RecordType type{detail::load<std::uint32_t>(record.data(), input.catalog->swapped())};
    if (unwrapped ? is_wrapper(type) : (tag.flags & Tag::kPacked) != 0) return;
    pending.insert(pending.end(), record.begin(), record.end());
    end += record.size();
    if (pending.size() < kWorthAWrite) return;
    file->write(pending);
    pending.clear();
  };

  input.parts.clear();
  const auto first_file = static_cast<std::uint32_t>(header.file_ends.size());
  const std::uint64_t found = merge(input, streams, first_file, header.file_ends.back(), take);
  file->write(pending);
  while (input.parts.size() < header.file_ends.size()) end_part();
  return header.file_ends.back() - found;
}

}  // namespace

bool is_raw_trace(const std::string& directory) {
  std::error_code error;
  return fs::exists(fs::path(directory) / kHeaderPath, error);
}

void open(Input& input, const std::string& directory) {
  const auto cache = std::make_shared<io::FileCache>(O_RDONLY | O_NONBLOCK);
  const std::string header_path = fs::path(directory) / kHeaderPath;
  const Header header = read_header(*io::from_cache(cache, header_path), header_path);
  input.container = header.container;
  input.catalog = std::make_shared<Catalog>(header.byte_order != std::endian::native);
  input.paths.assign(header.file_ends.size(), header_path);
  declare(header, input);

  std::vector<io::Source> streams;
  for (const std::string& path : stream_paths(directory)) {
    streams.push_back(io::from_cache(cache, path));
    input.paths.push_back(path);
  }
  const bool had_gaps = std::ranges::any_of(header.damage, [](const Damage& damage) {
    return damage.kind == DamageKind::zeroed || damage.kind == DamageKind::garbage;
  });
  const std::uint64_t missing = rebuild(input, header, streams, had_gaps);
  if (missing == 0) return;
  // The log would take this for the original's entry of the same kind, were it of the same file and offset.
  input.damage.add({DamageKind::missing_file, 0, 1, 0,
                    std::to_string(missing) + " of the trace's " + std::to_string(header.file_ends.back()) +
                        " records are missing, as its streams are damaged or not all there"});
  if (!had_gaps) rebuild(input, header, streams, true);
}

}  // namespace perfmill::format::raw_trace
