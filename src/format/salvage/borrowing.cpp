#include "format/salvage/borrowing.hpp"

#include <algorithm>
#include <set>

#include "format/framing/record_stream.hpp"
#include "format/salvage/lender.hpp"
#include "format/tracepoints/placeholder.hpp"
#include "perfmill/sample.hpp"

namespace perfmill::format {
namespace {

using Item = Borrowing::Item;

std::string full_name(const TracepointFormat& format) { return format.system() + ":" + format.name(); }

/// A key that is equal for attrs with the same settings, whatever their sizes.
std::string key_of(const Attr& attr) {
  std::string key(detail::as_text(attr.bytes()));
  key.erase(std::min<std::size_t>(key.size(), 4), 4);
  return key.erase(key.find_last_not_of('\0') + 1);
}

/// Why the sample's payload cannot have this format, as a clause for a message; empty if it fits.
std::string misfit(const Sample& sample, const TracepointFormat& format) {
  const auto type = sample.field("common_type");
  if (type && type->field().kind == TracepointField::Kind::integer && type->as_unsigned() != format.id()) {
    return "is of tracepoint " + std::to_string(type->as_unsigned()) + ", not " + std::to_string(format.id());
  }
  // ftrace's own events declare fixed arrays whose real length varies.
  if (format.system() == "ftrace") return {};
  const std::size_t size = sample.raw().size();
  std::size_t fixed_size = 0;
  bool is_fixed = true;
  for (const TracepointField& field : format.fields()) {
    if (!sample.field(field))
      return "has " + std::to_string(size) + " bytes, which do not hold the field " + field.name;
    fixed_size = std::max(fixed_size, std::size_t{field.offset} + field.size);
    is_fixed = is_fixed && field.location == TracepointField::Location::fixed;
  }
  // The compiler pads the struct to at most 8 bytes, and the kernel pads that and its 4-byte size again.
  if (!is_fixed || size <= (fixed_size + 7) / 8 * 8 + 4) return {};
  return "has " + std::to_string(size) + " bytes, where the format has " + std::to_string(fixed_size);
}

struct FormatLoan {
  std::string lender;
  std::uint64_t checked = 0;
  std::uint64_t unfit = 0;
  std::string first_misfit;
};

class Borrower {
 public:
  explicit Borrower(Input& input) : input_(input), catalog_(*input.catalog), kernel_(recorded_kernel(input)) {}

  void borrow_from(const Lender& lender) {
    Borrowing::Lender account{.path = lender.path, .agrees_in = check_same_boot(kernel_, lender.kernel, lender.path)};
    std::map<std::string, std::set<std::string>> names;
    for (const auto& [attr, name] : lender.events) names[key_of(attr)].insert(name);
    for (const Event& event : catalog_.stored_events()) {
      if (borrow_format(event, lender)) account.loans.push_back({event.index(), Item::format});
      const auto name = names.find(key_of(event.attr()));
      if (event.has_recorded_name() || name == names.end() || name->second.size() != 1) continue;
      catalog_.borrow_name(event.index(), *name->second.begin());
      account.loans.push_back({event.index(), Item::name});
    }
    catalog_.publish();
    result_.lenders.push_back(std::move(account));
  }

  Borrowing finish() {
    if (!loans_.empty()) check_payloads();
    for (const Event& event : catalog_.stored_events()) {
      if (lacks_format(event)) {
        const std::string id = std::to_string(event.attr().config());
        result_.missing.push_back({event.index(), Item::format, "no readable format has the ID " + id});
      } else if (!event.has_recorded_name() && event.tracepoint() == nullptr) {
        const char* const reason =
            input_.options.like.empty() ? "tracefs names only tracepoints" : "no single name goes with the same attr";
        result_.missing.push_back({event.index(), Item::name, reason});
      }
    }
    return std::move(result_);
  }

 private:
  bool borrow_format(const Event& event, const Lender& lender) {
    const std::uint64_t id = event.attr().config();
    if (!lacks_format(event) || !lender.formats.contains(id)) return false;
    const auto [first, end] = lender.formats.equal_range(id);
    const std::string name = full_name(*first->second);
    if (std::next(first) != end) {
      refuse(lender.path, name + " and " + full_name(*std::next(first)->second) + " have the same ID");
    }
    // An event's recorded name can be anything, but one with a colon is the tracepoint's.
    const bool names_tracepoint = event.has_recorded_name() && event.name().find(':') != std::string_view::npos;
    if (names_tracepoint && !event.name().starts_with(name)) {
      refuse(lender.path, "the ID of " + std::string(event.name()) + " is that of " + name + " there");
    }
    catalog_.borrow_format(first->second);
    loans_[id].lender = lender.path;
    return true;
  }

  /// Refuses a format that too many payloads do not fit. A few misfits may just be damage.
  void check_payloads() {
    constexpr std::uint64_t kPayloadsPerMisfit = 20;
    RecordStream stream(input_);
    for (Chunk chunk; stream.next(chunk);) {
      for (const Record& record : chunk.records) {
        const auto sample = record.as<Sample>();
        if (sample && !sample->raw().empty()) check_payload(*sample);
      }
    }
    for (const auto& [id, loan] : loans_) {
      if (loan.unfit * kPayloadsPerMisfit > loan.checked) refuse(loan.lender, loan.first_misfit);
      result_.payloads_checked += loan.checked;
      result_.payloads_unfit += loan.unfit;
    }
  }

  void check_payload(const Sample& sample) {
    const TracepointFormat* const format = sample.event().tracepoint();
    const auto found = format != nullptr ? loans_.find(format->id()) : loans_.end();
    if (found == loans_.end()) return;
    FormatLoan& loan = found->second;
    ++loan.checked;
    const std::string reason = misfit(sample, *format);
    if (reason.empty() || loan.unfit++ != 0) return;
    loan.first_misfit = "its " + full_name(*format) + " does not fit: the payload at offset " +
                        std::to_string(sample.record().offset()) + " " + reason;
  }

  [[noreturn]] static void refuse(const std::string& lender, const std::string& reason) {
    throw Error(ErrorCode::invalid_argument, "cannot borrow from " + lender + ": " + reason);
  }

  Input& input_;
  Catalog& catalog_;
  KernelIdentity kernel_;
  std::map<std::uint64_t, FormatLoan> loans_;
  Borrowing result_;
};

}  // namespace

Borrowing borrow(Input& input) {
  const OpenOptions& options = input.options;
  Borrower borrower(input);
  if (!options.like.empty()) borrower.borrow_from(Lender::recording(options.like, options));
  if (!options.tracefs.empty()) borrower.borrow_from(Lender::tracefs(options.tracefs));
  return borrower.finish();
}

}  // namespace perfmill::format
