#include "symbols/stack/known_functions.hpp"

#include <algorithm>
#include <initializer_list>

namespace perfmill::symbols {
namespace {

using FunctionNames = std::initializer_list<std::string_view>;

/// Disregards a symbol version, and the suffix of Go's assembly functions.
bool is_named(std::string_view function, FunctionNames names) {
  return std::ranges::any_of(names, [function](std::string_view name) {
    return function.starts_with(name) &&
           (function.size() == name.size() || function[name.size()] == '@' || function.substr(name.size()) == ".abi0");
  });
}

bool has_prefix(std::string_view function, FunctionNames prefixes) {
  return std::ranges::any_of(prefixes, [function](std::string_view prefix) { return function.starts_with(prefix); });
}

}  // namespace

bool starts_fiber(std::string_view function) {
  return is_named(function, {"__start_context", "__startcontext", "make_fcontext"});
}

bool starts_stack(std::string_view function) {
  return starts_fiber(function) || is_named(function, {"runtime.goexit", "runtime.mstart", "runtime.rt0_go",
                                                       "runtime.mcall", "runtime.morestack", "runtime.systemstack"});
}

bool starts_thread(std::string_view function) {
  return starts_stack(function) || is_named(function, {"_start", "__libc_start_main", "__libc_start_call_main",
                                                       "libc_start_main_stage2", "__libc_init", "start_thread",
                                                       "__start_thread", "clone", "clone3", "__clone", "__clone3"});
}

bool is_interrupt_entry(std::string_view function, bool is_kernel) {
  if (!is_kernel) return is_named(function, {"runtime.asyncPreempt", "runtime.sigpanic0"});
  // x86 since Linux 5.8; x86 before; arm64; Arm; s390; RISC-V.
  return has_prefix(function,
                    {"asm_exc_", "asm_sysvec_", "asm_common_interrupt", "asm_spurious_", "asm_fred_entrypoint"}) ||
         is_named(function,
                  {"apic_timer_interrupt", "ret_from_intr", "page_fault", "async_page_fault", "reschedule_interrupt",
                   "call_function_interrupt", "call_function_single_interrupt", "retint_kernel"}) ||
         is_named(function,
                  {"el1h_64_irq", "el1h_64_fiq", "el1h_64_sync", "el1_irq", "el1_sync", "__irq_svc", "__dabt_svc",
                   "ext_int_handler", "io_int_handler", "pgm_check_handler", "handle_exception", "ret_from_exception"});
}

bool is_trampoline(std::string_view function) {
  return has_prefix(
      function, {"__restore", "__kernel_sigreturn", "__kernel_rt_sigreturn", "__kernel_sigtramp", "__vdso_rt_sigreturn",
                 "__default_rt_sa_restorer", "__default_sa_restorer", "__start_context", "__startcontext",
                 "__makecontext_ret", "ret_from_", "ret_to_user", "ret_fast_syscall", "__ret_fast_syscall",
                 "return_to_handler", "arch_rethook_trampoline", "__kretprobe_trampoline", "kretprobe_trampoline"});
}

}  // namespace perfmill::symbols
