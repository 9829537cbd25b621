#include "export/script/sample_printer.hpp"

#include <charconv>

#include "export/script/values.hpp"

namespace perfmill::script {
namespace {

constexpr std::size_t kWordWidth = 16;
constexpr Fields kMeasurements{Field::data_src, Field::weight, Field::ins_lat, Field::retire_lat, Field::cgroup};
constexpr Fields kBranchFields{Field::brstack, Field::brstacksym, Field::brstackoff};
constexpr Fields kDetails = kBranchFields + Fields{Field::iregs,     Field::uregs,          Field::bpf_output,
                                                   Field::phys_addr, Field::data_page_size, Field::code_page_size};

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

/// The items that can be read as hexadecimal numbers.
std::vector<std::uint64_t> addresses_in(const std::vector<std::string>& items) {
  std::vector<std::uint64_t> addresses;
  for (const std::string& item : items) {
    const char* const digits = item.data() + (item.starts_with("0x") || item.starts_with("0X") ? 2 : 0);
    std::uint64_t address = 0;
    const auto [end, failure] = std::from_chars(digits, item.data() + item.size(), address, 16);
    if (failure == std::errc() && *end == '\0') addresses.push_back(address);
  }
  return addresses;
}

}  // namespace

SamplePrinter::SamplePrinter(const ScriptOptions& options, const Metadata& metadata, Columns& columns, History& history,
                             SplicedText& out)
    : options_(options),
      columns_(columns),
      history_(history),
      out_(out),
      register_names_(register_names(metadata)),
      only_addresses_(addresses_in(options.only_symbols)),
      kernel_namer_([this](std::uint64_t address) -> std::optional<printfmt::KernelSymbol> {
        const Site& site = locate(address, CpuMode::kernel);
        if (site.cpu_mode != CpuMode::kernel || site.symbol.empty()) return std::nullopt;
        return printfmt::KernelSymbol{site.symbol, site.symbol_offset};
      }) {}

void SamplePrinter::print(const NamedSample& sample, const Plan& plan) {
  sample_ = &sample;
  plan_ = &plan;
  fields_ = plan.fields;
  if (!is_wanted()) return;

  columns_.add(plan, sample.record(), Origin::of(sample.record()), sample.thread(), out_);
  if (fields_.has(Field::period)) {
    out_.add_decimal(plan.has_no_period ? 0 : sample.period(), 10);
    out_.add(' ');
  }
  if (fields_.has(Field::event)) out_.add(plan.label);
  if (fields_.has(Field::flags)) add_sample_flags(sample.record(), out_);
  if (plan.is_branch_trace) {
    if (fields_.has(Field::ip)) add_ip();
    if (fields_.has(Field::addr)) {
      out_.add(" => ");
      add_addr();
    }
    return out_.add('\n');
  }
  if (plan.printer) add_trace();
  if (fields_.has(Field::addr)) add_addr();
  if (fields_.has_any(kMeasurements)) add_measurements();
  if (fields_.has(Field::ip)) add_ip();
  if (fields_.has_any(kDetails)) add_details();
  out_.add('\n');
  if (fields_.has(Field::srccode)) history_.source_code.add(sample.thread().tid, leaf().frames.front(), out_);
}

bool SamplePrinter::is_wanted() {
  if (!options_.only_binaries.empty()) {
    const Binary* const binary = leaf().binary;
    if (binary == nullptr) return false;
    const auto is_listed = [this](std::string_view path) {
      return !path.empty() && (lists(options_.only_binaries, path) || lists(options_.only_binaries, file_name(path)));
    };
    if (!is_listed(binary->name) && !is_listed(binary->internal.vmlinux)) return false;
  }
  if (options_.only_symbols.empty() || lists(options_.only_symbols, leaf().symbol)) return true;
  return std::ranges::find(only_addresses_, sample_->ip()) != only_addresses_.end();
}

void SamplePrinter::add_trace() {
  trace_.clear();
  plan_->printer->print(sample_->raw(), kernel_namer_, trace_);
  out_.add_foreign(trace_);
}

void SamplePrinter::add_addr() {
  const std::uint64_t address = sample_->addr().value_or(0);
  out_.add_hex(address, kWordWidth);
  if (plan_->names_addr && fields_.has_any({Field::sym, Field::dso})) {
    add_names(locate(address, sample_->record().cpu_mode()), fields_, out_);
  }
}

void SamplePrinter::add_measurements() {
  if (fields_.has(Field::data_src)) {
    constexpr std::uint64_t kNothingAvailable = 0x1e05080021;
    const std::size_t start = out_.size();
    add_data_source(sample_->data_source().value_or(DataSource(kNothingAvailable)), out_);
    out_.pad_right(start, history_.data_source_width);
    history_.data_source_width = out_.size() - start;
  }
  const Weight weight = sample_->weight().value_or(Weight());
  if (fields_.has(Field::weight)) out_.add_decimal(weight.value, kWordWidth);
  if (fields_.has(Field::ins_lat)) out_.add_decimal(weight.instruction_latency.value_or(0), kWordWidth);
  if (fields_.has(Field::retire_lat)) out_.add_decimal(weight.third.value_or(0), kWordWidth);
  if (fields_.has(Field::cgroup)) {
    const auto known = history_.cgroups.find(sample_->cgroup().value_or(0));
    out_.add(' ');
    out_.add_foreign(known != history_.cgroups.end() ? std::string_view(known->second) : "unknown");
  }
}

void SamplePrinter::add_ip() {
  if (options_.callchains && sample_->format().has(SampleField::callchain)) return add_stack();
  out_.add(' ');
  if (fields_.has_any(kLocationFields)) {
    const SiteAddress site = sample_->site();
    out_.splice(texts(false), {&site, 1});
  } else {
    out_.add_hex(sample_->ip().value_or(0), kWordWidth);
  }
}

void SamplePrinter::add_stack() {
  const SiteStack stack = sample_->sites();
  out_.add('\n');
  out_.splice(texts(true), stack.addresses);
  if (stack.end == StackEnd::deferred_part_missing && !sample_->callchain().empty()) {
    // perf shows the cookie in the place of the frames that never came.
    const Words callchain = sample_->callchain();
    texts(true).copy(sample_->site_at(callchain[callchain.size() - 1], CpuMode::unknown), out_);
  }
}

void SamplePrinter::add_details() {
  if (fields_.has(Field::iregs))
    add_registers(sample_->interrupt_registers().value_or(Registers()), register_names_, out_);
  if (fields_.has(Field::uregs)) add_registers(sample_->user_registers().value_or(Registers()), register_names_, out_);
  if (fields_.has_any(kBranchFields)) add_branches();
  if (fields_.has(Field::bpf_output)) add_bpf_output(sample_->raw(), out_);
  if (fields_.has(Field::phys_addr)) out_.add_hex(sample_->phys_addr().value_or(0), kWordWidth);
  if (fields_.has(Field::data_page_size)) add_page_size(sample_->data_page_size().value_or(0), out_);
  if (fields_.has(Field::code_page_size)) add_page_size(sample_->code_page_size().value_or(0), out_);
}

void SamplePrinter::add_branches() {
  for (const Branch& branch : sample_->branches()) {
    if (fields_.has(Field::brstack) || !fields_.has(Field::brstacksym)) out_.add(' ');
    add_branch_end(branch.from());
    out_.add('/');
    add_branch_end(branch.to());
    add_branch_flags(branch, out_);
  }
}

void SamplePrinter::add_branch_end(std::uint64_t address) {
  const bool is_plain = fields_.has(Field::brstack);
  if (is_plain) {
    out_.add("0x");
    out_.add_hex(address);
    if (!fields_.has(Field::dso)) return;
  }
  const Site& site = locate(address, sample_->record().cpu_mode());
  if (!is_plain && fields_.has(Field::brstacksym)) {
    add_symbol(site.symbol, site, true, out_);
  } else if (!is_plain) {
    out_.add("0x");
    const bool is_kernel = site.binary && site.binary->kind == BinaryKind::kernel;
    out_.add_hex(is_kernel ? address - sample_->thread().kernel.at_or_below({}, address)->start : site.offset);
  }
  add_binary(site, fields_, out_);
}

LocationTexts& SamplePrinter::texts(bool is_in_stack) {
  const LocationTexts::Style style{fields_ & kLocationFields, is_in_stack};
  const auto known = std::ranges::find(texts_, style, &LocationTexts::style);
  return known != texts_.end() ? **known : *texts_.emplace_back(&out_.add_site_texts<LocationTexts>(style, options_));
}

const Site& SamplePrinter::locate(std::uint64_t address, CpuMode first_choice) const {
  leaf();  // So that the sample counts in the summary of missing names.
  const Site& site = *sample_->site_at(address, first_choice).site;
  if (site.binary || (first_choice != CpuMode::kernel && first_choice != CpuMode::user)) return site;
  return *sample_->site_at(address, first_choice == CpuMode::kernel ? CpuMode::user : CpuMode::kernel).site;
}

}  // namespace perfmill::script
