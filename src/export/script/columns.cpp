#include "export/script/columns.hpp"

#include <ctime>
#include <utility>

namespace perfmill::script {
namespace {

constexpr std::size_t kIdWidth = 7;

void add_comm(const ThreadState& thread, std::size_t width, Text& out) {
  if (thread.name) {
    out.add_foreign(*thread.name, width);
  } else {
    out.add_right(":" + std::to_string(thread.tid), width);
  }
  out.add(' ');
}

void add_ids(Fields fields, const Origin& origin, Text& out) {
  out.add_signed(fields.has(Field::pid) ? origin.pid : origin.tid, kIdWidth);
  if (fields.has(Field::pid) && fields.has(Field::tid)) {
    out.add('/');
    const std::size_t start = out.size();
    out.add_signed(origin.tid);
    out.pad_right(start, kIdWidth);
  }
  out.add(' ');
}

void add_cpu(std::int64_t cpu, Text& out) {
  out.add('[');
  if (cpu < 0) {
    out.add('-');
    out.add_decimal(static_cast<std::uint64_t>(-cpu), 2, '0');
  } else {
    out.add_decimal(static_cast<std::uint64_t>(cpu), 3, '0');
  }
  out.add("] ");
}

void add_misc(const Record& record, Text& out) {
  const std::size_t start = out.size();
  // perf takes the CPU mode, which is a number, for a set of bits.
  constexpr std::array<std::string_view, 8> kModes{"", "K", "U", "KUH", "G", "KGg", "UG", "KUHGg"};
  if (!frame_of(record).has(detail::RecordFrame::kDecoded))
    out.add(kModes[static_cast<std::size_t>(record.cpu_mode())]);
  if (const auto mmap = record.as<Mmap>(); mmap && mmap->is_data()) out.add('M');
  if (const auto comm = record.as<Comm>(); comm && comm->is_exec()) out.add('E');
  if (const auto change = record.as<Switch>(); change && change->is_out()) out.add(change->is_preempted() ? "Sp" : "S");
  out.add(' ');
  out.pad_right(start, 6);
}

}  // namespace

std::string local_time(std::int64_t seconds, const char* format) {
  const auto time = static_cast<std::time_t>(seconds);
  std::tm parts{};
  std::array<char, 64> text{};
  if (::localtime_r(&time, &parts) == nullptr) return "";
  return {text.data(), std::strftime(text.data(), text.size(), format, &parts)};
}

void Columns::add(const Plan& plan, const Record& record, const Origin& origin, const ThreadState& thread, Text& out) {
  if (!frame_of(record).has(detail::RecordFrame::kDecoded) || options_.time != ScriptTime::clock)
    return add_anew(plan, record, origin, thread, out);
  // One operation in a hardware trace makes several samples in a row.
  const auto key = std::tie(plan.fields, plan.comm_width, plan.has_wall_clock, origin, thread.tid, thread.name);
  if (last_key_ == key) return out.add(last_text_);
  const std::size_t start = out.size();
  add_anew(plan, record, origin, thread, out);
  last_key_ = key;
  last_text_ = out.view().substr(start);
}

void Columns::add_anew(const Plan& plan, const Record& record, const Origin& origin, const ThreadState& thread,
                       Text& out) {
  const Fields fields = plan.fields;
  if (fields.has(Field::comm)) add_comm(thread, plan.comm_width, out);
  if (fields.has_any({Field::pid, Field::tid})) add_ids(fields, origin, out);
  if (fields.has(Field::cpu)) add_cpu(origin.cpu, out);
  if (fields.has(Field::misc)) add_misc(record, out);
  if (fields.has(Field::tod)) {
    if (plan.has_wall_clock) {
      add_time_of_day(origin.time, out);
    } else {
      out.add("disabled ");
    }
  }
  if (fields.has(Field::time)) add_time(origin.time, out);
}

void Columns::add_time(std::uint64_t time, Text& out) {
  if (options_.time != ScriptTime::clock) {
    // The records that perf makes up have time 0, which is no base.
    if (time_base_ == 0) time_base_ = time;
    time -= options_.time == ScriptTime::previous_line ? std::exchange(time_base_, time) : time_base_;
  }
  out.add_decimal(time / kSecond, 5);
  add_fraction(time, out);
  out.add(": ");
}

void Columns::add_time_of_day(std::uint64_t time, Text& out) {
  const ClockData clock = clock_.value_or(ClockData());
  const std::uint64_t wall = clock.wall_ns + (time - clock.clock_ns);
  if (std::exchange(dated_second_, wall / kSecond) != wall / kSecond) {
    date_ = local_time(static_cast<std::int64_t>(wall / kSecond), "%F %T");
  }
  out.add(date_);
  add_fraction(wall, out);
  out.add(' ');
}

void Columns::add_fraction(std::uint64_t time, Text& out) const {
  out.add('.');
  if (options_.nanoseconds) {
    out.add_decimal(time % kSecond, 9, '0');
  } else {
    out.add_decimal(time % kSecond / 1000, 6, '0');
  }
}

}  // namespace perfmill::script
