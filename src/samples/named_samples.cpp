#include "perfmill/named_samples.hpp"

#include "samples/sample_pass.hpp"

#include <utility>

namespace perfmill {

SiteAddress NamedSample::site() const { return resolver_->numbering().leaf(*this); }
SiteStack NamedSample::sites() const { return resolver_->numbering().stack(*this); }

SiteAddress NamedSample::site_at(std::uint64_t address, std::optional<CpuMode> cpu_mode) const {
  return resolver_->numbering().locate(record(), *thread_, address, cpu_mode);
}

StackId NamedSample::stack_id() const {
  const SiteStack stack = sites();
  std::vector<SiteId>& ids = resolver_->scratch;
  ids.clear();
  const auto key = samples::StackKey::of(stack, detail::own_site(*this, stack).id, ids);
  return resolver_->table().number_stack(key, ids.data());
}

const Location& NamedSample::leaf() const { return resolver_->locations.of(number_, resolver_->leaf(*this), *thread_); }
Stack NamedSample::stack() const { return resolver_->locations.of(number_, resolver_->stack(*this), *thread_); }

const Location& NamedSample::locate(std::uint64_t address) const {
  return resolver_->locations.of(number_, resolver_->locate(record(), *thread_, address, std::nullopt), *thread_);
}

struct NamedSamples::Pass : detail::SamplePass {
  using SamplePass::SamplePass;

  const SampleBatch* batch = nullptr;
  std::span<const std::uint32_t> waiting;
  std::optional<NamedSample> current;
};

NamedSamples::NamedSamples(const Recording& recording, const NamingOptions& options)
    : pass_(std::make_unique<Pass>(recording, detail::PassOptions{options.selection, options.symbols, 1})) {
  pass_->start();
}
NamedSamples::NamedSamples(NamedSamples&&) noexcept = default;
NamedSamples& NamedSamples::operator=(NamedSamples&&) noexcept = default;
NamedSamples::~NamedSamples() = default;

const NamedSample* NamedSamples::next() {
  Pass& pass = *pass_;
  while (pass.waiting.empty()) {
    if ((pass.batch = pass.next()) == nullptr) return nullptr;
    pass.waiting = pass.batch->selected();
    if (!pass.resolver().gave_numbers()) pass.resolver().renew_table();
  }
  const std::uint32_t index = std::exchange(pass.waiting, pass.waiting.subspan(1)).front();
  return &pass.current.emplace(pass.batch->sample(index));
}

const Site& NamedSamples::site(SiteId id) const {
  const samples::SiteTable& table = pass_->resolver().table();
  if (id >= table.size()) throw Error(ErrorCode::invalid_argument, "there is no site " + std::to_string(id));
  return table[id];
}

std::vector<SiteId> NamedSamples::sites_of(StackId id) const {
  const auto& table = pass_->resolver().table().stacks;
  if (id >= table.stacks.size()) throw Error(ErrorCode::invalid_argument, "there is no stack " + std::to_string(id));
  const SiteId* const first = table.sites.data() + table.stacks[id].first;
  return {first, first + table.stacks[id].size};
}

PassSummary NamedSamples::summary() const { return pass_->summary(); }
const Symbolizer& NamedSamples::symbolizer() const { return pass_->symbolizer(); }
std::uint64_t NamedSamples::late_records() const { return pass_->late_records(); }

NamedSamples Recording::samples() const { return NamedSamples(*this); }
NamedSamples Recording::samples(const NamingOptions& options) const { return NamedSamples(*this, options); }

}  // namespace perfmill
