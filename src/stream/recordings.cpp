#include "perfmill/recordings.hpp"

#include <filesystem>
#include <set>

#include "stream/batch_source.hpp"
#include "stream/duplicates.hpp"
#include "stream/runs.hpp"

namespace perfmill {
namespace {

std::string naming_path(const std::string& path, const Error& error) {
  const std::string text = error.what();
  return text.find(path) != std::string::npos ? text : path + ": " + text;
}

bool can_be_reopened(const std::string& path) {
  std::error_code absent;
  return std::filesystem::is_regular_file(path, absent) || std::filesystem::is_directory(path, absent);
}

/// Each piece lists the build ids of its own samples, and one that was repaired remembers its own doubt.
void add_piece_metadata(const stream::Surveyed& piece, std::set<std::string>& listed_paths, Metadata& metadata) {
  for (const BuildIdEntry& entry : piece.build_ids) {
    if (listed_paths.insert(entry.path).second) metadata.build_ids.push_back(entry);
  }
  if (piece.provenance && (!metadata.provenance || metadata.provenance->doubt.empty()))
    metadata.provenance = piece.provenance;
}

}  // namespace

struct Recordings::State {
  /// Throws Error if there is no recording at the path.
  void survey(const std::string& path, stream::Duplicates& duplicates) {
    if (const auto earlier = duplicates.by_identity(path)) {
      const std::string how = *earlier == path ? " is named twice" : " is the same file as " + *earlier;
      return left_out.push_back({path, true, path + how + ", and counts once"});
    }
    const Recording recording = Recording::open(path, options);
    stream::Surveyed one(path, recording);
    if (!can_be_reopened(path)) {
      one.stream = recording;
    } else if (const auto earlier = duplicates.by_content(path, one.files, one.events)) {
      return left_out.push_back({path, true, path + " is a copy of " + *earlier + ", and counts once"});
    }
    surveyed.push_back(std::move(one));
  }

  OpenOptions options;
  std::vector<stream::Surveyed> surveyed;
  std::vector<std::vector<std::size_t>> pieces;  ///< By run: indexes into `surveyed`.
  std::vector<Run> runs;
  std::vector<LeftOut> left_out;
};

Recordings Recordings::open(std::span<const std::string> paths, const OpenOptions& options) {
  if (paths.empty()) throw Error(ErrorCode::invalid_argument, "no recording is given");
  auto state = std::make_shared<State>();
  state->options = options;
  stream::Duplicates duplicates;
  std::optional<Error> first_error;
  for (const std::string& path : paths) {
    try {
      state->survey(path, duplicates);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::cancelled) throw;
      const std::string reason = naming_path(path, error);
      if (options.strict) throw Error(error.code(), reason, error.offset());
      if (!first_error) first_error.emplace(error.code(), "none of the recordings can be read: " + reason);
      state->left_out.push_back({path, false, reason});
    }
  }
  if (first_error && state->surveyed.empty()) throw Error(*first_error);

  state->pieces = stream::find_runs(state->surveyed, options);
  for (const std::vector<std::size_t>& pieces : state->pieces) {
    Run& run = state->runs.emplace_back(Run{.name = state->surveyed[pieces.front()].path});
    for (const std::size_t index : pieces) {
      const stream::Surveyed& piece = state->surveyed[index];
      run.files.insert(run.files.end(), piece.files.begin(), piece.files.end());
      if (run.host.empty()) run.host = piece.host;
    }
  }
  return Recordings(std::move(state));
}

Recordings::Recordings(const Recording& recording) : state_(std::make_shared<State>()) {
  const std::string& first = recording.files().front();
  const bool is_directory = recording.container() == Container::directory;
  stream::Surveyed& one =
      state_->surveyed.emplace_back(is_directory ? first.substr(0, first.rfind('/')) : first, recording);
  one.stream = recording;
  state_->pieces = {{0}};
  state_->runs.push_back({one.path,
                          one.files,
                          one.host,
                          {recording.damage().begin(), recording.damage().end()},
                          recording.records_read(),
                          recording.undecoded_trace()});
}

std::span<const Recordings::Run> Recordings::runs() const { return state_->runs; }
std::span<const Recordings::LeftOut> Recordings::left_out() const { return state_->left_out; }

Recording Recordings::open_run(std::size_t index) const {
  if (index >= state_->runs.size())
    throw Error(ErrorCode::invalid_argument, "there is no run " + std::to_string(index));
  const std::vector<std::size_t>& pieces = state_->pieces[index];
  const stream::Surveyed& first = state_->surveyed[pieces.front()];
  if (first.stream) return *first.stream;
  Recording recording = Recording::open(first.path, state_->options);
  if (pieces.size() == 1) return recording;

  detail::Pieces joined{state_->runs[index].files,
                        recording.metadata(),
                        {recording.damage().begin(), recording.damage().end()},
                        std::vector<std::uint64_t>(pieces.size())};
  joined.metadata.sample_times.reset();
  joined.metadata.build_ids.clear();
  std::set<std::string> listed_paths;
  for (const std::size_t piece : pieces) add_piece_metadata(state_->surveyed[piece], listed_paths, joined.metadata);
  recording.state_->pieces = std::move(joined);
  return recording;
}

void Recordings::for_each(const std::function<void(const Recording&, const Run&)>& visit) const {
  for (std::size_t index = 0; Run & run : state_->runs) {
    try {
      const Recording recording = open_run(index++);
      run.undecoded_trace = recording.undecoded_trace();
      visit(recording, run);
      // A visit that reads nothing must not undo what a pass has found.
      if (recording.records_read() < run.records_read) continue;
      run.damage.assign(recording.damage().begin(), recording.damage().end());
      run.records_read = recording.records_read();
      run.undecoded_trace = recording.undecoded_trace();
    } catch (const Error& error) {
      if (state_->runs.size() == 1 || error.code() == ErrorCode::cancelled) throw;
      throw Error(error.code(), naming_path(run.name, error), error.offset());
    }
  }
}

}  // namespace perfmill
