#include "rewrite/older_perf.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "format/framing/framing.hpp"
#include "format/records/sample_rewrite.hpp"
#include "format/writer/byte_builder.hpp"
#include "format/writer/sections.hpp"
#include "perfmill/kernel_records.hpp"

namespace perfmill::rewrite {

/// What perf can read from a certain release on.
struct OlderPerf::Abilities {
  PerfVersion since;
  std::size_t attr_size;
  AttrFlag last_flag;
  BranchFilter last_branch_filter;
  RecordType last_kernel_type;
  RecordType last_tool_type;
  Feature last_feature;
  /// Per-thread counter reads, off-CPU payloads, deferred callchains, and the counts of a BPF filter.
  bool knows_new_meanings;

  static const Abilities& of(PerfVersion version) {
    static constexpr std::array<Abilities, 2> kNewestFirst{{
        {.since = {7, 2},
         .attr_size = 144,
         .last_flag = AttrFlag::defer_output,
         .last_branch_filter = BranchFilter::counters,
         .last_kernel_type = RecordType::callchain_deferred,
         .last_tool_type = RecordType::schedstat_domain,
         .last_feature = Feature::cln_size,
         .knows_new_meanings = true},
        {.since = {6, 1},
         .attr_size = 128,
         .last_flag = AttrFlag::sigtrap,
         .last_branch_filter = BranchFilter::priv_save,
         .last_kernel_type = RecordType::aux_output_hw_id,
         .last_tool_type = RecordType::finished_init,
         .last_feature = Feature::pmu_caps,
         .knows_new_meanings = false},
    }};
    for (const Abilities& abilities : kNewestFirst) {
      if (abilities.since <= version) return abilities;
    }
    throw Error(ErrorCode::unsupported, "the oldest perf that a recording can be fitted to is 6.1");
  }
};

namespace {

template <class Enum>
Flags<Enum> beyond(Enum last, Flags<Enum> flags) {
  return Flags<Enum>(flags.bits() & ~(2 * static_cast<std::uint64_t>(last) - 1));
}

bool defers_callchains(const Event& event) { return event.attr().flags().has(AttrFlag::defer_callchain); }

}  // namespace

OlderPerf::OlderPerf(PerfVersion version, const Recording& recording)
    : name_(fmt::format("perf {}.{}", version.major, version.minor)),
      abilities_(Abilities::of(version)),
      merges_callchains_(!abilities_.knows_new_meanings && std::ranges::any_of(recording.events(), defers_callchains)) {
}

ReadOptions OlderPerf::read_options() const {
  return {.order = merges_callchains_ ? Order::time : Order::file, .expand_samples = merges_callchains_};
}

Attr OlderPerf::adapt(const Event& event) const {
  Attr attr = event.attr();
  if (!abilities_.knows_new_meanings) {
    if (defers_callchains(event) && !merges_callchains_) refuse(event, "defers callchains, and comes in mid-stream");
    attr = format::without(format::without(attr, AttrFlag::defer_callchain), AttrFlag::defer_output);
  }
  const auto require_known = [&](std::string_view what, auto last, auto flags) {
    const auto unknown = beyond(last, flags);
    if (!unknown.empty()) refuse(event, fmt::format("has the {} {}", what, to_string(unknown)));
  };
  require_known("flag", abilities_.last_flag, attr.flags());
  require_known("sample field", SampleField::weight_struct, attr.sample_format());
  require_known("counter field", ReadField::lost, attr.read_format());
  require_known("branch setting", abilities_.last_branch_filter, attr.branch_filter());

  if (attr.bytes().size() <= abilities_.attr_size) return attr;
  if (std::ranges::any_of(attr.bytes().subspan(abilities_.attr_size), [](std::byte b) { return b != std::byte{}; })) {
    refuse(event, fmt::format("is defined in part by settings beyond byte {} of its attr", abilities_.attr_size));
  }
  return format::resized(attr, abilities_.attr_size);
}

/// perf skips the sections of other producers, which have high ids.
bool OlderPerf::knows(Feature feature) const {
  return feature <= abilities_.last_feature || feature >= Feature::simpleperf_file;
}

bool OlderPerf::knows(RecordType type) const {
  return type <= (is_kernel_type(type) ? abilities_.last_kernel_type : abilities_.last_tool_type);
}

void OlderPerf::pass_on(const Record& record, Rewriter& rewriter) {
  const RecordType type = record.type();
  if (merges_callchains_ && type == RecordType::callchain_deferred) {
    return rewriter.leave_out("CALLCHAIN_DEFERRED records, whose frames are now in their samples");
  }
  if (!knows(type) && !format::is_wrapper(type)) {
    return rewriter.leave_out(fmt::format("{} records, which {} may not know", to_string(type), name_));
  }
  if (abilities_.knows_new_meanings) return rewriter.add(record);

  if (const auto lost = record.as<LostSamples>(); lost && lost->cause() == LostSamples::Cause::bpf_filter) {
    return rewriter.leave_out(fmt::format("counts of a BPF filter, which {} may take for loss", name_));
  }
  if (const auto sample = record.as<Sample>()) {
    check(*sample);
    if (defers_callchains(sample->event())) return pass_on_with_plain_callchain(*sample, rewriter);
  }
  rewriter.add(record);
}

void OlderPerf::check(const Sample& sample) {
  const Event& event = sample.event();
  if (format::off_cpu_edit(sample)) refuse(event, "has the real thread, period and callchain in its payload");
  if (!sample.format().has(SampleField::read)) return;
  if (merges_callchains_) refuse(event, "reads counters in a recording with deferred callchains");
  // Per-thread counts equal the event's counts as long as there is only one thread.
  const std::int32_t tid = sample.tid().value_or(0);
  if (event.attr().flags().has(AttrFlag::inherit) &&
      first_threads_.try_emplace(event.index(), tid).first->second != tid) {
    refuse(event, "reads counters for each thread apart, so that the periods would come out wrong");
  }
}

/// An older perf discards a callchain with a marker that it does not know.
void OlderPerf::pass_on_with_plain_callchain(const Sample& sample, Rewriter& rewriter) {
  const Record& record = sample.record();
  format::ByteBuilder frames(record.byte_order());
  for (const std::uint64_t entry : sample.callchain()) {
    const bool is_deferred = CallchainMarker{entry} == CallchainMarker::user_deferred;
    if (is_deferred && !record.is_derived()) {
      rewriter.leave_out("promises of user frames that never came");
      break;
    }
    frames.u64(is_deferred ? static_cast<std::uint64_t>(CallchainMarker::user) : entry);
  }
  if (!sample.format().has(SampleField::callchain)) return rewriter.add(record);
  const format::Body stored = frames.take();
  const Words callchain({}, stored.data(), stored.size() / 8, frame_of(record).swapped());
  format::rewrite_sample(record, {.callchain = {{callchain, {}}}}, *frame_of(record).layout, edited_);
  if (edited_.size() > 0xffff) refuse(sample.event(), "has a sample that is too large with its deferred callchain");
  rewriter.add(record, edited_);
}

void OlderPerf::refuse(const Event& event, const std::string& cause) const {
  throw Error(ErrorCode::unsupported,
              fmt::format("{} would misread this recording: the event {} {}", name_, event.name(), cause));
}

}  // namespace perfmill::rewrite
