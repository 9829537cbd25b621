#include <new>

#include "command_line.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "progress.hpp"
#include "session.hpp"
#include "signals.hpp"

namespace perfmill::cli {
namespace {

Status run(std::span<const char* const> arguments) {
  try {
    Commands commands;
    for (const auto make : {info_command, stats_command, doctor_command, dump_command, script_command, report_command,
                            diff_command, flamegraph_command, convert_command, repair_command, filter_command}) {
      commands.push_back(make());
    }
    Session session;
    if (Command* const command = parse_command_line(arguments, commands, session)) command->run(session);
    return session.finish();
  } catch (const UsageError& error) {
    complain(std::string(error.what()) + " (see --help)");
    return Status::usage;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::cancelled) complain(error.what());
  } catch (const std::bad_alloc&) {
    complain("out of memory");
  } catch (const std::exception& error) {
    complain(error.what());
  }
  return Status::failed;
}

}  // namespace
}  // namespace perfmill::cli

int main(int argc, char** argv) {
  using perfmill::cli::Status;
  perfmill::cli::catch_signals();
  const Status status = perfmill::cli::run({argv + (argc > 0 ? 1 : 0), argv + argc});
  perfmill::cli::ProgressLine::get().end();
  if (status == Status::failed) perfmill::cli::end_by_caught_signal();
  return static_cast<int>(status);
}
