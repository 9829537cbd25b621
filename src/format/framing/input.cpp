#include "format/framing/input.hpp"

#include <fcntl.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <map>

#include "format/framing/file_header.hpp"
#include "format/framing/progress_meter.hpp"
#include "format/limits.hpp"
#include "format/raw_trace/open.hpp"
#include "format/salvage/sniff.hpp"
#include "io/cancel.hpp"
#include "io/pipe.hpp"

namespace perfmill::format {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMostLeadingText = 16 << 10;

Packing packing_of(Bytes start) {
  using namespace std::string_view_literals;
  const std::string_view text = detail::as_text(start);
  if (text.starts_with("\x1f\x8b")) return Packing::gzip;
  if (text.starts_with("\3757zXZ\0"sv)) return Packing::xz;
  const bool is_skippable_frame = text.size() >= 4 && (text[0] & 0xf0) == 0x50 && text.substr(1, 3) == "\x2a\x4d\x18";
  return text.starts_with("\x28\xb5\x2f\xfd") || is_skippable_frame ? Packing::zstd : Packing::none;
}

std::unique_ptr<io::Decoder> decoder_for(Packing packing) {
  return packing == Packing::gzip ? io::Decoder::gzip()
         : packing == Packing::xz ? io::Decoder::xz()
                                  : io::Decoder::zstd();
}

io::Source unpack(Input& input, io::Source packed) {
  auto decoder = decoder_for(input.packing);
  return io::unpack(std::move(packed), std::move(decoder), [&input](std::uint64_t offset, const std::string& reason) {
    const std::string what = reason.empty() ? "is cut short, as by an interrupted copy" : "is corrupt (" + reason + ")";
    input.damage.add_cut({DamageKind::truncated, 0, offset, 0, "the " + to_string(input.packing) + " file " + what});
  });
}

[[noreturn]] void refuse(const Input& input, io::Source& source, const std::string& path) {
  const std::string subject = path.empty() ? "the input" : path;
  const std::string kind = describe_foreign_file(io::peek(source, 1024));
  if (!input.damage.entries().empty() && kind == "empty") {
    throw Error(ErrorCode::damaged, subject + " cannot be unpacked: " + input.damage.entries().front().message);
  }
  const std::string verb = input.packing == Packing::none ? "it is " : "unpacked, it is ";
  throw Error(ErrorCode::not_a_recording, subject + " is not a perf recording: " + verb + kind);
}

/// The files `data.N`, by N.
std::map<std::uint64_t, std::string> buffer_files(const fs::path& directory) {
  std::map<std::uint64_t, std::string> files;
  std::error_code error;
  for (fs::directory_iterator entry(directory, error), end; !error && entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with("data.")) continue;
    std::uint64_t number = 0;
    const auto [stop, failure] = std::from_chars(name.data() + 5, name.data() + name.size(), number);
    if (failure == std::errc() && *stop == '\0') files[number] = entry->path();
    kFileLimit.check(files.size() + 1);
  }
  if (error) throw Error(ErrorCode::io, "cannot list " + directory.string() + ": " + error.message());
  return files;
}

void add_buffer_files(Input& input, const fs::path& directory) {
  input.container = Container::directory;
  const auto cache = std::make_shared<io::FileCache>(O_RDONLY | O_NONBLOCK);
  std::uint64_t expected = 0;
  for (const auto& [number, path] : buffer_files(directory)) {
    if (number != expected) {
      input.damage.add({DamageKind::missing_file, 0, 0, 0,
                        "data." + std::to_string(expected) + " is missing from the directory, with its records"});
    }
    expected = number + 1;
    io::Source source = io::from_cache(cache, path);
    const std::optional<std::uint64_t> size = source->size();
    input.parts.push_back({std::move(source), 0, size});
    input.paths.push_back(path);
  }
}

/// The size of the text, such as a login banner or perf's warnings, before a pipe's header; 0 if there is none.
std::size_t text_before_pipe(io::Source& source) {
  const std::vector<std::byte> start = io::peek(source, kMostLeadingText);
  const std::string_view text = detail::as_text(start);
  const std::size_t size = std::min(text.find("PERFILE2"), text.find("2ELIFREP"));
  if (size > text.size() || text.size() - size < kPipeHeaderSize) return 0;
  const bool is_text = std::ranges::all_of(Bytes(start).first(size), is_text_byte);
  return is_text && read_signature(Bytes(start).subspan(size))->is_pipe ? size : 0;
}

void read_header(Input& input, io::Source source, const std::string& path) {
  auto* const pipe = dynamic_cast<io::Pipe*>(source.get());
  std::vector<std::byte> start = io::peek(source, kPipeHeaderSize);
  input.packing = packing_of(start);
  if (input.packing != Packing::none) {
    source = unpack(input, std::move(source));
    start = io::peek(source, kPipeHeaderSize);
  }
  const std::size_t header_at = read_signature(start) ? 0 : text_before_pipe(source);
  if (header_at != 0) {
    input.damage.add({DamageKind::text, 0, 0, header_at,
                      "text comes before the recording, as when a warning or a login banner goes into the pipe"});
    start = io::peek(source, header_at + kPipeHeaderSize);
  }
  const std::optional<Signature> signature = read_signature(Bytes(start).subspan(header_at));
  if (!signature) refuse(input, source, path);

  input.catalog = std::make_shared<Catalog>(signature->swapped);
  input.paths.push_back(path);
  // File mode stores the metadata last but needs it first, so input that cannot seek goes to a temporary file.
  if (!source->size() && (!signature->is_pipe || input.options.spool)) {
    ProgressMeter meter(input, ReadProgress::Stage::copying);
    source = io::spool(*source, input.options.temp_directory, [&](std::size_t size) {
      io::throw_if_cancelled(input.options.cancel);
      meter.advance(size);
    });
  }
  if (signature->is_pipe) {
    input.container = Container::pipe;
    const std::optional<std::uint64_t> size = source->size();
    if (!size && input.packing == Packing::none && header_at == 0) input.live = pipe;
    input.parts.push_back({std::move(source), header_at + kPipeHeaderSize, size});
    return;
  }
  const DataSection data = read_file_header(*source, *input.catalog, input.damage);
  input.parts.push_back({std::move(source), data.begin, data.end});
}

}  // namespace

void open_source(Input& input, io::Source source, const std::string& path) {
  read_header(input, std::move(source), path);
}

void open_path(Input& input, const std::string& path) {
  std::error_code error;
  const bool is_directory = fs::is_directory(path, error);
  const fs::path file = is_directory ? fs::path(path) / "data" : fs::path(path);
  if (is_directory && !fs::exists(file, error) && !error) {
    if (raw_trace::is_raw_trace(path)) return raw_trace::open(input, path);
    const bool is_trace = fs::exists(fs::path(path) / "metadata", error);
    throw Error(ErrorCode::not_a_recording,
                path + " is not a perf recording: it is " +
                    (is_trace ? "a CTF trace, and only one that `convert --to-ctf --raw` wrote can be read"
                              : "a directory without a file `data`"));
  }
  read_header(input, io::from_file(io::File::open(file, O_RDONLY), input.options.cancel), file);
  if (is_directory) {
    add_buffer_files(input, path);
  } else if (input.catalog->metadata().has(Feature::dir_format) && file.filename() == "data") {
    add_buffer_files(input, file.has_parent_path() ? file.parent_path() : ".");
  }
}

void check_buffer_files(Input& input) {
  if (input.container != Container::directory && !input.catalog->metadata().has(Feature::dir_format)) return;
  const std::size_t present = input.parts.size() - 1;
  // A killed recording lacks DIR_FORMAT, and so does one that is a directory only to hold `kcore_dir`.
  std::uint64_t expected = present != 0 || input.catalog->metadata().has(Feature::dir_format) ? 1 : 0;
  for (const Event& event : input.catalog->events()) {
    for (const Descriptor& descriptor : event.descriptors()) {
      if (expected != 0 && descriptor.buffer) expected = std::max(expected, *descriptor.buffer + 1);
    }
  }
  if (present >= expected) return;
  const std::string count =
      present == 0 ? "none" : "only " + std::to_string(present) + " of " + std::to_string(expected);
  input.damage.add({DamageKind::missing_file, 0, 0, 0,
                    "`perf record --threads` puts the samples in files data.0, data.1 and so on beside this one, but " +
                        count + " of them are at hand"});
}

}  // namespace perfmill::format

namespace perfmill {

std::optional<bool> starts_a_recording(std::string_view start) {
  using namespace format;
  io::Source source = io::from_memory(std::as_bytes(std::span(start)));
  if (const Packing packing = packing_of(std::as_bytes(std::span(start))); packing != Packing::none) {
    source = io::unpack(std::move(source), decoder_for(packing), [](std::uint64_t, const std::string&) {});
  }
  const std::vector<std::byte> bytes = io::peek(source, kMostLeadingText);
  if (starts_with_magic(bytes) || text_before_pipe(source) != 0) return true;
  // The last bytes may be the start of a header.
  const Bytes settled = Bytes(bytes).first(bytes.size() - std::min(bytes.size(), kPipeHeaderSize));
  if (bytes.size() < kMostLeadingText && std::ranges::all_of(settled, is_text_byte)) return std::nullopt;
  return false;
}

}  // namespace perfmill
