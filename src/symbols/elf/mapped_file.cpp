#include "symbols/elf/mapped_file.hpp"

#include <sys/mman.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <mutex>

namespace perfmill::symbols {

/// The handler can take no lock, so guards are never freed, only used again.
struct MappedFile::Guard {
  std::atomic<std::byte*> start = nullptr;  ///< Null while the guard is not in use.
  std::atomic<std::size_t> size = 0;
  std::atomic<bool> has_faulted = false;
  Guard* next = nullptr;
  Guard* next_unused = nullptr;
};

namespace {

struct Guards {
  std::atomic<MappedFile::Guard*> all = nullptr;
  struct sigaction earlier_action {};
  std::mutex mutex;
  MappedFile::Guard* unused = nullptr;
};

// NOLINTNEXTLINE(cppcoreguidelines-avoid-non-const-global-variables): a handler can reach nothing else.
constinit Guards guards;

bool replace_with_zeros(const void* address) {
  for (MappedFile::Guard* guard = guards.all; guard != nullptr; guard = guard->next) {
    std::byte* const start = guard->start;
    const std::size_t size = guard->size;
    const auto distance = reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(start);
    if (start == nullptr || distance >= size || guard->start != start) continue;
    guard->has_faulted = true;
    constexpr int kFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE;
    return ::mmap(start, size, PROT_READ | PROT_WRITE, kFlags, -1, 0) != MAP_FAILED;
  }
  return false;
}

void on_bus_error(int signal, siginfo_t* information, void* context) {
  const int interrupted_errno = errno;
  const bool is_fault = information->si_code > 0;  // As against a signal that was sent.
  const bool is_mended = is_fault && replace_with_zeros(information->si_addr);
  errno = interrupted_errno;
  const struct sigaction& earlier = guards.earlier_action;
  if (is_mended || (earlier.sa_handler == SIG_IGN && !is_fault)) return;
  if (earlier.sa_handler == SIG_DFL || earlier.sa_handler == SIG_IGN) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  } else if ((earlier.sa_flags & SA_SIGINFO) != 0) {
    earlier.sa_sigaction(signal, information, context);
  } else {
    earlier.sa_handler(signal);
  }
}

MappedFile::Guard* take_guard() {
  const std::lock_guard lock(guards.mutex);
  if (MappedFile::Guard* const guard = guards.unused) {
    guards.unused = guard->next_unused;
    return guard;
  }
  if (guards.all == nullptr) {
    struct sigaction action {};
    action.sa_sigaction = on_bus_error;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;  // A Go program needs SA_ONSTACK of every handler.
    ::sigaction(SIGBUS, &action, &guards.earlier_action);
  }
  return guards.all = new MappedFile::Guard{.next = guards.all};  // NOLINT(cppcoreguidelines-owning-memory)
}

}  // namespace

std::unique_ptr<MappedFile> MappedFile::map(int descriptor, std::size_t size) {
  void* const start = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, descriptor, 0);
  if (start == MAP_FAILED) return nullptr;
  return std::unique_ptr<MappedFile>(new MappedFile({static_cast<std::byte*>(start), size}));
}

MappedFile::MappedFile(std::span<std::byte> bytes) : bytes_(bytes), guard_(take_guard()) {
  guard_->has_faulted = false;
  guard_->size = bytes.size();
  guard_->start = bytes.data();
}

MappedFile::~MappedFile() {
  guard_->start = nullptr;
  ::munmap(bytes_.data(), bytes_.size());
  const std::lock_guard lock(guards.mutex);
  guard_->next_unused = guards.unused;
  guards.unused = guard_;
}

bool MappedFile::has_turned_to_zeros() const { return guard_->has_faulted; }

}  // namespace perfmill::symbols
