#pragma once

#include <functional>
#include <memory>

#include "perfmill/reader.hpp"

namespace perfmill {

/// One thread's part in process_batches(). It takes each of its batches through the three steps.
class BatchWorker {
 public:
  BatchWorker() = default;
  BatchWorker(const BatchWorker&) = delete;
  BatchWorker& operator=(const BatchWorker&) = delete;
  virtual ~BatchWorker() = default;

  /// For what depends on order. Runs in the batches' order, on one thread at a time and never beside reading, so it may
  /// also ask the Recording.
  virtual void prepare(const Batch& /*batch*/) {}
  /// For the bulk of the work. Runs beside everything that other workers do.
  virtual void work(const Batch& /*batch*/) {}
  /// For output. Runs in the batches' order, on one thread at a time, but beside other workers' first two steps.
  virtual void commit(const Batch& /*batch*/) {}
};

/// Reads to the end with `threads` threads, the caller's among them; 0 chooses by the number of CPUs. `make_worker` is
/// called once for each, beforehand. The first exception stops them all and is thrown here.
void process_batches(Reader& reader, unsigned threads,
                     const std::function<std::unique_ptr<BatchWorker>()>& make_worker);

}  // namespace perfmill
