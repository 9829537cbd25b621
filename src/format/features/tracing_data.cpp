#include "base/parse.hpp"
#include "format/features/sections.hpp"

namespace perfmill::format {
namespace {

constexpr std::string_view kMagic = "\x17\x08\x44tracing";
constexpr std::size_t kMaxSystemNameSize = 255;  // It names a directory, and each of its formats keeps a copy.

template <class Size>
std::string_view read_text(Cursor& cursor) {
  return detail::up_to_nul(cursor.bytes(cursor.read<Size>()));
}

std::string_view read_header_file(Cursor& cursor, const std::string& name) {
  if (cursor.c_string() != name) throw Error(ErrorCode::damaged, "it lacks its " + name);
  return read_text<std::uint64_t>(cursor);
}

void read_formats(Cursor& cursor, std::string_view system, TracingData& data) {
  if (system.size() > kMaxSystemNameSize) throw Error(ErrorCode::damaged, "a tracepoint system's name is too long");
  for (std::size_t left = cursor.count(8); left > 0; --left) {
    const std::string_view text = read_text<std::uint64_t>(cursor);
    try {
      data.formats.push_back(std::make_shared<TracepointFormat>(TracepointFormat::parse(system, text, data.long_size)));
    } catch (const Error& error) {
      data.unreadable_formats.push_back({.system = std::string(system),
                                         .name = std::string(base::line_after(text, "name:")),
                                         .id = base::to_number<std::uint64_t>(base::line_after(text, "ID:")),
                                         .reason = error.what()});
    }
  }
}

/// Lines of `0xADDRESS : "text"`.
std::map<std::uint64_t, std::string> parse_printk_formats(std::string_view text) {
  std::map<std::uint64_t, std::string> formats;
  while (!text.empty()) {
    std::string_view line = base::take_until(text, '\n');
    base::take_prefix(line, "0x");
    const auto address = base::to_number<std::uint64_t>(base::take_until(line, ':'), 16);
    line = base::trimmed(line);
    if (base::take_prefix(line, "\"") && line.ends_with('"')) line.remove_suffix(1);
    if (address) formats[*address] = line;
  }
  return formats;
}

/// Lines of `TID NAME`.
std::map<std::int32_t, std::string> parse_saved_commands(std::string_view text) {
  std::map<std::int32_t, std::string> commands;
  while (!text.empty()) {
    std::string_view line = base::take_until(text, '\n');
    if (const auto tid = base::to_number<std::int32_t>(base::take_until(line, ' '))) commands[*tid] = line;
  }
  return commands;
}

}  // namespace

/// The `commit` member of a ring buffer page's header is one of the kernel's longs.
std::optional<unsigned> kernel_long_size(std::string_view header_page) {
  const std::size_t size = header_page.find("size:", header_page.find(" commit;"));
  if (size == std::string_view::npos) return std::nullopt;
  header_page.remove_prefix(size);
  base::take_until(header_page, ':');
  return base::to_number<unsigned>(base::take_until(header_page, ';'));
}

std::optional<TracingData> parse_tracing_data(Bytes blob) {
  Cursor start(blob, false);
  if (detail::as_text(start.bytes(kMagic.size())) != kMagic) throw Error(ErrorCode::damaged, "it is no tracing data");
  const std::string_view version = start.c_string();
  if (version != "0.5" && version != "0.6") return std::nullopt;
  const bool is_big_endian = start.read<std::uint8_t>() != 0;

  Cursor cursor(start.rest(), is_big_endian != (std::endian::native == std::endian::big));
  TracingData data{.long_size = cursor.read<std::uint8_t>(), .page_size = cursor.u32()};
  data.long_size = kernel_long_size(read_header_file(cursor, "header_page")).value_or(data.long_size);
  read_header_file(cursor, "header_event");
  read_formats(cursor, "ftrace", data);
  for (std::size_t left = cursor.count(5); left > 0; --left) read_formats(cursor, cursor.c_string(), data);
  data.kallsyms = read_text<std::uint32_t>(cursor);
  data.printk_formats = parse_printk_formats(read_text<std::uint32_t>(cursor));
  if (version == "0.6") data.thread_names = parse_saved_commands(read_text<std::uint64_t>(cursor));
  return data;
}

}  // namespace perfmill::format
