#include "support.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>

#include "perfmill/dump.hpp"
#include "perfmill/info.hpp"
#include "perfmill/statistics.hpp"

namespace perfmill::fuzz {
namespace {

void check_text(std::string_view text) {
  const auto is_control = [](unsigned char byte) { return byte < ' ' && byte != '\n'; };
  require(std::ranges::none_of(text, is_control), "output has no control characters");
}

}  // namespace

void require(bool holds, const char* invariant) {
  if (holds) return;
  std::fputs((std::string("It does not hold that ") + invariant + ".\n").c_str(), stderr);
  std::abort();
}

Digest read_all(const Recording& recording, const ReadOptions& options) {
  Digest digest;
  std::uint64_t newest = 0;
  bool is_sorted = true;
  Reader reader = recording.records(options);
  for (const Record& record : reader) {
    ++digest.records;
    digest.hash += std::hash<std::string_view>{}(detail::as_text(record.bytes()));
    if (const std::uint64_t time = record.time().value_or(0); time != 0) {
      is_sorted = is_sorted && time >= newest;
      newest = time;
    }
  }
  if (options.order == Order::time) require(is_sorted || reader.late_records() != 0, "disorder is counted");
  return digest;
}

void export_all(const Recording& recording, Choices& choices) {
  const TextFormat format = choices.flag() ? TextFormat::json : TextFormat::readable;
  if (choices.below(4) == 0) {
    write_statistics(collect_statistics(recording), format, check_text);
  } else {
    write_dump(recording, {.format = format, .order = static_cast<Order>(choices.below(3)), .threads = 1}, check_text);
  }
  write_info(recording, format, check_text);
}

}  // namespace perfmill::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer calls it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using perfmill::ErrorCode;
  try {
    perfmill::fuzz::test_one(std::as_bytes(std::span(data, size)));
  } catch (const perfmill::Error& error) {
    const ErrorCode code = error.code();
    if (code != ErrorCode::not_a_recording && code != ErrorCode::damaged && code != ErrorCode::limit &&
        code != ErrorCode::unsupported) {
      throw;
    }
  }
  return 0;
}
