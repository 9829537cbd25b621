#include "analysis/spans/kernel_names.hpp"

#include <algorithm>
#include <charconv>

#include "analysis/spans/syscall_tables.hpp"

namespace perfmill::analysis {
namespace {

/// In the form of SyscallTable::words. Those from 512 on are the kernel's own, which only a tracer sees.
constexpr std::string_view kErrorWords =
    "1 EPERM ENOENT ESRCH EINTR EIO ENXIO E2BIG ENOEXEC EBADF ECHILD EAGAIN ENOMEM EACCES EFAULT ENOTBLK EBUSY EEXIST "
    "EXDEV ENODEV ENOTDIR EISDIR EINVAL ENFILE EMFILE ENOTTY ETXTBSY EFBIG ENOSPC ESPIPE EROFS EMLINK EPIPE EDOM "
    "ERANGE EDEADLK ENAMETOOLONG ENOLCK ENOSYS ENOTEMPTY ELOOP - ENOMSG EIDRM ECHRNG EL2NSYNC EL3HLT EL3RST ELNRNG "
    "EUNATCH ENOCSI EL2HLT EBADE EBADR EXFULL ENOANO EBADRQC EBADSLT EDEADLOCK EBFONT ENOSTR ENODATA ETIME ENOSR "
    "ENONET ENOPKG EREMOTE ENOLINK EADV ESRMNT ECOMM EPROTO EMULTIHOP EDOTDOT EBADMSG EOVERFLOW ENOTUNIQ EBADFD "
    "EREMCHG ELIBACC ELIBBAD ELIBSCN ELIBMAX ELIBEXEC EILSEQ ERESTART ESTRPIPE EUSERS ENOTSOCK EDESTADDRREQ EMSGSIZE "
    "EPROTOTYPE ENOPROTOOPT EPROTONOSUPPORT ESOCKTNOSUPPORT EOPNOTSUPP EPFNOSUPPORT EAFNOSUPPORT EADDRINUSE "
    "EADDRNOTAVAIL ENETDOWN ENETUNREACH ENETRESET ECONNABORTED ECONNRESET ENOBUFS EISCONN ENOTCONN ESHUTDOWN "
    "ETOOMANYREFS ETIMEDOUT ECONNREFUSED EHOSTDOWN EHOSTUNREACH EALREADY EINPROGRESS ESTALE EUCLEAN ENOTNAM ENAVAIL "
    "EISNAM EREMOTEIO EDQUOT ENOMEDIUM EMEDIUMTYPE ECANCELED ENOKEY EKEYEXPIRED EKEYREVOKED EKEYREJECTED EOWNERDEAD "
    "ENOTRECOVERABLE ERFKILL EHWPOISON 512 ERESTARTSYS ERESTARTNOINTR ERESTARTNOHAND ENOIOCTLCMD "
    "ERESTART_RESTARTBLOCK EPROBE_DEFER EOPENSTALE ENOPARAM 521 EBADHANDLE ENOTSYNC EBADCOOKIE ENOTSUPP ETOOSMALL "
    "ESERVERFAULT EBADTYPE EJUKEBOX EIOCBQUEUED ERECALLCONFLICT ENOGRACE ";

void add_numbered(std::string_view words, NamesByNumber& names) {
  std::int64_t number = 0;
  for (std::size_t end = words.find(' '); end != std::string_view::npos; end = words.find(' ')) {
    const std::string_view word = words.substr(0, end);
    words.remove_prefix(end + 1);
    if (word == "-") {
      names.erase(number++);
    } else if (std::from_chars(word.data(), word.data() + word.size(), number).ec != std::errc()) {
      names[number++] = word;
    }
  }
}

}  // namespace

SyscallAbis syscall_abis(std::string_view machine) {
  if (machine == "x86_64" || (machine.starts_with('i') && machine.ends_with("86"))) return {"x86_64", "i386"};
  if (machine.starts_with("aarch64") || machine.starts_with("arm")) return {"arm64", "arm"};
  if (machine.starts_with("riscv")) return {"riscv64", "riscv32"};
  if (machine.starts_with("s390")) return {"s390x", "s390"};
  if (machine.starts_with("ppc")) return {"powerpc64", "powerpc"};
  return {};
}

NamesByNumber syscall_names(std::string_view abi) {
  const auto* const table = std::ranges::find(kSyscallTables, abi, &SyscallTable::abi);
  if (table == kSyscallTables.end()) return {};
  NamesByNumber names = syscall_names(table->base);
  add_numbered(table->words, names);
  return names;
}

std::string_view ErrorNames::name(std::int64_t number) {
  const auto [met, is_new] = met_.try_emplace(number);
  if (!is_new) return met->second;
  // Alpha, MIPS, PA-RISC and SPARC have numbers of their own between these.
  constexpr std::int64_t kLastOfUnix = 34;
  constexpr std::int64_t kFirstInternal = 512;
  NamesByNumber names;
  if (has_common_numbers_ || number <= kLastOfUnix || number >= kFirstInternal) add_numbered(kErrorWords, names);
  met->second = names.contains(number) ? std::string(names[number]) : "errno_" + std::to_string(number);
  return met->second;
}

}  // namespace perfmill::analysis
