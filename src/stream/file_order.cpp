#include "stream/batch_source.hpp"

namespace perfmill::stream {
namespace {

class FileOrder : public BatchSource {
 public:
  explicit FileOrder(detail::RecordingState& state) : pass_(start_pass(state)) {}

  bool fill(Records& records, Owners& owners) override {
    format::Chunk chunk{std::move(records)};
    const bool has_more = pass_->next(chunk);
    records = std::move(chunk.records);
    owners.push_back(std::move(chunk.owner));
    return has_more;
  }

 private:
  std::unique_ptr<format::RecordStream> pass_;
};

}  // namespace

std::unique_ptr<format::RecordStream> start_pass(detail::RecordingState& state) {
  if (state.first_pass) return std::move(state.first_pass);
  if (!state.input.can_seek()) {
    throw Error(ErrorCode::unsupported, "the recording comes from a pipe, and can be read only once");
  }
  return std::make_unique<format::RecordStream>(state.input);
}

std::unique_ptr<BatchSource> in_file_order(detail::RecordingState& state) { return std::make_unique<FileOrder>(state); }

}  // namespace perfmill::stream
