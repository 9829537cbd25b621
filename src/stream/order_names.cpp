#include "format/names/name_table.hpp"
#include "perfmill/reader.hpp"

namespace perfmill {

std::string_view name_of(Order value) { return format::name_in_sequence(value, {"file", "causal", "time"}); }

}  // namespace perfmill
