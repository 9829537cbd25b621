#include "export/arrow/definition.hpp"

// The fields of a sample that are lists or structures.
namespace perfmill::arrow {
namespace {

using Kind = Field::Kind;
using U64 = std::uint64_t;

void add_words(Words words, Column& list) {
  auto* out = list.child().extend<U64>(words.size());
  for (const U64 word : words) *out++ = word;
  list.end_list();
}

/// `add` makes the row of a sample that has the field.
Definition recorded_column(Field field, SampleField recorded, void (*add)(const Sample&, Column&)) {
  return {std::move(field), [recorded, add](const Rows& rows, Column& column) {
            for (const Row& row : rows.rows) {
              const Sample sample = row.sample();
              sample.format().has(recorded) ? add(sample, column) : column.add_null();
            }
          }};
}

Field branch_field() {
  return {.name = "branches",
          .kind = Kind::structure,
          .children = {Field::number<U64>("from"),
                       Field::number<U64>("to"),
                       Field::number<bool>("mispredicted"),
                       Field::number<bool>("in_transaction"),
                       Field::number<bool>("aborted"),
                       Field::number<bool>("not_taken"),
                       Field::number<std::uint16_t>("cycles"),
                       {"type", Kind::name},
                       {"speculation", Kind::name},
                       {"privilege", Kind::name},
                       Field::number<U64>("counters")}};
}

/// Hardware that cannot tell something leaves it 0.
template <class Enum>
Name name_if_told(Enum value, NameCache& cache) {
  return value != Enum::unknown ? cache.get(value) : Name::null;
}

void add_branches(const Rows& rows, Column& list) {
  NameCache types(rows.names);
  NameCache speculations(rows.names);
  NameCache privileges(rows.names);
  Column& item = list.child();
  for (const Row& row : rows.rows) {
    const Sample sample = row.sample();
    if (!sample.format().has(SampleField::branch_stack)) list.mark_null(list.size());
    for (const Branch branch : sample.branches()) {
      Column* member = &item.child();
      const auto add = [&member](auto value) { (member++)->add(value); };
      add(branch.from());
      add(branch.to());
      add(when(branch.mispredicted() || branch.predicted(), branch.mispredicted()));
      add(branch.in_transaction());
      add(branch.aborted());
      add(branch.not_taken());
      add(when(branch.cycles() != 0, branch.cycles()));
      add(name_if_told(branch.type(), types));
      add(name_if_told(branch.speculation(), speculations));
      add(name_if_told(branch.privilege(), privileges));
      add(branch.counters());
      item.end_structures();
    }
    list.end_list();
  }
}

Field counter_field() {
  return {.name = "counters",
          .kind = Kind::structure,
          .children = {Field::number<U64>("value"), Field::number<U64>("id"), Field::number<U64>("lost")}};
}

void add_counters(const Sample& sample, Column& list) {
  Column& item = list.child();
  for (const CounterValue counter : sample.counters()) {
    item.child(0).add(counter.value);
    item.child(1).add(counter.id);
    item.child(2).add(counter.lost);
    item.end_structures();
  }
  list.end_list();
}

Definition registers_column(std::string name, std::optional<Registers> (Sample::*get)() const) {
  Field field{.name = std::move(name),
              .kind = Kind::structure,
              .children = {{"abi", Kind::name}, Field::number<U64>("mask"), Field::number<U64>("values").listed()}};
  return {std::move(field), [get](const Rows& rows, Column& column) {
            NameCache abis(rows.names);
            for (const Row& row : rows.rows) {
              const std::optional<Registers> registers = (row.sample().*get)();
              if (!registers) {
                column.add_null();
                continue;
              }
              column.child(0).add(abis.get(registers->abi));
              column.child(1).add(registers->mask);
              add_words(registers->values, column.child(2));
              column.end_structures();
            }
          }};
}

}  // namespace

void add_nested_columns(Definitions& columns) {
  const auto add_callchain = [](const Sample& sample, Column& list) { add_words(sample.callchain(), list); };
  columns.push_back(recorded_column(Field::number<U64>("callchain").listed(), SampleField::callchain, add_callchain));
  columns.push_back(registers_column("user_registers", &Sample::user_registers));
  columns.push_back(registers_column("interrupt_registers", &Sample::interrupt_registers));
  columns.push_back(recorded_column(counter_field().listed(), SampleField::read, add_counters));
  columns.push_back({branch_field().listed(), add_branches});
}

}  // namespace perfmill::arrow
