#pragma once

#include <memory>

#include "command.hpp"

namespace perfmill::cli {

std::unique_ptr<Command> info_command();
std::unique_ptr<Command> stats_command();
std::unique_ptr<Command> doctor_command();
std::unique_ptr<Command> dump_command();
std::unique_ptr<Command> script_command();
std::unique_ptr<Command> report_command();
std::unique_ptr<Command> annotate_command();
std::unique_ptr<Command> diff_command();
std::unique_ptr<Command> flamegraph_command();
std::unique_ptr<Command> convert_command();
std::unique_ptr<Command> repair_command();
std::unique_ptr<Command> filter_command();
std::unique_ptr<Command> latency_command();
std::unique_ptr<Command> pack_command();

}  // namespace perfmill::cli
