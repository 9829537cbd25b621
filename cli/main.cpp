#include <new>

#include "commands.hpp"
#include "console.hpp"
#include "session.hpp"
#include "signals.hpp"

namespace perfmill::cli {
namespace {

Status run(int argc, const char* const* argv) {
  try {
    Commands commands;
    for (const auto make : {info_command, stats_command, doctor_command, dump_command, script_command, report_command,
                            diff_command, flamegraph_command, convert_command, repair_command, filter_command}) {
      commands.push_back(make());
    }
    Session session;
    if (Command* const command = parse_command_line(argc, argv, commands, session)) command->run(session);
    return session.finish();
  } catch (const UsageError& error) {
    note(std::string(error.what()) + " (see --help)");
    return Status::usage;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::cancelled) note(error.what());
  } catch (const std::bad_alloc&) {
    note("out of memory");
  } catch (const std::exception& error) {
    note(error.what());
  }
  return Status::failed;
}

}  // namespace
}  // namespace perfmill::cli

int main(int argc, char** argv) {
  using perfmill::cli::Status;
  perfmill::cli::catch_signals();
  const Status status = perfmill::cli::run(argc, argv);
  if (status == Status::failed) perfmill::cli::end_by_caught_signal();
  return static_cast<int>(status);
}
