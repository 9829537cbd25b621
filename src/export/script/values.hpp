#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "export/text/text.hpp"
#include "perfmill/metadata.hpp"
#include "perfmill/record.hpp"
#include "perfmill/sample.hpp"

// How perf spells the values of a sample that are more than a number.
namespace perfmill::script {

using exporting::Text;

std::string upper_case(std::string_view name);

void add_data_source(DataSource source, Text& out);
/// What follows a branch's two addresses.
void add_branch_flags(const Branch& branch, Text& out);
/// What kind of branch a sample is, which only a hardware trace tells.
void add_sample_flags(const Record& sample, Text& out);
void add_page_size(std::uint64_t size, Text& out);
void add_bpf_output(Bytes data, Text& out);

/// By perf's register number, for the architecture of the recording.
std::vector<std::string> register_names(const Metadata& metadata);
void add_registers(const Registers& registers, const std::vector<std::string>& names, Text& out);

}  // namespace perfmill::script
