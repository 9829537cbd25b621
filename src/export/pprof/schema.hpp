#pragma once

#include <cstdint>
#include <protozero/pbf_builder.hpp>
#include <string>
#include <string_view>
#include <unordered_map>

#include "perfmill/profile.hpp"

// The field numbers of pprof's profile.proto, and what its messages refer to each other by.
namespace perfmill::exporting::pprof {

enum class Top : protozero::pbf_tag_type {
  sample_type = 1,
  sample = 2,
  mapping = 3,
  location = 4,
  function = 5,
  string_table = 6,
  duration_nanos = 10,
  comment = 13,
  default_sample_type = 14,
};
enum class ValueType : protozero::pbf_tag_type { type = 1, unit };
enum class Sample : protozero::pbf_tag_type { location_id = 1, value, label };
enum class Label : protozero::pbf_tag_type { key = 1, str, num, num_unit };
enum class Mapping : protozero::pbf_tag_type {
  id = 1,
  memory_start,
  memory_limit,
  file_offset,
  filename,
  build_id,
  has_functions,
  has_filenames,
  has_line_numbers,
  has_inline_frames,
};
enum class Location : protozero::pbf_tag_type { id = 1, mapping_id, address, line };
enum class Line : protozero::pbf_tag_type { function_id = 1, line };
enum class Function : protozero::pbf_tag_type { id = 1, name, system_name, filename, start_line };

template <class Message>
using Builder = protozero::pbf_builder<Message>;

/// 0 is no id.
constexpr std::uint64_t id_of(Profile::Index index) { return std::uint64_t{index} + 1; }

class StringTable {
 public:
  StringTable() { index_of(""); }

  /// Protocol buffers want UTF-8, so the text is made printable.
  std::uint64_t index_of(std::string_view text) {
    const auto [known, is_new] = indexes_.try_emplace(printable(text), indexes_.size());
    if (is_new) Builder<Top>(encoded_).add_string(Top::string_table, known->first);
    return known->second;
  }
  const std::string& encoded() const { return encoded_; }

 private:
  std::unordered_map<std::string, std::uint64_t> indexes_;
  std::string encoded_;
};

/// Appends a mapping for each binary, a location for each site, and their functions.
void append_code(std::string& out, const Profile& profile, StringTable& strings);

}  // namespace perfmill::exporting::pprof
