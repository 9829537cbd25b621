#include "export/ctf/clock.hpp"

#include "perfmill/error.hpp"

namespace perfmill::ctf {

TraceClock TraceClock::time_of_day(const Metadata& metadata) {
  if (!metadata.clock_data) {
    throw Error(ErrorCode::unsupported,
                "the recording does not know the time of day; record with a clock, such as `perf record -k monotonic`");
  }
  constexpr std::uint64_t kYear2255 = 9'000'000'000'000'000'000;
  const ClockData& data = *metadata.clock_data;
  if (data.wall_ns > kYear2255 || data.clock_ns > kYear2255) {
    throw Error(ErrorCode::unsupported, "the recording's time of day is beyond what a CTF clock can hold");
  }
  return {to_string(data.clock), static_cast<std::int64_t>(data.wall_ns) - static_cast<std::int64_t>(data.clock_ns)};
}

}  // namespace perfmill::ctf
