#pragma once

#include <mutex>

namespace perfmill::base {

/// For locks that are held for less time than it takes to put a thread to sleep and wake it.
class BriefMutex {
 public:
  void lock() {
    constexpr int kTriesBeforeSleep = 200;
    for (int tries = 0; tries < kTriesBeforeSleep; ++tries) {
      if (mutex_.try_lock()) return;
    }
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

 private:
  std::mutex mutex_;
};

}  // namespace perfmill::base
