#include "export/arrow/definition.hpp"

// The tables that are not made of samples.
namespace perfmill::arrow {
namespace {

Definitions all_by_default(Definitions columns) {
  for (Definition& column : columns) column.is_default = true;
  return columns;
}

/// What perf makes up for the tasks that were there before it has no real time.
std::optional<std::uint64_t> real_time(const Row& row) {
  return row.record->is_synthesized() ? std::nullopt : row.record->time();
}

template <class Get>
Definition loss_column(std::string name, Get get) {
  using Value = typename decltype(std::optional(get(CpuLoss(), LossSpan())))::value_type;
  return {Field::number<Value>(std::move(name)), [get](const Rows& rows, Column& column) {
            for (const CpuLoss& cpu : rows.loss->cpus) {
              for (const LossSpan& span : cpu.spans) column.add(get(cpu, span));
              if (cpu.at_end != 0) column.add(get(cpu, LossSpan{.count = cpu.at_end}));
            }
          }};
}

template <class T>
Definition identity_column(std::string name, T FileIdentity::*member) {
  return number_column(std::move(name), [member](const Row& row) {
    const std::optional<FileIdentity> identity = Mmap(*row.record).file_identity();
    return identity ? std::optional((*identity).*member) : std::nullopt;
  });
}

Definition protection_column(std::string name, Protection wanted) {
  return number_column(std::move(name), [wanted](const Row& row) {
    const std::optional<Flags<Protection>> protection = Mmap(*row.record).protection();
    return protection ? std::optional(protection->has(wanted)) : std::nullopt;
  });
}

std::string_view change_of(const Row& row) {
  if (const auto comm = row.record->as<Comm>()) return comm->is_exec() ? "exec" : "comm";
  return Fork::accepts(*row.record) ? "fork" : "exit";
}

/// The member of a FORK or EXIT record.
template <class Get>
auto of_task(const Row& row, Get get) {
  if (const auto fork = row.record->as<Fork>()) return std::optional(get(*fork));
  if (const auto exit = row.record->as<Exit>()) return std::optional(get(*exit));
  return decltype(std::optional(get(Fork(*row.record))))();
}

/// FORK and EXIT have a time even where records have no trailer.
std::optional<std::uint64_t> task_time(const Row& row) {
  if (row.record->time()) return real_time(row);
  const auto time = of_task(row, [](const auto& task) { return task.time(); });
  return time != 0U ? time : std::nullopt;
}

std::int32_t task_pid(const Row& row) {
  return of_task(row, [](const auto& task) { return task.pid(); }).value_or(Comm(*row.record).pid());
}

std::int32_t task_tid(const Row& row) {
  return of_task(row, [](const auto& task) { return task.tid(); }).value_or(Comm(*row.record).tid());
}

std::optional<std::int32_t> parent_pid(const Row& row) {
  return of_task(row, [](const auto& task) { return task.parent_pid(); });
}

std::optional<std::int32_t> parent_tid(const Row& row) {
  return of_task(row, [](const auto& task) { return task.parent_tid(); });
}

std::optional<bool> is_preempted(const Row& row) {
  const Switch change(*row.record);
  return when(change.is_out(), change.is_preempted());
}

}  // namespace

Definitions loss_columns() {
  return all_by_default({
      loss_column("cpu", [](const CpuLoss& cpu, const LossSpan& /*span*/) { return cpu.cpu; }),
      loss_column("start_time", [](const CpuLoss& /*cpu*/, const LossSpan& span) { return span.begin; }),
      loss_column("end_time", [](const CpuLoss& /*cpu*/, const LossSpan& span) { return span.end; }),
      loss_column("lost", [](const CpuLoss& /*cpu*/, const LossSpan& span) { return span.count; }),
  });
}

Definitions mapping_columns() {
  Definitions columns{
      number_column("time", real_time),
      number_column("pid", Of<&Mmap::pid>()),
      number_column("tid", Of<&Mmap::tid>()),
      comm_column(),
      cpu_mode_column(),
      number_column("start", Of<&Mmap::start>()),
      number_column("length", Of<&Mmap::length>()),
      number_column("file_offset", Of<&Mmap::file_offset>()),
      protection_column("readable", Protection::read),
      protection_column("writable", Protection::write),
      number_column("executable", [](const Row& row) { return !Mmap(*row.record).is_data(); }),
      number_column("flags", Of<&Mmap::map_flags>()),
      identity_column("major", &FileIdentity::major),
      identity_column("minor", &FileIdentity::minor),
      identity_column("inode", &FileIdentity::inode),
      name_column("path", Of<&Mmap::path>()),
  };
  add_binary_columns(columns, [](const Row& row) {
    const Mmap mmap(*row.record);
    return when(mmap.length() != 0, mmap.start());
  });
  return all_by_default(std::move(columns));
}

Definitions thread_columns() {
  return all_by_default({
      number_column("time", task_time),
      name_column("change", change_of),
      number_column("pid", task_pid),
      number_column("tid", task_tid),
      number_column("parent_pid", parent_pid),
      number_column("parent_tid", parent_tid),
      comm_column(),
      process_column(),
  });
}

Definitions switch_columns() {
  return all_by_default({
      number_column("time", Of<&Record::time>()),
      number_column("pid", Of<&Record::pid>()),
      number_column("tid", Of<&Record::tid>()),
      number_column("cpu", Of<&Record::cpu>()),
      comm_column(),
      number_column("is_out", Of<&Switch::is_out>()),
      number_column("preempted", is_preempted),
      number_column("other_pid", Of<&Switch::other_pid>()),
      number_column("other_tid", Of<&Switch::other_tid>()),
  });
}

}  // namespace perfmill::arrow
