#include "export/ctf/raw/members.hpp"

#include <algorithm>

namespace perfmill::ctf::raw {

std::string Members::bitfield(unsigned bits) { return "integer { size = " + std::to_string(bits) + "; align = 1; }"; }

Members::Length Members::add(std::string type, std::string name) {
  members_.push_back({.type = std::move(type), .name = std::move(name)});
  return members_.size() - 1;
}

Members::Length Members::hoist(std::size_t bytes, std::string name, Notation notation) {
  const Length length = number(bytes, std::move(name), notation);
  members_.back().is_hoisted = true;
  return length;
}

void Members::array(std::string type, std::string name, std::size_t count) {
  members_.push_back({.type = std::move(type), .name = std::move(name), .count = count});
}

void Members::sequence(std::string type, std::string name, Length length) {
  members_.push_back({.type = std::move(type), .name = std::move(name), .length = length});
}

void Members::measured(std::string type, const std::string& name, std::size_t length_bytes) {
  sequence(std::move(type), name, hoist(length_bytes, (name.starts_with("perf_") ? name : "perf_" + name) + "_size"));
}

void Members::split(std::initializer_list<Part> parts) {
  for (const Part& part : parts) add(bitfield(part.bits), part.name);
  if (byte_order_ == std::endian::big) std::reverse(members_.end() - std::ssize(parts), members_.end());
}

void Members::record_header(bool is_sample) {
  number(4, "perf_type");
  if (is_sample) {
    split({{"perf_cpu_mode", 3}, {"perf_misc_3", 11}, {"perf_exact_ip", 1}, {"perf_misc_15", 1}});
  } else {
    number(2, "perf_misc", Notation::hex);
  }
  number(2, "perf_size");
}

std::string Members::text() const {
  FieldList fields;
  std::vector<std::string> identifiers(members_.size());
  for (const bool hoisted : {true, false}) {
    for (std::size_t index = 0; index < members_.size(); ++index) {
      const Member& member = members_[index];
      if (member.is_hoisted != hoisted) continue;
      if (member.count) {
        fields.add_array(member.type, member.name, *member.count);
      } else if (member.length) {
        fields.add_counted(member.type, member.name, identifiers[*member.length]);
      } else {
        identifiers[index] = fields.add_count(member.type, member.name);
      }
    }
  }
  return fields.text();
}

}  // namespace perfmill::ctf::raw
