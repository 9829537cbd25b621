#include "format/spe/setup.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>

#include "format/records/counter_clock.hpp"
#include "format/writer/byte_builder.hpp"

namespace perfmill::format::spe {
namespace {

struct KindName {
  char letter;
  std::string_view name;
};
constexpr std::array<KindName, kKindCount> kKindNames{{{'f', "l1d-miss"},
                                                       {'f', "l1d-access"},
                                                       {'m', "llc-miss"},
                                                       {'m', "llc-access"},
                                                       {'t', "tlb-miss"},
                                                       {'t', "tlb-access"},
                                                       {'b', "branch"},
                                                       {'a', "remote-access"},
                                                       {'M', "memory"},
                                                       {'i', "instructions"}}};

/// The letters may be meant for another kind of trace, as they are checked before any recording is opened.
[[noreturn]] void refuse_letters(const std::string& why) {
  throw Error(ErrorCode::invalid_argument,
              why + "; for Intel PT and CoreSight, `perf inject --itrace` makes a file that perfmill reads");
}

std::optional<std::uint64_t> take_count(std::string_view& letters) {
  std::uint64_t count = 0;
  const auto [end, failure] = std::from_chars(letters.data(), letters.data() + letters.size(), count);
  if (failure == std::errc::result_out_of_range) throw Error(ErrorCode::invalid_argument, "the number is too large");
  if (failure != std::errc()) return std::nullopt;
  letters.remove_prefix(static_cast<std::size_t>(end - letters.data()));
  return count;
}

std::optional<std::uint64_t> take_period(std::string_view& letters) {
  const std::optional<std::uint64_t> period = take_count(letters);
  if (!period) return std::nullopt;
  for (const std::string_view unit : {"t", "ms", "us", "ns"}) {
    if (!letters.starts_with(unit)) continue;
    refuse_letters("a period of Arm SPE counts records, as in i10i, and not time");
  }
  if (letters.starts_with('i')) letters.remove_prefix(1);
  return period != 0U ? period : std::nullopt;
}

/// Gives the numbers of the PMUs, of which a machine has one for each kind of core. Empty if `words` are malformed.
std::vector<std::uint64_t> read_cores(Words words, const Metadata& metadata, Setup& setup) {
  constexpr std::size_t kFirstVersionSize = 2;
  if (words.size() == kFirstVersionSize) {
    setup.any_core = Core::of(std::strtoull(metadata.cpuid.value_or("").c_str(), nullptr, 16), 0);
    return {words[0]};
  }
  enum Header : std::size_t { kVersion, kHeaderSize, kPmu, kCpuCount, kHeaderWords };
  enum PerCpu : std::size_t { kMagic, kCpu, kParameterCount, kMidr, kCpuPmu, kLeastInterval, kEventFilter };
  if (words.size() < kHeaderWords || words[kHeaderSize] > words.size() || words[kCpuCount] == 0) return {};
  const std::size_t each = (words.size() - words[kHeaderSize]) / words[kCpuCount];
  if (each <= kCpuPmu) return {};
  std::vector<std::uint64_t> pmus{words[kPmu]};
  bool are_alike = true;
  for (std::size_t number = 0; number < words[kCpuCount]; ++number) {
    const std::size_t at = words[kHeaderSize] + number * each;
    const Core core = Core::of(words[at + kMidr], each > kEventFilter ? words[at + kEventFilter] : 0);
    setup.cores[static_cast<std::uint32_t>(words[at + kCpu])] = core;
    pmus.push_back(words[at + kCpuPmu]);
    are_alike = are_alike && words[at + kMidr] == words[words[kHeaderSize] + kMidr];
  }
  if (are_alike) setup.any_core = setup.cores.begin()->second;
  return pmus;
}

Attr decoded_attr(Kind kind, const Attr& traced, const Setup& setup) {
  using enum SampleField;
  Flags<SampleField> format;
  for (const SampleField field : {ip, tid, addr, period, weight, data_src}) format = format.with(field);
  for (const SampleField field : {cpu, phys_addr}) {
    if (traced.sample_format().has(field)) format = format.with(field);
  }
  if (setup.clock) format = format.with(time);
  const bool has_branches = setup.request.branch_depth != 0 && kind >= Kind::branch;
  if (has_branches) format = format.with(branch_stack);

  // The bits that exclude the user, the kernel, the hypervisor, the host and guests, and that give the clock.
  std::uint64_t flags = 0;
  for (const unsigned bit : {4U, 5U, 6U, 19U, 20U, 25U}) {
    const unsigned place = traced.byte_order() == std::endian::big ? 63 - bit : bit;
    flags |= (traced.flags().bits() >> bit & 1U) << place;
  }
  constexpr std::size_t kSize = 96;
  ByteBuilder out(traced.byte_order());
  out.u32(static_cast<std::uint32_t>(EventType::hardware)).u32(kSize);
  out.u64(kind == Kind::instructions ? static_cast<std::uint64_t>(HardwareEvent::instructions) : 0);
  out.u64(setup.request.period.value_or(0)).u64(format.bits()).u64(0).u64(flags).zeros(24);
  out.u64(has_branches ? static_cast<std::uint64_t>(BranchFilter::hw_index) : 0).zeros(12);
  out.u32(traced.clock() ? static_cast<std::uint32_t>(*traced.clock()) : 0);
  return {out.take(), traced.byte_order()};
}

}  // namespace

Request Request::parse(std::string_view letters) {
  if (letters.empty()) return {.kinds = (1U << kKindCount) - 1, .period = 1};
  Request request;
  while (!letters.empty()) {
    const char letter = letters.front();
    letters.remove_prefix(1);
    unsigned kinds = 0;
    for (std::size_t kind = 0; kind < kKindCount; ++kind) kinds |= kKindNames[kind].letter == letter ? 1U << kind : 0;
    request.kinds |= kinds;
    if (letter == 'i') {
      request.period = take_period(letters);
    } else if (letter == 'l') {
      request.branch_depth = take_count(letters).value_or(2);
    } else if (kinds == 0 && letter != 'e' && letter != ',' && letter != ' ') {
      refuse_letters(std::string("'") + letter + "' means nothing for Arm SPE, which has i, b, l, M, f, m, t, a and e");
    }
  }
  return request;
}

Core Setup::core(std::optional<std::uint32_t> cpu) const {
  const auto found = cpu ? cores.find(*cpu) : cores.end();
  return found != cores.end() ? found->second : any_core;
}

std::shared_ptr<const Setup> set_up(Input& input, const AuxtraceInfo& info, const std::optional<TimeConv>& conversion) {
  Catalog& catalog = *input.catalog;
  auto setup = std::make_shared<Setup>();
  setup->request = Request::parse(input.options.itrace);
  const std::vector<std::uint64_t> pmus = read_cores(info.parameters(), catalog.metadata(), *setup);
  const std::span<const Event> events = catalog.events();
  const auto traced = std::ranges::find_if(
      events, [&](const Event& event) { return std::ranges::count(pmus, event.attr().pmu_type()) != 0; });
  if (traced == events.end()) return nullptr;
  setup->event = traced->index();

  const auto is_timed = [](const Event& event) { return event.attr().sample_format().has(SampleField::time); };
  if (conversion && std::ranges::any_of(events, is_timed)) setup->clock = counter_clock_of(*conversion);

  const Attr& attr = traced->attr();
  for (std::size_t kind = 0; kind < kKindCount; ++kind) {
    if ((setup->request.kinds >> kind & 1U) == 0) continue;
    catalog.add_decoded_event(decoded_attr(static_cast<Kind>(kind), attr, *setup), kKindNames[kind].name);
  }
  return setup;
}

}  // namespace perfmill::format::spe

void perfmill::check_itrace(std::string_view letters) { format::spe::Request::parse(letters); }
