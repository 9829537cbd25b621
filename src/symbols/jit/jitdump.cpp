#include "symbols/jit/jitdump.hpp"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <map>
#include <utility>

namespace perfmill::symbols {
namespace {

constexpr std::uint32_t kMagic = 0x4a695444;
constexpr std::size_t kFileHeaderSize = 40;
constexpr std::size_t kRecordHeaderSize = 16;
constexpr std::uint64_t kCounterTimesFlag = 1;

// V8 signs the header's padding, and adds the size of an ELF header to the addresses of lines, to suit `perf inject`.
constexpr std::uint32_t kV8Padding = 0xdeadbeef;
constexpr std::uint64_t kV8LineBias = 64;

constexpr std::uint32_t kLoad = 0;
constexpr std::uint32_t kMove = 1;
constexpr std::uint32_t kLines = 2;
constexpr std::uint32_t kUnwinding = 4;

class Parser {
 public:
  explicit Parser(bool swapped) : swapped_(swapped) {}

  Jitdump parse(Bytes file) && {
    file_ = file;
    dump_.is_swapped = swapped_;
    dump_.has_counter_times = (u64(file, 32) & kCounterTimesFlag) != 0;
    line_bias_ = u32(file, 16) == kV8Padding ? kV8LineBias : 0;
    std::uint64_t offset = std::max<std::uint64_t>(u32(file, 8), kFileHeaderSize);
    while (offset + kRecordHeaderSize <= file.size()) {
      const Bytes rest = file.subspan(offset);
      const std::uint32_t size = u32(rest, 4);
      if (size > rest.size() || (size == 0 && is_unwritten(rest))) break;
      if (size < kRecordHeaderSize || !read_record(rest.first(size))) {
        dump_.damaged_at = offset;
        break;
      }
      offset += size;
    }
    dump_.is_cut = !dump_.damaged_at && (offset > file.size() || !is_unwritten(file.subspan(offset)));
    return std::move(dump_);
  }

 private:
  std::uint32_t u32(Bytes bytes, std::size_t at) const { return detail::load<std::uint32_t>(&bytes[at], swapped_); }
  std::uint64_t u64(Bytes bytes, std::size_t at) const { return detail::load<std::uint64_t>(&bytes[at], swapped_); }

  /// A runtime that writes through a mapping leaves zeros after its last record.
  static bool is_unwritten(Bytes rest) {
    return detail::as_text(rest).find_first_not_of('\0') == std::string_view::npos;
  }

  bool read_record(Bytes record) {
    const Bytes body = record.subspan(kRecordHeaderSize);
    switch (u32(record, 0)) {
      case kLoad:
        return read_load(body, u64(record, 8));
      case kMove:
        return read_move(body, u64(record, 8));
      case kLines:
        if (body.size() < 16) return false;
        waiting_lines_[u64(body, 0)] = body;  // They come before their function.
        return true;
      case kUnwinding:
        return read_unwinding(body);
      default:
        return true;
    }
  }

  /// pid, tid, virtual address, address, size, index, name, code.
  bool read_load(Bytes body, std::uint64_t time) {
    if (body.size() < 40) return false;
    const Placement placement{u64(body, 16), u64(body, 24), time, dump_.code.functions.size()};
    dump_.code.placements.push_back(placement);
    functions_by_index_[u64(body, 32)] = placement.function;
    JitFunction& function = dump_.code.functions.emplace_back();
    function.name = dump_.code.add_text(detail::up_to_nul(body.subspan(40)));
    function.load_record = {static_cast<std::uint32_t>(body.data() - file_.data()),
                            static_cast<std::uint32_t>(body.size())};
    function.eh_frame = dump_.code.add_text(detail::as_text(std::exchange(waiting_eh_frame_, {})));
    if (const auto lines = waiting_lines_.extract(placement.start)) read_lines(lines.mapped(), function);
    return true;
  }

  /// pid, tid, virtual address, old address, new address, size, index.
  bool read_move(Bytes body, std::uint64_t time) {
    if (body.size() < 48) return false;
    if (const auto moved = functions_by_index_.find(u64(body, 40)); moved != functions_by_index_.end()) {
      dump_.code.placements.push_back({u64(body, 24), u64(body, 32), time, moved->second});
    }
    return true;
  }

  /// The size of the data, that of its .eh_frame_hdr, the size in memory, and the data: .eh_frame and then its header.
  bool read_unwinding(Bytes body) {
    if (body.size() < 24 || u64(body, 0) > body.size() - 24 || u64(body, 8) > u64(body, 0)) return false;
    waiting_eh_frame_ = body.subspan(24, u64(body, 0) - u64(body, 8));
    return true;
  }

  /// The function's address, a count, and for each: address, line, discriminator, file.
  void read_lines(Bytes body, JitFunction& function) {
    constexpr std::string_view kSameFile = "\xff";
    const std::uint64_t start = u64(body, 0) + line_bias_;
    Bytes rest = body.subspan(16);
    JitCode& code = dump_.code;
    function.lines.start = static_cast<std::uint32_t>(code.lines.size());
    Extent path;
    for (std::uint64_t left = u64(body, 8); left > 0 && rest.size() > 16; --left, ++function.lines.size) {
      const std::string_view file = detail::up_to_nul(rest.subspan(16));
      if (file != kSameFile && file != code.text_of(path)) path = code.add_text(file);
      code.lines.push_back({u64(rest, 0) - start, u32(rest, 8), path});
      rest = rest.subspan(std::min(rest.size(), 16 + file.size() + 1));
    }
    // Node.js 20 may write garbage with NULs in it for a file's name. All entries after the first are then misread,
    // and more than padding is left over.
    if (rest.size() >= 16) code.lines.resize(code.lines.size() - std::exchange(function.lines.size, 0));
    std::ranges::stable_sort(std::span(code.lines).last(function.lines.size), {}, &JitLine::offset);
  }

  bool swapped_;
  Bytes file_;
  std::uint64_t line_bias_ = 0;
  Jitdump dump_;
  std::map<std::uint64_t, std::size_t> functions_by_index_;
  Bytes waiting_eh_frame_;                        ///< Of the next function that is loaded.
  std::map<std::uint64_t, Bytes> waiting_lines_;  ///< By the function's address.
};

}  // namespace

std::optional<Jitdump> parse_jitdump(Bytes file) {
  if (file.size() < kFileHeaderSize) {
    const std::string_view start = detail::as_text(file).substr(0, sizeof kMagic);
    if (!std::string_view("JiTD").starts_with(start) && !std::string_view("DTiJ").starts_with(start)) return {};
    return Jitdump{.is_cut = true};
  }
  for (const bool swapped : {false, true}) {
    if (detail::load<std::uint32_t>(file.data(), swapped) == kMagic) return Parser(swapped).parse(file);
  }
  return std::nullopt;
}

bool read_generated_code(const std::string& path, Extent load_record, std::string_view name, FunctionCode& code) {
  const io::File file = open_regular(path);
  const auto read = [&file](std::uint64_t offset, std::size_t size) {
    std::vector<std::byte> bytes(size);
    const bool is_whole =
        ::pread(file.descriptor(), bytes.data(), size, static_cast<off_t>(offset)) == std::ssize(bytes);
    return is_whole ? bytes : std::vector<std::byte>();
  };
  const std::vector<std::byte> header = read(0, kFileHeaderSize);
  const std::vector<std::byte> body = read(load_record.start, load_record.size);
  const std::size_t code_offset = 40 + name.size() + 1;
  if (header.empty() || body.size() < code_offset || detail::up_to_nul(Bytes(body).subspan(40)) != name) return false;
  const bool swapped = detail::load<std::uint32_t>(header.data(), false) != kMagic;
  const auto size = detail::load<std::uint64_t>(&body[24], swapped);
  if (size == 0 || size > body.size() - code_offset) return false;

  const Bytes bytes = Bytes(body).subspan(code_offset, size);
  code.bytes.assign(bytes.begin(), bytes.end());
  const auto machine = static_cast<std::uint16_t>(detail::load<std::uint32_t>(&header[12], swapped));
  code.instruction_set = {machine, machine != EM_386 && machine != EM_ARM && machine != EM_PPC,
                          swapped != (std::endian::native == std::endian::big)};
  if (struct stat status{}; ::fstat(file.descriptor(), &status) == 0) code.built_at = status.st_mtime;
  if (detail::load<std::uint64_t>(&body[16], swapped) != code.start) {
    code.remark = "the runtime has moved it, so the addresses that it refers to outside itself are not those that ran";
    code.symbol = nullptr;
  }
  return true;
}

}  // namespace perfmill::symbols
