#include "perfmill/recording.hpp"

#include <fcntl.h>

#include <algorithm>
#include <numeric>

#include "format/names/name_table.hpp"
#include "format/salvage/borrowing.hpp"
#include "stream/batch_source.hpp"
#include "stream/selector.hpp"

namespace perfmill {
namespace {

using State = std::shared_ptr<detail::RecordingState>;

template <class Open>
State open_state(const OpenOptions& options, Open open) {
  check_itrace(options.itrace);
  auto state = std::make_shared<detail::RecordingState>();
  const bool borrows = !options.like.empty() || !options.tracefs.empty();
  state->input.options = options;
  if (options.strict) state->input.damage.make_strict();
  state->input.options.spool |= borrows;
  open(state->input);
  state->input.catalog->publish();
  state->first_pass = std::make_unique<format::RecordStream>(state->input);
  state->first_pass->read_preamble();
  format::check_buffer_files(state->input);
  state->first_pass->set_up_trace();
  if (borrows) {
    state->first_pass.reset();
    state->borrowing = format::borrow(state->input);
  }
  return state;
}

/// The last stage: it keeps the input alive for the others, and the events for each batch.
class Keeper : public detail::BatchSource {
 public:
  Keeper(State state, std::unique_ptr<BatchSource> source) : state_(std::move(state)), source_(std::move(source)) {}

  bool fill(Records& records, Owners& owners) override {
    if (!source_->fill(records, owners)) return false;
    owners.push_back(state_->input.catalog);
    return true;
  }
  std::uint64_t late_records() const override { return source_->late_records(); }
  std::optional<Mismatch> mismatch() const override { return source_->mismatch(); }

 private:
  State state_;
  std::unique_ptr<BatchSource> source_;
};

}  // namespace

State stream::open_file(const std::string& path, const OpenOptions& options) {
  return open_state(options, [&](format::Input& input) { format::open_path(input, path); });
}

std::unique_ptr<detail::BatchSource> stream::ordered(detail::RecordingState& state, const ReadOptions& options) {
  return options.order == Order::file ? in_file_order(state) : sorted(state, options);
}

Recording Recording::open(const std::string& path, const OpenOptions& options) {
  return Recording(stream::open_file(path, options));
}

Recording Recording::open_descriptor(int descriptor, const OpenOptions& options) {
  io::File file(::fcntl(descriptor, F_DUPFD_CLOEXEC, 0), "the input");
  if (!file.is_open()) io::throw_errno("read", file.name());
  return open_source(io::from_file(std::move(file), options.cancel), options);
}

Recording Recording::open_memory(Bytes memory, const OpenOptions& options) {
  return open_source(io::from_memory(memory), options);
}

Recording Recording::open_source(std::unique_ptr<ByteSource> source, const OpenOptions& options) {
  if (!source) throw Error(ErrorCode::invalid_argument, "the byte source is null");
  return Recording(
      open_state(options, [&](format::Input& input) { format::open_source(input, std::move(source), ""); }));
}

Container Recording::container() const { return state_->input.container; }
Packing Recording::packing() const { return state_->input.packing; }
std::span<const std::string> Recording::files() const {
  return state_->pieces ? state_->pieces->paths : state_->input.paths;
}
std::span<const Event> Recording::events() const { return state_->input.catalog->events(); }
std::optional<AuxtraceKind> Recording::undecoded_trace() const {
  return state_->input.spe ? std::nullopt : state_->input.trace;
}
const Metadata& Recording::metadata() const {
  return state_->pieces ? state_->pieces->metadata : state_->input.catalog->metadata();
}
const Borrowing& Recording::borrowing() const { return state_->borrowing; }
bool Recording::can_be_reread() const { return state_->input.can_seek(); }
std::span<const Damage> Recording::damage() const {
  return state_->pieces ? state_->pieces->damage : state_->input.damage.entries();
}
std::uint64_t Recording::records_read() const {
  if (!state_->pieces) return state_->input.records_read;
  return std::reduce(state_->pieces->records_read.begin(), state_->pieces->records_read.end());
}

std::endian Recording::byte_order() const {
  return detail::is_big_endian(state_->input.catalog->swapped()) ? std::endian::big : std::endian::little;
}

std::optional<Event> Recording::find_event(std::string_view name) const {
  const stream::EventName wanted(name, events());
  const auto found = std::ranges::find_if(events(), [&](const Event& event) { return wanted.matches(event); });
  return found != events().end() ? std::optional(*found) : std::nullopt;
}

Reader Recording::records(const ReadOptions& options) const {
  ReadOptions chosen = options;
  // A counter's advance depends on the order of its samples, which causal order leaves open.
  if (options.expand_samples && options.order == Order::causal &&
      std::ranges::any_of(events(), stream::needs_expansion)) {
    chosen.order = Order::time;
  }
  stream::Selector selector(options.selection, *this);
  if (chosen.order == Order::file) selector.learn_names(*this);

  auto source = state_->pieces ? stream::all_pieces(*state_, chosen) : stream::ordered(*state_, chosen);
  if (options.expand_samples) source = stream::expanded(std::move(source), state_->input, options.memory_budget);
  if (options.expand_samples && state_->input.spe)
    source = stream::with_spe_samples(std::move(source), *state_, options);
  if (!options.selection.is_everything()) source = stream::selected(std::move(source), std::move(selector));
  return Reader(std::make_unique<Keeper>(state_, std::move(source)));
}

std::string_view name_of(Order value) { return format::name_in_sequence(value, {"file", "causal", "time"}); }

Reader::Reader(std::unique_ptr<detail::BatchSource> source) : source_(std::move(source)) {}
Reader::Reader(Reader&&) noexcept = default;
Reader& Reader::operator=(Reader&&) noexcept = default;
Reader::~Reader() = default;

bool Reader::next(Batch& batch) { return source_->next(batch); }
std::uint64_t Reader::late_records() const { return source_->late_records(); }
std::optional<Mismatch> Reader::mismatch() const { return source_->mismatch(); }

std::span<const Record> Reader::advance() { return next(current_) ? current_.records() : std::span<const Record>(); }

}  // namespace perfmill
