#pragma once

#include <string_view>

// What a function's name tells about the stack around it.
namespace perfmill::symbols {

/// A fiber begins here. Its first frame pointer is left over from the code that made it.
bool starts_fiber(std::string_view function);
/// A fiber, goroutine or scheduler stack begins here: what lies above it is no caller.
bool starts_stack(std::string_view function);
/// No function of the program's own is missing from a stack that has come this far.
bool starts_thread(std::string_view function);
/// It is entered from anywhere, so the next address of the stack is an interrupted instruction, not a return address.
bool is_interrupt_entry(std::string_view function, bool is_kernel);
/// It is returned to without having made a call, as after a signal handler.
bool is_trampoline(std::string_view function);

}  // namespace perfmill::symbols
