#include "export/arrow/definition.hpp"

namespace perfmill::arrow {
namespace {

/// A part of a field that may not have been recorded.
template <auto Member, class Get>
Definition part_column(std::string name, Get get) {
  return number_column(std::move(name), [get](const Row& row) {
    const auto whole = Of<Member>()(row);
    return whole ? std::optional(std::invoke(get, *whole)) : std::nullopt;
  });
}

Definition bytes_column(std::string name, SampleField field, Bytes (*get)(const Sample&)) {
  return {{std::move(name), Field::Kind::binary}, [field, get](const Rows& rows, Column& column) {
            for (const Row& row : rows.rows) {
              const Sample sample = row.sample();
              sample.format().has(field) ? column.add_bytes(get(sample)) : column.add_null();
            }
          }};
}

std::optional<bool> exact_ip(const Row& row) { return when(row.sample().ip().has_value(), row.sample().is_exact_ip()); }
std::optional<std::uint64_t> time_enabled(const Row& row) { return row.sample().counters().time_enabled(); }
std::optional<std::uint64_t> time_running(const Row& row) { return row.sample().counters().time_running(); }

std::optional<std::int64_t> branch_index(const Row& row) {
  const std::optional<std::uint64_t> index = row.sample().branches().hardware_index();
  return index ? std::optional(static_cast<std::int64_t>(*index)) : std::nullopt;
}

}  // namespace

Definitions sample_columns() {
  Definitions columns{
      number_column("time", Of<&Sample::time>()).by_default(),
      name_column("event", [](const Row& row) { return row.sample().event().name(); }).by_default(),
      number_column("pid", Of<&Sample::pid>()).by_default(),
      number_column("tid", Of<&Sample::tid>()).by_default(),
      number_column("cpu", Of<&Sample::cpu>()).by_default(),
      comm_column().by_default(),
      process_column(),
      number_column("period", Of<&Sample::period>()).by_default(),
      cpu_mode_column(),
      number_column("ip", Of<&Sample::ip>()).by_default(),
      number_column("exact_ip", exact_ip),
  };
  add_binary_columns(columns, [](const Row& row) { return row.sample().ip(); });
  add_symbol_columns(columns);
  add_nested_columns(columns);
  columns.insert(columns.end(),
                 {
                     number_column("branch_index", branch_index),
                     number_column("time_enabled", time_enabled),
                     number_column("time_running", time_running),
                     number_column("addr", Of<&Sample::addr>()),
                     number_column("phys_addr", Of<&Sample::phys_addr>()),
                     number_column("data_page_size", Of<&Sample::data_page_size>()),
                     number_column("code_page_size", Of<&Sample::code_page_size>()),
                     number_column("id", Of<&Sample::id>()),
                     number_column("stream_id", Of<&Sample::stream_id>()),
                     number_column("cgroup", Of<&Sample::cgroup>()),
                     part_column<&Sample::weight>("weight", &Weight::value),
                     part_column<&Sample::weight>("instruction_latency", &Weight::instruction_latency),
                     part_column<&Sample::weight>("third_weight", &Weight::third),
                     part_column<&Sample::data_source>("data_src", &DataSource::word),
                     part_column<&Sample::transaction>("transaction", &Transaction::word),
                     bytes_column("raw", SampleField::raw, [](const Sample& sample) { return sample.raw(); }),
                     bytes_column("aux", SampleField::aux, [](const Sample& sample) { return sample.aux(); }),
                     bytes_column("user_stack", SampleField::stack_user,
                                  [](const Sample& sample) { return sample.user_stack().value_or(UserStack()).bytes; })
                         .needing(Need::stack_dumps),
                 });
  return columns;
}

}  // namespace perfmill::arrow
