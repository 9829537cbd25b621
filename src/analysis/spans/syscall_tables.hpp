// Written by scripts/syscall_tables.py, with the numbers of Linux 7.2.
#pragma once

#include <array>
#include <string_view>

namespace perfmill::analysis {

struct SyscallTable {
  std::string_view abi;
  std::string_view base;  ///< The ABI whose names hold where `words` has none.
  /// Names in the order of their numbers. A number is that of the next name, and `-` takes a name of the base away.
  std::string_view words;
};

// clang-format off
inline constexpr std::array kSyscallTables{
SyscallTable{"x86_64", "",
  "read write open close stat fstat lstat poll lseek mmap mprotect munmap brk rt_sigaction rt_sigprocmask "
  "rt_sigreturn ioctl pread64 pwrite64 readv writev access pipe select sched_yield mremap msync mincore madvise "
  "shmget shmat shmctl dup dup2 pause nanosleep getitimer alarm setitimer getpid sendfile socket connect accept "
  "sendto recvfrom sendmsg recvmsg shutdown bind listen getsockname getpeername socketpair setsockopt getsockopt "
  "clone fork vfork execve exit wait4 kill uname semget semop semctl shmdt msgget msgsnd msgrcv msgctl fcntl flock "
  "fsync fdatasync truncate ftruncate getdents getcwd chdir fchdir rename mkdir rmdir creat link unlink symlink "
  "readlink chmod fchmod chown fchown lchown umask gettimeofday getrlimit getrusage sysinfo times ptrace getuid "
  "syslog getgid setuid setgid geteuid getegid setpgid getppid getpgrp setsid setreuid setregid getgroups setgroups "
  "setresuid getresuid setresgid getresgid getpgid setfsuid setfsgid getsid capget capset rt_sigpending "
  "rt_sigtimedwait rt_sigqueueinfo rt_sigsuspend sigaltstack utime mknod 135 personality ustat statfs fstatfs sysfs "
  "getpriority setpriority sched_setparam sched_getparam sched_setscheduler sched_getscheduler sched_get_priority_max "
  "sched_get_priority_min sched_rr_get_interval mlock munlock mlockall munlockall vhangup modify_ldt pivot_root 157 "
  "prctl arch_prctl adjtimex setrlimit chroot sync acct settimeofday mount umount2 swapon swapoff reboot sethostname "
  "setdomainname iopl ioperm 175 init_module delete_module 179 quotactl 186 gettid readahead setxattr lsetxattr "
  "fsetxattr getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr removexattr lremovexattr fremovexattr tkill "
  "time futex sched_setaffinity sched_getaffinity set_thread_area io_setup io_destroy io_getevents io_submit "
  "io_cancel get_thread_area lookup_dcookie epoll_create epoll_ctl_old epoll_wait_old remap_file_pages getdents64 "
  "set_tid_address restart_syscall semtimedop fadvise64 timer_create timer_settime timer_gettime timer_getoverrun "
  "timer_delete clock_settime clock_gettime clock_getres clock_nanosleep exit_group epoll_wait epoll_ctl tgkill "
  "utimes 237 mbind set_mempolicy get_mempolicy mq_open mq_unlink mq_timedsend mq_timedreceive mq_notify "
  "mq_getsetattr kexec_load waitid add_key request_key keyctl ioprio_set ioprio_get inotify_init inotify_add_watch "
  "inotify_rm_watch migrate_pages openat mkdirat mknodat fchownat futimesat newfstatat unlinkat renameat linkat "
  "symlinkat readlinkat fchmodat faccessat pselect6 ppoll unshare set_robust_list get_robust_list splice tee "
  "sync_file_range vmsplice move_pages utimensat epoll_pwait signalfd timerfd_create eventfd fallocate "
  "timerfd_settime timerfd_gettime accept4 signalfd4 eventfd2 epoll_create1 dup3 pipe2 inotify_init1 preadv pwritev "
  "rt_tgsigqueueinfo perf_event_open recvmmsg fanotify_init fanotify_mark prlimit64 name_to_handle_at "
  "open_by_handle_at clock_adjtime syncfs sendmmsg setns getcpu process_vm_readv process_vm_writev kcmp finit_module "
  "sched_setattr sched_getattr renameat2 seccomp getrandom memfd_create kexec_file_load bpf execveat userfaultfd "
  "membarrier mlock2 copy_file_range preadv2 pwritev2 pkey_mprotect pkey_alloc pkey_free statx io_pgetevents rseq "
  "uretprobe uprobe 424 pidfd_send_signal io_uring_setup io_uring_enter io_uring_register open_tree move_mount fsopen "
  "fsconfig fsmount fspick pidfd_open clone3 close_range openat2 pidfd_getfd faccessat2 process_madvise epoll_pwait2 "
  "mount_setattr quotactl_fd landlock_create_ruleset landlock_add_rule landlock_restrict_self memfd_secret "
  "process_mrelease futex_waitv set_mempolicy_home_node cachestat fchmodat2 map_shadow_stack futex_wake futex_wait "
  "futex_requeue statmount listmount lsm_get_self_attr lsm_set_self_attr lsm_list_modules mseal setxattrat getxattrat "
  "listxattrat removexattrat open_tree_attr file_getattr file_setattr listns rseq_slice_yield "},
SyscallTable{"x32", "x86_64",
  "13 - 15 - - 19 - - 45 - - - 54 - - 59 - 101 - 127 - - - 131 - 205 - - 209 - 211 - 214 - - 222 - 244 - 246 - - 273 "
  "- - 278 - - 295 - - - 299 - 307 - 310 - - 322 - 327 - - 512 rt_sigaction rt_sigreturn ioctl readv writev recvfrom "
  "sendmsg recvmsg execve ptrace rt_sigpending rt_sigtimedwait rt_sigqueueinfo sigaltstack timer_create mq_notify "
  "kexec_load waitid set_robust_list get_robust_list vmsplice move_pages preadv pwritev rt_tgsigqueueinfo recvmmsg "
  "sendmmsg process_vm_readv process_vm_writev setsockopt getsockopt io_setup io_submit execveat preadv2 pwritev2 "},
SyscallTable{"i386", "x86_64",
  "restart_syscall exit fork read write open close waitpid creat link unlink execve chdir time mknod chmod lchown - "
  "oldstat lseek getpid mount umount setuid getuid stime ptrace alarm oldfstat pause utime - - access nice - sync "
  "kill rename mkdir rmdir dup pipe times - brk setgid getgid signal geteuid getegid acct umount2 - ioctl fcntl - "
  "setpgid - oldolduname umask chroot ustat dup2 getppid getpgrp setsid sigaction sgetmask ssetmask setreuid setregid "
  "sigsuspend sigpending sethostname setrlimit getrlimit getrusage gettimeofday settimeofday getgroups setgroups "
  "select symlink oldlstat readlink - swapon reboot readdir mmap munmap truncate ftruncate fchmod fchown getpriority "
  "setpriority - statfs fstatfs ioperm socketcall 104 setitimer getitimer stat lstat fstat olduname iopl vhangup - "
  "vm86old wait4 swapoff sysinfo ipc fsync sigreturn clone setdomainname uname modify_ldt adjtimex mprotect "
  "sigprocmask - init_module delete_module - quotactl getpgid fchdir 135 sysfs personality - setfsuid setfsgid "
  "_llseek getdents _newselect flock msync readv writev getsid fdatasync - mlock munlock mlockall munlockall "
  "sched_setparam sched_getparam sched_setscheduler sched_getscheduler sched_yield sched_get_priority_max "
  "sched_get_priority_min sched_rr_get_interval nanosleep mremap setresuid getresuid vm86 - poll - setresgid "
  "getresgid prctl rt_sigreturn rt_sigaction rt_sigprocmask rt_sigpending rt_sigtimedwait rt_sigqueueinfo "
  "rt_sigsuspend pread64 pwrite64 chown getcwd capget capset sigaltstack sendfile - - vfork ugetrlimit mmap2 "
  "truncate64 ftruncate64 stat64 lstat64 fstat64 lchown32 getuid32 getgid32 geteuid32 getegid32 setreuid32 setregid32 "
  "getgroups32 setgroups32 fchown32 setresuid32 getresuid32 setresgid32 getresgid32 chown32 setuid32 setgid32 "
  "setfsuid32 setfsgid32 pivot_root mincore madvise getdents64 fcntl64 - - gettid readahead setxattr lsetxattr "
  "fsetxattr getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr removexattr lremovexattr fremovexattr tkill "
  "sendfile64 futex sched_setaffinity sched_getaffinity set_thread_area get_thread_area io_setup io_destroy "
  "io_getevents io_submit io_cancel fadvise64 - exit_group lookup_dcookie epoll_create epoll_ctl epoll_wait "
  "remap_file_pages set_tid_address timer_create timer_settime timer_gettime timer_getoverrun timer_delete "
  "clock_settime clock_gettime clock_getres clock_nanosleep statfs64 fstatfs64 tgkill utimes fadvise64_64 - mbind "
  "get_mempolicy set_mempolicy mq_open mq_unlink mq_timedsend mq_timedreceive mq_notify mq_getsetattr kexec_load "
  "waitid - add_key request_key keyctl ioprio_set ioprio_get inotify_init inotify_add_watch inotify_rm_watch "
  "migrate_pages openat mkdirat mknodat fchownat futimesat fstatat64 unlinkat renameat linkat symlinkat readlinkat "
  "fchmodat faccessat pselect6 ppoll unshare set_robust_list get_robust_list splice sync_file_range tee vmsplice "
  "move_pages getcpu epoll_pwait utimensat signalfd timerfd_create eventfd fallocate timerfd_settime timerfd_gettime "
  "signalfd4 eventfd2 epoll_create1 dup3 pipe2 inotify_init1 preadv pwritev rt_tgsigqueueinfo perf_event_open "
  "recvmmsg fanotify_init fanotify_mark prlimit64 name_to_handle_at open_by_handle_at clock_adjtime syncfs sendmmsg "
  "setns process_vm_readv process_vm_writev kcmp finit_module sched_setattr sched_getattr renameat2 seccomp getrandom "
  "memfd_create bpf execveat socket socketpair bind connect listen accept4 getsockopt setsockopt getsockname "
  "getpeername sendto sendmsg recvfrom recvmsg shutdown userfaultfd membarrier mlock2 copy_file_range preadv2 "
  "pwritev2 pkey_mprotect pkey_alloc pkey_free statx arch_prctl io_pgetevents rseq 393 semget semctl shmget shmctl "
  "shmat shmdt msgget msgsnd msgrcv msgctl clock_gettime64 clock_settime64 clock_adjtime64 clock_getres_time64 "
  "clock_nanosleep_time64 timer_gettime64 timer_settime64 timerfd_gettime64 timerfd_settime64 utimensat_time64 "
  "pselect6_time64 ppoll_time64 416 io_pgetevents_time64 recvmmsg_time64 mq_timedsend_time64 mq_timedreceive_time64 "
  "semtimedop_time64 rt_sigtimedwait_time64 futex_time64 sched_rr_get_interval_time64 "},
SyscallTable{"arm", "i386",
  "7 - 13 - 18 - 22 - 25 - 27 - - 30 - 48 - 59 - 68 - - 76 - 82 - 84 - 89 - - 101 - - 109 - - 113 - 117 - 123 - 166 - "
  "217 getdents64 pivot_root mincore madvise 243 io_setup io_destroy io_getevents io_submit io_cancel exit_group "
  "lookup_dcookie epoll_create epoll_ctl epoll_wait remap_file_pages - - set_tid_address timer_create timer_settime "
  "timer_gettime timer_getoverrun timer_delete clock_settime clock_gettime clock_getres clock_nanosleep statfs64 "
  "fstatfs64 tgkill utimes arm_fadvise64_64 pciconfig_iobase pciconfig_read pciconfig_write mq_open mq_unlink "
  "mq_timedsend mq_timedreceive mq_notify mq_getsetattr waitid socket bind connect listen accept getsockname "
  "getpeername socketpair send sendto recv recvfrom shutdown setsockopt getsockopt sendmsg recvmsg semop semget "
  "semctl msgsnd msgrcv msgget msgctl shmat shmdt shmget shmctl add_key request_key keyctl semtimedop - ioprio_set "
  "ioprio_get inotify_init inotify_add_watch inotify_rm_watch mbind get_mempolicy set_mempolicy openat mkdirat "
  "mknodat fchownat futimesat fstatat64 unlinkat renameat linkat symlinkat readlinkat fchmodat faccessat pselect6 "
  "ppoll unshare set_robust_list get_robust_list splice sync_file_range2 tee vmsplice move_pages getcpu epoll_pwait "
  "kexec_load utimensat signalfd timerfd_create eventfd fallocate timerfd_settime timerfd_gettime signalfd4 eventfd2 "
  "epoll_create1 dup3 pipe2 inotify_init1 preadv pwritev rt_tgsigqueueinfo perf_event_open recvmmsg accept4 "
  "fanotify_init fanotify_mark prlimit64 name_to_handle_at open_by_handle_at clock_adjtime syncfs sendmmsg setns "
  "process_vm_readv process_vm_writev kcmp finit_module sched_setattr sched_getattr renameat2 seccomp getrandom "
  "memfd_create bpf execveat userfaultfd membarrier mlock2 copy_file_range preadv2 pwritev2 pkey_mprotect pkey_alloc "
  "pkey_free statx rseq io_pgetevents migrate_pages kexec_file_load - 447 - 983041 breakpoint cacheflush usr26 usr32 "
  "set_tls get_tls "},
SyscallTable{"arm64", "x86_64",
  "io_setup io_destroy io_submit io_cancel io_getevents setxattr lsetxattr fsetxattr getxattr lgetxattr fgetxattr "
  "listxattr llistxattr flistxattr removexattr lremovexattr fremovexattr getcwd lookup_dcookie eventfd2 epoll_create1 "
  "epoll_ctl epoll_pwait dup dup3 fcntl inotify_init1 inotify_add_watch inotify_rm_watch ioctl ioprio_set ioprio_get "
  "flock mknodat mkdirat unlinkat symlinkat linkat renameat umount2 mount pivot_root - statfs fstatfs truncate "
  "ftruncate fallocate faccessat chdir fchdir chroot fchmod fchmodat fchownat fchown openat close vhangup pipe2 "
  "quotactl getdents64 lseek read write readv writev pread64 pwrite64 preadv pwritev sendfile pselect6 ppoll "
  "signalfd4 vmsplice splice tee readlinkat newfstatat fstat sync fsync fdatasync sync_file_range timerfd_create "
  "timerfd_settime timerfd_gettime utimensat acct capget capset personality exit exit_group waitid set_tid_address "
  "unshare futex set_robust_list get_robust_list nanosleep getitimer setitimer kexec_load init_module delete_module "
  "timer_create timer_gettime timer_getoverrun timer_settime timer_delete clock_settime clock_gettime clock_getres "
  "clock_nanosleep syslog ptrace sched_setparam sched_setscheduler sched_getscheduler sched_getparam "
  "sched_setaffinity sched_getaffinity sched_yield sched_get_priority_max sched_get_priority_min "
  "sched_rr_get_interval restart_syscall kill tkill tgkill sigaltstack rt_sigsuspend rt_sigaction rt_sigprocmask "
  "rt_sigpending rt_sigtimedwait rt_sigqueueinfo rt_sigreturn setpriority getpriority reboot setregid setgid setreuid "
  "setuid setresuid getresuid setresgid getresgid setfsuid setfsgid times setpgid getpgid getsid setsid getgroups "
  "setgroups uname sethostname setdomainname getrlimit setrlimit getrusage umask prctl getcpu gettimeofday "
  "settimeofday adjtimex getpid getppid getuid geteuid getgid getegid gettid sysinfo mq_open mq_unlink mq_timedsend "
  "mq_timedreceive mq_notify mq_getsetattr msgget msgctl msgrcv msgsnd semget semctl semtimedop semop shmget shmctl "
  "shmat shmdt socket socketpair bind listen accept connect getsockname getpeername sendto recvfrom setsockopt "
  "getsockopt shutdown sendmsg recvmsg readahead brk munmap mremap add_key request_key keyctl clone execve mmap "
  "fadvise64 swapon swapoff mprotect msync mlock munlock mlockall munlockall mincore madvise remap_file_pages mbind "
  "get_mempolicy set_mempolicy migrate_pages move_pages rt_tgsigqueueinfo perf_event_open accept4 recvmmsg - - - - - "
  "- - - - - - - - - - - wait4 prlimit64 fanotify_init fanotify_mark name_to_handle_at open_by_handle_at "
  "clock_adjtime syncfs setns sendmmsg process_vm_readv process_vm_writev kcmp finit_module sched_setattr "
  "sched_getattr renameat2 seccomp getrandom memfd_create bpf execveat userfaultfd membarrier mlock2 copy_file_range "
  "preadv2 pwritev2 pkey_mprotect pkey_alloc pkey_free statx io_pgetevents rseq kexec_file_load - - - - - - - - - - - "
  "- - - - - - - - - - - - - - - - - - - - - - - - - - - - - - - "},
SyscallTable{"riscv64", "arm64",
  "38 - 258 riscv_hwprobe riscv_flush_icache "},
SyscallTable{"riscv32", "riscv64",
  "4 - 25 fcntl64 43 statfs64 fstatfs64 truncate64 ftruncate64 62 llseek 71 sendfile64 - - 79 - - 86 - - - 98 - 101 - "
  "108 - 110 - 112 - - - - 127 - 137 - 163 - - 169 - - - 182 - - 192 - 222 mmap2 fadvise64_64 243 - 260 - 266 - 292 - "
  "403 clock_gettime64 clock_settime64 clock_adjtime64 clock_getres_time64 clock_nanosleep_time64 timer_gettime64 "
  "timer_settime64 timerfd_gettime64 timerfd_settime64 utimensat_time64 pselect6_time64 ppoll_time64 416 "
  "io_pgetevents_time64 recvmmsg_time64 mq_timedsend_time64 mq_timedreceive_time64 semtimedop_time64 "
  "rt_sigtimedwait_time64 futex_time64 sched_rr_get_interval_time64 "},
SyscallTable{"s390x", "i386",
  "- 7 restart_syscall 13 - 16 - 18 - 23 - - - 28 - 46 - - 49 - - 59 - 68 - - - - 76 - 80 - - - 84 - 95 - 101 - 109 - "
  "lookup_dcookie 113 - 123 - 138 - - - 142 select 164 - - - 170 - - 182 - 191 getrlimit - - - - - - lchown getuid "
  "getgid geteuid getegid setreuid setregid getgroups setgroups fchown setresuid getresuid setresgid getresgid chown "
  "setuid setgid setfsuid setfsgid 221 - readahead 224 setxattr lsetxattr fsetxattr getxattr lgetxattr fgetxattr "
  "listxattr llistxattr flistxattr removexattr lremovexattr fremovexattr gettid tkill futex sched_setaffinity "
  "sched_getaffinity tgkill - io_setup io_destroy io_getevents io_submit io_cancel exit_group epoll_create epoll_ctl "
  "epoll_wait set_tid_address fadvise64 timer_create timer_settime timer_gettime timer_getoverrun timer_delete "
  "clock_settime clock_gettime clock_getres clock_nanosleep - - statfs64 fstatfs64 remap_file_pages mbind "
  "get_mempolicy set_mempolicy mq_open mq_unlink mq_timedsend mq_timedreceive mq_notify mq_getsetattr kexec_load "
  "add_key request_key keyctl waitid ioprio_set ioprio_get inotify_init inotify_add_watch inotify_rm_watch "
  "migrate_pages openat mkdirat mknodat fchownat futimesat newfstatat unlinkat renameat linkat symlinkat readlinkat "
  "fchmodat faccessat pselect6 ppoll unshare set_robust_list get_robust_list splice sync_file_range tee vmsplice "
  "move_pages getcpu epoll_pwait utimes fallocate utimensat signalfd timerfd eventfd timerfd_create timerfd_settime "
  "timerfd_gettime signalfd4 eventfd2 inotify_init1 pipe2 dup3 epoll_create1 preadv pwritev rt_tgsigqueueinfo "
  "perf_event_open fanotify_init fanotify_mark prlimit64 name_to_handle_at open_by_handle_at clock_adjtime syncfs "
  "setns process_vm_readv process_vm_writev s390_runtime_instr kcmp finit_module sched_setattr sched_getattr "
  "renameat2 seccomp getrandom memfd_create bpf s390_pci_mmio_write s390_pci_mmio_read execveat userfaultfd "
  "membarrier recvmmsg sendmmsg 374 mlock2 copy_file_range preadv2 pwritev2 s390_guarded_storage statx s390_sthyi "
  "kexec_file_load io_pgetevents rseq pkey_mprotect pkey_alloc pkey_free 392 semtimedop 403 - - - - - - - - - - - - "
  "416 - - - - - - - - "},
SyscallTable{"s390", "s390x",
  "13 time 16 lchown 23 setuid getuid stime 46 setgid getgid 49 geteuid getegid 70 setreuid setregid 76 getrlimit 80 "
  "getgroups setgroups 95 fchown 101 ioperm 138 setfsuid setfsgid _llseek 142 _newselect 164 setresuid getresuid 170 "
  "setresgid getresgid 182 chown 191 ugetrlimit mmap2 truncate64 ftruncate64 stat64 lstat64 fstat64 lchown32 getuid32 "
  "getgid32 geteuid32 getegid32 setreuid32 setregid32 getgroups32 setgroups32 fchown32 setresuid32 getresuid32 "
  "setresgid32 getresgid32 chown32 setuid32 setgid32 setfsuid32 setfsgid32 221 fcntl64 223 sendfile64 264 "
  "fadvise64_64 293 fstatat64 392 - 403 clock_gettime64 clock_settime64 clock_adjtime64 clock_getres_time64 "
  "clock_nanosleep_time64 timer_gettime64 timer_settime64 timerfd_gettime64 timerfd_settime64 utimensat_time64 "
  "pselect6_time64 ppoll_time64 416 io_pgetevents_time64 recvmmsg_time64 mq_timedsend_time64 mq_timedreceive_time64 "
  "semtimedop_time64 rt_sigtimedwait_time64 futex_time64 sched_rr_get_interval_time64 470 - - "},
SyscallTable{"powerpc64", "i386",
  "113 vm86 166 - poll - setresgid getresgid prctl rt_sigreturn rt_sigaction rt_sigprocmask rt_sigpending "
  "rt_sigtimedwait rt_sigqueueinfo rt_sigsuspend pread64 pwrite64 chown getcwd capget capset sigaltstack sendfile - "
  "189 vfork ugetrlimit readahead - - - - - - pciconfig_read pciconfig_write pciconfig_iobase multiplexer getdents64 "
  "pivot_root - madvise mincore gettid tkill setxattr lsetxattr fsetxattr getxattr lgetxattr fgetxattr listxattr "
  "llistxattr flistxattr removexattr lremovexattr fremovexattr futex sched_setaffinity sched_getaffinity - - - "
  "io_setup io_destroy io_getevents io_submit io_cancel set_tid_address fadvise64 exit_group lookup_dcookie "
  "epoll_create epoll_ctl epoll_wait remap_file_pages timer_create timer_settime timer_gettime timer_getoverrun "
  "timer_delete clock_settime clock_gettime clock_getres clock_nanosleep swapcontext tgkill utimes statfs64 fstatfs64 "
  "- rtas sys_debug_setcontext - migrate_pages mbind get_mempolicy set_mempolicy mq_open mq_unlink mq_timedsend "
  "mq_timedreceive mq_notify mq_getsetattr kexec_load add_key request_key keyctl waitid ioprio_set ioprio_get "
  "inotify_init inotify_add_watch inotify_rm_watch spu_run spu_create pselect6 ppoll unshare splice tee vmsplice "
  "openat mkdirat mknodat fchownat futimesat newfstatat unlinkat renameat linkat symlinkat readlinkat fchmodat "
  "faccessat get_robust_list set_robust_list move_pages getcpu epoll_pwait utimensat signalfd timerfd_create eventfd "
  "sync_file_range2 fallocate subpage_prot timerfd_settime timerfd_gettime signalfd4 eventfd2 epoll_create1 dup3 "
  "pipe2 inotify_init1 perf_event_open preadv pwritev rt_tgsigqueueinfo fanotify_init fanotify_mark prlimit64 socket "
  "bind connect listen accept getsockname getpeername socketpair send sendto recv recvfrom shutdown setsockopt "
  "getsockopt sendmsg recvmsg recvmmsg accept4 name_to_handle_at open_by_handle_at clock_adjtime syncfs sendmmsg "
  "setns process_vm_readv process_vm_writev finit_module kcmp sched_setattr sched_getattr renameat2 seccomp getrandom "
  "memfd_create bpf execveat switch_endian userfaultfd membarrier - - - - - - - - - - - - mlock2 copy_file_range "
  "preadv2 pwritev2 kexec_file_load 384 pkey_alloc pkey_free pkey_mprotect rseq io_pgetevents 392 semtimedop 403 - - "
  "- - - - - - - - - - 416 - - - - - - - - 447 - "},
SyscallTable{"powerpc", "powerpc64",
  "192 mmap2 truncate64 ftruncate64 stat64 lstat64 fstat64 204 fcntl64 226 sendfile64 254 fadvise64_64 291 fstatat64 "
  "392 - 403 clock_gettime64 clock_settime64 clock_adjtime64 clock_getres_time64 clock_nanosleep_time64 "
  "timer_gettime64 timer_settime64 timerfd_gettime64 timerfd_settime64 utimensat_time64 pselect6_time64 ppoll_time64 "
  "416 io_pgetevents_time64 recvmmsg_time64 mq_timedsend_time64 mq_timedreceive_time64 semtimedop_time64 "
  "rt_sigtimedwait_time64 futex_time64 sched_rr_get_interval_time64 "},
};
// clang-format on

}  // namespace perfmill::analysis
