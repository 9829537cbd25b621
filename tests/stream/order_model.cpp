#include "stream/order_model.hpp"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "perfmill/kernel_records.hpp"
#include "perfmill/sample.hpp"
#include "support/random.hpp"
#include "support/recording_builder.hpp"
#include "support/trickle_source.hpp"

namespace perfmill::test {
namespace {

using Kind = Planned::Kind;

constexpr std::uint32_t kMostCpus = 6;
constexpr unsigned kDirFormatFeature = 24;

bool is_pipe(Medium medium) { return medium == Medium::pipe || medium == Medium::compressed_pipe; }
bool is_directory(Medium medium) { return medium == Medium::directory || medium == Medium::compressed_directory; }

std::optional<std::uint64_t> odd_time(Random& random) {
  if (random.one_in(2)) return std::nullopt;
  return random.one_in(2) ? 0 : (std::uint64_t{1} << 63) + (random.below(4) << 61) + random.below(3);
}

/// One draining of a CPU's buffer, with times in [begin, begin + span): almost sorted, and with many ties.
std::vector<Planned> plan_run(Random& random, const Scenario& scenario, std::uint64_t begin, std::uint64_t span) {
  std::vector<std::uint64_t> times(1 + random.below(scenario.longest_run));
  for (std::uint64_t& time : times) time = begin + random.below(span);
  std::sort(times.begin(), times.end());
  if (times.size() > 1 && random.one_in(3)) {
    const std::size_t nested = random.below(times.size() - 1);
    std::swap(times[nested], times[nested + 1]);
  }
  if (scenario.newest_first) std::reverse(times.begin(), times.end());

  std::vector<Planned> run;
  for (const std::uint64_t time : times) {
    const bool is_odd = scenario.has_odd_times && !run.empty() && random.one_in(25);
    run.push_back({.kind = random.one_in(12) ? Kind::comm : Kind::sample, .time = is_odd ? odd_time(random) : time});
  }
  return run;
}

/// A round overlaps its neighbours, as FINISHED_ROUND allows. Wrong rounds also hold runs from long before.
std::vector<Planned> plan_records(const Scenario& scenario) {
  Random random(scenario.seed);
  const std::uint64_t cpus = 1 + random.below(kMostCpus);
  const std::uint64_t step = random.one_in(2) ? scenario.longest_run : 1'000'000'000;
  std::vector<Planned> plan;
  for (std::uint64_t round = 1; plan.size() < scenario.records; ++round) {
    for (std::uint32_t cpu = 0; cpu < cpus; ++cpu) {
      if (random.one_in(5)) continue;
      const bool is_held_back = scenario.rounds != Rounds::right && random.one_in(8);
      const std::uint64_t begin = step * (is_held_back ? 1 + random.below(round) : round);
      for (Planned& record : plan_run(random, scenario, begin, 2 * step)) {
        record.cpu = cpu;
        plan.push_back(record);
      }
    }
    const bool wrote = !plan.empty() && plan.back().kind != Kind::round;
    if (wrote && scenario.rounds != Rounds::absent) plan.push_back({.kind = Kind::round});
  }
  return plan;
}

RecordingBuilder make_builder(std::uint64_t seed, Medium medium) {
  Random random(~seed);
  const Zstd zstd = random.one_in(2) ? Zstd::compressed : Zstd::compressed2;
  RecordingBuilder builder({.order = random.one_in(2) ? std::endian::big : std::endian::little,
                            .pipe = is_pipe(medium) || medium == Medium::saved_pipe,
                            .zstd = medium >= Medium::compressed_file ? zstd : Zstd::none,
                            .zstd_piece = 50 + random.below(9000)});
  constexpr std::uint64_t kTimed = kUsualFields | PERF_SAMPLE_CALLCHAIN;
  builder.event({.name = "timed", .sample_type = kTimed, .ids = {1}});
  return builder.event({.name = "timeless", .sample_type = kTimed ^ PERF_SAMPLE_TIME, .ids = {2}});
}

}  // namespace

OrderModel::OrderModel(const Scenario& scenario, Medium medium) : scenario_(scenario), medium_(medium) {
  const std::vector<Planned> plan = plan_records(scenario);
  if (!is_directory(medium)) {
    directory_.write("data", write(plan, false));
    return;
  }
  directory_.write("data", write({{.kind = Kind::comm, .time = 0}}, false));
  for (std::uint32_t cpu = 0; cpu < kMostCpus; ++cpu) {
    std::vector<Planned> own = plan;
    std::erase_if(own, [&](const Planned& record) { return record.kind == Kind::round || record.cpu != cpu; });
    directory_.write("data." + std::to_string(cpu), write(own, true));
  }
}

std::string OrderModel::write(const std::vector<Planned>& plan, bool is_bare) {
  RecordingBuilder builder = make_builder(scenario_.seed, medium_);
  if (is_directory(medium_)) builder.feature(kDirFormatFeature, builder.encoder().u64(1));
  for (const Planned& record : plan) {
    if (record.kind == Kind::round) {
      builder.finished_round();
      continue;
    }
    const std::size_t serial = places_.size();
    const std::size_t event = record.time ? 0 : 1;
    const std::uint64_t time = record.time ? *record.time : places_.back().time;
    places_.push_back({time, serial, record.kind == Kind::sample, record.time.value_or(0) != 0});
    if (record.kind == Kind::sample) {
      builder.sample(event,
                     {.ip = serial, .tid = 1, .time = time, .cpu = record.cpu, .callchain = callchain_of(serial)});
    } else {
      builder.kernel_record(PERF_RECORD_COMM, builder.encoder().u32(serial).u32(1).cstr("name"),
                            {.event = event, .tid = 1, .time = time, .cpu = record.cpu});
    }
  }
  return is_bare ? builder.build_records() : builder.build();
}

std::vector<std::uint64_t> OrderModel::callchain_of(std::size_t serial) const {
  std::vector<std::uint64_t> callchain(serial * 7919 % scenario_.most_frames);
  std::iota(callchain.begin(), callchain.end(), serial << 16);
  return callchain;
}

Recording OrderModel::open() const {
  if (is_pipe(medium_)) return Recording::open_source(trickle(read_file(directory_ / "data"), 20'000));
  return Recording::open(is_directory(medium_) ? directory_.path() : directory_ / "data");
}

std::optional<Place> OrderModel::place_of(const Record& record) const {
  if (const auto comm = record.as<Comm>()) return places_.at(comm->pid());
  const auto sample = record.as<Sample>();
  if (!sample) return std::nullopt;

  const Place place = places_.at(sample->ip().value());
  const std::vector<std::uint64_t> written = callchain_of(place.serial);
  const Words read = sample->callchain();
  if (sample->time().value_or(place.time) != place.time || !std::ranges::equal(read, written)) {
    throw std::logic_error("sample " + std::to_string(place.serial) + " is garbled");
  }
  return place;
}

}  // namespace perfmill::test
