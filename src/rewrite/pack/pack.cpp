#include "perfmill/pack.hpp"

#include <algorithm>

#include "analysis/doctor/checks.hpp"
#include "format/features/packed_names.hpp"
#include "io/buffer_pool.hpp"
#include "rewrite/filter/cut.hpp"
#include "rewrite/older_perf.hpp"
#include "rewrite/pack/name_tables.hpp"
#include "rewrite/pack/sample_unwinder.hpp"
#include "stream/batch_source.hpp"
#include "symbols/packed/encoding.hpp"

namespace perfmill {
namespace rewrite {
namespace {

/// What the workers share. Only prepare() uses the cut, and only commit() the rest.
struct PackJob {
  std::optional<Cut> cut;
  std::optional<OlderPerf> older;
  std::optional<Rewriter> rewriter;
};

/// The record with other bytes, which need padding behind them.
Record with_bytes(Record record, Bytes bytes) {
  frame_of(record).data = bytes.data();
  frame_of(record).size = static_cast<std::uint32_t>(bytes.size());
  return record;
}

/// Writes the records, and looks up their addresses on the way.
class PackWorker final : public SampleWorker {
 public:
  PackWorker(PackJob& job, const Metadata& metadata, std::endian order, Sightings* sightings)
      : job_(job), sightings_(sightings), finder_(metadata, order), unwinder_(metadata) {}

  void prepare(const SampleBatch& batch) override {
    kept_.clear();
    edits_.clear();
    for (std::size_t index = 0; index < batch.records().size(); ++index) {
      const Record& record = batch.records()[index];
      const Bytes bytes = job_.cut ? job_.cut->keep(record) : record.bytes();
      if (bytes.empty()) continue;
      kept_.push_back({index});
      if (bytes.data() != record.bytes().data()) edit(kept_.back(), bytes);
    }
  }

  void work(const SampleBatch& batch) override {
    for (Kept& kept : kept_) {
      const Record record = record_of(kept, batch);
      const std::optional<Sample> sample = record.as<Sample>();
      const bool is_changed = sample && unwinder_.changes(sample->event());
      if (sightings_ == nullptr && !is_changed) continue;
      const SiteStack stack = finder_.look_up(batch, kept.index);
      if (!is_changed) continue;
      const auto walked = detail::SamplePass::resolver_of(batch).walked().first(stack.addresses.size());
      edit(kept, unwinder_.rewrite(*sample, walked, stack.end));
    }
  }

  void commit(const SampleBatch& batch) override {
    Sightings unused;
    finder_.commit(sightings_ != nullptr ? *sightings_ : unused);
    for (const Kept& kept : kept_) {
      job_.older ? job_.older->pass_on(record_of(kept, batch), *job_.rewriter)
                 : job_.rewriter->add(record_of(kept, batch));
    }
  }

 private:
  struct Kept {
    std::size_t index = 0;
    std::size_t edit_at = 0;
    std::size_t edit_size = 0;  ///< 0 if it is stored as it is.
  };

  void edit(Kept& kept, Bytes bytes) {
    edits_.resize(edits_.size() - std::min(edits_.size(), io::BufferPool::kPadding));
    kept = {kept.index, edits_.size(), bytes.size()};
    edits_.insert(edits_.end(), bytes.begin(), bytes.end());
    edits_.resize(edits_.size() + io::BufferPool::kPadding);
  }

  Record record_of(const Kept& kept, const SampleBatch& batch) const {
    const Record& record = batch.records()[kept.index];
    return kept.edit_size != 0 ? with_bytes(record, Bytes(edits_).subspan(kept.edit_at, kept.edit_size)) : record;
  }

  PackJob& job_;
  Sightings* sightings_;  ///< Null if the names come from another pass.
  AddressFinder finder_;
  SampleUnwinder unwinder_;
  std::vector<Kept> kept_;
  std::vector<std::byte> edits_;
};

/// Looks up the addresses of samples as readers will see them, where that is not as they are stored.
class NamingWorker final : public SampleWorker {
 public:
  NamingWorker(const Metadata& metadata, std::endian order, Sightings& sightings)
      : sightings_(sightings), finder_(metadata, order) {}

  void work(const SampleBatch& batch) override {
    for (const std::uint32_t index : batch.selected()) finder_.look_up(batch, index);
    for (std::size_t index = 0; index < batch.records().size(); ++index) {
      if (batch.records()[index].type() != RecordType::sample) finder_.look_up(batch, index);
    }
  }
  void commit(const SampleBatch& /*batch*/) override { finder_.commit(sightings_); }

 private:
  Sightings& sightings_;
  AddressFinder finder_;
};

class Packer {
 public:
  Packer(const Recording& recording, const std::string& path, const PackOptions& options)
      : recording_(recording), options_(options) {
    if (options.for_perf) job_.older.emplace(*options.for_perf, recording);
    RewriteOptions rewriting{.write = options.write, .order = Order::time};
    rewriting.adapt_attr = [this](const Event& event) {
      return without_stack_dump(job_.older ? job_.older->adapt(event) : event.attr());
    };
    rewriting.keeps_feature = [this](Feature feature) { return !job_.older || job_.older->knows(feature); };
    rewriting.edit_sections = [this](Sections& sections) {
      if (job_.cut) job_.cut->prune(sections);
      sections[Feature::perfmill_names] = format::encode_packed_names(names_, recording_.byte_order());
    };
    // It comes before any pass, so that a bad path fails at once.
    job_.rewriter.emplace(recording, path, rewriting);
  }

  PackSummary run() {
    if (!options_.selection.is_everything()) job_.cut.emplace(recording_, options_.selection);
    const bool expands = job_.older && job_.older->read_options().expand_samples;
    Loss loss = write_records(expands);
    if (names_.empty()) name_expanded_samples();
    if (job_.cut) {
      job_.rewriter->remember(job_.cut->note());
      loss = job_.cut->qualified(loss);
    }
    job_.rewriter->remember("packed with its names");
    summary_.written = job_.rewriter->finish(loss);
    return summary_;
  }

 private:
  detail::PassOptions pass_options() const {
    detail::PassOptions pass{.symbols = options_.symbols, .threads = options_.threads, .merges_unmapped_callers = true};
    pass.symbols->inline_frames = pass.symbols->source_lines = pass.symbols->complete_packed_names = true;
    pass.symbols->max_stack = std::max(pass.symbols->max_stack, kPackedStackDepth);
    return pass;
  }

  bool needs_expansion() const { return std::ranges::any_of(recording_.events(), stream::needs_expansion); }

  /// Takes the names too, unless the samples that readers see are other than those of this pass.
  Loss write_records(bool expands) {
    detail::PassOptions options = pass_options();
    options.expands_samples = expands;
    detail::SamplePass pass(recording_, options);
    pass.resolver().table().splits_unnamed = true;
    const Metadata& metadata = pass.resolver().environment().metadata;
    Sightings sightings;
    const bool takes_names = expands || !needs_expansion();
    pass.run([&] {
      return std::make_unique<PackWorker>(job_, metadata, recording_.byte_order(), takes_names ? &sightings : nullptr);
    });
    // A pipe may have declared such an event only on the way.
    if (expands || !needs_expansion()) take_names(pass, sightings);
    return pass.summary().statistics.loss;
  }

  void name_expanded_samples() {
    detail::PassOptions options = pass_options();
    options.selection = options_.selection;
    detail::SamplePass pass(recording_, options);
    pass.resolver().table().splits_unnamed = true;
    const Metadata& metadata = pass.resolver().environment().metadata;
    Sightings sightings;
    pass.run([&] { return std::make_unique<NamingWorker>(metadata, recording_.byte_order(), sightings); });
    take_names(pass, sightings);
  }

  void take_names(detail::SamplePass& pass, const Sightings& sightings) {
    static_cast<PassSummary&>(summary_) = pass.summary();
    symbols::packed::Contents contents = pack_names(pass, sightings, options_, summary_);
    const Recordings::Run run{.files = {recording_.files().begin(), recording_.files().end()},
                              .damage = summary_.damage,
                              .records_read = recording_.records_read()};
    for (const Finding& each : analysis::findings_of_file(recording_, run, summary_.statistics)) {
      contents.findings.push_back({static_cast<std::uint8_t>(each.kind), each.count, each.total, each.unit,
                                   each.message, each.details, each.remedy});
    }
    names_ = symbols::packed::encode(contents);
  }

  const Recording& recording_;
  const PackOptions& options_;
  PackJob job_;
  std::string names_;
  PackSummary summary_;
};

}  // namespace
}  // namespace rewrite

PackSummary pack(const Recording& recording, const std::string& path, const PackOptions& options) {
  if (!recording.can_be_reread()) {
    throw Error(ErrorCode::unsupported, "packing may take several passes, and the recording comes from a pipe");
  }
  const auto packed = symbols::PackedNames::of(recording.metadata());
  if (packed && packed->contents().is_demangled && !options.symbols.demangle) {
    throw Error(ErrorCode::invalid_argument, "the names were packed demangled; only the original has them mangled");
  }
  return rewrite::Packer(recording, path, options).run();
}

}  // namespace perfmill
