#include "perfmill/output_file.hpp"

#include <optional>

#include "io/atomic_file.hpp"
#include "rewrite/input_guard.hpp"

namespace perfmill {

struct OutputFile::Target {
  io::File stream;
  std::optional<io::AtomicFile> file;
};

OutputFile::OutputFile(const std::string& path, const OutputFileOptions& options)
    : target_(std::make_unique<Target>()) {
  for (const Recording& source : options.sources) rewrite::refuse_to_overwrite(source, path);
  if (options.recordings) rewrite::refuse_to_overwrite(*options.recordings, path);
  if (options.symbols) rewrite::refuse_to_overwrite(*options.symbols, path);
  target_->stream = io::open_stream(path);
  if (!target_->stream.is_open()) target_->file.emplace(path, options.replace, OpenOptions().temp_directory);
}

OutputFile::~OutputFile() = default;

Output OutputFile::output() const {
  const io::File& file = target_->file ? target_->file->draft() : target_->stream;
  return [&file](std::string_view text) { file.write(std::as_bytes(std::span(text))); };
}

void OutputFile::finish() {
  if (target_->file) target_->file->publish(nullptr);
}

}  // namespace perfmill
